"""What the formats share: choosing one, where the file goes, the notes, and `race4qg export`."""

import io
import json
import os
import pty
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from race4qg_hf.cli import main
from race4qg_hf.errors import UserError
from race4qg_hf.quiz.exports import FORMATS, check_destination, choose_format, export_quiz
from race4qg_hf.quiz.schema import Item, Quiz

SAVED = str(Path(__file__).parent / "fixtures" / "quiz_version_1.json")


@pytest.mark.parametrize(
    ("format", "output", "chosen"),
    [
        (None, None, "text"),
        (None, "-", "text"),
        (None, "/dev/stdout", "text"),
        (None, "Week 1.DOCX", "docx"),
        (None, "quiz.htm", "html"),
        ("gift", "quiz.txt", "gift"),
        *((None, f"quiz{entry.extension}", name) for name, entry in FORMATS.items()),
    ],
)
def test_the_format_follows_the_extension_unless_it_is_given(format, output, chosen):
    assert choose_format(format, output) == chosen


@pytest.mark.parametrize(("format", "output"), [("pdf", None), (None, "quiz.pdf")])
def test_an_unknown_format_or_extension_is_refused(format, output):
    with pytest.raises(UserError, match=r"pdf.*one of text, json"):
        choose_format(format, output)


@pytest.mark.parametrize("format", FORMATS)
def test_a_broken_item_is_never_written(format):
    with pytest.raises(UserError, match=r"item 1: .*not among the options"):
        export_quiz(Quiz("Tea.", 1, [Item("mcq", "What?", "tea", ["milk", "rum"])]), format)


@pytest.mark.parametrize("format", FORMATS)
def test_an_empty_quiz_gives_its_reason(format):
    quiz = Quiz("Tea.", 5, [], shortfall="No candidate passed.")
    if format in ("text", "json"):
        assert b"No candidate passed." in export_quiz(quiz, format).content
    else:
        with pytest.raises(UserError, match="No candidate passed"):
            export_quiz(quiz, format)


def test_unprintable_characters_become_spaces_with_a_note():
    quiz = Quiz("Tea.", 1, [Item("open", "Who\x1b[31m\fpoured\ud800it?", "Ann")])
    content, notes = export_quiz(quiz, "text")
    assert b"Who [31m poured it?" in content
    assert notes == ["Characters that cannot be printed (U+001B, U+D800) were written as spaces."]
    assert "\x1b" in quiz.items[0].question


def test_numpy_scores_are_saved_as_numbers():
    quiz = Quiz("Tea.", 1, [Item("open", "Who?", "Ann", checks={"support": np.float32(0.5)})])
    assert json.loads(export_quiz(quiz, "json").content)["items"][0]["checks"] == {"support": 0.5}


def test_text_shows_everything_that_a_teacher_checks(capsys):
    assert main(["export", SAVED]) == 0
    printed, errors = capsys.readouterr()
    assert printed.startswith("The Tide Mill\n=====")
    assert (
        "   D. Her neighbours dislike the noise.\n\n"
        "   Answer:   C. The tides come later each day.\n"
        "   Skill:    cause\n"
        "   Evidence: “When the sea falls, the miller opens the gate and the water turns the wheel.”\n"
    ) in printed
    assert "3. True or false: The repairs" in printed
    kept, rejected = printed.split("Rejected candidates")
    assert "Only 5 of the 6" in kept
    assert "Rejected: the key is not among the options" in rejected
    assert errors == ""


def test_text_is_wrapped_under_its_labels_in_a_terminal(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "50")
    main(["export", SAVED])
    printed = capsys.readouterr().out
    assert max(map(len, printed.splitlines())) <= 50
    assert "   Evidence: “When the sea falls, the miller opens\n             the gate" in printed
    assert printed.split() == export_quiz(Quiz.load(SAVED), "text").content.decode().split()


def test_the_file_gets_the_quiz_and_standard_error_the_notes(tmp_path, capsys):
    assert main(["export", SAVED, "-o", str(tmp_path / "quiz.xlsx")]) == 0
    printed, errors = capsys.readouterr()
    assert (tmp_path / "quiz.xlsx").read_bytes().startswith(b"PK")
    assert printed == ""
    assert "Only 5 of the 6" in errors
    assert "Item 2 was left out" in errors


def test_export_works_in_a_pipe(capsysbinary, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path(SAVED).read_bytes())))
    assert main(["export", "-", "--format", "qti", "-o", "-"]) == 0
    assert capsysbinary.readouterr().out == export_quiz(Quiz.load(SAVED), "qti").content


def test_export_does_not_overwrite_its_input(tmp_path, capsys):
    copy = shutil.copy(SAVED, tmp_path)
    assert main(["export", copy, "--format", "gift", "-o", copy]) == 1
    assert "would overwrite the input" in capsys.readouterr().err
    assert Path(copy).read_bytes() == Path(SAVED).read_bytes()


def test_binary_formats_never_go_to_a_terminal(monkeypatch):
    controller, device = pty.openpty()
    with os.fdopen(controller), os.fdopen(device, "w") as terminal:
        monkeypatch.setattr(sys, "stdout", terminal)
        for output in (None, "-", os.ttyname(device)):
            check_destination("gift", output)
            with pytest.raises(UserError, match=r"add -o quiz\.docx"):
                check_destination("docx", output)
        check_destination("docx", os.devnull)


def test_a_library_is_imported_only_for_its_format():
    script = """
import sys
from race4qg_hf.cli import main
for format in sys.argv[2:]:
    assert main(["export", sys.argv[1], "--format", format, "-o", "/dev/null"]) == 0
    print(*sorted({"torch", "transformers", "numpy", "docx", "xlsxwriter"} & set(sys.modules)))
"""
    formats = [name for name in FORMATS if name not in ("kahoot", "docx")] + ["kahoot", "docx"]
    imported = subprocess.check_output([sys.executable, "-c", script, SAVED, *formats], text=True).splitlines()
    assert imported == [""] * 8 + ["xlsxwriter", "docx xlsxwriter"]
