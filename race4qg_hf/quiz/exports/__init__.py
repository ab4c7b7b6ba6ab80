"""A quiz as a file.

Each format is the module of its name, with `render(quiz, notes) -> bytes`, which appends to `notes` what it could not
hold. A module is imported only when its format is used, so that no export pays for another's library.
"""

import os
import shutil
import sys
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from race4qg_hf.errors import UserError
from race4qg_hf.files import AnyPath, check_output, write_whole
from race4qg_hf.quiz.exports.text import wrap
from race4qg_hf.quiz.exports.tidying import tidy
from race4qg_hf.quiz.schema import Quiz


class Format(NamedTuple):
    label: str
    extension: str
    binary: bool = False


class Export(NamedTuple):
    content: bytes
    notes: list[str]


FORMATS = {
    "text": Format("Plain text", ".txt"),
    "json": Format("JSON, to edit or reopen", ".json"),
    "csv": Format("CSV spreadsheet", ".csv"),
    "moodle": Format("Moodle XML", ".xml"),
    "gift": Format("GIFT", ".gift"),
    "qti": Format("Canvas QTI 1.2", ".zip", binary=True),
    "kahoot": Format("Kahoot spreadsheet", ".xlsx", binary=True),
    "anki": Format("Anki cards", ".tsv"),
    "docx": Format("Word sheet and key", ".docx", binary=True),
    "html": Format("Web page sheet and key", ".html"),
}
# These two account for the whole run, so they are worth writing even when no item passed.
_REPORTS = ("text", "json")


def choose_format(format: str | None, output: AnyPath | None) -> str:
    """Return `format` if it is given, or else the one that the output's extension names. With neither, "text"."""
    if format is not None:
        if format not in FORMATS:
            raise UserError(f"there is no format {format!r}; use one of {', '.join(FORMATS)}")
        return format
    extension = Path(output or "").suffix.lower()
    by_extension = {entry.extension: name for name, entry in FORMATS.items()} | {"": "text", ".htm": "html"}
    if extension not in by_extension:
        raise UserError(f"no format has the extension {extension}; add --format with one of {', '.join(FORMATS)}")
    return by_extension[extension]


def export_quiz(quiz: Quiz, format: str) -> Export:
    """Return the file's bytes, and a sentence on each thing that the format could not hold."""
    module = import_module(f"{__name__}.{choose_format(format, None)}")
    notes: list[str] = []
    if format != "json":
        quiz = tidy(quiz, notes)
    quiz.validate()
    if not quiz.items and format not in _REPORTS:
        raise UserError(f"the quiz has no items to write as {format}; {quiz.shortfall or 'add at least one'}")
    return Export(module.render(quiz, notes), notes)


def check_destination(format: str, output: AnyPath | None, inputs: Iterable[AnyPath] = ()) -> None:
    """Raise `UserError` if `write_quiz` would refuse this destination. Call it before a quiz is made."""
    path = _unless_standard_output(output)
    if path is not None:
        check_output(path, inputs)
    if FORMATS[format].binary and _is_terminal(path):
        raise UserError(f"{format} is not text, so a terminal cannot show it; add -o quiz{FORMATS[format].extension}")


def write_quiz(quiz: Quiz, format: str, output: AnyPath | None = None, inputs: Iterable[AnyPath] = ()) -> None:
    """Write to `output`, or to standard output if that is None or "-". Notes and any shortfall go to standard error."""
    check_destination(format, output, inputs)
    content, notes = export_quiz(quiz, format)
    path = _unless_standard_output(output)
    if path is not None:
        with write_whole(path) as file:
            file.write(content)
    else:
        if format == "text" and sys.stdout.isatty():
            content = wrap(content.decode(), shutil.get_terminal_size().columns).encode()
        sys.stdout.flush()
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    if quiz.shortfall and (format != "text" or path is not None):
        notes.insert(0, quiz.shortfall)
    for note in notes:
        print(f"race4qg: {note}", file=sys.stderr)


def _unless_standard_output(output: AnyPath | None) -> AnyPath | None:
    return None if output == "-" else output


def _is_terminal(path: AnyPath | None) -> bool:
    if path is None:
        return sys.stdout.isatty()
    if not Path(path).is_char_device():
        return False
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_NOCTTY), "wb") as device:
        return device.isatty()
