import json

import pytest
import torch
from tiny import PARSER, ROWS, write_race
from tiny_encoder import tiny_extractor, write_encoder
from torch.testing import assert_close

from race4qg_hf import ExtractorConfig, ExtractorForEvidence, ExtractorProcessor, UserError
from race4qg_hf.cli import main
from race4qg_hf.data import embedding_cache
from race4qg_hf.data.samples import Sample
from race4qg_hf.models.evidence_priors import PRIORS, EvidenceEncoder
from race4qg_hf.models.evidence_query import statement
from race4qg_hf.models.sentence_encoder import SentenceEncoder
from race4qg_hf.training.recipes import load_recipe

LONG = {"passage": " ".join(f"Odo saw {n} ships." for n in range(8)), "question": "Odo saw _ .", "answer": "7 ships"}


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        # In bfloat16 a sentence's vector depends a little on its batch.
        patch.setattr("race4qg_hf.models.sentence_encoder.fastest_dtype", lambda device: torch.float32)
        yield write_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture
def extractor(encoder):
    return tiny_extractor(encoder, prior_weights={"cosine": 2, "answer_overlap": 1})


def test_the_paper_recipe_has_the_papers_sizes_and_no_priors():
    recipe = load_recipe("extractor-paper")
    config = ExtractorConfig(**recipe.model)
    with torch.device("meta"):
        model = ExtractorForEvidence(config)
    assert model.decoder.words.weight.shape == (28379, 1024)
    assert model.encoder.projection.in_features == 768
    assert (config.sentence_encoder, config.prior_weights) == ("google-bert/bert-base-uncased", {})
    assert (recipe.training["learning_rate"], config.dropout) == (0.0001, 0.1)


@pytest.mark.parametrize(
    ("stem", "expected"),
    [
        ("Odo bought _ at the fair.", "Odo bought a kite at the fair."),
        ("What did Odo buy?", "What did Odo buy? a kite"),
        ("What did Odo buy?  _", "What did Odo buy? a kite"),
    ],
)
def test_the_priors_look_for_question_and_answer_together(stem, expected):
    assert statement(stem, "a kite") == expected


def test_sentence_vectors_are_the_mean_pooled_ones(encoder):
    texts = ["A kite.", "The boat was red, and it leaked.", "A kite."]
    vectors = [text.vector for text in EvidenceEncoder(encoder).embed(texts)]
    assert_close(torch.stack(vectors), SentenceEncoder(encoder)(texts))


def test_a_match_is_the_best_cosine_within_each_sentence(encoder):
    reader = EvidenceEncoder(encoder)
    sentences = ["A kite.", "\u200b", "It leaked."]
    query, first, _, last = reader.embed(["red kite", *sentences])
    matches = reader.passages([sentences])[0].matches(query)
    expected = [(query.pieces @ sentence.pieces.T).amax(1).clamp(min=0) for sentence in (first, last)]
    assert_close(matches, torch.stack([expected[0], torch.zeros(7), expected[1]], dim=1))


def test_a_sentences_score_is_its_attention_over_the_real_words(extractor):
    model, processor = extractor
    output = model(**processor.collate([LONG, ROWS[0], ROWS[2]]))
    for row, words in enumerate([4, 2, 1]):  # the empty answer has only its first step
        assert_close(output.sentence_scores[row], output.cross_attentions[row, :words].mean(0))
    assert_close(output.sentence_scores.sum(1), torch.ones(3))


def test_priors_are_added_to_the_attention_scores(extractor):
    model, processor = extractor
    batch = processor.collate([LONG])
    with_priors = model(**batch).cross_attentions
    model.config.prior_weights = {}
    added = 2 * batch["priors"][..., PRIORS.index("cosine")] + batch["priors"][..., PRIORS.index("answer_overlap")]
    assert_close(with_priors, (model(**batch).cross_attentions.log() + added).softmax(-1))


def test_the_pull_adds_the_divergence_of_the_scores_from_the_priors(extractor):
    model, processor = extractor
    batch = processor.collate([LONG])
    free = model(**batch)
    model.config.prior_pull = 3
    wanted = (batch["priors"][0] @ torch.tensor([2.0, 0, 0, 0, 1])).softmax(0)
    divergence = (wanted * (wanted / free.sentence_scores[0]).log()).sum()
    assert_close(model(**batch).loss, free.loss + 3 * divergence, atol=1e-3, rtol=0)


