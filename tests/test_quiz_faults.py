"""Faults that users of question generators report, through `make_quiz` and `race4qg quiz`."""

import io
import json
import re
import sys
import textwrap

import docx
import pytest
from fake_writer import FakeWriter, story, writing_with
from PIL import Image
from processes import run_python

from race4qg_hf import make_quiz
from race4qg_hf.cli import main
from race4qg_hf.models.words import fold
from race4qg_hf.quiz.schema import Quiz

TEXT = (
    "The ferry to North Haven leaves at dawn. Zoë has steered the captain's old boat for eleven winters. "
    'Her brother sells "harbour cake" in the café beside the lighthouse. Islanders pull their shopping home on sledges.'
)
CURLY = TEXT.replace("'", "’").replace('"harbour cake"', "“harbour cake”")


@pytest.fixture(autouse=True)
def writer(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ferry.txt").write_text(TEXT, encoding="utf-8")
    with writing_with(FakeWriter()) as writer:
        yield writer


@pytest.fixture
def quiz_on(tmp_path, capsys):
    def quiz_on(content, name="text.txt"):
        (tmp_path / name).write_bytes(content)
        assert main(["quiz", name, "-n", "3", "--format", "json"]) == 0
        return Quiz.from_json(capsys.readouterr().out)

    return quiz_on


@pytest.fixture
def refusal(capsys, writer):
    def refusal(*arguments):
        assert main(["quiz", *arguments]) == 1
        out, error = capsys.readouterr()
        assert (out, error.count("\n"), writer.briefs) == ("", 1, [])
        return error

    return refusal


def wording(quiz):
    return [fold(f"{item.question} {item.answer} {item.options} {item.evidence[0].text}") for item in quiz.items]


@pytest.mark.parametrize(
    "content",
    [
        textwrap.fill(TEXT, 40).encode(),
        textwrap.fill(TEXT, 60).replace("\n", "\r\n").encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        CURLY.encode("cp1252"),
        CURLY.encode(),
        f"The Island Ferry And Its Crew\n{TEXT}".encode(),
    ],
    ids=["wrapped", "CRLF", "BOM", "UTF-16", "Windows-1252", "curly quotes", "title"],
)
def test_text_as_people_save_it_gives_the_same_items(content, quiz_on):
    clean = quiz_on(TEXT.encode())
    assert len(clean.items) == 3
    assert wording(quiz_on(content)) == wording(clean)


def test_a_line_break_inside_a_name_does_not_end_the_sentence():
    [item] = make_quiz("The ferry to North\nHaven leaves at dawn.", 1).items
    assert [one.text for one in item.evidence] == ["The ferry to North Haven leaves at dawn."]


def test_a_title_names_the_quiz():
    assert (make_quiz(f"The Ferry\n{TEXT}", 1).title, make_quiz(TEXT, 1).title) == ("The Ferry", None)


@pytest.mark.slow
def test_the_locale_changes_nothing(tmp_path):
    code = (
        f"sys.path.insert(0, {sys.modules['fake_writer'].__file__.removesuffix('fake_writer.py')!r})\n"
        "from fake_writer import *; from race4qg_hf.cli import main\n"
        "with writing_with(FakeWriter()): found['status'] = main(['quiz', 'ferry.txt', '-o', 'quiz.json'])"
    )
    assert run_python(code, tmp_path, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0") == {"status": 0}
    assert Quiz.load("quiz.json") == make_quiz(TEXT)


def test_a_word_table_is_read(quiz_on):
    document, content = docx.Document(), io.BytesIO()
    document.add_table(1, 1).cell(0, 0).text = TEXT
    document.save(content)
    assert quiz_on(content.getvalue(), "table.docx") == quiz_on(TEXT.encode())


def test_a_scan_is_named_as_the_cause(refusal):
    Image.new("L", (50, 50)).save("page.pdf")
    assert "scan" in refusal("page.pdf")


def test_standard_input_is_read(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode())))
    assert main(["quiz", "-", "-n", "2", "--type", "open", "--seed", "7", "--format", "json"]) == 0
    assert Quiz.from_json(capsys.readouterr().out) == make_quiz(TEXT, 2, "open", seed=7)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (" \n\t\n", "empty"),
        ("Volcano", "too short"),
        ("Okay, thanks.", "too short"),
        ("Die Fähre legt im Morgengrauen ab, und die Kinder winken ihr vom Ufer aus lange nach.", "English"),
        ("渡船在黎明时分出发，孩子们在岸边挥手告别。", "English"),
        ("word " * 200_001, "200,000 words"),
    ],
    ids=lambda value: value[:12],
)
def test_text_that_cannot_be_asked_about_is_refused_in_one_line(text, cause, tmp_path, refusal):
    (tmp_path / "bad.txt").write_text(text, encoding="utf-8")
    assert re.search(f"bad.txt.*{cause}", refusal("bad.txt"))


