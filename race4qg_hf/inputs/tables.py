"""Read CSV files and Excel sheets as records, named by a header that may lie under a title."""

import csv
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice, zip_longest
from typing import IO, Any

from race4qg_hf.errors import UserError
from race4qg_hf.inputs.passage import clean_characters
from race4qg_hf.inputs.sources import MAX_BYTES, check_unpacked_size, reading_as

Record = tuple[str, dict[str, Any]]  # where the row stands, in words, and its fields
DELIMITERS = ",;\t|"
HEADER_DEPTH = 50
PLAIN_NUMBER_FORMATS = ("General", "0", "@")


def field_key(name: object) -> str:
    return str(name).strip().lower()


def csv_records(text: IO[str], name: str, required: Sequence[str]) -> Iterator[Record]:
    # The default, 131,072 characters, is less than a long passage.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    # The header's known names reveal the delimiter; counting marks would be misled by the commas of prose.
    top = list(islice(text, HEADER_DEPTH))
    for skipped, line in enumerate(top):
        for delimiter in DELIMITERS:
            header = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            if _is_header(header, required):
                text.seek(0)
                rows = _csv_rows(islice(text, skipped + 1, None), delimiter, skipped + 1, len(header), name)
                return _named(header, rows, required)
    raise _no_header(name, required, top)


def sheet_records(stream: IO[bytes], name: str, required: Sequence[str]) -> Iterator[Record]:
    """Yield the rows of every visible sheet that has the header."""
    from openpyxl import load_workbook

    top: list[str] = []
    found = False
    with reading_as("an Excel workbook", name):
        check_unpacked_size(stream, name)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we don't read
            workbook = load_workbook(stream, read_only=True, data_only=True)
        with closing(workbook):
            for sheet in (sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"):
                sheet.reset_dimensions()  # some programs declare too small a size, which would cut rows off
                rows = enumerate(sheet.iter_rows(), 1)
                for _, cells in islice(rows, HEADER_DEPTH):
                    header = ["" if cell.value is None else str(cell.value) for cell in cells]
                    top.append(" ".join(header))
                    if _is_header(header, required):
                        found = True
                        columns = {index for index, title in enumerate(header) if field_key(title) in required}
                        yield from _named(header, _sheet_rows(rows, columns, f'"{sheet.title}" in {name}'), required)
                        break
    if not found:
        raise _no_header(name, required, top)


def _is_header(cells: Sequence[object], required: Sequence[str]) -> bool:
    return set(required) <= {field_key(cell) for cell in cells}


def _no_header(name: str, required: Sequence[str], top: Sequence[str]) -> UserError:
    absent = [field for field in required if not any(field in line.lower()[:1000] for line in top)]
    first = next((" ".join(line.split()) for line in top if line.strip()), "")
    return UserError(
        f"{name} has no header row with {' and '.join(map(repr, absent or required))} (it starts {first[:60]!r}); "
        f"name its columns {', '.join(required)}."
    )


def _csv_rows(lines: Iterable[str], delimiter: str, skipped: int, width: int, name: str) -> Iterator[tuple[str, Any]]:
    # Without `strict`, one unclosed quotation mark would swallow the rest of the file.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    fix = "put the whole cell in quotation marks, and double those inside it"
    while True:
        place = f"Line {skipped + reader.line_num + 1} of {name}"
        try:
            cells = next(reader, None)
        except csv.Error as error:
            raise UserError(f"{place} has a stray or unclosed quotation mark; {fix}.") from error
        if cells is None:
            return
        if any(cell.strip() for cell in cells[width:]):
            raise UserError(f"{place} has more cells than the header; if a cell holds {delimiter!r}, {fix}.")
        yield place, cells


def _sheet_rows(rows: Iterable[tuple[int, Any]], text_columns: set[int], sheet: str) -> Iterator[tuple[str, Any]]:
    for number, cells in rows:
        place = f"Row {number} of sheet {sheet}"
        for index, cell in enumerate(cells):
            if index in text_columns and not _is_as_typed(cell):
                raise UserError(
                    f"{place} holds a date, a formatted number or an error ({cell.value}) in cell {cell.coordinate}; "
                    "format the cell as Text and type it again."
                )
        yield place, [_cell_value(cell.value) for cell in cells]


def _is_as_typed(cell: Any) -> bool:
    """Excel keeps 0.5 for "50%" and a full date for "May 5"; the user's words can't be recovered from those."""
    if cell.value is None or cell.data_type in ("s", "b"):
        return True
    return cell.data_type == "n" and cell.number_format in PLAIN_NUMBER_FORMATS


def _cell_value(value: Any) -> Any:
    from openpyxl.utils.escape import unescape

    if isinstance(value, str):
        return unescape(value).replace("\r\n", "\n")
    if value is None:
        return ""
    return value if isinstance(value, int | float) else str(value).removesuffix(" 00:00:00")


def _named(header: Sequence[str], rows: Iterable[tuple[str, Any]], required: Sequence[str]) -> Iterator[Record]:
    for place, cells in rows:
        if not any(str(cell).strip() for cell in cells) or list(cells) == list(header):
            continue
        record: dict[str, Any] = {}
        for number, (title, cell) in enumerate(zip_longest(header, cells, fillvalue=""), 1):
            title = title.strip()
            if field_key(title) in required:
                if title in record:
                    raise UserError(f'{place} lies under two columns named "{title}"; rename one.')
                record[title] = (clean_characters(cell).strip() or None) if isinstance(cell, str) else cell
            elif title and title not in record:
                record[title] = cell
            elif str(cell).strip():
                record[f"{title or 'column'} {number}"] = cell
        yield place, record