def test_the_decoder_does_not_see_ahead(extractor):
    model, processor = extractor
    batch = processor.collate([LONG])
    before = model(**batch).cross_attentions
    batch["labels"][0, 2] = 12
    after = model(**batch).cross_attentions
    assert_close(after[:, :3], before[:, :3])
    assert not torch.allclose(after[:, 3], before[:, 3])


@pytest.mark.parametrize("rows", [[LONG, *ROWS], [LONG, LONG | {"answer": "a boat, not 2 ships"}]])
def test_padding_and_sharing_a_passage_change_nothing(extractor, rows):
    model, processor = extractor
    for row, scores in zip(rows, model(**processor.collate(rows)).sentence_scores, strict=True):
        alone = model(**processor(**row)).sentence_scores[0]
        assert_close(scores[: len(alone)], alone)
        assert not scores[len(alone) :].any()


def test_every_weight_gets_a_finite_gradient_and_the_loss_respects_accumulation(extractor):
    model, processor = extractor
    batch = processor.collate([LONG, *ROWS])
    words = (batch["labels"] != -100).sum()
    assert_close(model(**batch, num_items_in_batch=2 * words).loss, model(**batch).loss / 2)
    model.config.prior_pull = 1
    with torch.autocast("cpu", torch.bfloat16):
        model.train()(**batch).loss.backward()
    assert [name for name, weight in model.named_parameters() if not weight.grad.isfinite().all()] == []


def test_saving_and_loading_changes_nothing_and_keeps_only_the_splitter(extractor, tmp_path):
    for part in extractor:
        part.save_pretrained(tmp_path)
    assert {path.name for path in (tmp_path / "parser").iterdir()} == {"tokenizer.pt", "resources.json"}
    model, processor = ExtractorForEvidence.from_pretrained(tmp_path), ExtractorProcessor.from_pretrained(tmp_path)
    assert_close(model(**processor(**LONG)).sentence_scores, extractor[0](**extractor[1](**LONG)).sentence_scores)
    processor.save_pretrained(tmp_path / "again")
    assert ExtractorProcessor.from_pretrained(tmp_path / "again").parser.name == processor.parser.name


def test_the_cache_equals_the_processor_and_embeds_only_what_it_lacks(extractor, encoder, monkeypatch):
    rows = [ROWS[0], LONG, ROWS[0] | {"answer": "the market"}, ROWS[1]]
    samples = [Sample(**row) for row in rows]
    embedding_cache.read_all(samples[:3], PARSER, encoder)
    embedded, embed = [], embedding_cache._embed
    monkeypatch.setattr(embedding_cache, "_embed", lambda job, model: embedded.extend(job) or embed(job, model))
    cached = embedding_cache.read_all(samples, PARSER, encoder)
    assert [entry.passage for entry in embedded] == [ROWS[1]["passage"]]
    for stored, fresh in zip(cached, extractor[1].read(rows), strict=True):
        assert (stored.spans, stored.words) == (fresh.spans, fresh.words)
        assert_close(stored.vectors, fresh.vectors.half())
        assert_close(stored.priors, fresh.priors)


@pytest.mark.parametrize("name", ["extractor-paper", "extractor"])
def test_a_recipe_learns_and_its_model_can_be_fine_tuned(name, encoder, tmp_path):
    shared = [f"race={write_race(tmp_path)}", "training.bf16=false", "training.warmup_steps=0"]
    sizes = [f"model.sentence_encoder={encoder}", "model.hidden_size=16", "model.feed_forward_size=8"]
    assert main(["train", name, *shared, *sizes, f"output_dir={tmp_path / 'a'}", "training.num_train_epochs=3"]) == 0
    more = [f"start_from={tmp_path / 'a'}", f"output_dir={tmp_path / 'b'}", "training.num_train_epochs=1"]
    assert main(["train", name, *shared, *more]) == 0
    first, second = (json.loads((tmp_path / run / "training.json").read_text()) for run in "ab")
    losses = [entry["eval_loss"] for entry in first["history"] if "eval_loss" in entry]
    assert second["metrics"]["eval_loss"] < losses[-1] < losses[0]
    assert first["examples"]["train"] == 12  # cloze questions too


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("model.prior_weights.cosin=1", "did you mean model.prior_weights.cosine"),
        ("model.hidden_size=7", "even"),
        ("model.sentence_encoder=absent", "no sentence encoder"),
    ],
)
def test_a_wrong_setting_is_named(setting, message):
    with pytest.raises(UserError, match=message):
        load_recipe("extractor", [setting])
