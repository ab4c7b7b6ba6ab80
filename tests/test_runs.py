"""A run loses nothing, reuses nothing that other settings made, and tells what really ran."""

import csv
import json
import shutil
from pathlib import Path

import pytest
import torch
from huggingface_hub import ModelCard
from processes import run_python
from safetensors.torch import load_file
from tiny import NAMES, THINGS, tiny_settings, write_glove
from transformers import TrainerCallback
from transformers.integrations import integration_utils

from race4qg_hf import AoGatForQuestionGeneration, checkpoint_path
from race4qg_hf.cli import main
from race4qg_hf.hub.cards import write_card
from race4qg_hf.training import run_folder, trainer
from race4qg_hf.training.recipes import load_recipe
from race4qg_hf.training.settings import portable, portable_command

# 16 examples make 4 steps an epoch, so checkpoints fall both within an epoch and at its end.
STEPS = ["training.save_strategy=steps", "training.eval_strategy=steps", "training.save_steps=2"]
STEPS += ["training.eval_steps=2", "training.save_total_limit=1", "training.load_best_model_at_end=false"]


class Killed(BaseException):
    pass


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """As in the tests' subprocesses: sums are rounded differently on another number of threads."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    return [*tiny_settings(tmp_path_factory.mktemp("whole")), *STEPS, "score=false", "half_precision=false"]


@pytest.fixture(scope="module")
def whole(settings):
    """A run that nothing interrupted."""
    assert main(["train", "compact", *settings]) == 0
    return Path(next(setting for setting in settings if setting.startswith("output_dir=")).partition("=")[2])


@pytest.fixture
def train(settings, whole, tmp_path):
    """Train in `tmp_path`, from a `prepared` folder that was moved there."""
    shutil.copytree(whole / "prepared", tmp_path / "prepared")
    return lambda *more: main(["train", "compact", *settings, f"output_dir={tmp_path}", *more])


@pytest.fixture
def stop(train, monkeypatch):
    """Train until the nth call of a function."""

    def stop(owner, name, nth):
        calls, original = iter(range(1, 1000)), getattr(owner, name)

        def call(*args, **kwargs):
            if next(calls) == nth:
                raise Killed
            return original(*args, **kwargs)

        with monkeypatch.context() as patch, pytest.raises(Killed):
            patch.setattr(owner, name, call)
            train()

    return stop


def weights(folder):
    return load_file(folder / "model.safetensors")


def record(folder):
    return json.loads((folder / "training.json").read_text())


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("owner", "name", "nth", "resumed"),
    [
        (trainer.RecipeTrainer, "training_step", 2, None),
        (trainer.RecipeTrainer, "training_step", 4, 2),
        (trainer.RecipeTrainer, "_save_rng_state", 3, 4),
        (trainer, "write_json", 4, 6),
        (trainer, "rotate_checkpoints", 3, 6),
        (run_folder, "write_json", 1, 8),
    ],
    ids=["before any save", "within an epoch", "within a save", "before the stamp", "before tidying", "at the end"],
)
def test_a_stopped_run_resumes_to_the_same_weights(owner, name, nth, resumed, stop, train, whole, tmp_path, capsys):
    stop(owner, name, nth)
    assert train() == 0
    assert (f"Resuming from {tmp_path}/checkpoint-{resumed}." in capsys.readouterr().err) == bool(resumed)
    torch.testing.assert_close(weights(tmp_path), weights(whole), rtol=0, atol=0)


def test_a_machine_with_no_data_tools_trains_and_survives_a_kill_within_a_save(settings, train, whole, tmp_path):
    elsewhere = [*settings, f"output_dir={tmp_path}", "race=null", "vectors=/gone/glove.txt", "score=true"]
    code = f"""
import os, signal, torch
import race4qg_hf.training.ao_gat
from race4qg_hf.cli import main
if not (child := os.fork()):
    save = torch.save
    kill = lambda: os.kill(os.getpid(), signal.SIGKILL)
    torch.save = lambda value, path: kill() if "checkpoint-6" in str(path) else save(value, path)
    main(["train", "compact", *{elsewhere!r}])
