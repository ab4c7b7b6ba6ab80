"""The spreadsheet that Kahoot imports: its header is in row 8, and its columns are B to H."""

import io

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from race4qg_hf.errors import UserError
from race4qg_hf.quiz.exports import wording
from race4qg_hf.quiz.schema import Item, Quiz

# Some copies of Kahoot's template allow 120 and 75. The lower limits suit both.
MAX_QUESTION = 95
MAX_OPTION = 60
MAX_OPTIONS = 4
SECONDS = 30
_HEADER_ROW = 7
_HEADER = [
    f"Question - max {MAX_QUESTION} characters",
    *(f"Answer {number} - max {MAX_OPTION} characters" for number in range(1, MAX_OPTIONS + 1)),
    "Time limit (sec) – 5, 10, 20, 30, 60, 90, 120, or 240 secs",
    "Correct answer(s) - choose at least one",
]


def render(quiz: Quiz, notes: list[str]) -> bytes:
    items = []
    for number, item in enumerate(quiz.items, 1):
        if obstacle := _obstacle(item):
            notes.append(f"Item {number} was left out: {obstacle}.")
        else:
            items.append(item)
    if not items:
        raise UserError(f"no item fits Kahoot; edit the quiz or choose another format. {notes[-1]}")
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.set_column("B:B", 60)
        sheet.set_column("C:H", 30)
        _write_text(sheet, 1, 1, wording.title(quiz))
        sheet.write_row(_HEADER_ROW, 1, _HEADER, workbook.add_format({"bold": True, "text_wrap": True}))
        for row, item in enumerate(items, _HEADER_ROW + 1):
            choices = wording.choices(item)
            sheet.write_number(row, 0, row - _HEADER_ROW)
            for column, text in enumerate([item.question, *choices], 1):
                _write_text(sheet, row, column, text)
            sheet.write_row(row, 2 + MAX_OPTIONS, [SECONDS, choices.index(item.answer) + 1])
    notes.append(wording.no_passage_note("Kahoot"))
    return content.getvalue()


def _obstacle(item: Item) -> str | None:
    choices = wording.choices(item)
    if not choices:
        return f"Kahoot imports only multiple choice and true/false, and it is {item.type}"
    if len(choices) > MAX_OPTIONS:
        return f"it has {len(choices)} options, and Kahoot allows {MAX_OPTIONS}"
    if (length := _length(item.question)) > MAX_QUESTION:
        return f"its question has {length} characters, and Kahoot allows {MAX_QUESTION}"
    for letter, option in wording.lettered(item):
        if (length := _length(option)) > MAX_OPTION:
            return f"its option {letter} has {length} characters, and Kahoot allows {MAX_OPTION}"
    return None


def _length(text: str) -> int:
    """As a browser and Excel count it, with an emoji as two."""
    return len(text.encode("utf-16-le")) // 2


def _write_text(sheet: Worksheet, row: int, column: int, text: str) -> None:
    """Write a string, never a formula. XlsxWriter copies one like "<r>...</r>" as raw XML, unless it comes in runs."""
    if text.startswith("<r>") and text.endswith("</r>"):
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)
