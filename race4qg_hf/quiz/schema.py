"""What a quiz is, and how it is saved as JSON and loaded again, perhaps after an edit by hand."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import MISSING, asdict, dataclass, field, fields, is_dataclass
from difflib import get_close_matches
from numbers import Real
from pathlib import Path
from types import UnionType
from typing import Any, BinaryIO, get_args, get_origin

from race4qg_hf.errors import UserError

FORMAT_VERSION = 1
ITEM_TYPES = ("mcq", "open", "true_false", "cloze")
SKILLS = ("detail", "cause", "inference", "vocabulary", "main_idea", "purpose")
BLANK = "_____"
MAX_OPTIONS = 26  # one for each letter
LONGEST_TITLE = 15  # words
MAX_MEGABYTES = 50


@dataclass(frozen=True)
class Evidence:
    """`passage[start:end]`, in code points."""

    text: str
    start: int
    end: int

    def validate(self, passage: str) -> None:
        if 0 <= self.start < self.end <= len(passage) and passage[self.start : self.end] == self.text:
            return
        start = passage.find(self.text) if self.text else -1
        if start < 0:
            raise UserError(f"the evidence {_quote(self.text)} is not in the passage; copy it exactly, or remove it")
        raise UserError(
            f"the evidence {_quote(self.text)} is not at {self.start}-{self.end} in the passage; "
            f'set "start" to {start} and "end" to {start + len(self.text)}'
        )


@dataclass
class Item:
    """One question with its key.

    `options` holds the answer, and is for `mcq` only. A `true_false` item's question is a statement, and its answer
    "True" or "False". A `cloze` item's question holds one `BLANK`. `checks` has the score of each automatic check.
    """

    type: str
    question: str
    answer: str
    options: list[str] = field(default_factory=list)
    evidence: list[Evidence] = field(default_factory=list)
    skill: str | None = None
    checks: dict[str, float] = field(default_factory=dict)

    def validate(self, passage: str) -> None:
        """Raise `UserError` if the item could not be set and marked as it stands."""
        if self.type not in ITEM_TYPES:
            raise UserError(f"there is no type {_quote(self.type)}; use one of {', '.join(ITEM_TYPES)}")
        if self.skill is not None and self.skill not in SKILLS:
            raise UserError(f"there is no skill {_quote(self.skill)}; use null or one of {', '.join(SKILLS)}")
        for name, text in (("question", self.question), ("answer", self.answer)):
            if not text.strip():
                raise UserError(f"the {name} is empty; write one, or remove the item")
        if self.type == "mcq":
            self._validate_options()
        elif self.options:
            raise UserError('only multiple-choice items have options; remove them, or set "type" to "mcq"')
        if self.type == "true_false" and self.answer not in ("True", "False"):
            raise UserError(f'the answer is {_quote(self.answer)}; write "True" or "False"')
        if self.type == "cloze" and (blanks := len(re.findall(f"{BLANK}_*", self.question))) != 1:
            raise UserError(f"the question has {blanks} blanks; write {BLANK} once, where the answer goes")
        for evidence in self.evidence:
            evidence.validate(passage)

    def _validate_options(self) -> None:
        if len(self.options) < 2:
            raise UserError('multiple choice needs at least two options; add some, or set "type" to "open"')
        if len(self.options) > MAX_OPTIONS:
            raise UserError(f"there are {len(self.options)} options; keep at most {MAX_OPTIONS}")
        seen: dict[str, str] = {}
        for option in self.options:
            if not option.strip():
                raise UserError("an option is empty; fill it in or remove it")
            wording = " ".join(option.casefold().split()).rstrip(".")
            if wording in seen:
                raise UserError(f"the option {_quote(option)} repeats {_quote(seen[wording])}; change or remove one")
            seen[wording] = option
        if self.answer not in self.options:
            raise UserError(f"the answer {_quote(self.answer)} is not among the options; copy the right one exactly")


@dataclass
class Rejected:
    """A candidate that was left out of the quiz. It may be malformed, so it is never validated."""

    item: Item
    reasons: list[str]


@dataclass
class Quiz:
    """Items on one passage. `shortfall` says in words why there are fewer than were `requested`."""

    passage: str
    requested: int
    items: list[Item]
    shortfall: str | None = None
    title: str | None = None
    rejected: list[Rejected] = field(default_factory=list)
    format_version: int = FORMAT_VERSION

    def validate(self) -> None:
        """Raise `UserError`, naming the first item that is broken and the fix."""
        if not self.passage.strip():
            raise UserError("the passage is empty; put back the text that the items are about")
        for number, item in enumerate(self.items, 1):
            with _inside(f"item {number}"):
                item.validate(self.passage)

    def to_dict(self) -> dict[str, Any]:
        return {"format_version": self.format_version} | asdict(self)

    @classmethod
    def from_dict(cls, saved: Any) -> "Quiz":
        """The inverse of `to_dict`, which trusts nothing."""
        version = saved.get("format_version", FORMAT_VERSION) if isinstance(saved, dict) else FORMAT_VERSION
        # Before the fields are read, since a later version may have others.
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise UserError(f"this quiz has format_version {version}, from a later release; upgrade race4qg to open it")
        quiz: Quiz = _build(cls, saved, "the quiz")
        if quiz.format_version < 1:
            raise UserError(f"there is no format_version {quiz.format_version}; set it to {FORMAT_VERSION}")
        quiz.validate()
        return quiz

    @classmethod
    def from_json(cls, text: str | bytes) -> "Quiz":
        try:
            saved = json.loads(text, object_pairs_hook=_without_repeats)
        except UserError:
            raise
        except json.JSONDecodeError as error:
            raise UserError(
                f"not valid JSON at line {error.lineno}, column {error.colno} ({error.msg}); "
                "check the commas and quotes there, or save the quiz with `--format json`"
            ) from None
        except (ValueError, RecursionError):
            raise UserError("not a quiz in UTF-8 JSON; save it as UTF-8, or make one with `--format json`") from None
        return cls.from_dict(saved)

    @classmethod
    def read(cls, file: BinaryIO) -> "Quiz":
        content = file.read(MAX_MEGABYTES * 2**20 + 1)
        if len(content) > MAX_MEGABYTES * 2**20:
            raise UserError(f"larger than the limit of {MAX_MEGABYTES} MB; split the quiz")
        return cls.from_json(content)

    @classmethod
    def load(cls, path: str | Path) -> "Quiz":
        """Open a quiz that was saved in the `json` format."""
        with _inside(str(path)):
            try:
                with Path(path).open("rb") as file:
                    return cls.read(file)
            except OSError as error:
                raise UserError(f"{error.strerror}; give the path of a quiz saved with `--format json`") from None


_KINDS = {str: "text in quotes", int: "a whole number", float: "a number", list: "a [list]", dict: "an {object}"}


def _build(annotation: Any, value: Any, name: str) -> Any:
    """Turn parsed JSON into the annotated type, so that the dataclasses above are the only statement of the format."""
    if isinstance(annotation, UnionType):
        return None if value is None else _build(get_args(annotation)[0], value, name)
    kind = dict if is_dataclass(annotation) else get_origin(annotation) or annotation
    _check_kind(kind, value, name)
    if is_dataclass(annotation):
        return _build_record(annotation, value)
    if kind is dict:
        return {key: _build(get_args(annotation)[1], entry, _quote(key)) for key, entry in value.items()}
    if kind is list:
        entries = []
        for number, entry in enumerate(value, 1):
            label = name.strip('"').removesuffix("s")
            with _inside(f"{label} {number}"):
                entries.append(_build(get_args(annotation)[0], entry, "this"))
        return entries
    return value


def _check_kind(kind: Any, value: Any, name: str) -> None:
    if isinstance(value, bool) or not isinstance(value, Real if kind is float else kind):
        found = _KINDS[type(value)] if type(value) in (list, dict) else _quote(value)
        raise UserError(f"{name} is {found}; it must be {_KINDS[kind]}")


def _build_record(record: Any, saved: dict[str, Any]) -> Any:
    known = {entry.name: entry for entry in fields(record)}
    for name in saved:
        if name not in known:
            close = get_close_matches(name.lower(), known, n=1)
            fix = f'did you mean "{close[0]}"?' if close else f"the fields are {', '.join(known)}"
            raise UserError(f"unknown field {_quote(name)}; {fix}")
    for name, entry in known.items():
        if name not in saved and entry.default is MISSING and entry.default_factory is MISSING:
            raise UserError(f'the field "{name}" is missing; add it')
    return record(**{name: _build(known[name].type, value, f'"{name}"') for name, value in saved.items()})


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """`json` would keep the last of two equal keys, and so lose an edit in silence."""
    record: dict[str, Any] = {}
    for name, value in pairs:
        if name in record:
            raise UserError(f"the field {_quote(name)} is given twice, once as {_quote(value)}; keep one")
        record[name] = value
    return record


@contextmanager
def _inside(place: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{place}: {error}") from None


def _quote(value: Any) -> str:
    shown = json.dumps(value, ensure_ascii=False, default=repr)
    return shown if len(shown) <= 60 else f'{shown[:56]}..."'
