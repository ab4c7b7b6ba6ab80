"""The bundled models and freshly trained ones, through `quiz` and `generate`."""

import gzip
import json
import os
import re
import shutil
import socket
import string
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from fake_writer import story
from hypothesis import given
from hypothesis import strategies as st
from peft import PeftConfig, PeftModel
from safetensors.torch import load_file
from tiny import ROWS, tiny_model, tiny_processor, write_race
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, T5Config, T5ForConditionalGeneration

from race4qg_hf import checkpoint_path, make_quiz
from race4qg_hf.cli import main
from race4qg_hf.models.writer_prompts import ask
from race4qg_hf.quiz.schema import Quiz
from race4qg_hf.quiz.spelling import Spelling
from race4qg_hf.quiz.t5_writer import T5Writer
from race4qg_hf.training import writer as writer_recipe
from race4qg_hf.training.writer_items import read_records

FIZZO = "Zoë sold Fizzo® at the café for €2½."
FERRY = "The ferry to North Haven leaves at dawn. Morag Tennant bought the ferry in 1968 because her old boat had sunk."
SCRAPS = re.compile(r"[<>⁇]|\bunk\b|extra_id|less than")
BACKBONE = PeftConfig.from_pretrained(checkpoint_path("writer")).base_model_name_or_path
both_models = pytest.mark.parametrize("model", ["writer", "ao-gat"])


@pytest.fixture
def command(tmp_path, capsys):
    def command(name, text, *arguments, file="text.txt"):
        (tmp_path / file).write_text(text, encoding="utf-8")
        capsys.readouterr()
        assert main([name, str(tmp_path / file), *map(str, arguments)]) == 0
        return capsys.readouterr().out

    return command


def shown(quiz):
    return " ".join(" ".join([item.question, item.answer, *item.options]) for item in quiz.items)


def test_the_writer_makes_the_same_checked_quiz_each_time():
    quiz = make_quiz(FERRY, 1)
    quiz.validate()
    [item] = quiz.items
    assert len(item.options) == 4
    assert item.question.endswith("?")
    assert item.evidence
    assert item.checks
    assert make_quiz(FERRY, 1) == quiz


def test_ao_gat_makes_open_and_cloze_items(command):
    text = Path(checkpoint_path("writer")).parents[1].joinpath("passages/lighthouse.txt").read_text(encoding="utf-8")
    output = command("quiz", text, "-n", 2, "--type", "mixed", "--model", "ao-gat", "--format", "json")
    assert {item.type for item in Quiz.from_json(output).items} == {"open", "cloze"}


def test_unusual_characters_survive_into_an_item_and_control_tokens_do_not():
    quiz = make_quiz(f"{FIZZO} The sign read </s>.", 1, "open")
    assert re.search("Zoë|®|½", shown(quiz))
    assert not re.search(r"Zoe|cafe|1/2", shown(quiz))
    assert not SCRAPS.search(shown(quiz))


@both_models
def test_unusual_characters_survive_into_a_question(model, command):
    questions = command("generate", FIZZO, "--answer", "at the café", "-n", 4, "--model", model)
    assert re.search("Zoë|®|½", questions)
    assert not re.search(r"Zoe|cafe|1/2", questions)
    assert not SCRAPS.search(questions)


@both_models
def test_every_awkward_row_gets_questions_with_no_control_token(model, command):
    pairs = [
        ("The sign read </s>.", "The sign"),
        ("The sign read </s>.", "</s>"),
        ("Odo painted <unk> and <extra_id_0> on the <pad> gate.", "on the gate"),
        (FERRY, "a submarine"),
        (FERRY, "?!"),
        (FERRY, ""),
    ]
    rows = "".join(f"{json.dumps({'passage': passage, 'answer': answer})}\n" for passage, answer in pairs)
    lines = command("generate", rows, "-n", 3, "--model", model, file="rows.jsonl").splitlines()
    found = [json.loads(line)["predictions"] for line in lines]
    assert [len(questions) for questions in found] == [3] * len(pairs)
    assert not [one for questions in found for one in questions if SCRAPS.search(one) or not re.search(r"\w", one)]


