import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from race4qg_hf.errors import UserError
from race4qg_hf.quiz import schema
from race4qg_hf.quiz.schema import Evidence, Item, Quiz

# Every later release must open this file. Never regenerate it; add another for a new version.
VERSION_1 = Path(__file__).parent / "fixtures" / "quiz_version_1.json"


def edited(path, value):
    saved = parent = json.loads(VERSION_1.read_bytes())
    for step in path[:-1]:
        parent = parent[step]
    if value is ...:
        del parent[path[-1]]
    else:
        parent[path[-1]] = value
    return json.dumps(saved)


def test_a_version_1_quiz_opens():
    quiz = Quiz.load(VERSION_1)
    assert (quiz.title, quiz.requested) == ("The Tide Mill", 6)
    assert [item.type for item in quiz.items] == ["mcq", "open", "true_false", "cloze", "true_false"]
    assert (quiz.items[0].skill, quiz.items[0].checks) == ("cause", {"support": 0.94})
    assert quiz.items[1].evidence[0].text == "Her neighbours thought that she would\nturn it into a café."
    assert quiz.to_dict() == json.loads(VERSION_1.read_bytes())


def test_a_malformed_candidate_is_kept_as_it_was():
    (rejected,) = Quiz.load(VERSION_1).rejected
    assert (rejected.item.answer, rejected.item.options) == ("flour", ["bread", "Bread."])
    assert len(rejected.reasons) == 2


def test_an_item_written_by_hand_needs_only_three_fields():
    quiz = Quiz.from_json(edited(["items", 0], {"type": "open", "question": "Who?", "answer": "Zoë"}))
    assert quiz.items[0] == Item("open", "Who?", "Zoë")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_from_notepad_open(encoding):
    assert Quiz.from_json(VERSION_1.read_text("utf-8").encode(encoding)) == Quiz.load(VERSION_1)


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (["items", 0, "answer"], "The moon.", 'item 1: the answer "The moon." is not among the options; copy'),
        (["items", 0, "options", 1], "the bakeries  open early", "item 1: the option .* repeats .*; change"),
        (["items", 0, "options", 1], " ", "item 1: an option is empty"),
        (["items", 0, "options", 1], 1998, "item 1: option 2: this is 1998; it must be text in quotes"),
        (["items", 0, "options"], ..., "item 1: multiple choice needs at least two options"),
        (["items", 0, "options"], list(map(str, range(27))), "item 1: there are 27 options; keep at most 26"),
        (["items", 1, "options"], ["a", "b"], "item 2: only multiple-choice items have options"),
        (["items", 1, "anwser"], "a café", 'item 2: unknown field "anwser"; did you mean "answer"'),
        (["items", 1, "answer"], ..., 'item 2: the field "answer" is missing'),
        (["items", 1, "question"], "", "item 2: the question is empty"),
        (["items", 1, "type"], "essay", 'item 2: there is no type "essay"; use one of mcq'),
        (["items", 1, "skill"], "recall", 'item 2: there is no skill "recall"'),
        (["items", 1, "checks"], {"support": "high"}, 'item 2: "support" is "high"; it must be a number'),
        (["items", 1, "evidence", 0, "text"], "Not\nthere.", "item 2: the evidence .* is not in the passage"),
        (["items", 1, "evidence", 0, "start"], True, 'item 2: evidence 1: "start" is true; it must be a whole'),
        (["items", 2, "answer"], "no", 'item 3: the answer is "no"; write "True" or "False"'),
        (["items", 2, "answer"], False, 'item 3: "answer" is false; it must be text in quotes'),
        (["items", 3, "question"], "No gap.", "item 4: the question has 0 blanks; write _____ once"),
        (["items", 3, "question"], "_____ and _____", "item 4: the question has 2 blanks"),
        (["passage"], "", "the passage is empty"),
        (["colour"], "red", 'unknown field "colour"; the fields are passage'),
        (["format_version"], 0, "set it to 1"),
    ],
)
def test_a_broken_edit_gets_one_line_with_the_place_and_the_fix(path, value, message):
    with pytest.raises(UserError, match=message) as refusal:
        Quiz.from_json(edited(path, value))
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("offsets", [(0, 5), (-5, 8), (3, 99)])
def test_stale_offsets_are_answered_with_the_right_ones(offsets):
    quiz = Quiz("🌊 A tide", 1, [Item("open", "What?", "tide", evidence=[Evidence("tide", *offsets)])])
    with pytest.raises(UserError, match=r'item 1: .* set "start" to 4 and "end" to 8'):
        quiz.validate()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"passage": "x",\n"items": [,]}', "not valid JSON at line 2"),
        (b"", "not valid JSON"),
        ('{"passage": "café"}'.encode("cp1252"), "save it as UTF-8"),
        (b"[" * 100_000, "not a quiz"),
        (b"[]", r"the quiz is a \[list\]"),
        (b'{"passage": "x", "passage": "y"}', '"passage" is given twice'),
        (b'{"format_version": 2, "sections": []}', "upgrade race4qg"),
        (b" " * (2**20 + 1), "limit of 1 MB"),
        (None, "No such file"),
    ],
    ids=range(9),
)
def test_a_file_that_is_no_quiz_is_named(tmp_path, monkeypatch, content, message):
    monkeypatch.setattr(schema, "MAX_MEGABYTES", 1)
    if content is not None:
        (tmp_path / "mine.json").write_bytes(content)
    with pytest.raises(UserError, match=f"mine.json: .*{message}"):
        Quiz.load(tmp_path / "mine.json")


def places(value, path=()):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else []
    for step, child in children:
        yield (*path, step)
        yield from places(child, (*path, step))


@given(
    st.sampled_from(list(places(json.loads(VERSION_1.read_bytes())))),
    st.sampled_from([..., None, True, -1, 2.5, "", "x\ny", [], [None], [[]], {}, {"text": 1}]),
)
def test_any_edit_either_opens_or_is_refused_in_one_line(path, value):
    try:
        quiz = Quiz.from_json(edited(path, value))
    except UserError as refusal:
        assert "\n" not in str(refusal)
    else:
        assert Quiz.from_dict(quiz.to_dict()) == quiz
