"""`accelerate launch` with the shipped configurations, on two real CPU processes."""

import json
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from processes import ROOT, run
from safetensors.torch import load_file
from tiny import THINGS, tiny_settings, write_race
from tiny_encoder import write_encoder, write_extractor
from transformers import AutoTokenizer, T5Config, T5ForConditionalGeneration

from race4qg_hf.cli import main

# Adam would blow rounding errors in a gradient near zero up to whole steps.
SHARED = ["optim=sgd", "learning_rate=0.1", "warmup_steps=0", "bf16=false", "max_steps=2", "logging_steps=1"]
SHARED = [*(f"training.{setting}" for setting in SHARED), "half_precision=false", "fit_to_data=false"]
ON_CPU = {"CUDA_VISIBLE_DEVICES": "", "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}


def launch(config, *arguments, cwd):
    command = [
        sys.executable,
        "-m",
        "accelerate.commands.launch",
        "--config_file",
        ROOT / "examples/accelerate" / config,
    ]
    return run(*command, *arguments, cwd=cwd, **ON_CPU)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def ao_gat(folder):
    """Three validation rows, so that they don't divide between two processes."""
    settings = ["compact", *tiny_settings(folder), "model.dropout=0", "generation.max_length=6"]
    article = folder / "RACE/dev/high/0.txt"
    record = json.loads(article.read_text())
    record["questions"][1], record["options"][1][1] = "Why did it stay dry?", THINGS[0]
    article.write_text(json.dumps(record))
    return settings


def extractor(folder):
    encoder = write_encoder(folder / "encoder")
    return ["extractor", f"race={write_race(folder)}", f"model.sentence_encoder={encoder}", "model.dropout=0"]


def generator(folder):
    sizes = ["model.d_model=16", "model.encoder_layers=1", "model.decoder_layers=1", "model.dropout=0.0"]
    return ["generator-small", f"race={write_race(folder)}", f"extractor={write_extractor(folder)}", *sizes]


def writer(folder):
    tokenizer = AutoTokenizer.from_pretrained(write_encoder(folder / "encoder"))
    tokenizer.model_input_names = ["input_ids", "attention_mask"]
    sizes = {"d_model": 16, "d_kv": 4, "d_ff": 16, "num_layers": 1, "num_heads": 2}
    model = T5ForConditionalGeneration(T5Config(vocab_size=len(tokenizer), decoder_start_token_id=0, **sizes))
    for part in (model, tokenizer):
        part.save_pretrained(folder / "t5")
    rows = [{"passage": f"Odo lost a {thing}.", "answer": thing, "question": "What did Odo lose?"} for thing in THINGS]
    (folder / "rows.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return ["writer", f"data={folder / 'rows.jsonl'}", f"backbone={folder / 't5'}", "score=false"]


def check_against_one_process(settings, folder):
    one, two = folder / "one", folder / "two"
    assert main(["train", *settings, f"output_dir={one}", "training.per_device_train_batch_size=4", "score=false"]) == 0
    records = [json.loads((path / "training.json").read_text()) for path in (one, two)]
    assert [record["processes"] for record in records] == [1, 2]
    first, second = ([entry["loss"] for entry in record["history"] if "loss" in entry] for record in records)
    assert len(first) == 2
    assert second == pytest.approx(first, rel=1e-4)
    torch.testing.assert_close(*(load_file(next(path.glob("*model.safetensors"))) for path in (one, two)))


@pytest.mark.parametrize(
    "family", [ao_gat, *(pytest.param(family, marks=pytest.mark.slow) for family in (extractor, generator, writer))]
)
def test_two_accumulating_processes_train_as_one_does_on_the_whole_batch(family, tmp_path):
    settings = [*family(tmp_path), *SHARED]
    halves = ["training.per_device_train_batch_size=1", "training.gradient_accumulation_steps=2"]
    train = ["-m", "race4qg_hf", "train", *settings, "output_dir=two", *halves]
    launch("multi-gpu.yaml", "--main_process_port", free_port(), *train, cwd=tmp_path)
    check_against_one_process(settings, tmp_path)
    if family is ao_gat:
        from race4qg_hf.quiz.writers import load_asker

        rows = list(map(json.loads, (tmp_path / "two/predictions.jsonl").read_text().splitlines()))
        assert [row["answer"] for row in rows] == ["A saddle.", "kite", "A Day at the Fair"]
        asked = load_asker(str(tmp_path / "two")).ask([(row["passage"], row["answer"]) for row in rows], None, 1)
        assert [row["prediction"] for row in rows] == [questions[0].text for questions in asked]
        assert "| specific | model | 2 |" in (tmp_path / "two/README.md").read_text()


@pytest.mark.slow
def test_two_machines_train_as_one_and_only_the_first_prepares_and_saves(tmp_path):
    settings = [*ao_gat(tmp_path), *SHARED, "score=false"]
    where = ["--main_process_ip", "127.0.0.1", "--main_process_port", free_port(), "--num_processes", 2]
    train = ["-m", "race4qg_hf", "train", *settings, "output_dir=two", "training.per_device_train_batch_size=2"]

    def machine(rank):
        # The second has no RACE, and would save other weights.
        unlike = ["race=absent.tar.gz", "half_precision=true"] * rank
        launch("multi-node.yaml", *where, "--machine_rank", rank, *train, *unlike, cwd=tmp_path)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(machine, (0, 1)))
    check_against_one_process(settings, tmp_path)
