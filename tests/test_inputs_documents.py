import io
import sys
import textwrap
import zipfile
from pathlib import Path

import docx
import pytest
from PIL import Image
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate

from race4qg_hf.errors import UserError
from race4qg_hf.inputs import sources
from race4qg_hf.inputs.documents import find_documents, read_document

TITLE = "The first ferry"
BODY = [
    "The ferry to North Haven leaves at dawn. Zoë, its well-known captain, has made the crossing for eleven years. "
    "Her brother sells Fizzo® in the café for €2½ a bottle. “It’s the finest drink afloat,” he tells the passengers.",
    "In winter the harbour sometimes freezes. Then the islanders walk across the ice, pulling their shopping on "
    "sledges. Nobody has fallen through since 1970. The council still puts up a warning every December.",
]
CLEAN = "\n\n".join([TITLE, *BODY])
MARKDOWN = f"""---
title: Week 3
---
# {TITLE}

![A boat](boat.png) <!-- check this -->
{textwrap.fill(BODY[0], 50).replace("ferry", "[**ferry**](ferry.html)")}

***
> {BODY[1].replace("ice", "_ice_")}
"""
HTML = f"""<!DOCTYPE html><html><head><title>Site</title><style>p {{}}</style></head><body>
<header><a href="/">Island News</a></header><nav>Home | About</nav>
<h1>{TITLE}</h1><p>{textwrap.fill(BODY[0], 30).replace("ferry", "<b>fer</b>ry").replace("ë", "&euml;")}
<sup><a href="#note">[1]</a></sup><script>count()</script><p hidden>Subscribe!</p>
<div>{BODY[1]}</div><aside>More stories</aside><footer>All rights reserved</footer></body></html>"""


def as_docx(*rows, paragraphs=()):
    document, content = docx.Document(), io.BytesIO()
    document.sections[0].header.paragraphs[0].text = "Class 7B"
    document.add_heading(TITLE)
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    for row in rows:
        for cell, text in zip(document.add_table(1, len(row)).rows[0].cells, row, strict=True):
            cell.text = text
    document.save(content)
    return content.getvalue()


def as_pdf(width=420, style=None, **options):
    def furniture(canvas, document):
        canvas.drawString(40, 152, "Island stories")
        canvas.drawString(200, 8, f"Page {document.page}")

    content = io.BytesIO()
    style = ParagraphStyle("body", **(style or {"spaceAfter": 8}))
    story = [Paragraph(text, style) for text in (TITLE, *BODY, *BODY, *BODY)]
    template = SimpleDocTemplate(content, pagesize=(width, 165), topMargin=25, bottomMargin=25, **options)
    template.build(story, onFirstPage=furniture, onLaterPages=furniture)
    return content.getvalue()


def drawn_pdf(*pages):
    """A page is a list of lines, or None for a scan."""
    canvas = Canvas(io.BytesIO())
    for lines in pages:
        if lines is None:
            canvas.drawImage(ImageReader(Image.new("L", (9, 9))), 0, 0, 500, 800)
        for number, line in enumerate(lines or ()):
            canvas.drawString(72, 700 - 14 * number, line)
        canvas.showPage()
    return canvas.getpdfdata()


def as_zip(**members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_document(tmp_path / name)

    return read


SAME = {
    **{f"{code}.txt": CLEAN.replace("\n", "\r\n").encode(code) for code in ("utf-8", "utf-8-sig", "utf-16", "cp1252")},
    "page.md": MARKDOWN.encode(),
    "pasted.md": MARKDOWN.replace("# ", "#\xa0\0").encode(),
    "page.HTM": HTML.encode("cp1252"),
    "main.html": f"<div>Menu</div><main><header>{TITLE}</header><p>{'<p>'.join(BODY)}</main>Adverts".encode(),
    "deep.html": f"{'<font>' * 300}<p>{TITLE}<p>{BODY[0]}<br><br>{BODY[1]}".encode(),
    "plain.docx": as_docx(paragraphs=BODY),
    "table.docx": as_docx(BODY),
    "renamed.doc": as_docx(paragraphs=BODY),
}


@pytest.mark.parametrize("name", SAME)
def test_every_format_gives_the_same_passage(read, name):
    assert read(name, SAME[name]) == CLEAN


@pytest.mark.parametrize("name", ["utf-16.txt", "page.HTM", "plain.docx"])
def test_standard_input_is_known_by_its_content(monkeypatch, name):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(SAME[name])))
    assert read_document("-") == CLEAN


