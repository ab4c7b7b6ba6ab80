"""The two baselines that stand on a pretrained model, with tiny random ones in its place."""

import json

import pytest
import torch
from tiny import ROWS, tiny_processor, tiny_settings
from tiny_encoder import SENTENCE_SIZE, write_encoder
from tokenizers.pre_tokenizers import ByteLevel
from transformers import AutoModelForCausalLM, AutoTokenizer, GPT2Config, GPT2LMHeadModel, GPT2Tokenizer, pipeline

from race4qg_hf.cli import main
from race4qg_hf.models.gpt2_questions import Gpt2Prompts, Gpt2Questions, join_tokens, load_tokenizer
from race4qg_hf.models.word_features import WordFeatures

END = "<|endoftext|>"
BRIEFLY = ["training.max_steps=2", "generation.max_length=8", "generation.num_beams=3", "score=false"]


@pytest.fixture(scope="module")
def backbone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gpt2")
    pieces = {piece: index for index, piece in enumerate([END, *sorted(ByteLevel.alphabet())])}
    GPT2Tokenizer(vocab=pieces, merges=[], model_max_length=400).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"n_embd": 12, "n_layer": 1, "n_head": 2, "n_positions": 400, "initializer_range": 0.5}
    GPT2LMHeadModel(GPT2Config(vocab_size=len(pieces), bos_token_id=0, eos_token_id=0, **sizes)).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def prompts(backbone):
    return Gpt2Prompts(load_tokenizer(backbone), tiny_processor())


def train_gpt2(folder, backbone, *settings):
    folder.mkdir(exist_ok=True)
    arguments = [*tiny_settings(folder), *BRIEFLY, f"backbone={backbone}", "training.logging_steps=1", *settings]
    assert main(["train", "transformer-small", *arguments]) == 0
    return folder / "run"


@pytest.fixture(scope="module")
def trained(backbone, tmp_path_factory):
    return train_gpt2(tmp_path_factory.mktemp("trained"), backbone)


def test_the_prompt_marks_the_tagged_words(prompts):
    rows = [ROWS[1] | {"answer": answer} for answer in ("a boat", "sailed, on a ship", "")]
    assert list(map(prompts.text, prompts.processor.read(rows))) == [
        "The [ ship ] sailed to Tromvik .\nQuestion:",
        "The [ ship sailed ] to Tromvik .\nQuestion:",
        "The ship sailed to Tromvik .\nQuestion:",
    ]


def test_the_loss_is_on_the_questions_alone_whatever_the_padding(backbone, prompts):
    model, examples = GPT2LMHeadModel.from_pretrained(backbone), prompts.processor.read(ROWS)
    losses = []
    for example in examples:
        question = prompts.tokenizer(" " + " ".join(example.question))["input_ids"] + [0]
        ids = torch.tensor(prompts.prompt(example) + question)
        predicted = model(ids[None]).logits[0, -len(question) - 1 : -1]
        losses.append(torch.nn.functional.cross_entropy(predicted, torch.tensor(question), reduction="none"))
    assert model(**prompts.collate(examples)).loss.item() == pytest.approx(torch.cat(losses).mean().item(), abs=1e-4)


def test_gpt2_loads_as_a_stock_model_and_a_batch_gives_its_plain_search(trained):
    model, tokenizer = AutoModelForCausalLM.from_pretrained(trained), AutoTokenizer.from_pretrained(trained)
    writer = Gpt2Questions(str(trained))
    writer.model = model  # in float32, where batching changes nothing
    examples = writer.prompts.processor.read(ROWS)
    for example, found in zip(examples, writer(examples, count=2), strict=True):
        prompt = tokenizer(writer.prompts.text(example), return_tensors="pt")
        expected = model.generate(**prompt, num_return_sequences=2)[:, prompt["input_ids"].size(1) :]
        texts, scores = zip(*found, strict=True)
        assert list(texts) == [join_tokens(text) for text in tokenizer.decode(expected, skip_special_tokens=True)]
        assert 1 > scores[0] >= scores[1] > 0


def test_generate_takes_a_tuned_gpt2_and_no_other(backbone, trained, tmp_path, capsys):
    (tmp_path / "rows.jsonl").write_text(json.dumps(ROWS[0]))
    assert main(["generate", str(tmp_path / "rows.jsonl"), "--model", str(trained), "-n", "2"]) == 0
    assert len(json.loads(capsys.readouterr().out)["predictions"]) == 2
    assert main(["generate", str(tmp_path / "rows.jsonl"), "--model", backbone]) == 1
    assert "was not tuned to ask questions" in capsys.readouterr().err


def test_gradient_accumulation_leaves_gpt2s_loss_as_it_is(backbone, trained, tmp_path):
    halved = ["training.per_device_train_batch_size=2", "training.gradient_accumulation_steps=2"]
    runs = (trained, train_gpt2(tmp_path, backbone, *halved))
    whole, accumulated = (json.loads((run / "training.json").read_text())["history"][0]["loss"] for run in runs)
    assert accumulated == pytest.approx(whole, rel=1e-4)


def test_tokens_are_joined_as_english():
    assert join_tokens(" Why did n't Ann 's aunt ( the cook ) pay $ 5 ?") == "Why didn't Ann's aunt (the cook) pay $5?"


def test_a_words_features_are_its_pieces_mean_in_its_sentence(tmp_path):
    features = WordFeatures(write_encoder(tmp_path))
    passages = [[("an", "owl", "?"), ("no",)], [("an", "e l k")]]
    found = features(passages)
    [(_, _, pieces)] = features.encoder.piece_states(["an owl ?"])
    assert found.shape == (2, 4, SENTENCE_SIZE)
    assert torch.allclose(found[0, 1], pieces[3:6].mean(0), atol=0.05)
    assert not torch.equal(found[0, 0], found[1, 0]) and found[1, 1].any() and not found[1, 2:].any()
    features.keep([sentence for passage in passages for sentence in passage])
    features.encoder.model = None
    assert torch.equal(features(passages), found)


def test_the_model_with_contextual_features_trains_and_asks(tmp_path):
    encoder = f"processor.feature_encoder={write_encoder(tmp_path / 'encoder')}"
    assert main(["train", "elmo-qg", "extends=small", *tiny_settings(tmp_path), *BRIEFLY, encoder]) == 0
    ask = pipeline("question-generation", model=str(tmp_path / "run"))
    assert ask.model.config.feature_size == SENTENCE_SIZE
    assert [len(found) for found in ask(ROWS, num_return_sequences=2)] == [2, 2, 2]


def test_gpt2_trains_at_the_paper_scale_too(backbone, tmp_path):
    assert main(["train", "transformer", *tiny_settings(tmp_path), *BRIEFLY, f"backbone={backbone}"]) == 0
    assert AutoModelForCausalLM.from_pretrained(tmp_path / "run").config.attn_pdrop == 0.1