def test_a_few_chinese_glosses_are_fine():
    assert len(make_quiz(TEXT.replace("ferry", "ferry (渡船)").replace("cake", "cake (蛋糕)"), 2).items) == 2


def test_a_three_thousand_word_story_is_asked_about_from_start_to_end():
    quiz = make_quiz(story(275), 5)
    assert quiz.passage == story(275)
    assert [5 * item.evidence[0].end // (len(quiz.passage) + 1) for item in quiz.items] == [0, 1, 2, 3, 4]


def test_text_with_no_full_stop_is_split():
    quiz = make_quiz(story(73).replace(".", "").lower(), 2, "open")
    assert len(quiz.items) == 2
    assert all(len(item.evidence[0].text.split()) < 200 for item in quiz.items)


@pytest.mark.parametrize("type", ["mcq", "mixed"])
def test_a_repeated_sentence_gives_one_item_and_the_reason(type):
    quiz = make_quiz("The ferry to North Haven leaves the harbour at dawn. " * 8, 5, type)
    assert len(quiz.items) == 1
    assert "only 1 different sentence " in quiz.shortfall


def test_two_sentences_give_two_items_and_the_reason():
    quiz = make_quiz(story(2), 12)
    assert len(quiz.items) == 2
    assert re.search("2 of the 12 .* only 2 different sentences", quiz.shortfall)


def test_a_control_token_does_not_reach_a_cloze_item():
    quiz = make_quiz(f"The painted sign above the harbour gate read </s> in 1970. {story(1)}", 2, "cloze")
    assert [("</s>" in item.question) for item in quiz.items] == [False]


def test_options_that_differ_only_in_case_or_a_full_stop_count_once():
    text = "Ilse filled the copper kettle with cocoa."
    with writing_with(FakeWriter(["tea", "Tea.", "Cocoa.", "milk", "TEA", "juice"])):
        assert sorted(make_quiz(text, 1).items[0].options) == ["cocoa", "juice", "milk", "tea"]
    with writing_with(FakeWriter(["tea", "Tea.", "Cocoa.", "milk"])):
        quiz = make_quiz(text, 1)
    assert not quiz.items
    assert "options" in quiz.shortfall


def test_a_misspelt_option_is_named(capsys, refusal):
    with pytest.raises(SystemExit):
        main(["quiz", "ferry.txt", "--sead", "3"])
    assert "--sead" in capsys.readouterr().err
    assert "'clozz'" in refusal("ferry.txt", "--type", "clozz")


def test_a_shortfall_reaches_the_user_when_the_quiz_goes_to_a_file(capsys):
    assert main(["quiz", "ferry.txt", "-n", "9", "-o", "quiz.gift"]) == 0
    assert "of the 9 items" in capsys.readouterr().err


def test_one_bad_file_is_reported_and_the_rest_are_done(tmp_path, capsys):
    (tmp_path / "week").mkdir()
    (tmp_path / "week/bad.txt").write_text("Volcano")
    (tmp_path / "week/ferry.md").write_text(story(3))
    assert main(["quiz", "ferry.txt", "absent.txt", "week", "-n", "1", "--format", "json", "-o", "out"]) == 1
    assert re.search("absent.txt does not exist.*bad.txt: .*too short", capsys.readouterr().err, re.DOTALL)
    written = {path.name: json.loads(path.read_bytes())["passage"] for path in (tmp_path / "out").iterdir()}
    assert written == {"ferry-quiz.json": TEXT, "ferry-quiz-2.json": story(3)}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ferry.txt", "-o", "ferry.txt"], "overwrite"),
        (["ferry.txt", "-o", "link.txt"], "overwrite"),
        (["ferry.txt", "ferry-quiz.txt", "-o", "."], "overwrite"),
        (["ferry.txt", "ferry-quiz.txt", "-o", "all.json"], "names a folder"),
        (["ferry.txt", "ferry-quiz.txt", "--format", "json"], "-o FOLDER"),
        (["ferry.txt", "-o", "absent/quiz.json"], "no folder"),
    ],
)
def test_a_bad_destination_is_refused_before_any_work(arguments, message, tmp_path, refusal):
    (tmp_path / "link.txt").symlink_to("ferry.txt")
    (tmp_path / "ferry-quiz.txt").write_text(TEXT, encoding="utf-8")
    assert message in refusal(*arguments)
    assert [path.read_text(encoding="utf-8") for path in tmp_path.iterdir()] == [TEXT] * 3
