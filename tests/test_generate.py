"""`race4qg generate`, with a fake writer."""

import io
import json
import sys
from pathlib import Path

import pytest
from fake_writer import FakeWriter, story, writing_with
from openpyxl import Workbook
from processes import run

from race4qg_hf.cli import main
from race4qg_hf.quiz.asking import ROWS_AT_ONCE

ROWS = [
    {"passage": "Zoë rowed to Tromvik; it rained.", "answer": "Tromvik"},
    {"passage": "Odo kept nine goats.", "answer": "nine"},
]
TABLE = [["Week 3"], [], ["Passage", "Answer"], list(ROWS[0].values()), [], list(ROWS[1].values())]


def as_lines(rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("text.txt").write_text("Ilse rowed her leaking boat to Tromvik.")
    Path("rows.jsonl").write_text(as_lines(ROWS))
    with writing_with(FakeWriter()):
        yield


@pytest.fixture
def generate(capsys):
    def generate(*arguments):
        assert main(["generate", *arguments]) == 0
        return capsys.readouterr().out.splitlines()

    return generate


def test_an_answer_gets_one_specific_question_unless_others_are_asked_for(generate):
    assert generate("text.txt", "--answer", "Tromvik") == ["What is specific fact 1 on Ilse?"]
    assert generate("text.txt", "--answer", "Tromvik", "-n", "2", "--kind", "general") == [
        "What is general fact 1 on Ilse?",
        "What is general fact 2 on Ilse?",
    ]


def test_with_no_answer_the_questions_are_on_different_sentences(generate):
    Path("story.txt").write_text(story(5))
    assert len(set(generate("story.txt", "-n", "3"))) == 3


def test_too_few_questions_are_explained(capsys):
    assert main(["generate", "text.txt"]) == 0
    out, error = capsys.readouterr()
    assert out.count("?\n") == 1
    assert "1 of the 5" in error


def test_rows_come_back_in_order_with_all_their_fields(generate):
    rows = [{"id": n, "passage": f"Boat{n}  sank.", "answer": "", "tags": [n]} for n in range(ROWS_AT_ONCE + 3)]
    Path("rows.jsonl").write_text(as_lines(rows))
    expected = [row | {"prediction": f"What is any fact 1 on Boat{row['id']}?"} for row in rows]
    assert list(map(json.loads, generate("rows.jsonl"))) == expected


def test_an_earlier_runs_predictions_are_replaced(generate):
    assert generate("rows.jsonl", "-n", "2", "--kind", "general", "-o", "first.jsonl") == []
    first = json.loads(Path("first.jsonl").read_bytes().splitlines()[0])
    assert first["predictions"] == [first["prediction"], "What is general fact 2 on Zoë?"]
    assert generate("first.jsonl") == generate("rows.jsonl")


def test_spreadsheets_and_standard_input_give_the_same_as_json_lines(generate, monkeypatch):
    lines = (";".join(f'"{cell}"' for cell in row) for row in TABLE)
    Path("rows.csv").write_text("\r\n".join(lines), encoding="utf-8-sig")
    book = Workbook()
    for row in TABLE:
        book.active.append(row)
    book.save("rows.xlsx")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(as_lines(ROWS).encode())))
    assert generate("rows.csv") == generate("rows.xlsx") == generate("-") == generate("rows.jsonl")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["text.txt", "--answer", " "], "answer is empty"),
        (["absent.txt", "--answer", "x"], "does not exist"),
        (["short.txt", "--answer", "x"], "too short"),
        (["rows.jsonl", "--answer", "x"], "leave out --answer"),
        (["rows.jsonl", "-o", "rows.jsonl"], "overwrite"),
        (["rows.jsonl", "--model", "writter"], "no model 'writter'"),
        (["text.txt", "--model", "extractor"], "extractor"),
        (["text.txt", "--kind", "general"], "--answer"),
        (["late.jsonl"], "Line 101 of late.jsonl has an empty passage"),
        (["late.jsonl", "-o", "text.txt"], "Line 101"),
    ],
)
def test_a_mistake_gives_one_line_and_changes_nothing(arguments, message, tmp_path, capsys):
    Path("short.txt").write_text("Volcano")
    Path("late.jsonl").write_text(as_lines([*ROWS * 50, {"passage": " ", "answer": "x"}]))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(["generate", *arguments]) == 1
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert message in error
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("command", ["quiz -", "generate - --answer boat"])
def test_the_file_behind_standard_input_is_not_overwritten(command, tmp_path):
    line = f'! "$0" -m race4qg_hf {command} -o text.txt < text.txt 2>&1'
    assert "overwrite" in run("sh", "-c", line, sys.executable, cwd=tmp_path)
