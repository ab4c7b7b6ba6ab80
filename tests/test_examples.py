"""Run the examples and the documents' snippets. The two examples that push are run against a mock Hub in test_hub."""

import re
import runpy
import sys

import pytest
from processes import ROOT, run
from tiny import tiny_model, tiny_processor, write_race

from race4qg_hf.bundled import PACKAGE

SNIPPET = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.fixture
def example(tmp_path, monkeypatch, capsys):
    def example(name, *arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
        return capsys.readouterr().out

    return example


def test_loading(example):
    first, *ranked = example("load_model.py").splitlines()
    assert first.endswith("?")
    assert len(ranked) == 3
    assert ranked[0].endswith(first)


@pytest.mark.slow
def test_evaluating(example, tmp_path):
    processor = tiny_processor()
    for part in (tiny_model(processor), processor):
        part.save_pretrained(tmp_path / "tiny")
    assert "| all | nearest neighbour | 2 |" in example(
        "evaluate_model.py", "--model", "tiny", "--race", write_race(tmp_path)
    )


@pytest.mark.slow
def test_a_quiz(example, tmp_path):
    assert example("make_quiz.py", PACKAGE / "passages/lighthouse.txt").count(" -> ") == 3
    assert (tmp_path / "quiz.xml").read_text(encoding="utf-8").count('type="multichoice"') == 3


@pytest.mark.slow
@pytest.mark.parametrize("document", ["README.md", "docs/hugging-face.md"])
def test_a_documents_snippets_run_in_order(document, tmp_path):
    snippets = SNIPPET.findall((ROOT / document).read_text(encoding="utf-8"))
    assert snippets
    (tmp_path / "snippets.py").write_text("\n".join(snippets), encoding="utf-8")
    race = write_race(tmp_path)
    if any('load_dataset("race4qg"' in snippet for snippet in snippets):
        run(sys.executable, "-m", "race4qg_hf", "dataset", "--race", race, cwd=tmp_path)
    run(sys.executable, "snippets.py", cwd=tmp_path, RACE4QG_RACE=str(race))
