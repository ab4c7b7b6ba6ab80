"""The baselines and ablations: each recipe has the parts that define it, and each part changes the output."""

import pytest
import torch
from tiny import ROWS, WORDS, tiny_model, tiny_processor

from race4qg_hf import AoGatForQuestionGeneration
from race4qg_hf.models.answer_focus import AnswerDistance, QuestionWords
from race4qg_hf.models.graph import GraphConvolution, answer_oriented_heads
from race4qg_hf.models.layers import PassageAnswerUnion, maxout_pointer, summed_pointer
from race4qg_hf.training.recipes import read_recipe

ANSWER_ENCODER = {"answer", "union"}
# Each recipe's cell, graph layer and optional modules.
PARTS = {
    "gru-gat": ("GRU", "GraphAttention", {"self_attention", *ANSWER_ENCODER}),
    "gru-gcn": ("GRU", "GraphConvolution", {"self_attention", *ANSWER_ENCODER}),
    "lstm-gat": ("LSTM", "GraphAttention", {"self_attention", *ANSWER_ENCODER}),
    "lstm-gcn": ("LSTM", "GraphConvolution", {"self_attention", *ANSWER_ENCODER}),
    "gru": ("GRU", None, {"self_attention", *ANSWER_ENCODER}),
    "seq2seq": ("LSTM", None, set()),
    "pointer-generator": ("LSTM", None, {"distance"}),
    "elmo-qg": ("LSTM", None, {"self_attention", "features"}),
    "ag-gcn": ("LSTM", "GraphConvolution", {"self_attention", *ANSWER_ENCODER}),
}
FEATURE_SIZE = 7


def variant(name, **changes):
    """Return a recipe's model at a tiny size, and a batch for it."""
    recipe = read_recipe(name)
    options, settings = recipe.get("model", {}), recipe["processor"]
    featured = settings.pop("feature_encoder", None)
    processor = tiny_processor(**settings)
    if words := recipe.get("question_words"):
        options["question_word_ids"] = processor.vocabulary.encode(word for word in words if word in WORDS)
    model = tiny_model(processor, **options | {"feature_size": FEATURE_SIZE if featured else 0} | changes)
    batch = dict(processor.collate(ROWS))
    if featured:
        batch["features"] = torch.randn(*batch["input_ids"].shape, FEATURE_SIZE)
    return model, batch


def differ(first, second):
    return (first.logits.exp() - second.logits.exp()).abs().max() > 1e-4


@pytest.mark.parametrize("name", PARTS)
def test_a_recipe_has_its_parts_and_no_others(name):
    cell, graph, optional = PARTS[name]
    model, _ = variant(name)
    parts = {part: type(module).__name__ for part, module in model.encoder.named_children()}
    assert parts.pop("graph", None) == graph
    assert set(parts) == {"words", "tags", "passage", "dropout", *optional}
    cells = {
        type(part).__name__ for part in model.modules() if isinstance(part, torch.nn.RNNBase | torch.nn.RNNCellBase)
    }
    assert cells == {cell, f"{cell}Cell"}
    assert hasattr(model, "question_words") == (name == "pointer-generator")


@pytest.mark.parametrize("name", PARTS)
def test_every_weight_of_a_variant_affects_its_loss(name):
    model, batch = variant(name)
    model.train()(**batch).loss.backward()
    assert [part for part, weight in model.named_parameters() if weight.grad is None or not weight.grad.any()] == []


@pytest.mark.parametrize("name", PARTS)
def test_a_variant_gives_probabilities_that_training_and_search_agree_on(name):
    model, batch = variant(name)
    output = model(**batch)
    assert torch.allclose(output.logits.exp().sum(-1), torch.tensor(1.0), atol=1e-5)
    assert model.train()(**batch).loss.item() == pytest.approx(output.loss.item(), abs=1e-5)
    del batch["labels"]
    found = [model.eval().generate(**batch, num_beams=3, max_length=7, use_cache=cached) for cached in (True, False)]
    assert torch.equal(*found)


@pytest.mark.parametrize("name", PARTS)
def test_padding_does_not_change_a_variants_output(name):
    model, batch = variant(name)
    words, answer = batch["attention_mask"][2].sum(), batch["answer_mask"][2].sum()
    alone = {
        key: ids[2:, : answer if "answer" in key else None if key == "labels" else words] for key, ids in batch.items()
    }
    logits = model(**alone).logits[0]
    assert torch.allclose(model(**batch).logits[2, :, : logits.size(-1)].exp(), logits.exp(), atol=1e-5)


