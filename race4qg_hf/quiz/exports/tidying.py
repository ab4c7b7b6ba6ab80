"""Making a quiz's text safe to show: control characters break XML and DOCX, and steer a terminal."""

import re
from dataclasses import replace

from race4qg_hf.quiz.schema import Item, Quiz, Rejected

_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def tidy(quiz: Quiz, notes: list[str]) -> Quiz:
    """Return a copy with a space for each unprintable character, and each question, answer and option on one line.

    The passage keeps its length, so that evidence offsets still hold.
    """
    replaced: set[str] = set()

    def printable(text: str) -> str:
        replaced.update(character for character in _UNPRINTABLE.findall(text) if not character.isspace())
        return _UNPRINTABLE.sub(" ", text)

    def line(text: str) -> str:
        return one_line(printable(text))

    def tidy_item(item: Item) -> Item:
        return replace(
            item,
            question=line(item.question),
            answer=line(item.answer),
            options=[line(option) for option in item.options],
            evidence=[replace(evidence, text=printable(evidence.text)) for evidence in item.evidence],
        )

    tidied = replace(
        quiz,
        passage=printable(quiz.passage),
        title=line(quiz.title or "") or None,
        shortfall=line(quiz.shortfall or "") or None,
        items=[tidy_item(item) for item in quiz.items],
        rejected=[Rejected(tidy_item(entry.item), list(map(line, entry.reasons))) for entry in quiz.rejected],
    )
    if replaced:
        codes = ", ".join(f"U+{ord(character):04X}" for character in sorted(replaced))
        notes.append(f"Characters that cannot be printed ({codes}) were written as spaces.")
    return tidied


def one_line(text: str) -> str:
    return " ".join(text.split())
