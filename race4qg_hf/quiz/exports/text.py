"""The quiz for a teacher to read through: each item with its answer, skill and evidence."""

import re
import textwrap

from race4qg_hf.quiz.exports import wording
from race4qg_hf.quiz.schema import Item, Quiz

_LABEL = re.compile(r" *(?:(?:\d+\.|[A-Z]\.|[A-Z][a-z]+:) +)?")
_WIDEST = 100
_NARROWEST = 40


def render(quiz: Quiz, notes: list[str]) -> bytes:
    blocks = [_heading(wording.title(quiz), "=")]
    for number, item in enumerate(quiz.items, 1):
        facts = [("Skill", wording.skill(item))] + [("Evidence", f"“{text}”") for text in wording.evidence(item)]
        blocks.append(_block(number, item, facts))
    if quiz.shortfall:
        blocks.append(quiz.shortfall)
    if quiz.rejected:
        blocks.append(_heading("Rejected candidates", "-"))
    for number, entry in enumerate(quiz.rejected, 1):
        blocks.append(_block(number, entry.item, [("Rejected", reason) for reason in entry.reasons]))
    return ("\n\n".join(blocks) + "\n").encode()


def wrap(text: str, columns: int) -> str:
    """Fit rendered text to a terminal, each line hanging under its label. Files keep whole lines, to paste well."""
    width = max(_NARROWEST, min(columns, _WIDEST))
    lines = []
    for line in text.split("\n"):
        hanging = " " * (len(line) - len(_LABEL.sub("", line, count=1)))
        lines.append(textwrap.fill(line, width, subsequent_indent=hanging, break_on_hyphens=False))
    return "\n".join(lines)


def _heading(text: str, rule: str) -> str:
    return f"{text}\n{rule * min(len(text), _NARROWEST)}"


def _block(number: int, item: Item, facts: list[tuple[str, str]]) -> str:
    label = f"{number}. "
    lines = [f"{letter}. {option}" for letter, option in wording.lettered(item)] + [""]
    lines += [f"{name + ':':<10}{value}" for name, value in [("Answer", wording.key(item)), *facts] if value]
    return f"{label}{wording.prompt(item)}\n" + textwrap.indent("\n".join(lines), " " * len(label))
