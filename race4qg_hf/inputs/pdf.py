"""Take the text out of a PDF, without its running heads and page numbers."""

import logging
import re
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from ctypes import c_double
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import IO, Any

from race4qg_hf.errors import UserError
from race4qg_hf.inputs.passage import MAX_WORDS

# PDFium writes U+FFFE in place of a hyphen at the end of a line, and no line end after it.
LINE = re.compile(r"[^\s\ufffe][^\r\n\ufffe]*\ufffe?")
PAGE_NUMBER = re.compile(
    r"\W*(?:page |p\. ?)?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:of|/) ?\d+)?\W*|.*(?:page \d+ of| \d+/)\s?\d+"
)
CONTENTS_ENTRY = re.compile(r"(?:\. ?){8}\d+$")
MARGIN = 0.12  # of the page's height
PARAGRAPH_GAP = 1.2  # times the usual distance between lines
# PDFium is not thread-safe, and the web page reads uploads on several threads.
PDFIUM_LOCK = threading.Lock()

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Line:
    text: str
    page: int
    left: float
    baseline: float  # in points above the foot of the page
    in_margin: bool


def pdf_text(stream: IO[bytes], name: str) -> str:
    """Return the text line by line, with a blank line wherever the page shows a new paragraph."""
    import pypdfium2

    lines: list[Line] = []
    scanned: list[int] = []
    words = 0
    with PDFIUM_LOCK, closing(_open(stream, name)) as document:
        for number in range(1, len(document) + 1):
            with closing(document[number - 1]) as page:
                found = list(_lines(page, number))
                body_words = sum(len(line.text.split()) for line in found if not line.in_margin)
                lines += found
                if not body_words and any(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])):
                    scanned.append(number)
            if (words := words + body_words) > MAX_WORDS * 1.1:
                break  # enough for the length check to refuse it, even once split words are joined
        if len(scanned) == len(document) or not lines:
            raise UserError(f"{name} has no text, so it is probably scanned; run OCR on it, or paste its text.")
    if scanned:
        pages = ", ".join(map(str, scanned))
        logger.warning("%s: skipped page %s (only pictures). If that is scanned text, run OCR on it.", name, pages)
    return _joined([line for line in _without_furniture(lines) if not CONTENTS_ENTRY.search(line.text)])


def _open(stream: IO[bytes], name: str) -> Any:
    import pypdfium2

    try:
        return pypdfium2.PdfDocument(stream.read())
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise UserError(f"{name} is encrypted; save a copy without the password.") from error
        raise


def _lines(page: Any, number: int) -> Iterator[Line]:
    from pypdfium2 import raw

    _, foot, _, head = page.get_bbox()
    margin = MARGIN * (head - foot)
    with closing(page.get_textpage()) as characters:
        for match in LINE.finditer(characters.get_text_range()):
            x, y = c_double(), c_double()
            raw.FPDFText_GetCharOrigin(
                characters, raw.FPDFText_GetCharIndexFromTextIndex(characters, match.start()), x, y
            )
            text = match[0].replace("\ufffe", "-").strip()
            yield Line(text, number, x.value, y.value - foot, not foot + margin < y.value < head - margin)


def _without_furniture(lines: Sequence[Line]) -> list[Line]:
    """Drop the lines in the margins that are page numbers, or that recur in one place but for their numbers."""

    def place(line: Line) -> tuple[str, int]:
        return re.sub(r"\d+", "", line.text).strip(), round(line.baseline)

    pages = defaultdict(set)
    for line in lines:
        if line.in_margin:
            pages[place(line)].add(line.page)
    # In a long book, two pages may well open with the same short line.
    fewest = 2 if lines[-1].page <= 6 else 3
    return [
        line
        for line in lines
        if not (line.in_margin and (len(pages[place(line)]) >= fewest or PAGE_NUMBER.fullmatch(line.text.lower())))
    ]


def _joined(lines: Sequence[Line]) -> str:
    steps = [
        above.baseline - below.baseline
        for above, below in pairwise(lines)
        if above.page == below.page and above.baseline > below.baseline and below.text[0].islower()
    ]
    leading = median(steps) if steps else float("inf")
    pieces = [line.text for line in lines[:1]]
    for above, below in pairwise(lines):
        step = above.baseline - below.baseline if above.page == below.page else 0
        if step > PARAGRAPH_GAP * leading and not below.text[0].islower():
            pieces.append("\n\n")
        else:
            pieces.append("\n  " if step > 0 and below.left - above.left > leading / 2 else "\n")
        pieces.append(below.text)
    return "".join(pieces)
