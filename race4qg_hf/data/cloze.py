"""Turn a cloze stem into a standard question: "He left because _ ." becomes "Why did he leave?"

Parse what `text_to_parse` returns and hand the parse to `standard_question`. The rows train question writers, so a
stem that no rule is sure of is left out.
"""

import re

from race4qg_hf.data.cloze_clause import Cloze
from race4qg_hf.data.cloze_rules import ask
from race4qg_hf.data.cloze_words import NEVER_NAMES
from race4qg_hf.models.evidence_query import BLANK
from race4qg_hf.models.parsing import Parse
from race4qg_hf.models.words import PLAIN_CHARACTERS, WORD

LONGEST_STEM = 40  # words
# These make sense only beside the other options, or show that the stem is damaged.
NEEDS_OPTIONS = re.compile(r"\b(?:except|following|not only|true)\b|[/*;:!?\[\]<>=]|--|\ban? ?\(|\(n\)", re.I)
NAMES_OPTIONS = re.compile(r"\b(?:above|[A-D],? (?:and|or|&) [A-D])\b|^\W*[a-f1-6]\W+[a-f1-6]\b|[_;]")
DETERMINER = re.compile(r" (an?|the|his|its|their|very)$")
_SOURCE = r"from (?:the|this) (?:passage|text|article|story|news|report|letter)"
_KNOW = r"(?:we|you) (?:can |may )?(?:know|learn|infer|conclude|see|find|tell)"
_KNOWN = r"it (?:can be|is) (?:inferred|learned|learnt|concluded|known|seen)"
# "We learn from the passage that Tom left because _" asks about Tom, not about our learning.
FRAME = re.compile(
    rf"(?:{_SOURCE}|according to the (?:passage|text)),? (?:{_KNOW}|{_KNOWN}) (?:that\b|(?!from|about))"
    rf"|(?:{_KNOW}|{_KNOWN}) (?:{_SOURCE}(?: that\b)?|that\b)",
    re.I,
)


def text_to_parse(stem: str, answer: str) -> str | None:
    """Return the tidied stem with its blank filled, or None when no rule could convert it."""
    pieces = _pieces(stem, answer)
    return pieces and " ".join(filter(None, pieces)) + "."


def standard_question(stem: str, answer: str, parse: Parse) -> tuple[str, str] | None:
    """Return a standard question and its answer, or None.

    The answer is the given one with a capital, after any words that moved out of the stem ("Because", "To", "In").
    """
    pieces = _pieces(stem, answer)
    if not pieces or not (asked := ask(Cloze(*pieces, parse))):
        return None
    question, moved = asked
    first, *others = answer.split()
    moved = f"{moved} {pieces[1].removesuffix(_filling(answer))}".strip()
    if moved and first[1:] == first[1:].lower() and first.lower().partition("'")[0] in NEVER_NAMES:
        first = first.lower()
    return _capitalized(_tidy(question)).replace('".', '"') + "?", _capitalized(
        " ".join([*moved.split(), first, *others])
    )


def _pieces(stem: str, answer: str) -> tuple[str, str, str] | None:
    """Return the text before the blank, the answer, and the text after the blank."""
    pieces = BLANK.split(stem)
    if len(pieces) != 2 or len(stem.split()) > LONGEST_STEM:
        return None
    before, filling, after = _tidy(pieces[0]).lstrip(". "), _filling(answer), _tidy(pieces[1]).rstrip("., ")
    if before.endswith('"') and after.strip(". ") == '"':
        before, after = before[:-1].rstrip(), ""
    if (frame := FRAME.match(before)) and (clause := before[frame.end() :].lstrip(", ")):
        before = clause
    if not after and (determiner := DETERMINER.search(before)):
        before, filling = before[: determiner.start()], f"{determiner[1]} {filling}"
    damaged = any(side.count('"') % 2 or side.count("(") != side.count(")") for side in (before, after))
    if damaged or NEEDS_OPTIONS.search(f"{before} {after}") or NAMES_OPTIONS.search(filling):
        return None
    return (_capitalized(before), filling, after) if WORD.search(answer) and WORD.search(before + after) else None


def _filling(answer: str) -> str:
    return _tidy(answer).rstrip(". ")


def _tidy(text: str) -> str:
    text = re.sub(r",(?=[A-Za-z])", ", ", text.translate(PLAIN_CHARACTERS))
    text = re.sub(r"(?<=\w) ?' s\b| 's\b", "'s", text)
    text = re.sub(r'"\s*([^"]*?)\s*"', r' "\1" ', text)
    return re.sub(r" (?=[,.](?: |$))", "", " ".join(text.split()))


def _capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]
