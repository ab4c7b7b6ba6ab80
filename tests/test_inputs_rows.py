import csv
import datetime
import io
import json
import sys
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from race4qg_hf.errors import UserError
from race4qg_hf.inputs import sources
from race4qg_hf.inputs.rows import is_rows_file, read_placed_rows, read_rows

REQUIRED = ("passage", "answer")
ROWS = [
    {"id": "b", "passage": 'Zoë said, "It’s €2½; no more."\nThen she left.', "answer": "€2½"},
    {"id": "a", "passage": "The mill closed in 1970.", "answer": "1970"},
]
TABLE = [["id", "Passage", " ANSWER "], *(list(row.values()) for row in ROWS)]


def as_csv(table, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(table)
    return text.getvalue()


def as_xlsx(*tables, number_format=None):
    workbook, content = openpyxl.Workbook(), io.BytesIO()
    for table in tables:
        sheet = workbook.create_sheet()
        for row in table:
            sheet.append(row)
        if number_format:
            sheet["B2"].number_format = number_format
    workbook.save(content)
    return content.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_rows(tmp_path / name, REQUIRED))

    return read


JSON_LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "text"), [("r.jsonl", JSON_LINES.replace("\n", "\r\n\r\n")), ("r.csv", as_csv(TABLE))]
)
def test_encodings_give_the_same_rows(read, name, text, encoding):
    assert read(name, text.encode(encoding)) == ROWS


@pytest.mark.parametrize("delimiter", ",;\t|")
def test_titles_empty_rows_and_delimiters_give_the_same_rows(read, delimiter):
    table = [["Week 3, reading"], [], TABLE[0], TABLE[1], ["", "", ""], TABLE[0], TABLE[2], []]
    assert read("r.csv", as_csv(table, delimiter)) == ROWS


def test_every_sheet_with_the_header_is_read(read):
    second = [TABLE[0], ["a", "The mill closed in 1970.", 1970]]
    assert read("r.xlsx", as_xlsx([["Notes"]], [["Week 3"], [], TABLE[0], [], TABLE[1]], second)) == ROWS