@pytest.mark.parametrize("name", PARTS)
def test_a_variant_reads_only_the_inputs_that_its_parts_need(name):
    _, graph, optional = PARTS[name]
    model, batch = variant(name)
    changes = {"tag_ids": 0, "heads": -1, "answer_ids": 1, "features": 0}
    changed = {key: torch.full_like(batch[key], value) for key, value in changes.items() if key in batch}
    read = {key for key, ids in changed.items() if differ(model(**batch), model(**batch | {key: ids}))}
    expected = {"tag_ids": True, "heads": graph, "answer_ids": "answer" in optional, "features": "features" in optional}
    assert read == {key for key, needed in expected.items() if needed}


@pytest.mark.parametrize(
    ("name", "setting", "other"),
    [
        ("seq2seq", "copying", "maxout"),
        ("pointer-generator", "copying", "maxout"),
        ("elmo-qg", "copying", "maxout"),
        ("ag-gcn", "copying", "summed"),
        ("ag-gcn", "answer_fusion", "attention"),
    ],
)
def test_a_part_without_weights_changes_the_output(name, setting, other):
    (model, batch), (changed, _) = variant(name), variant(name, **{setting: other})
    changed.load_state_dict(model.state_dict())
    assert differ(model(**batch), changed(**batch))


def test_ag_gcn_tags_the_key_sentence_and_keeps_only_tagged_trees():
    (_, batch), (_, plain) = variant("ag-gcn"), variant("lstm-gcn")
    assert (batch["tag_ids"].max(), plain["tag_ids"].max()) == (3, 1)
    assert (batch["heads"][0, :6] == -1).all() and (plain["heads"][0, :6] >= 0).sum() == 5
    heads, sentences = [1, -1, 3, -1, -1, 4], [range(2), range(2, 4), range(4, 6)]
    assert answer_oriented_heads(heads, sentences, [0, 0, 1, 0, 0, 1], True) == [-1, -1, 3, -1, 3, 4]


def test_a_variant_loads_as_it_was_saved(tmp_path):
    model, batch = variant("pointer-generator")
    model.save_pretrained(tmp_path)
    assert torch.equal(AoGatForQuestionGeneration.from_pretrained(tmp_path)(**batch).logits, model(**batch).logits)


def test_graph_convolution_equals_its_matrix_form():
    torch.manual_seed(0)
    layer, states = GraphConvolution(3, 5), torch.randn(2, 4, 3)
    heads = torch.tensor([[1, -1, 1, 2], [-1, 0, -1, -1]])
    found, _ = layer(states, heads)
    edges = (heads[:, :, None] == torch.arange(4)).float()
    adjacency = edges + edges.mT + torch.eye(4)
    for linear in layer.layers:
        states = torch.layer_norm(adjacency @ linear(states) / adjacency.sum(-1, keepdim=True), [5]).relu()
    assert torch.allclose(found, states, atol=1e-5)


def test_distance_is_to_the_nearest_tagged_word():
    tagged = torch.tensor([[0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0], [0] * 11]).bool()
    assert AnswerDistance(3, 2).distances(tagged).tolist() == [[2, 1, 0, 1, 2, 1, 0, 1, 2, 3, 3], [3] * 11]


def test_padded_fusion_pairs_words_by_position():
    torch.manual_seed(0)
    layer, passage, answer = PassageAnswerUnion(5, padded=True), torch.randn(1, 7, 5), torch.randn(1, 3, 5)
    mask = torch.tensor([[True, True, False]])
    moved = (layer(passage, answer, mask) != layer(passage, -answer, mask)).any(-1)
    assert moved.tolist() == [[True, True] + [False] * 5]


def test_the_three_way_gate_mixes_summed_copying_with_two_distributions():
    torch.manual_seed(0)
    layer, inputs = QuestionWords(7, [1, 3]), torch.randn(2, 7)
    logits, gate, scores = torch.randn(2, 5), torch.randn(2, 3), torch.randn(2, 4)
    copy_ids = torch.tensor([[3, 5, 3, 6], [5, 5, 5, 0]])
    folded, generating = layer(inputs, logits, gate)
    shares = gate.softmax(-1)
    expected = torch.zeros(2, 9).scatter_add(1, copy_ids, shares[:, 2:] * scores.softmax(-1))
    expected[:, :5] += shares[:, :1] * logits.softmax(-1)
    expected[:, [1, 3]] += shares[:, 1:2] * layer.output(inputs).softmax(-1)
    assert torch.allclose(summed_pointer(folded, scores, copy_ids, generating, 9).exp(), expected, atol=1e-6)
    assert not torch.allclose(maxout_pointer(folded, scores, copy_ids, generating, 9).exp(), expected, atol=1e-3)
