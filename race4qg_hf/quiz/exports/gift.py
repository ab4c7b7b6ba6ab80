"""GIFT, Moodle's plain-text format. No line starts with the user's text, so none can be taken for a comment."""

import re

from race4qg_hf.errors import UserError
from race4qg_hf.quiz.exports import markup, wording
from race4qg_hf.quiz.exports.moodle import short_answers
from race4qg_hf.quiz.schema import Item, Quiz

# GIFT has no escape for the arrow of a matching question, nor for the placeholders that Moodle's importer uses.
# HTML escaping hides both, but a short answer is not HTML.
_NO_ESCAPE = re.compile(r"->|&&0\d\d|&&12\d")


def render(quiz: Quiz, notes: list[str]) -> bytes:
    blocks = []
    for number, item in enumerate(quiz.items, 1):
        if item.type == "cloze" and (found := _NO_ESCAPE.search(item.answer)):
            notes.append(f'Item {number} was left out: a blank\'s answer cannot hold "{found[0]}" in GIFT; use moodle.')
            continue
        lines = [*_answers(item), f"####{_escape(markup.feedback(item))}"]
        stem = _named(quiz, number, markup.paragraph(item.question))
        blocks.append(stem + "{\n" + "".join(f"\t{line}\n" for line in lines) + "}")
    if not blocks:
        raise UserError(f"no item fits GIFT. {notes[-1]}")
    return ("\n\n".join([_named(quiz, 0, markup.passage(quiz)), *blocks]) + "\n").encode()


def _named(quiz: Quiz, number: int, html: str) -> str:
    return f"::{wording.bank_name(quiz, number)}::[html]{_escape(html)}"


def _answers(item: Item) -> list[str]:
    """No answers at all make an essay."""
    if item.type == "true_false":
        return [item.answer.upper()]
    if item.type == "cloze":
        return [_answer("=", "plain", answer) for answer in short_answers(item)]
    return [_answer("=" if option == item.answer else "~", "html", markup.escape(option)) for option in item.options]


def _answer(sign: str, format: str, text: str) -> str:
    # Behind a format tag of ours, a leading "%50%" is not a weight, nor "[html]" a tag.
    tag = f"[{format}]" if text.startswith(("%", "[", "//")) else ""
    return sign + tag + _escape(text)


def _escape(text: str) -> str:
    return re.sub(r"[\\~=#{}:]", r"\\\g<0>", text)