@pytest.mark.parametrize("content", [JSON_LINES.encode(), as_csv(TABLE).encode(), as_xlsx(TABLE)], ids=range(3))
def test_standard_input_takes_every_format(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert list(read_rows("-", REQUIRED)) == ROWS


def test_required_fields_become_text_and_the_rest_stay_as_they_are(read):
    (row,) = read("r.jsonl", '{"Level": 2, "Answer": 1970.0, "tags": ["x"], "PASSAGE": ""}')
    assert list(row.items()) == [("Level", 2), ("answer", "1970"), ("tags", ["x"]), ("passage", "")]


def test_no_column_is_lost_and_a_sheets_rows_can_be_saved_as_json(read):
    table = [["passage", "answer", "note", "note", None], ["p", "a", "x", datetime.date(2020, 1, 2), 3]]
    expected = {"passage": "p", "answer": "a", "note": "x", "note 4": "2020-01-02", "column 5": 3}
    assert read("r.xlsx", as_xlsx(table)) == [expected]


def test_stray_spaces_leave_a_cell_but_json_comes_back_as_written(read):
    assert read("r.csv", "passage,answer\nIt\xa0rained. ,rain\u200b") == [{"passage": "It rained.", "answer": "rain"}]
    assert read("r.jsonl", '{"passage": " It\xa0rained.", "answer": "rain"}')[0]["passage"] == " It\xa0rained."


def test_a_long_passage_fits_a_csv_cell(read):
    assert len(read("r.csv", f"passage,answer\n{'word.' * 30_000},x")[0]["passage"]) == 150_000


def test_rows_arrive_with_their_place_before_a_later_fault(tmp_path):
    (tmp_path / "r.jsonl").write_text("\n" + JSON_LINES + "{", encoding="utf-8")
    assert next(read_placed_rows(tmp_path / "r.jsonl", REQUIRED)) == (f"Line 2 of {tmp_path / 'r.jsonl'}", ROWS[0])


@pytest.mark.parametrize("start", ["", "x"])
def test_a_letter_before_the_samples_last_space_is_not_split(read, monkeypatch, start):
    monkeypatch.setattr(sources, "MAX_BYTES", 500)
    row = {"passage": f"{start}Café {'a' * 200}", "answer": "Zoë"}
    assert read("rows.jsonl", json.dumps(row, ensure_ascii=False).encode()) == [row]


def test_text_rows_have_no_size_limit_and_the_sample_may_end_inside_a_character(read, monkeypatch):
    for limit in range(200, 260, 5):
        monkeypatch.setattr(sources, "MAX_BYTES", limit)
        assert read("r.jsonl", JSON_LINES * 5) == ROWS * 5


FAULTS = [
    ("r.jsonl", JSON_LINES + '{"passage": "x"', "Line 3 .* not valid JSON"),
    ("r.jsonl", JSON_LINES + '\n{"passage": "x"}', 'Line 4 .* no "answer"'),
    ("r.jsonl", '{"passage": "x", "answer": NaN}', 'Line 1 .* no "answer"'),
    ("r.jsonl", '{"passage": "x", "answer": ["y"]}', "list or object"),
    ("r.jsonl", '{"passage": "x", "answer": "y", "Answer": "z"}', "two fields"),
    ("r.jsonl", '{"passage": "x", "answer": "\\ud83d"}', "escape pair"),
    ("r.jsonl", "[" * 100_000, "not valid JSON"),
    ("r.json", json.dumps(ROWS), "one object on each line"),
    ("r.jsonl", "\n", "no rows"),
    ("r.csv", "passage,answer\n", "no rows"),
    ("r.csv", "passage,key\nx,y", "no header row with 'answer'"),
    ("r.csv", "passage,answer,answer\nx,y,z", "two columns"),
    ("r.csv", 'Title\npassage,answer\n"x\ny",z\nx,', 'Line 5 .* no "answer"'),
    ("r.csv", "passage,answer\nWell, it rained.,rain", "Line 2 .* more cells"),
    ("r.csv", 'passage,answer\nx,"y\nx,z', "Line 2 .* quotation mark"),
    ("r.csv", bytes(range(256)) * 9, "binary"),
    ("r.xls", sources.OLD_OFFICE_SIGNATURE + bytes(99), r"save it as plain \.xlsx"),
    ("r.xlsx", as_xlsx(TABLE)[:-99], "damaged"),
    ("r.xlsx", as_xlsx([["text", "key"]]), "no header row"),
    ("r.xlsx", as_xlsx([REQUIRED, ["x", 0.5]], number_format="0%"), "Row 2 .* B2; format the cell as Text"),
    ("r.xlsx", as_xlsx([REQUIRED, ["x", datetime.date(2020, 5, 5)]]), "format the cell as Text"),
]


@pytest.mark.parametrize(("name", "content", "message"), FAULTS, ids=[fault[2] for fault in FAULTS])
def test_a_fault_is_named_in_one_line(read, name, content, message):
    with pytest.raises(UserError, match=message) as caught:
        read(name, content)
    assert "\n" not in str(caught.value)


def test_a_workbook_is_measured_unpacked(read, monkeypatch):
    content = io.BytesIO(as_xlsx(TABLE))
    with zipfile.ZipFile(content, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(100_000))
    monkeypatch.setattr(sources, "MAX_BYTES", 100_000)
    with pytest.raises(UserError, match="when unpacked"):
        read("r.xlsx", content.getvalue())


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    for path, message in ((tmp_path / "gone.csv", "does not exist"), (tmp_path, "is a folder")):
        with pytest.raises(UserError, match=message):
            list(read_rows(path, REQUIRED))


CELLS = st.text('ab ,;|\t"\né€=', min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4), st.sampled_from(",;\t|"))
def test_any_cells_survive_csv(tmp_path_factory, rows, delimiter):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(as_csv([REQUIRED, *rows], delimiter).encode())
    assert [tuple(row.values()) for row in read_rows(path, REQUIRED)] == rows


def test_rows_files_are_known_by_extension():
    assert [is_rows_file(name) for name in ("a.JSONL", "a.tsv", "a.xlsx", "a.txt", "-")] == [1, 1, 1, 0, 0]
