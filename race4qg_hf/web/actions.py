"""What the page asks of the package. The quiz lives in the visitor's browser, so nothing here remembers one."""

import logging
import threading
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from race4qg_hf.errors import UserError
from race4qg_hf.inputs import documents
from race4qg_hf.quiz import making
from race4qg_hf.quiz.exports import FORMATS, export_quiz
from race4qg_hf.quiz.request import Request
from race4qg_hf.quiz.schema import Item, Quiz

Record = dict[str, Any]

# All visitors share one copy of each model, and tokenizers and parsers are not made for several threads.
MODELS = threading.Lock()


def read_upload(path: str) -> tuple[str, list[str]]:
    """Return an uploaded document's text, and the reader's warnings."""
    with _upload(path), _warnings() as warnings:
        text = documents.read_document(path)
    return text, [_by_name(warning, path) for warning in warnings]


def reopen_upload(path: str) -> Quiz:
    with _upload(path):
        return Quiz.load(path)


def grow(text: str, request: Request) -> Iterator[Quiz]:
    """`grow_quiz`, giving up the models between items: a visitor who stops or leaves must not keep them."""
    steps = making.grow_quiz(text, request)
    while True:
        with MODELS:
            quiz = next(steps, None)
        if quiz is None:
            return
        yield quiz


def check(item: Record) -> None:
    """Raise `UserError` for a broken edit. The passage can't be edited, so neither it nor the evidence is sent."""
    Item(item["type"], item["question"], item["answer"], item["options"]).validate("")


def replace(model: str, quiz: Record, index: int, avoid: list[Record]) -> Record:
    # As rejected items they are not validated: one may have been dropped because an edit broke it.
    current = Quiz.from_dict(quiz | {"rejected": [{"item": item, "reasons": []} for item in avoid]})
    unwanted = [entry.item for entry in current.rejected]
    with MODELS:
        return asdict(making.replacement_item(current, index, model, avoid=unwanted))


def ask(model: str, passage: str, answer: str, type: str) -> Record:
    with MODELS:
        return asdict(making.item_for_answer(passage, answer, type, model))


def download(quiz: Record, format: str) -> Record:
    """The file travels in the reply, so that it has no address at which another visitor could find it."""
    content, notes = export_quiz(Quiz.from_dict(quiz), format)
    return {"extension": FORMATS[format].extension, "content": b64encode(content).decode(), "notes": notes}


@contextmanager
def _upload(path: str) -> Iterator[None]:
    """Gradio serves an upload for as long as it exists, so it is deleted once read."""
    try:
        yield
    except UserError as error:
        raise UserError(_by_name(str(error), path)) from error
    finally:
        Path(path).unlink(missing_ok=True)


def _by_name(message: str, path: str) -> str:
    return message.replace(path, Path(path).name)


@contextmanager
def _warnings() -> Iterator[list[str]]:
    """Collect what the readers log in this thread; other threads read for other visitors."""
    messages: list[str] = []
    thread = threading.get_ident()

    class Collector(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.thread == thread:
                messages.append(record.getMessage())

    logger, collector = logging.getLogger("race4qg_hf.inputs"), Collector(logging.WARNING)
    logger.addHandler(collector)
    try:
        yield messages
    finally:
        logger.removeHandler(collector)
