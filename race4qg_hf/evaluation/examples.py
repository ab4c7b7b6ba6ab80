"""Check the rows that are to be scored."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from race4qg_hf.errors import UserError

KINDS = ("specific", "general")
# Aligning two texts, and comparing a row's predictions in pairs, both take quadratic time.
MAX_CHARACTERS = 2000
MAX_PREDICTIONS = 100
# A spreadsheet's cells arrive as text.
_TRUTH = {"true": True, "1": True, "false": False, "0": False, "": None}


@dataclass(frozen=True)
class Example:
    question: str
    prediction: str
    predictions: list[str]
    passage: str
    answer: str
    kind: str
    seen_in_train: bool | None


def checked_examples(rows: Iterable[Mapping[str, Any]]) -> list[Example]:
    examples = []
    for number, row in enumerate(rows, 1):
        try:
            examples.append(_example(row))
        except UserError as error:
            raise UserError(f"Row {number}: {error}") from None
    if not examples:
        raise UserError("There are no rows to score; give rows with `question` and `prediction`.")
    return examples


def _example(row: Mapping[str, Any]) -> Example:
    question = _question(row.get("question"), "question")
    if not question.strip():
        raise UserError("`question` is empty; give the reference question, or remove the row.")
    predictions = row.get("predictions") or []
    if not isinstance(predictions, list) or len(predictions) > MAX_PREDICTIONS:
        raise UserError(f"`predictions` must be a JSON list of at most {MAX_PREDICTIONS} questions, best first.")
    predictions = [_question(prediction, "predictions") for prediction in predictions]
    prediction = _question(row.get("prediction", predictions[0] if predictions else None), "prediction")
    kind, seen = _optional(row, "kind"), _optional(row, "seen_in_train").lower()
    if kind and kind not in KINDS:
        raise UserError(f"`kind` is {kind[:40]!r}; make it specific or general, or leave it out to have it derived.")
    if seen not in _TRUTH:
        raise UserError(f"`seen_in_train` is {seen[:40]!r}; make it true or false, or leave it out.")
    passage, answer = _optional(row, "passage"), _optional(row, "answer")
    return Example(question, prediction, predictions, passage, answer, kind, _TRUTH[seen])


def _optional(row: Mapping[str, Any], field: str) -> str:
    return "" if row.get(field) is None else str(row[field])


def _question(value: object, field: str) -> str:
    if not isinstance(value, str):
        raise UserError(f"`{field}` is missing or is not text; every row needs `question` and `prediction` as strings.")
    if len(value) > MAX_CHARACTERS:
        raise UserError(f"`{field}` has {len(value):,} characters; shorten it to at most {MAX_CHARACTERS:,}.")
    return value
