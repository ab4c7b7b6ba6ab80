"""The parts of a quiz as every format words them, in plain text."""

import re
from string import ascii_uppercase

from race4qg_hf.models.segmentation import paragraph_spans
from race4qg_hf.quiz.exports.tidying import one_line
from race4qg_hf.quiz.schema import Item, Quiz

INSTRUCTION = "Read the passage, then answer the questions."
WRITING_LINES = {"mcq": 0, "open": 2, "true_false": 1, "cloze": 1}
_LEAD_INS = {"true_false": "True or false: ", "cloze": "Fill in the blank: "}
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


def title(quiz: Quiz) -> str:
    return quiz.title or "Reading quiz"


def paragraphs(quiz: Quiz) -> list[str]:
    """The passage with its wrapped lines joined, and without a first line that only repeats the title."""
    found = [one_line(quiz.passage[start:end]) for start, end in paragraph_spans(quiz.passage)]
    return found[1:] if found[:1] == [quiz.title] else found


def prompt(item: Item) -> str:
    """The question, for formats that have no controls of their own to show what kind of answer is wanted."""
    return _LEAD_INS.get(item.type, "") + item.question


def choices(item: Item) -> list[str]:
    """What a pupil picks from. Empty when the answer is typed."""
    return ["True", "False"] if item.type == "true_false" else item.options


def lettered(item: Item) -> list[tuple[str, str]]:
    return list(zip(ascii_uppercase, item.options, strict=False))


def key(item: Item) -> str:
    return next((f"{letter}. {option}" for letter, option in lettered(item) if option == item.answer), item.answer)


def typed_answers(item: Item) -> list[str]:
    """What an LMS should accept in a blank: a pupil's keyboard types O'Neill where the passage has O’Neill."""
    return list(dict.fromkeys([item.answer, item.answer.translate(_STRAIGHT_QUOTES)]))


def evidence(item: Item) -> list[str]:
    return [one_line(span.text) for span in item.evidence]


def skill(item: Item) -> str:
    return (item.skill or "").replace("_", " ")


def bank_name(quiz: Quiz, number: int) -> str:
    """A name that sorts in the quiz's order in a question bank, where the passage is number 0.

    It has only words, since Moodle strips what looks like markup from a name.
    """
    words = re.findall(r"\w+(?:['’]\w+)?", title(quiz))[:8]
    return " ".join([*words, str(number).zfill(len(str(len(quiz.items))))])


def no_passage_note(format: str) -> str:
    return f"{format} has no place for the passage; hand it out separately, or use the docx or html format."
