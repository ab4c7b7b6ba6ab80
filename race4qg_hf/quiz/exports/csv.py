"""One row for each item, to open in a spreadsheet."""

import csv
import io
from string import ascii_lowercase

from race4qg_hf.quiz.exports import wording
from race4qg_hf.quiz.schema import Quiz

_FORMULA_STARTS = ("=", "+", "-", "@")


def render(quiz: Quiz, notes: list[str]) -> bytes:
    option_count = max(len(item.options) for item in quiz.items)
    option_names = [f"option_{letter}" for letter in ascii_lowercase[:option_count]]
    table = io.StringIO()
    writer = csv.writer(table, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["number", "type", "skill", "question", "answer", *option_names, "evidence"])
    for number, item in enumerate(quiz.items, 1):
        options = item.options + [""] * (option_count - len(item.options))
        cells = [item.type, item.skill or "", item.question, item.answer, *options, "\n".join(wording.evidence(item))]
        guarded = [f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell for cell in cells]
        if guarded != cells:
            notes.append(f"Item {number}: an apostrophe was put before text that a spreadsheet would run as a formula.")
        writer.writerow([number, *guarded])
    notes.append(wording.no_passage_note("CSV"))
    # Without the byte-order mark, Excel reads the file in the computer's legacy encoding.
    return table.getvalue().encode("utf-8-sig")
