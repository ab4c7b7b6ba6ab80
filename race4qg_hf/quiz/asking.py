"""Bare questions, unchecked: what `race4qg generate` prints."""

import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from race4qg_hf.bundled import model_source
from race4qg_hf.errors import UserError
from race4qg_hf.inputs.passage import check_passage, clean_passage
from race4qg_hf.inputs.rows import read_placed_rows
from race4qg_hf.quiz.spelling import without_control_tokens
from race4qg_hf.quiz.writers import load_asker
from race4qg_hf.saved_models import model_family

ROWS_AT_ONCE = 64


def ask_for_answer(passage: str, answer: str, model: str, kind: str | None, count: int) -> list[str]:
    if not answer.strip():
        raise UserError("The answer is empty; give the words that the question should ask for.")
    model_family(model)  # quick, unlike the check of the passage's language
    passage = without_control_tokens(passage)
    check_passage(passage)
    return [written.text for written in load_asker(model).ask([(passage, answer)], kind, count)[0]]


def ask_for_rows(path: str, model: str, kind: str | None, count: int) -> Iterator[dict[str, Any]]:
    """Yield each row of a file with its `prediction`, and with `predictions` if more than one is asked for."""
    from tqdm.auto import tqdm

    model_family(model)
    # A fault in a file's last row should not wait for the model to reach it. A pipe can be read only once.
    total = sum(1 for _ in _pairs(path)) if Path(path).is_file() else None
    rows = _pairs(path)
    with tqdm(total=total, unit="row", delay=2, disable=None) as progress:
        while batch := list(islice(rows, ROWS_AT_ONCE)):
            for (row, _), found in zip(
                batch, load_asker(model).ask([pair for _, pair in batch], kind, count), strict=True
            ):
                row.pop("predictions", None)
                questions = [written.text for written in found]
                yield row | {"prediction": questions[0]} | ({"predictions": questions} if count > 1 else {})
            progress.update(len(batch))


def ask_about(passage: str, model: str, count: int) -> list[str]:
    """With no answer given, write questions on different parts of a passage."""
    family = model_family(model)
    if family not in ("writer", "ao-gat", "marian"):
        raise UserError(f"{model} is a model of type {family}, which can't ask about a passage; use writer or ao-gat.")
    check_passage(passage)
    if family != "marian":
        from race4qg_hf.quiz.making import make_quiz

        quiz = make_quiz(passage, count, types="open", model=model)
        if quiz.shortfall:
            print(f"race4qg: {quiz.shortfall}", file=sys.stderr)
        return [item.question for item in quiz.items]
    from race4qg_hf.quiz.sq_generator import SqGenerator

    return [found["question"] for found in SqGenerator(model_source(model)).ask_about(passage, count)]


def _pairs(path: str) -> Iterator[tuple[dict[str, Any], tuple[str, str]]]:
    for place, row in read_placed_rows(path, ("passage", "answer")):
        try:
            passage = clean_passage(without_control_tokens(row["passage"]))
        except UserError as error:
            raise UserError(f"{place}: {error}") from error
        if not passage:
            raise UserError(f"{place} has an empty passage; fill it in or remove the row.")
        yield row, (passage, row["answer"])