@pytest.mark.parametrize("style", [{"spaceAfter": 8}, {"firstLineIndent": 20, "alignment": 4}])
@pytest.mark.parametrize("width", [340, 420, 500])
def test_a_pdf_loses_its_lines_pages_and_running_heads(read, width, style):
    passage = read("story.pdf", as_pdf(width, style))
    assert passage.startswith(CLEAN)
    assert passage.split() == " ".join([CLEAN, *BODY, *BODY]).split()
    # Nothing shows the end of a paragraph that fills the last line of its page, so two may be joined.
    assert all(paragraph.endswith((TITLE, *BODY)) for paragraph in passage.split("\n\n"))


def test_a_pdf_joins_split_words_and_reports_a_scanned_page(read, caplog):
    first = ["Sailors . . . . . . . . . 1", "The cap-", "tain is a well-", "known sailor who walks to"]
    content = drawn_pdf(first, None, ["the quay at dawn."])
    assert read("story.pdf", content) == "The captain is a well-known sailor who walks to the quay at dawn."
    assert "skipped page 2" in caplog.text


def test_a_row_of_data_stays_together(read):
    assert read("t.docx", as_docx(["Monday", "9 am", "Quay 2"], ["Fare:", "€4"])).split("\n\n")[1:] == [
        "Monday, 9 am, Quay 2",
        "Fare: €4",
    ]


def test_a_power_keeps_its_value_and_a_note_loses_its_marks(read):
    markdown = "It holds 10<sup>6</sup> litres.[^1]\n\n[^1]: Measured in May."
    assert read("tank.md", markdown) == "It holds 10⁶ litres.\n\nMeasured in May."


FAULTS = [
    ("empty.pdf", b"", "is empty"),
    ("blank.txt", " \n\u200b", "is empty"),
    ("blank.html", "<!-- -->", "is empty"),
    ("scan.pdf", drawn_pdf(None, None), "scanned"),
    ("locked.pdf", as_pdf(encrypt="secret"), "encrypted"),
    ("cut.pdf", as_pdf()[:300], "damaged"),
    ("cut.docx", as_docx()[:3000], "damaged"),
    ("old.doc", sources.OLD_OFFICE_SIGNATURE + bytes(99), r"\.doc, or has a password"),
    ("notes.txt", r"{\rtf1 Hello}", "RTF"),
    ("notes.odt", as_zip(mimetype="text"), "can't be read"),
    ("rows.csv", "passage,answer", "holds data"),
    ("photo.txt", bytes(range(256)), "binary"),
    ("cut.txt", CLEAN.encode("utf-16")[:-1], "damaged"),
    ("deep.html", "<div>" * 5000 + CLEAN, "damaged"),
    ("book.txt", "word " * 200_001, "200,000 words"),
    ("book.md", "word " * 500_000, "200,000 words"),
    ("book.docx", as_zip(**{"word/document.xml": "<w:p>word</w:p>" * 500_000}), "200,000 words"),
]


@pytest.mark.parametrize(("name", "content", "message"), FAULTS, ids=[fault[0] for fault in FAULTS])
def test_a_fault_names_the_file_and_the_cause(read, name, content, message):
    with pytest.raises(UserError, match=f"^[^\n]*{name}.*{message}.*$"):
        read(name, content)


def test_the_size_limit_holds_for_files_archives_and_standard_input(read, monkeypatch):
    monkeypatch.setattr(sources, "MAX_BYTES", 10_000)
    with pytest.raises(UserError, match="50 MB;"):
        read("big.txt", "a" * 10_001)
    with pytest.raises(UserError, match="50 MB when unpacked"):
        read("big.docx", as_zip(padding="a" * 10_001))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a" * 3_000_000)))
    with pytest.raises(UserError, match="Standard input is over"):
        read_document("-")
    assert sys.stdin.buffer.tell() < 3_000_000


def test_folders_expand_in_natural_order_and_bad_paths_wait_for_the_reader(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wanted = ["a/Ch2.docx", "a/ch10.txt", "a/old.doc", "a/b/x.pdf"]
    for name in [*wanted, "a/~$Ch2.docx", "a/.hidden.txt", "a/.git/x.txt", "a/x_files/ad.html", "none/photo.png"]:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()
    assert find_documents(["-", "a", "./a/ch10.txt", "gone.txt", "none"]) == ["-", *wanted, "gone.txt", "none"]
    for path, message in (("gone.txt", "does not exist"), ("none", "folder"), (CLEAN, "can't be opened")):
        with pytest.raises(UserError, match=message):
            read_document(path)
