"""One process pushes to a mock Hub; another, which can't import the package, loads from there and from folders."""

import json
import shutil

import pytest
from mock_hub import MockHub, Repository
from processes import ROOT, run_python
from tiny import ROWS, tiny_model, tiny_processor, tiny_settings
from tiny_encoder import write_extractor
from transformers import AutoModel, AutoProcessor, pipeline

from race4qg_hf.bundled import CHECKPOINTS
from race4qg_hf.cli import main
from race4qg_hf.data.race import read_race

TASKS = {"asker": "question-generation", "extractor": "evidence-extraction"}
PUSH = """
import contextlib, io, os, runpy
from transformers import AutoModel, AutoProcessor, pipeline
import datasets, race4qg_hf
from race4qg_hf.cli import main
from race4qg_hf.data.race import read_race

def push(case, *arguments):
    with contextlib.redirect_stderr(io.StringIO()) as errors:
        found[case] = main(["push", *arguments]), errors.getvalue()

datasets.config.USE_PARQUET_EXPORT = False
AutoModel.from_pretrained("asker").push_to_hub("teacher/asker")
AutoProcessor.from_pretrained("asker").push_to_hub("teacher/asker")
pipeline("evidence-extraction", model="extractor").push_to_hub("teacher/extractor")
AutoModel.from_pretrained("asker").save_pretrained("again", push_to_hub=True, repo_id="teacher/saved")
assert main(["train", "paper", *SETTINGS, "training.push_to_hub=true", "training.hub_model_id=teacher/trained"]) == 0
push("data", "race4qg", "teacher/race4qg")
push("public", "run", "teacher/open", "--public")
push("already public", "run", "teacher/open")
push("another's", "run", "stranger/model")
datasets.load_dataset("race4qg").push_to_hub("teacher/rows", private=True)

datasets.DatasetDict({
    split: datasets.Dataset.from_list([
        {"example_id": article.race_id, "article": article.passage, "answer": "ABCD"[question.key],
         "question": question.stem, "options": list(question.options)}
        for article in articles for question in article.questions
    ])
    for split, articles in read_race("RACE").items()
}).push_to_hub("teacher/race", "all", private=True)
found["race"] = repr(read_race("teacher/race"))
assert main(["train", "paper", "data=teacher/rows", "start_from=teacher/asker", "output_dir=tuned", "score=false",
             "training.num_train_epochs=1"]) == 0

for script, *arguments in (
    ("train_with_trainer.py", "--model", "asker", "--race", "RACE", "--push", "teacher/plain"),
    ("push_to_hub.py", "teacher/example", "--model", "asker"),
):
    sys.argv = [script, *arguments]
    runpy.run_path(os.path.join(EXAMPLES, script), run_name="__main__")

os.environ["HF_TOKEN"] = "expired"
push("wrong token", "run", "teacher/model")
del os.environ["HF_TOKEN"]
push("no token", "run", "teacher/model")
"""
LOAD = """
import datasets
from transformers import AutoConfig, AutoModel, AutoModelForSeq2SeqLM, AutoProcessor, pipeline

trust = {"trust_remote_code": True}
for name, task in TASKS.items():
    pipeline(task, model=name, **trust).save_pretrained(f"{name}-saved")
    for source in (name, f"teacher/{name}", f"{name}-saved"):
        model, processor = AutoModel.from_pretrained(source, **trust), AutoProcessor.from_pretrained(source, **trust)
        found[source] = {
            "type": AutoConfig.from_pretrained(source, **trust).model_type,
            "loss": model(**processor.collate(ROWS)).loss.item(),
            "results": pipeline(task, model=source, **trust)(ROWS, batch_size=2),
        }
found["seq2seq"] = type(AutoModelForSeq2SeqLM.from_pretrained("teacher/asker", **trust)).__name__
for name in ("trained", "plain", "example"):
    found[name] = pipeline(model=f"teacher/{name}", **trust)(ROWS[0])
datasets.config.USE_PARQUET_EXPORT = False
for name in ("default", "sq_pairs"):
    found[name] = datasets.load_dataset("teacher/race4qg", name)["test"].to_list()
"""


@pytest.fixture(scope="module")
def hub():
    with MockHub() as server:
        server.repositories["model", "teacher/open"] = Repository(private=False)
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hub")
    processor = tiny_processor()
    model = tiny_model(processor)
    model.generation_config.max_length = 8
    for part in (model, processor):
        part.save_pretrained(folder / "asker")
    write_extractor(folder)
    return folder