@pytest.mark.parametrize(("model", "expected"), [("writer", "Wystan|violin"), ("ao-gat", r"\w\?")])
def test_the_end_of_800_words_with_no_full_stop_gets_a_question(model, expected, command):
    text = f"{story(72).replace('.', '')} and then Wystan sold his violin in Lisbon"
    questions = command("generate", text, "--answer", "in Lisbon", "-n", 2, "--model", model)
    assert re.search(expected, questions)


@pytest.mark.slow
def test_the_writer_makes_a_quiz_on_800_words_with_no_full_stop():
    quiz = make_quiz(story(73).replace(".", ""), 1, "open", show_rejected=True)
    quiz.validate()
    assert quiz.items or (quiz.rejected and quiz.shortfall)


@pytest.mark.slow
def test_the_writer_asks_about_the_start_middle_and_end_of_3000_words():
    passages = (record["passage"] for record in read_records(writer_recipe.CLASSROOM_ITEMS))
    quiz = make_quiz(" ".join(" ".join(passages).split()[:3000]), 3, "open")
    assert [3 * item.evidence[0].start // len(quiz.passage) for item in quiz.items] == [0, 1, 2]


def test_the_adapter_loads_with_stock_peft_and_asks_a_question():
    folder = checkpoint_path("writer")
    model = PeftModel.from_pretrained(AutoModelForSeq2SeqLM.from_pretrained(BACKBONE), folder)
    saved = load_file(Path(folder, "adapter_model.safetensors"))
    loaded = {name.replace(".default", ""): weight for name, weight in model.named_parameters() if "lora_" in name}
    assert saved.keys() == loaded.keys()
    assert all(torch.equal(saved[name].float(), loaded[name].float()) for name in saved)
    tokenizer = AutoTokenizer.from_pretrained(BACKBONE)
    [output] = model.generate(**tokenizer(ask(FERRY, "at dawn", "specific"), return_tensors="pt"), max_new_tokens=24)
    assert tokenizer.decode(output, skip_special_tokens=True).endswith("?")


@given(st.lists(st.sampled_from(["Zoë", "Fizzo®", "€2½", "Łódź", "m²", "渡船", "naïve", "ferry", "1970"]), min_size=1))
def test_what_a_model_cannot_read_is_respelt_and_then_put_back(words):
    text = f"{' '.join(words)}."
    spelling = Spelling(text, string.printable.__contains__)
    assert spelling.plain.isascii()
    assert spelling.restore(spelling.plain) == text


@pytest.fixture(scope="module")
def fresh_writer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("writer")
    tokenizer = AutoTokenizer.from_pretrained(BACKBONE)
    torch.manual_seed(0)
    sizes = {"vocab_size": len(tokenizer), "d_model": 8, "d_kv": 4, "d_ff": 12, "num_layers": 1, "num_heads": 2}
    for part in (tokenizer, T5ForConditionalGeneration(T5Config(**sizes, decoder_start_token_id=0))):
        part.save_pretrained(folder / "backbone")
    (folder / "items.jsonl").write_bytes(
        gzip.compress(json.dumps(read_records(writer_recipe.CLASSROOM_ITEMS)[0]).encode())
    )
    settings = [f"backbone={folder / 'backbone'}", f"race={write_race(folder)}", f"output_dir={folder / 'run'}"]
    training = ["max_steps=2", "warmup_steps=0", "bf16=false"]
    training += ["per_device_train_batch_size=2", "per_device_eval_batch_size=2"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(writer_recipe, "CLASSROOM_ITEMS", folder / "items.jsonl")
        assert main(["train", "writer", *settings, *(f"training.{one}" for one in training)]) == 0
    return folder / "run"


@pytest.fixture(scope="module")
def fresh_ao_gat(tmp_path_factory):
    folder, processor = tmp_path_factory.mktemp("ao-gat"), tiny_processor()
    for part in (tiny_model(processor), processor):
        part.save_pretrained(folder)
    return folder


@pytest.mark.parametrize("fresh", ["fresh_writer", "fresh_ao_gat"])
def test_a_fresh_model_runs_through_quiz_and_generate_and_its_nonsense_is_rejected(fresh, request, command):
    model = ("--model", request.getfixturevalue(fresh))
    quiz = Quiz.from_json(command("quiz", FERRY, "-n", 1, "--format", "json", *model))
    assert (quiz.items, "0 of the 1" in quiz.shortfall) == ([], True)
    assert command("generate", FERRY, "--answer", "at dawn", "-n", 2, *model).count("\n") == 2
    assert "prediction" in json.loads(command("generate", json.dumps(ROWS[0]), *model, file="rows.jsonl"))


def test_the_writer_learns_every_task_and_its_run_is_scored(fresh_writer):
    tasks = json.loads((fresh_writer / "training.json").read_bytes())["tasks"]
    assert set(tasks) == {"ask", "write", "answer", "distract", "choose", "doubt", "guess"}
    assert (fresh_writer / "scores.json").is_file()


def test_later_stages_need_no_race_and_train_only_the_drafting_adapter(fresh_writer, tmp_path):
    def train(recipe, start, rate):
        training = ["max_steps=3", "warmup_steps=0", "bf16=false", f"learning_rate={rate}"]
        settings = [f"start_from={start}", "one_in=700", f"output_dir={tmp_path / recipe}"]
        assert main(["train", recipe, *settings, *(f"training.{one}" for one in training)]) == 0
        return tmp_path / recipe

    second = train("writer-plain", fresh_writer, 0.05)
    third = train("writer-summaries", second, 0.0)
    assert set(json.loads((second / "training.json").read_bytes())["tasks"]) == {"write", "distract"}

    def merged(*folders):
        model = AutoModelForSeq2SeqLM.from_pretrained(fresh_writer.parent / "backbone")
        for folder in folders:
            model = PeftModel.from_pretrained(model, folder).merge_and_unload()
        return torch.cat([weight.flatten() for weight in model.parameters()])

    first = merged(fresh_writer)
    assert torch.equal(merged(third), first)
    assert (merged(second, second / "drafting") - first).abs().max() > 0.1
    assert torch.equal(merged(third, third / "drafting"), merged(second, second / "drafting"))
    writers = [T5Writer(str(folder)) for folder in (fresh_writer, third)]
    assert [writer.drafter is writer.engine for writer in writers] == [True, False]


def test_a_misspelt_recipe_key_is_named(tmp_path, capsys):
    assert main(["train", "writer", "lora.rnak=4", f"output_dir={tmp_path}"]) == 1
    assert "lora.rnak" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["adapter_config.json", "adapter_model.safetensors"])
def test_a_damaged_adapter_is_named(name, fresh_writer, tmp_path, capsys):
    copy = shutil.copytree(fresh_writer, tmp_path / "copy")
    (copy / name).write_bytes((copy / name).read_bytes()[:99])
    (tmp_path / "text.txt").write_text(FERRY)
    assert main(["generate", str(tmp_path / "text.txt"), "--answer", "dawn", "--model", str(copy)]) == 1
    assert f"{copy} is damaged" in capsys.readouterr().err


def first_use(folder, *arguments, **environment):
    (folder / "text.txt").write_text(FERRY)
    environment = os.environ | {"RACE4QG_CACHE": str(folder / "cache"), "OMP_NUM_THREADS": "1"} | environment
    command = [sys.executable, "-m", "race4qg_hf", "quiz", "text.txt", "-n", "1", *arguments]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("model", ["writer", "someone/writer"])
def test_no_network_and_no_cached_backbone_gives_one_line(model, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{deaf.getsockname()[1]}", "HF_HUB_CACHE": str(tmp_path / "hub")}
        finished = first_use(tmp_path, "--model", model, **hub, HF_HUB_OFFLINE="0", NO_PROXY="127.0.0.1")
    assert (finished.returncode, finished.stdout) == (1, "")
    assert re.fullmatch(r"race4qg: .*connect.*\n", finished.stderr)


@pytest.mark.slow
def test_a_first_quiz_prints_no_warnings(tmp_path):
    finished = first_use(tmp_path, HF_HUB_DISABLE_PROGRESS_BARS="1")
    assert finished.returncode == 0
    assert re.fullmatch(r"(Preparing the (writer|checker).*\n){3}", finished.stderr)


def test_loading_a_writer_leaves_torch_its_threads(fresh_writer):
    """CTranslate2 shares torch's OpenMP only if torch was imported first, so this needs a process of its own."""
    code = (
        "import sys, torch; torch.set_num_threads(2); from race4qg_hf.quiz.t5_writer import T5Writer; "
        "T5Writer(sys.argv[1]); print(torch.get_num_threads())"
    )
    assert subprocess.check_output([sys.executable, "-c", code, fresh_writer], text=True) == "2\n"
