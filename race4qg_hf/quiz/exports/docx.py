"""A Word document to print or edit: the pupil's sheet, then the key on a page of its own."""

import io

from docx import Document as new_document
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_TAB_LEADER
from docx.shared import Cm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from race4qg_hf.quiz.exports import wording
from race4qg_hf.quiz.schema import Item, Quiz

_TEXT_WIDTH = Cm(16)
_INDENT = 0.9


def render(quiz: Quiz, notes: list[str]) -> bytes:
    document = _blank_document()
    document.add_paragraph("Name: \t  Date: \t", "Pupil")
    document.add_heading(wording.title(quiz), 1)
    document.add_paragraph().add_run(wording.INSTRUCTION).italic = True
    for paragraph in wording.paragraphs(quiz):
        document.add_paragraph(paragraph)
    document.add_heading("Questions", 2)
    for number, item in enumerate(quiz.items, 1):
        block = [_add_stem(document, number, item)]
        block += [document.add_paragraph(f"{letter}.\t{text}", "Option") for letter, text in wording.lettered(item)]
        block += [document.add_paragraph("\t", "Writing line") for _ in range(wording.WRITING_LINES[item.type])]
        _keep_together(block)
    document.add_heading(f"Answer key: {wording.title(quiz)}", 1).paragraph_format.page_break_before = True
    for number, item in enumerate(quiz.items, 1):
        stem, answer = _add_stem(document, number, item), document.add_paragraph(style="Answer")
        answer.add_run(wording.key(item)).bold = True
        if item.skill:
            answer.add_run(f" ({wording.skill(item)})").italic = True
        evidence = [document.add_paragraph(f"“{text}”", "Evidence") for text in wording.evidence(item)]
        _keep_together([stem, answer, *evidence])
    content = io.BytesIO()
    document.save(content)
    return content.getvalue()


def _add_stem(document: Document, number: int, item: Item) -> Paragraph:
    return document.add_paragraph(f"{number}.\t{wording.prompt(item)}", "Question")


def _keep_together(block: list[Paragraph]) -> None:
    for paragraph in block[:-1]:
        paragraph.paragraph_format.keep_with_next = True


def _blank_document() -> Document:
    """A4, with a named style for each kind of paragraph, so that a teacher can restyle them all at once."""
    document = new_document()
    # python-docx's template names the library as the author.
    document.core_properties.author = document.core_properties.comments = ""
    page = document.sections[0]
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = Cm(2.5)
    page.top_margin = page.bottom_margin = Cm(2)
    styles = document.styles
    styles["Normal"].font.name = "Calibri"
    styles["Normal"].paragraph_format.space_after = Pt(6)
    for name in ("Heading 1", "Heading 2"):
        styles[name].font.color.rgb = RGBColor(0, 0, 0)
        styles[name].paragraph_format.space_after = Pt(6)
    for name, depth, hanging, points_before in [
        ("Pupil", 0, False, 0),
        ("Question", 1, True, 10),
        ("Option", 2, True, 0),
        ("Writing line", 1, False, 10),
        ("Answer", 1, False, 0),
        ("Evidence", 1, False, 0),
    ]:
        style = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style = styles["Normal"]
        layout = style.paragraph_format
        layout.left_indent = Cm(depth * _INDENT)
        layout.first_line_indent = Cm(-_INDENT if hanging else 0)
        layout.space_before, layout.space_after = Pt(points_before), Pt(2)
        layout.keep_together = True
    styles["Evidence"].font.color.rgb = RGBColor(0x44, 0x44, 0x44)
    for name, position in [("Pupil", Cm(10.5)), ("Pupil", _TEXT_WIDTH), ("Writing line", _TEXT_WIDTH)]:
        styles[name].paragraph_format.tab_stops.add_tab_stop(position, leader=WD_TAB_LEADER.LINES)
    return document