@pytest.fixture(scope="module")
def pushed(hub, folder):
    settings = [*tiny_settings(folder), "score=false", "generation.max_length=4"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(CHECKPOINTS, "extractor", str(folder / "extractor"))  # the bundled one would need a download
        configs = ["--config", "default", "--config", "sq_pairs"]
        assert main(["dataset", "--race", str(folder / "RACE"), "-o", str(folder / "race4qg"), *configs]) == 0
    names = f"SETTINGS = {settings!r}\nEXAMPLES = {str(ROOT / 'examples')!r}\n"
    return run_python(names + PUSH, folder, **hub.environment(folder / "first-home"))


@pytest.fixture(scope="module")
def loaded(hub, folder, pushed):
    code = f"TASKS = {TASKS!r}\nROWS = {ROWS!r}\n{LOAD}"
    return run_python(code, folder, without=("race4qg_hf",), **hub.environment(folder / "second-home"))


@pytest.mark.parametrize("source", ["{}", "teacher/{}", "{}-saved"])
@pytest.mark.parametrize("name", TASKS)
def test_remote_code_gives_what_the_package_gives(name, source, folder, loaded):
    model, processor = AutoModel.from_pretrained(folder / name), AutoProcessor.from_pretrained(folder / name)
    assert type(model).__module__.startswith("race4qg_hf.")
    found = loaded[source.format(name)]
    assert found["type"] == model.config.model_type
    assert found["loss"] == pytest.approx(model(**processor.collate(ROWS)).loss.item(), rel=1e-5)
    one_by_one = map(pipeline(TASKS[name], model=folder / name), ROWS)
    assert found["results"] == [[pytest.approx(result, abs=1e-2) for result in results] for results in one_by_one]


def test_the_seq2seq_class_and_every_way_of_pushing_load_too(loaded):
    assert loaded["seq2seq"] == "AoGatForQuestionGeneration"
    assert all(0 < loaded[name][0]["score"] <= 1 for name in ("trained", "plain", "example"))


def test_every_push_is_private_unless_asked(hub, pushed):
    assert [name for (_, name), repository in hub.repositories.items() if not repository.private] == ["teacher/open"]
    assert {"teacher/saved", "teacher/trained", "teacher/race4qg"} <= {name for _, name in hub.repositories}
    assert pushed["public"][0] == 0


def test_a_run_is_pushed_with_its_card_and_without_its_data_or_pickles(hub, folder, pushed):
    files = hub.repositories["model", "teacher/trained"].files
    assert files["README.md"] == (folder / "run/README.md").read_bytes()
    assert {"training.json", "model.safetensors", "parser/parser.pt", "pipeline_ao_gat.py"} <= set(files)
    assert not [name for name in files if name.startswith(("prepared", "checkpoint")) or name.endswith(".bin")]


@pytest.mark.parametrize(
    ("case", "advice"),
    [
        ("no token", "hf auth login"),
        ("wrong token", "hf auth login"),
        ("another's", "check the name before the slash"),
        ("already public", "--public"),
    ],
)
def test_a_refused_push_says_what_to_do(case, advice, pushed):
    status, errors = pushed[case]
    assert (status, errors.count("\n")) == (1, 1)
    assert advice in errors


def test_both_configurations_of_the_data_set_come_back(loaded):
    assert loaded["default"][0]["question"] == "What did Ilse buy at the fair?"
    assert len(loaded["default"]) == 4
    assert all(sentence in row["passage"] for row in loaded["sq_pairs"] for sentence in row["sentences"])
    assert loaded["sq_pairs"]


def test_race_reads_the_same_from_the_hub(folder, pushed):
    assert pushed["race"] == repr(read_race(folder / "RACE"))


def test_a_hub_model_is_fine_tuned_on_a_hub_data_set(folder, pushed):
    assert json.loads((folder / "tuned/training.json").read_text())["examples"] == {"train": 8, "validation": 2}
    assert "base_model: teacher/asker\ndatasets:\n- teacher/rows\n" in (folder / "tuned/README.md").read_text()


def test_what_cannot_be_pushed_is_refused_before_the_hub_is_asked(folder, tmp_path, capsys):
    shutil.copytree(folder / "asker", tmp_path / "model")
    (tmp_path / "adapter").mkdir()
    (tmp_path / "adapter/adapter_config.json").write_text(json.dumps({"base_model_name_or_path": str(folder)}))
    for name, advice in {".": "no model or data set", "adapter": "local backbone", "model": "USER/NAME"}.items():
        assert main(["push", str(tmp_path / name), "not a/valid/name"]) == 1
        assert advice in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("config.json", '{"text_encoder": "/models/t5"}', "set its text_encoder"),
        ("README.md", "---\nconfigs: [\n---\n", "valid YAML"),
    ],
)
def test_a_checker_on_a_local_encoder_and_a_broken_card_are_refused(name, content, advice, tmp_path, capsys):
    (tmp_path / name).write_text(content)
    assert main(["push", str(tmp_path), "not a/valid/name"]) == 1
    assert advice in capsys.readouterr().err


def test_a_processor_on_a_local_feature_encoder_is_refused(folder, tmp_path, capsys):
    model = shutil.copytree(folder / "asker", tmp_path / "model")
    processor = AutoProcessor.from_pretrained(model)
    processor.feature_encoder = str(tmp_path)
    processor.save_pretrained(model)
    assert main(["push", str(model), "not a/valid/name"]) == 1
    assert "set its feature_encoder" in capsys.readouterr().err


def test_the_package_registers_itself_whatever_is_imported_first(folder):
    code = """
import os, torch
for first in (
    "import race4qg_hf; assert 'transformers' not in sys.modules",
    "import race4qg_hf.models.processing_extractor",
):
    if not (child := os.fork()):
        exec(first)
        from transformers import AutoProcessor
        AutoProcessor.from_pretrained("asker")
        from transformers import AutoModelForSeq2SeqLM
        AutoModelForSeq2SeqLM.from_pretrained("asker")
        from transformers import pipeline
        pipeline(model="extractor")
        os._exit(0)
    found[first] = os.waitpid(child, 0)[1]
"""
    assert list(run_python(code, folder).values()) == [0, 0]
