"""Read rows with named fields from JSON Lines, CSV, TSV or XLSX."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from typing import IO, Any

from race4qg_hf.errors import UserError
from race4qg_hf.inputs.sources import (
    OLD_OFFICE_SIGNATURE,
    ZIP_SIGNATURE,
    Source,
    extension,
    open_source,
    open_text,
    peek,
    source_name,
)
from race4qg_hf.inputs.tables import Record, csv_records, field_key, sheet_records

JSON_EXTENSIONS = (".jsonl", ".ndjson", ".json")
ROWS_EXTENSIONS = (*JSON_EXTENSIONS, ".csv", ".tsv", ".xlsx", ".xls", ".ods")
ESCAPED_SURROGATE = re.compile(r"\\ud[89a-f]", re.IGNORECASE)


def is_rows_file(path: Source) -> bool:
    """Tell rows from a document by the extension. Other spreadsheets count, so that they get the right advice."""
    return extension(path) in ROWS_EXTENSIONS


def read_rows(path: Source, required: Sequence[str]) -> Iterator[dict[str, Any]]:
    """Yield each row in order, with all its fields; `-` is standard input.

    The `required` fields are matched in any case, and come back as text under their lower-case names.
    """
    return (row for _, row in read_placed_rows(path, required))


def read_placed_rows(path: Source, required: Sequence[str]) -> Iterator[Record]:
    """Like `read_rows`, with each row's place for the caller's own messages, such as "Line 3 of rows.csv"."""
    required = [field_key(field) for field in required]
    empty = True
    with open_source(path, limited=False) as stream:
        for place, record in _records(stream, path, required):
            empty = False
            yield place, _with_required(record, required, place)
    if empty:
        raise UserError(f"{source_name(path)} has no rows; give at least one, with {', '.join(required)}.")


def _records(stream: IO[bytes], path: Source, required: Sequence[str]) -> Iterator[Record]:
    name = source_name(path)
    signature = peek(stream, 4)
    if signature == OLD_OFFICE_SIGNATURE or extension(path) == ".ods":
        raise UserError(f"{name} is an .xls or .ods workbook, or has a password; save it as plain .xlsx or CSV.")
    if signature == ZIP_SIGNATURE:
        yield from sheet_records(stream, name, required)
        return
    with open_text(stream, name) as text:
        first = next((line.lstrip() for line in text if line.strip()), "")
        text.seek(0)
        if extension(path) in JSON_EXTENSIONS or first.startswith(("{", "[{")):
            yield from _json_records(text, name)
        elif first:
            yield from csv_records(text, name, required)


def _json_records(text: IO[str], name: str) -> Iterator[Record]:
    for number, line in enumerate(text, 1):
        # Files that were joined end to end have a byte-order mark at each joint.
        if not (line := line.lstrip("\ufeff").strip()):
            continue
        place = f"Line {number} of {name}"
        try:
            record = json.loads(line, strict=False)
            if ESCAPED_SURROGATE.search(line):
                json.dumps(record, ensure_ascii=False).encode()
        except UnicodeError as error:
            raise UserError(f"{place} has half of a \\ud… escape pair; complete or delete it.") from error
        except (ValueError, RecursionError) as error:
            raise UserError(
                f"{place} is not valid JSON ({getattr(error, 'msg', 'too large a value')}); "
                "write one whole object on each line."
            ) from error
        if not isinstance(record, dict):
            raise UserError(f"{place} is not a JSON object; write one object on each line, with no list around them.")
        yield place, record


def _with_required(record: dict[str, Any], required: Sequence[str], place: str) -> dict[str, Any]:
    row: dict[str, Any] = {}
    for key, value in record.items():
        if (field := field_key(key)) not in required:
            row[key] = value
        elif field in row:
            raise UserError(f'{place} has two fields named "{field}"; rename one.')
        else:
            row[field] = _as_text(value, field, place)
    if missing := [field for field in required if row.get(field) is None]:
        present = [repr(key) for key, value in row.items() if value is not None]
        raise UserError(f'{place} has no "{missing[0]}" (it has {", ".join(present[:8]) or "nothing"}); add it.')
    return row


def _as_text(value: Any, field: str, place: str) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, list | dict):
        raise UserError(f'{place} has a list or object as its "{field}"; give one piece of text.')
    if isinstance(value, float):
        # Fifteen digits is what a spreadsheet shows. pandas writes 1970 as 1970.0, and a gap as NaN.
        return None if math.isnan(value) else f"{value:.15g}"
    return json.dumps(value)
