"""The checker: its encoder, its recipe, and the bundled ones."""

import gzip
import json
from itertools import chain

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer, T5Config, T5EncoderModel

from race4qg_hf import checkpoint_path, make_quiz
from race4qg_hf.cli import main
from race4qg_hf.errors import UserError
from race4qg_hf.quiz import checker, conversion
from race4qg_hf.quiz.checker import Case, Checker, load_checker
from race4qg_hf.quiz.conversion import NotDownloaded
from race4qg_hf.quiz.request import CHECKER_CHOICE
from race4qg_hf.quiz.t5_encoder import T5Encoder
from race4qg_hf.quiz.text import split_texts
from race4qg_hf.training import checker as recipe
from race4qg_hf.training.writer_items import read_records

FARM = "Ines keeps bees behind the old mill. Last June her uncle Pavel sold forty jars of honey at the town market."
STEM, KEY = "What did Pavel sell at the town market last June?", "Forty jars of honey."


def write_backbone(folder, **options):
    tokenizer = AutoTokenizer.from_pretrained("google/flan-t5-base")
    torch.manual_seed(0)
    sizes = {"vocab_size": len(tokenizer), "d_model": 24, "d_kv": 8, "d_ff": 40, "num_layers": 2, "num_heads": 3}
    for part in (tokenizer, T5EncoderModel(T5Config(**sizes, **{"feed_forward_proj": "gated-gelu"} | options))):
        part.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def backbone(tmp_path_factory):
    return write_backbone(tmp_path_factory.mktemp("backbone"))


@pytest.fixture(autouse=True)
def forget_the_checker():
    yield
    checker._load.cache_clear()


def test_the_encoder_gives_each_part_the_mean_state_that_transformers_does(backbone):
    parts, tokenizer = [FARM, STEM, KEY], AutoTokenizer.from_pretrained(backbone)
    ids = [*tokenizer(parts, add_special_tokens=False).input_ids, [tokenizer.eos_token_id]]
    [states] = T5EncoderModel.from_pretrained(backbone)(torch.tensor([[*chain(*ids)]])).last_hidden_state.detach()
    expected = [part.mean(0) for part in states.split(list(map(len, ids)))[:-1]]
    alone, (_, beside) = T5Encoder(backbone).read([parts]), T5Encoder(backbone).read([[KEY], parts])
    np.testing.assert_allclose(alone[0], np.stack(expected), atol=0.05)
    np.testing.assert_array_equal(alone[0], beside)


def test_parts_that_the_tokenizer_cannot_read_still_have_states(backbone):
    [states] = T5Encoder(backbone).read([["", "</s>", "渡船", "word " * 2000]])
    assert states.shape == (4, 24)
    assert np.isfinite(states).all()


def test_a_backbone_of_another_build_is_refused(tmp_path):
    with pytest.raises(UserError, match="not built like FLAN-T5"):
        T5Encoder(write_backbone(tmp_path, feed_forward_proj="relu"))


def test_a_trained_checker_has_scores_and_a_card_and_can_be_chosen(backbone, tmp_path, monkeypatch):
    records = read_records(recipe.LABELLED_DRAFTS)[:17]
    (tmp_path / "drafts").write_bytes(gzip.compress("\n".join(map(json.dumps, records)).encode()))
    monkeypatch.setattr(recipe, "LABELLED_DRAFTS", tmp_path / "drafts")
    run = tmp_path / "run"
    assert main(["train", "checker", f"model.text_encoder={backbone}", f"output_dir={run}"]) == 0
    card = (run / "README.md").read_text(encoding="utf-8")
    assert all(words in card for words in ("stem and key usable", "model-labelled drafts", CHECKER_CHOICE))
    monkeypatch.setenv(CHECKER_CHOICE, str(run))
    [text] = split_texts([FARM])
    doubtful, fluent = load_checker().judge_stems([Case(text, 1, STEM, KEY, fluency) for fluency in (0.3, 0.95)])
    assert sum(fluent.values()) == pytest.approx(1)
    assert fluent["usable"] > doubtful["usable"]


@pytest.mark.parametrize("name", ["checker-base", pytest.param("checker", marks=pytest.mark.slow)])
def test_a_bundled_checker_prefers_a_sound_draft_and_a_wrong_option(name):
    try:
        judge = Checker(checkpoint_path(name))
    except NotDownloaded:
        pytest.skip("its backbone can't be downloaded")
    [text] = split_texts([FARM])
    drafts = [(STEM, KEY), (STEM, "The old mill."), ("What did the mill's uncle sell he?", KEY)]
    sound, *faulty = judge.judge_stems([Case(text, 1, *draft, 0.8) for draft in drafts])
    assert all(sound["usable"] > verdict["usable"] for verdict in faulty)
    [(wrong, right)] = judge.judge_options([Case(text, 1, STEM, KEY, 0.8, ["Ten sacks of flour.", "Jars of honey."])])
    assert wrong["good"] > right["good"]
    assert wrong["right"] < right["right"]


def test_a_bundled_checker_is_an_ordinary_model_folder():
    assert AutoModel.from_pretrained(checkpoint_path("checker")).config.text_encoder == "google/flan-t5-large"


def test_the_small_checker_stands_in_when_the_large_one_cannot_be_downloaded(monkeypatch, capsys):
    def encoder(name):
        if name.endswith("large"):
            raise NotDownloaded(name)

    monkeypatch.setattr(checker, "T5Encoder", encoder)
    monkeypatch.delenv(CHECKER_CHOICE)
    checker._load.cache_clear()
    assert load_checker().model.config.text_encoder == "google/flan-t5-base"
    assert "checker-base" in capsys.readouterr().err


@pytest.mark.parametrize(("name", "cause"), [("writer", "checks no items"), ("chekker", "no model 'chekker'")])
def test_a_wrong_choice_of_checker_is_named(name, cause, monkeypatch):
    monkeypatch.setenv(CHECKER_CHOICE, name)
    with pytest.raises(UserError, match=cause):
        make_quiz(FARM)


@pytest.mark.parametrize(("works", "device"), [(True, "cuda"), (False, "cpu")])
def test_a_gpu_is_used_if_it_works(works, device, monkeypatch, tmp_path):
    def try_out(model):
        if not works:
            raise RuntimeError("Library libcublas.so.12 is not found")

    monkeypatch.setattr(conversion.ctranslate2, "get_cuda_device_count", lambda: 1)
    assert conversion.start(lambda path, device="cpu", **threads: device, tmp_path, try_out) == device
