"""Find a text's paragraphs, telling a paragraph's end from a line that was only wrapped.

A program wraps a line when the next word no longer fits. So the test is whether a line is full, against a width
learnt from the lines that plainly break in the middle of a sentence.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from .words import STOP_WORDS

LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
LINE_END = re.compile(r"\r*\n|\r")
FINISHED = re.compile(r"[.!?:…][\"'”’)\] ]*$")
BULLET = r"[-*+•·▪■◦○●‣➢✓](?=\s)"
LIST_ITEM = re.compile(rf"{BULLET}|[*•]|\(?(?:\d{{1,2}}|[a-hA-H])[.)]\s")
LABEL = re.compile(r"[A-Z][\w ]{0,20}:")
RULE = re.compile(r"[-=_*~#—–─ ]+")
# No title or sentence ends like this.
DANGLING = re.compile(r"(?:\b(?:a|an|the|of|and|or|but|my|your|their|our|its|than|Mrs?\.|Ms\.|Dr\.)|\w[-\xad])$")
# With a capital, these start a sentence; the exceptions may be names.
SENTENCE_OPENERS = STOP_WORDS - {"i", "don", "haven", "may", "will"}
ENDS_IN_NAME = re.compile(r"\b[a-z]+ [A-Z][a-z]+$")
OPENS_WITH_NAME = re.compile(r"[A-Z][a-z]+,? [a-z]")
WIDEST_WRAP = 200
LONGEST_HEADING = 70
# In a proportional font, full lines differ in their number of characters.
SHORTEST_FULL, LONGEST_FULL = 0.9, 1.3


@dataclass(frozen=True)
class _Break:
    """A single line end, between two lines of text."""

    before: str
    after: str
    indented: bool

    @property
    def finished(self) -> bool:
        return FINISHED.search(self.before[-9:]) is not None

    @property
    def dangling(self) -> bool:
        return DANGLING.search(self.before[-9:]) is not None

    @property
    def mid_sentence(self) -> bool:
        return (self.dangling or (self.after[0].islower() and not self.finished)) and not LIST_ITEM.match(self.after)

    def is_full(self, width: float) -> bool:
        with_next_word = len(self.before) + 1 + len(self.after.split(maxsplit=1)[0])
        return with_next_word > SHORTEST_FULL * width and len(self.before) <= LONGEST_FULL * width


def paragraph_spans(text: str) -> list[tuple[int, int]]:
    """Return the (start, end) offsets of each paragraph, title and list item."""
    blocks = _blocks(text)
    breaks = [[_break(text, *pair) for pair in pairwise(block)] for block in blocks]
    usual_width = _wrap_width([one for block in breaks for one in block])
    spans: list[tuple[int, int]] = []
    for lines, block in zip(blocks, breaks, strict=True):
        width = (_wrap_width(block) if len(block) > 2 else 0) or usual_width
        spans.append(lines[0].span())
        opening = lines[0]
        for (previous, line), one in zip(pairwise(lines), block, strict=True):
            if _is_wrap(one, width, first=previous is opening, in_list=bool(LIST_ITEM.match(text, opening.start()))):
                spans[-1] = (opening.start(), line.end())
            else:
                spans.append(line.span())
                opening = line
    return spans


def _blocks(text: str) -> list[list[re.Match[str]]]:
    """Group the lines that no blank line separates."""
    blocks: list[list[re.Match[str]]] = []
    for line in LINE.finditer(text):
        if blocks and len(LINE_END.findall(text[blocks[-1][-1].end() : line.start()][:99])) < 2:
            blocks[-1].append(line)
        else:
            blocks.append([line])
    return blocks


def _break(text: str, before: re.Match[str], after: re.Match[str]) -> _Break:
    return _Break(before[0], after[0], _indent(text, after.start()) > _indent(text, before.start()))


def _indent(text: str, start: int) -> int:
    margin = text[max(start - 40, 0) : start]
    return len(margin) - len(margin.rstrip(" \t"))


def _wrap_width(breaks: Sequence[_Break]) -> float:
    """Return the usual length of a wrapped line, or 0 if these lines are not wrapped."""
    lengths = [
        len(one.before) for one in breaks if one.mid_sentence and " " in one.before and len(one.before) <= WIDEST_WRAP
    ]
    if not lengths:
        return 0
    width = median(lengths)
    # In wrapped prose most full lines end inside a sentence; a few that do are only accidents.
    return width if 4 * len(lengths) >= sum(one.is_full(width) for one in breaks) else 0


def _is_wrap(one: _Break, width: float, first: bool, in_list: bool) -> bool:
    before, after = one.before, one.after
    if RULE.fullmatch(before) or RULE.fullmatch(after):
        return False
    full = one.is_full(width)
    if LIST_ITEM.match(after):
        # A dash or a number may fall at the start of a line by chance.
        return full and not (one.finished or in_list) and (after[0] == "-" or after[0].isalnum())
    if one.dangling or (before.endswith(",") and not _is_title_case(before)):
        return True
    if after[0].islower():
        if before.endswith((".", ":", ";")):
            return full
        return full or " " in before or " " in after
    if one.finished:
        return full and (in_list or not one.indented)
    starts_afresh = LABEL.match(after) or after.split(maxsplit=1)[0].lower() in SENTENCE_OPENERS
    if first and _is_title_case(before) and (starts_afresh or not full):
        return False
    if _splits_a_name(before, after) and not (in_list or starts_afresh):
        return True
    if width:
        return full
    # With no width to go by, a wrapped line is about as long as the next, which doesn't read like a new start.
    return len(before) <= WIDEST_WRAP and one.is_full(max(len(before), len(after))) and not (in_list or starts_afresh)


def _splits_a_name(before: str, after: str) -> bool:
    """As in "... North" and "Haven leaves at dawn.". A line that could be a heading usually is one."""
    is_prose = len(before) > LONGEST_HEADING or ". " in before
    return is_prose and bool(ENDS_IN_NAME.search(before[-60:]) and OPENS_WITH_NAME.match(after[:WIDEST_WRAP]))


def _is_title_case(line: str) -> bool:
    words = line.split()
    lower = [word for word in words if word.islower()]
    return not words[-1].islower() and all(word in STOP_WORDS for word in lower)
