import json

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file
from tiny import write_race
from tiny_encoder import write_extractor
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, MarianConfig, MarianMTModel

from race4qg_hf import UserError
from race4qg_hf.cli import main
from race4qg_hf.quiz.sq_generator import SqGenerator, sentence_groups
from race4qg_hf.training.generator_tokenizer import train_tokenizer
from race4qg_hf.training.recipes import load_recipe

NARROW = ["model.d_model=32", "model.encoder_ffn_dim=32", "model.decoder_ffn_dim=32", "training.bf16=false"]
ARTICLE = " ".join(f"Odo bought {number} coats at the fair." for number in range(15))


@pytest.fixture(scope="module")
def train(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generator")
    shared = [f"race={write_race(folder)}", f"extractor={write_extractor(folder)}", *NARROW]

    def run(recipe, name, *settings):
        assert main(["train", recipe, *shared, f"output_dir={folder / name}", *settings]) == 0
        return folder / name

    return run


@pytest.fixture(scope="module")
def trained(train):
    quick = ["num_train_epochs=60", "learning_rate=0.01", "warmup_steps=0", "load_best_model_at_end=false"]
    quick += ["eval_strategy='no'", "save_strategy='no'"]
    layers = ["model.encoder_layers=1", "model.decoder_layers=1", "model.dropout=0.0"]
    return train("generator-small", "small", *layers, *(f"training.{setting}" for setting in quick))


@pytest.mark.parametrize(("layers", "batch"), [(4, 64), (6, 50), (8, 36)])
def test_a_paper_recipe_has_the_papers_settings_and_learns(layers, batch, train):
    recipe = load_recipe(f"generator-{layers}")
    with torch.device("meta"):
        model = MarianMTModel(MarianConfig(**recipe.model, pad_token_id=0)).model
    assert (len(model.encoder.layers), len(model.decoder.layers)) == (layers, layers)
    assert (*model.shared.weight.shape, model.decoder.layers[0].encoder_attn.num_heads) == (28379, 512, 8)
    names = ("per_device_train_batch_size", "num_train_epochs", "learning_rate")
    assert [recipe.training[name] for name in names] == [batch, 40, 0.0001]
    assert (recipe.max_source_length, recipe.max_question_length) == (200, 30)

    folder = train(f"generator-{layers}", str(layers), "training.num_train_epochs=2")
    history = json.loads((folder / "training.json").read_text())["history"]
    losses = [entry["eval_loss"] for entry in history if "eval_loss" in entry]
    assert losses[-1] < losses[0]


@pytest.mark.parametrize(
    ("subwords", "expected"),
    [(False, "why is odo's kite _?"), (True, "Why is Odo's kite _ ?")],
    ids=["words", "subwords"],
)
def test_a_question_survives_its_tokenizer(subwords, expected):
    tokenizer = train_tokenizer(["Why is Odo's kite _ ?"], 100, subwords, 200)
    ids = tokenizer(" Why is\nOdo’s  kite _ ?")["input_ids"]
    assert ids[-1] == tokenizer.eos_token_id
    assert tokenizer.decode(ids, skip_special_tokens=True) == expected
    assert tokenizer("</s> is")["input_ids"].count(tokenizer.eos_token_id) == 1


def test_the_folder_loads_with_stock_classes_and_stores_its_embeddings_once(trained):
    tokenizer, model = AutoTokenizer.from_pretrained(trained), AutoModelForSeq2SeqLM.from_pretrained(trained)
    [ids] = model.generate(**tokenizer("Odo lives by the sea.", return_tensors="pt"))
    assert tokenizer.decode(ids, skip_special_tokens=True) == "What is the best title?"
    weights = load_file(trained / "model.safetensors")
    assert [weight.dtype for weight in weights.values() if len(weight) == len(tokenizer)] == [torch.float16]


def test_an_article_gets_different_questions_from_different_parts(trained):
    asked = SqGenerator(str(trained)).ask_about(ARTICLE, 3)
    assert len({one["question"] for one in asked}) == 3
    assert " ".join(ARTICLE[one["start"] : one["end"]] for one in asked) == ARTICLE


def test_offsets_cover_only_the_sentences_that_fit(trained):
    generator = SqGenerator(str(trained))
    generator.tokenizer.model_max_length = 20
    [asked] = generator.ask_about(ARTICLE, 1)
    assert ARTICLE[asked["start"] : asked["end"]] == "Odo bought 5 coats at the fair."


def test_one_sentence_gets_one_question_and_no_text_is_refused(trained):
    generator = SqGenerator(str(trained))
    assert [(one["start"], one["end"]) for one in generator.ask_about("Rain fell.", 5)] == [(0, 10)]
    with pytest.raises(UserError, match="empty"):
        generator.ask_about(" ", 5)


def test_another_kind_of_model_is_refused(trained):
    with pytest.raises(UserError, match="is not a sentences-to-question model"):
        SqGenerator(str(trained.parent / "extractor"))


def test_impossible_sizes_are_refused_before_any_work():
    with pytest.raises(UserError, match="divisible"):
        load_recipe("generator-4", ["model.d_model=30"])


@given(st.integers(1, 200), st.integers(1, 50))
def test_groups_differ_and_overlap_only_when_they_must(sentences, count):
    groups = sentence_groups(sentences, count)
    assert len(set(groups)) == len(groups) == min(count, max(1, sentences - 4))
    assert all(len(group) == min(5, sentences) and group.start >= 0 and group.stop <= sentences for group in groups)
    covered = {index for group in groups for index in group}
    assert len(covered) == min(5 * count, sentences)