found["signal"], found["left"] = os.waitpid(child, 0)[1], sorted(os.listdir())
found["status"] = main(["train", "compact", *{elsewhere!r}])
"""
    absent = ("datasets", "stanza", "evaluate", "race4qg_hf.inputs")
    found = run_python(code, tmp_path, without=absent, HF_HUB_OFFLINE="1")
    assert found == {"signal": 9, "left": ["checkpoint-4", "checkpoint-6", "prepared"], "status": 0}
    torch.testing.assert_close(weights(tmp_path), weights(whole), rtol=0, atol=0)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("cloze_rows=false", "prepared was made with cloze_rows=True, not False"),
        ("model.vocab_size=50", "prepared was made with model.vocab_size=60, not 50"),
        ("vectors={glove}", "prepared was made with other content in vectors=glove.txt"),
        ("model.hidden_size=8", "checkpoint-2 was trained with model.hidden_size=14, not 8"),
        ("training.learning_rate=0.1", "checkpoint-2 was trained with training.learning_rate=0.003, not 0.1"),
    ],
)
def test_what_other_settings_left_is_not_reused(setting, message, stop, train, tmp_path, capsys):
    stop(trainer.RecipeTrainer, "training_step", 4)
    glove, before = write_glove(tmp_path / "glove.txt", size=13), contents(tmp_path)
    assert train(setting.format(glove=glove)) == 1
    assert message in capsys.readouterr().err
    assert contents(tmp_path) == before


def test_only_overwrite_replaces_a_finished_run_and_then_starts_anew(train, whole, tmp_path, capsys):
    assert train("training.learning_rate=0.1", "model.hidden_size=8", "training.num_train_epochs=3") == 0
    for name in ("notes.md", "scores.json", "prepared/left-over"):
        (tmp_path / name).write_text("{}")
    before = contents(tmp_path)
    for more, message in [
        ([], "finished run"),
        (["overwrite=true", "race=absent.tar.gz"], "does not exist"),
        (["overwrite=true", f"start_from={tmp_path}"], "overwritten by its own run"),
    ]:
        assert train(*more) == 1
        assert message in capsys.readouterr().err
        assert contents(tmp_path) == before
    assert train("overwrite=true") == 0
    torch.testing.assert_close(weights(tmp_path), weights(whole), rtol=0, atol=0)
    assert {path.name for path in tmp_path.iterdir()} == {path.name for path in whole.iterdir()} | {"notes.md"}
    assert not (tmp_path / "prepared/left-over").exists()


@pytest.mark.parametrize("name", ["essay.txt", "training.json", "checkpoint-1/model.safetensors", "prepared/lunch.txt"])
def test_a_folder_with_other_files_is_left_alone(name, settings, tmp_path, capsys):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("[1]")
    assert main(["train", "compact", *settings, f"output_dir={tmp_path}", "overwrite=true"]) == 1
    assert "not from a run" in capsys.readouterr().err
    assert contents(tmp_path) == {tmp_path / name: b"[1]"}


def test_a_bundled_checkpoint_is_left_alone(capsys):
    # No such RACE, so that nothing would be trained there even if the folder were accepted.
    assert main(["train", "compact", f"output_dir={checkpoint_path('ao-gat')}", "overwrite=true", "race=a.tar"]) == 1
    assert "inside the package" in capsys.readouterr().err


@pytest.mark.parametrize(("bad_step", "kept"), [(4, ["checkpoint-2"]), (8, ["checkpoint-6"])])
def test_a_nan_stops_the_run_and_reaches_no_checkpoint(bad_step, kept, train, tmp_path, monkeypatch, capsys):
    factors = iter([1] * (bad_step - 1) + [torch.nan] * 99)
    loss = AoGatForQuestionGeneration._loss
    monkeypatch.setattr(AoGatForQuestionGeneration, "_loss", lambda *args: loss(*args) * next(factors))
    assert train("training.eval_strategy='no'") == 1
    assert f"NaN by step {bad_step}" in capsys.readouterr().err
    assert sorted(path.name for path in tmp_path.iterdir()) == [*kept, "prepared"]
    assert all(weight.isfinite().all() for weight in weights(tmp_path / kept[0]).values())


@pytest.mark.parametrize(
    ("changes", "precision", "tolerance"),
    [
        (["training.per_device_train_batch_size=2", "training.gradient_accumulation_steps=2"], "float32", 1e-5),
        (["training.bf16=true"], "bfloat16", 1e-2),
    ],
)
def test_accumulation_and_mixed_precision_give_the_same_losses(changes, precision, tolerance, train, tmp_path):
    curves = []
    for more in ([], changes):
        assert train("overwrite=true", "model.dropout=0", "training.logging_steps=1", *more) == 0
        curves.append([entry["loss"] for entry in record(tmp_path)["history"] if "loss" in entry])
    assert len(curves[0]) == 8
    assert curves[1] == pytest.approx(curves[0], rel=tolerance)
    assert record(tmp_path)["precision"] == precision


def test_the_recorded_loss_is_the_models_own(settings, whole):
    job = load_recipe("compact", settings).load(whole / "prepared")
    loss = AoGatForQuestionGeneration.from_pretrained(whole)(**job.collate(job.validation)).loss
    assert record(whole)["metrics"]["eval_loss"] == pytest.approx(loss.item())


def test_a_few_hundred_own_rows_get_a_schedule_that_suits_them(whole, tmp_path):
    rows = [
        (f"{name} lost a {thing} on day {day}.", f"a {thing}", f"What did {name} lose?")
        for name in NAMES
        for thing in THINGS
        for day in range(6)
    ]
    with (tmp_path / "rows.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("passage", "answer", "question"), *rows])
    own = [f"data={tmp_path / 'rows.csv'}", f"start_from={whole}", f"output_dir={tmp_path / 'run'}", "score=false"]
    assert main(["train", "compact", *own, "training.num_train_epochs=2", "training.learning_rate=0.01"]) == 0
    found = record(tmp_path / "run")
    assert found["examples"] == {"train": 205, "validation": 11}
    assert found["fitted"] == {"per_device_train_batch_size": 8, "warmup_steps": 6, "logging_steps": 3}
    assert found["steps"] == 52
    losses = [entry["loss"] for entry in found["history"] if "loss" in entry]
    assert losses[-1] < losses[0] / 2


def test_the_loss_curve_goes_to_the_chosen_reporter_and_not_to_standard_output(train, monkeypatch, capsys):
    steps = []

    class Reporter(TrainerCallback):
        def on_log(self, args, state, control, logs, **_):
            steps.extend([state.global_step] * ("loss" in logs))

    monkeypatch.setitem(integration_utils.INTEGRATION_TO_CALLBACK, "tensorboard", Reporter)
    assert train("training.report_to=tensorboard", "training.logging_steps=4") == 0
    assert (steps, capsys.readouterr().out) == ([4, 8], "")


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("training.hub_token=made-up", "set HF_TOKEN"),
        ("training.push_to_hub=true", "needs training.hub_model_id"),
        ("training.report_to=pigeon", "pigeon is not supported"),
        ("training.label_smoothing_factor=0.1", "model.label_smoothing"),
    ],
)
def test_a_setting_that_would_do_harm_is_refused(setting, message, train, capsys):
    assert train(setting) == 1
    assert message in capsys.readouterr().err


def test_a_checkpoint_of_another_family_is_refused(whole, tmp_path, capsys):
    assert main(["train", "extractor", f"start_from={whole}", f"output_dir={tmp_path}"]) == 1
    assert "a model of the ao-gat family" in capsys.readouterr().err


def test_the_record_and_the_card_name_no_local_path(whole):
    for name in ("training.json", "README.md"):
        assert str(whole.parent.parent) not in (whole / name).read_text()
    assert "race4qg train compact race=RACE vectors=glove.txt output_dir=run " in (whole / "README.md").read_text()
    assert portable("/cache/models--google--flan-t5-base/snapshots/7bcac5") == "google/flan-t5-base"
    assert portable("google/flan-t5-base") == "google/flan-t5-base"
    assert portable_command("race4qg train /my work/a.yaml data=~/my rows/b.csv") == "race4qg train a.yaml data=b.csv"


def test_a_card_takes_in_scores_notes_and_samples(whole, tmp_path):
    for name in ("training.json", "config.json"):
        shutil.copy(whole / name, tmp_path)
    result = {"rows": 7, "bleu_4": 12.345, "distinct": 50.0, "intervals": {"bleu_4": [11, 13]}}
    report = {"systems": {"model": {"all": result, "unseen": result}}, "diversity": None}
    (tmp_path / "scores.json").write_text(json.dumps({"Letters": report, "Fables": {"Hit at 1": 75}}))
    (tmp_path / "samples.json").write_text(json.dumps([{"answer": "a|b\n<img>", "prediction": "Why _ ?"}]))
    (tmp_path / "notes.md").write_text("It asks *briefly*.\n")
    card = ModelCard(write_card(tmp_path))
    assert [(found.dataset_name, found.metric_name, found.metric_value) for found in card.data.eval_results] == [
        ("Letters", "BLEU-4", 12.35),
        ("Fables", "Hit at 1", 75),
    ]
    assert card.data.license_name == "race-non-commercial-research"
    for text in ("It asks *briefly*.", "| unseen | model | 7 |", r"| a\|b \<img\> | Why \_ ? |", "| 8 of 4 examples"):
        assert text in card.text
