"""Find a text's paragraphs, telling a paragraph's end from a line that was only wrapped."""

import re

LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
FINISHED = re.compile(r"[.!?:…][\"'”’)\]]*$")
LIST_ITEM = re.compile(r"(?:[-*•·]|\d{1,2}[.)])\s")
NARROWEST_WRAP = 40


def paragraph_spans(text: str) -> list[tuple[int, int]]:
    """Return the (start, end) offsets of each paragraph, title and list item."""
    lines = list(LINE.finditer(text))
    spans: list[tuple[int, int]] = []
    for index, line in enumerate(lines):
        if index and _is_wrap(lines[index - 1][0], text[lines[index - 1].end() : line.start()], line[0]):
            spans[-1] = (spans[-1][0], line.end())
        else:
            spans.append(line.span())
    return spans


def _is_wrap(before: str, gap: str, after: str) -> bool:
    if gap.count("\n") > 1 or LIST_ITEM.match(after):
        return False
    if after[0].islower() or before.endswith(","):
        return True
    if FINISHED.search(before):
        return False
    words = before.split()
    is_title = len(before) < NARROWEST_WRAP and not any(word.islower() and len(word) > 3 for word in words)
    return not is_title
