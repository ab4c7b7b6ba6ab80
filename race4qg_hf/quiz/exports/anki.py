"""Anki's text import: a card for each item, with the answer and its evidence on the back."""

import csv
import hashlib
import io

from race4qg_hf.quiz.exports import markup, wording
from race4qg_hf.quiz.schema import Quiz

_HEADER = "#separator:tab\n#html:true\n#notetype:Basic\n#tags column:3\n#guid column:4\n"
# Anki would act on "[sound:...]", "[latex]" and "{{c1::...}}" even inside escaped HTML.
_ANKI_SYNTAX = str.maketrans({"[": "&#91;", "{": "&#123;"})


def render(quiz: Quiz, notes: list[str]) -> bytes:
    passage_digest = hashlib.sha256(quiz.passage.encode()).hexdigest()
    # A card turns up alone, weeks later, so it says which text it is about.
    source = f"<p><small>{markup.escape(quiz.title)}</small></p>" if quiz.title else ""
    table = io.StringIO()
    writer = csv.writer(table, delimiter="\t", lineterminator="\n")
    for item in quiz.items:
        options = "".join(markup.paragraph(f"{letter}. {option}") for letter, option in wording.lettered(item))
        # Starting with a tag, a row is never taken for a "#" comment.
        front = source + markup.paragraph(wording.prompt(item)) + options
        back = markup.paragraph(wording.key(item)) + markup.evidence(item)
        # Without a GUID, Anki matches notes by their front, and "What is the main idea?" would replace another text's.
        guid = hashlib.sha256(f"{passage_digest}\t{front}\t{item.answer}".encode()).hexdigest()[:20]
        writer.writerow([front.translate(_ANKI_SYNTAX), back.translate(_ANKI_SYNTAX), item.skill or "", guid])
    notes.append(wording.no_passage_note("Anki"))
    return (_HEADER + table.getvalue()).encode()
