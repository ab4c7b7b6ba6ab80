"""Each format is read back, by another project's parser where there is one, from quizzes of awkward text."""

import csv
import io
import re
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

import docx
import lxml.html
import moodle_xml_parser.parser
import openpyxl
import pytest
import text2qti.config
import text2qti.qti
import text2qti.quiz
from hypothesis import example, given
from hypothesis import strategies as st

from race4qg_hf.errors import UserError
from race4qg_hf.quiz.exports import export_quiz
from race4qg_hf.quiz.schema import BLANK, Evidence, Item, Quiz

MILL = Quiz.load(Path(__file__).parent / "fixtures" / "quiz_version_1.json")
TRAPS = [
    *"\\~=#{}:+-@*\"',<>&’ë€½😀中",
    *["//", "%50%", "->", "[html]", "::", "####", "\\n", "=1+1", "<b>", "</p>", "<script>", "]]>", "&amp;", "&#35;"],
    *["<r>x</r>", "_x0041_", "[sound:a.mp3]", "{{c1::x}}", "$CATEGORY:", "TRUE", "1998", "tea"],
    *["a b", "a\n\nb", "a\r\n//b", "a\tb", "a\fb", "a\x00b", "a\x1bb", "a\u2028b", "a\ud800b", "a\uffffb"],
]
awkward = st.lists(st.sampled_from(TRAPS), min_size=1, max_size=4).map("".join)


def shown(text):
    return " ".join(re.sub("[\x00\x1b\ud800\uffff]", " ", text).split())


def awkward_quiz(passage, title, question, options, key):
    evidence = [Evidence(passage, 0, len(passage))]
    items = [
        Item("mcq", question, options[key], options, evidence, "main_idea"),
        Item("true_false", question, ["True", "False"][key % 2]),
        Item("open", question, options[0], evidence=evidence),
        Item("cloze", f"{question} {BLANK}", options[1]),
    ]
    return Quiz(passage, len(items), items, title=f"On {title}")


distinct_options = st.lists(awkward, min_size=4, max_size=4, unique_by=lambda text: shown(text).casefold())
quizzes = st.builds(awkward_quiz, awkward, awkward, awkward, distinct_options, st.integers(0, 3))


def blocks(html):
    """The text that a browser would show for each block. Any markup of the user's would change it."""
    root = lxml.html.fragment_fromstring(html, create_parent=True)
    return [text for text in root.itertext() if text.strip()]


@given(quizzes)
def test_json_keeps_every_character(quiz):
    content, notes = export_quiz(quiz, "json")
    assert Quiz.from_json(content.decode()) == quiz
    assert notes == []


@given(quizzes)
def test_csv_cells_stay_text(quiz):
    content, notes = export_quiz(quiz, "csv")
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    for row, item in zip(rows, quiz.items, strict=True):
        options = [row[f"option_{letter}"] for letter in "abcd" if row[f"option_{letter}"]]
        cells = [row["question"], row["answer"], *options, *row["evidence"].splitlines()]
        texts = map(shown, [item.question, item.answer, *item.options, *(span.text for span in item.evidence)])
        for cell, text in zip(cells, texts, strict=True):
            assert cell == ("'" + text if text[0] in "=+-@" else text)
            assert cell == text or any(note.startswith(f"Item {row['number']}:") for note in notes)


def test_moodle_xml_parser_reads_the_key():
    (question,) = moodle_xml_parser.parser.parse_bytes(export_quiz(MILL, "moodle").content)["multichoice"]
    assert (question.name, question.single) == ("The Tide Mill 1", True)
    assert blocks(question.text_pre_parse) == [MILL.items[0].question]
    assert [option.answer for option in question.options] == MILL.items[0].options
    assert [option.score_fraction for option in question.options] == [0, 0, 100, 0]
    assert shown(MILL.items[0].evidence[0].text) in question.general_feedback


@given(quizzes)
def test_moodle_holds_every_type(quiz):
    content = export_quiz(quiz, "moodle").content
    (parsed,) = moodle_xml_parser.parser.parse_bytes(content)["multichoice"]
    assert [option.score_fraction for option in parsed.options] == [
        100 * (option == quiz.items[0].answer) for option in quiz.items[0].options
    ]
    root = ElementTree.fromstring(content)
    kinds = [question.get("type") for question in root]
    assert kinds == ["description", "multichoice", "truefalse", "essay", "shortanswer"]
    passage, *stems = (" ".join(blocks(question.findtext("questiontext/text"))) for question in root)
    assert passage == shown(f"{quiz.title} {quiz.passage}")
    assert stems == [shown(item.question) for item in quiz.items]
    assert [blocks(text.text) for text in root[1].findall("answer/text")] == [[shown(o)] for o in quiz.items[0].options]
    assert root[2].findtext("answer[@fraction='100']/text") == quiz.items[1].answer.lower()
    assert blocks(root[3].findtext("graderinfo/text"))[0] == f"Answer: {shown(quiz.items[2].answer)}"
    assert root[4].findtext("answer[@fraction='100']/text") == shown(quiz.items[3].answer).replace("*", "\\*")


@pytest.mark.parametrize("format", ["moodle", "gift"])
def test_a_blank_accepts_a_straight_apostrophe(format):
    content = export_quiz(MILL, format).content.decode()
    assert "O'Neill" in content


GIFT_TEXT = r"((?:\\[\\~=#{}:]|[^\\~=#{}:\n])+)"
GIFT_QUESTION = re.compile(rf"::[\w '’]+::\[html\]{GIFT_TEXT}\{{\n((?:\t.+\n)*)\t####{GIFT_TEXT}\n\}}\n?")


def gift_text(text):
    assert re.fullmatch(GIFT_TEXT, text)
    assert not text.startswith("%")
    return re.sub(r"\\(.)", r"\1", re.sub(r"^\[(html|plain)\]", "", text))


@given(quizzes)
@example(awkward_quiz("//", "::", "[html]", ["%50%a", "[html]b", "c->d", "{=e}"], 3))
def test_gift_leaves_no_syntax_in_the_text(quiz):
    content, notes = export_quiz(quiz, "gift")
    passage, *questions = content.decode().split("\n\n")
    assert " ".join(blocks(gift_text(passage.split("::", 2)[2]))) == shown(f"{quiz.title} {quiz.passage}")
    if "->" in quiz.items[3].answer:
        assert notes[-1].startswith("Item 4 was left out")
    items = quiz.items[:3] if "->" in quiz.items[3].answer else quiz.items
    for question, item in zip(questions, items, strict=True):
        stem, answers, _ = GIFT_QUESTION.fullmatch(question).groups()
        lines = [line.strip() for line in answers.splitlines()]
        assert blocks(gift_text(stem)) == [shown(item.question)]
        assert "->" not in question
        if item.type == "mcq":
            assert [line[0] for line in lines] == ["=" if option == item.answer else "~" for option in item.options]
            assert [blocks(gift_text(line[1:])) for line in lines] == [[shown(option)] for option in item.options]
        elif item.type == "cloze":
            assert gift_text(lines[0].removeprefix("=")) == shown(item.answer).replace("*", "\\*")
        else:
            assert lines == ([item.answer.upper()] if item.type == "true_false" else [])


def open_qti(content):
    """Follow the manifest as an importer does, to the assessment and the settings."""
    archive = ZipFile(io.BytesIO(content))
    manifest = ElementTree.fromstring(archive.read("imsmanifest.xml"))
    resource = manifest.find(".//{*}resource[@type='imsqti_xmlv1p2']")
    dependency = manifest.find(f".//{{*}}resource[@identifier='{resource.find('{*}dependency').get('identifierref')}']")
    assessment = ElementTree.fromstring(archive.read(resource.find("{*}file").get("href")))[0]
    settings = ElementTree.fromstring(archive.read(dependency.get("href")))
    assert resource.get("identifier") == assessment.get("ident") == settings.get("identifier")
    return assessment, settings


def outline(element):
    """An element with its identifiers and wording taken out."""
    attributes = {name: value for name, value in element.attrib.items() if name not in ("ident", "title")}
    text = (element.text or "").strip()
    is_fixed = element.tag.endswith(("fieldlabel", "setvar")) or text.endswith("_question")
    return element.tag, attributes, text if is_fixed else "", [outline(child) for child in element]


def test_qti_has_the_structure_that_text2qti_writes():
    answers = ["a) w\nb) x\n*c) y\nd) z", "____", "a) True\n*b) False", "* x\n* y", "*a) True\nb) False"]
    source = "\n\n".join(f"{number}. Stem {number}\n... Why\n{lines}" for number, lines in enumerate(answers, 1))
    reference = text2qti.qti.QTI(text2qti.quiz.Quiz(source + "\n", config=text2qti.config.Config()))
    their_assessment, their_settings = open_qti(reference.zip_bytes())
    assessment, settings = open_qti(export_quiz(MILL, "qti").content)
    assert outline(assessment) == outline(their_assessment)
    assert {setting.tag for setting in settings} <= {setting.tag for setting in their_settings}


@given(quizzes)
def test_qti_marks_the_key_and_has_the_passage_in_each_stem(quiz):
    assessment, _ = open_qti(export_quiz(quiz, "qti").content)
    for element, item in zip(assessment.findall(".//{*}item"), quiz.items, strict=True):
        stem = blocks(element.findtext("{*}presentation/{*}material/{*}mattext"))
        assert " ".join(stem) == shown(f"{quiz.title} {quiz.passage} {item.question}")
        labels = element.findall(".//{*}render_choice/{*}response_label")
        choices = {label.get("ident"): blocks(label.findtext(".//{*}mattext"))[0] for label in labels}
        accepted = element.findtext(".//{*}varequal")
        assert choices.get(accepted, accepted) == (None if item.type == "open" else shown(item.answer))
        assert item.type != "mcq" or list(choices.values()) == list(map(shown, item.options))


def test_qti_holds_a_long_passage_once():
    quiz = Quiz("Barley grew. " * 800, 2, [Item("open", "What?", "a crop"), Item("open", "Where?", "a field")])
    content, notes = export_quiz(quiz, "qti")
    assessment, settings = open_qti(content)
    assert "Barley" not in "".join(assessment.itertext())
    assert settings.findtext("{*}description").count("Barley") == 800
    assert "instructions" in notes[0]


def kahoot_rows(content):
    sheet = openpyxl.load_workbook(io.BytesIO(content)).active
    assert sheet["B8"].value.startswith("Question")
    assert sheet["H8"].value.startswith("Correct answer")
    assert not any(cell.data_type == "f" for row in sheet for cell in row)
    return list(sheet.iter_rows(min_row=9, min_col=2, values_only=True))


@given(quizzes)
@example(awkward_quiz("a", "b", "=1+1", ["<r>x</r>", "1998", "_x0041_", "{=A1}"], 3))
def test_kahoot_cells_stay_text(quiz):
    content, notes = export_quiz(quiz, "kahoot")
    choice, statement = quiz.items[:2]
    assert kahoot_rows(content) == [
        (shown(choice.question), *map(shown, choice.options), 30, choice.options.index(choice.answer) + 1),
        (shown(statement.question), "True", "False", None, None, 30, 1 if statement.answer == "True" else 2),
    ]
    assert [note.split(":")[0] for note in notes[-3:-1]] == ["Item 3 was left out", "Item 4 was left out"]


@pytest.mark.parametrize(
    ("question", "options", "reason"),
    [
        ("q" * 96, ["a", "b"], "question has 96 characters"),
        ("q", ["a", "b" * 59 + "😀"], "option B has 61 characters"),
        ("q", list("abcde"), "5 options"),
    ],
)
def test_kahoot_reports_what_is_too_long(question, options, reason):
    fits, too_long = Item("mcq", "q" * 95, "a", ["a", "b" * 60]), Item("mcq", question, "a", options)
    content, notes = export_quiz(Quiz("Tea.", 2, [too_long, fits]), "kahoot")
    assert [row[:3] for row in kahoot_rows(content)] == [(fits.question, *fits.options)]
    assert re.match(f"Item 1 was left out: .*{reason}", notes[0])
    with pytest.raises(UserError, match=f"no item fits Kahoot.*{reason}"):
        export_quiz(Quiz("Tea.", 1, [too_long]), "kahoot")


def anki_rows(quiz):
    lines = export_quiz(quiz, "anki").content.decode().splitlines()
    assert lines[:2] == ["#separator:tab", "#html:true"]
    assert "#guid column:4" in lines
    return list(csv.reader((line for line in lines if not line.startswith("#")), delimiter="\t"))


@given(quizzes)
def test_anki_has_a_card_for_each_item(quiz):
    for (front, back, tags, _), item in zip(anki_rows(quiz), quiz.items, strict=True):
        assert blocks(front)[1].endswith(shown(item.question))
        assert [block[3:] for block in blocks(front)[2:]] == list(map(shown, item.options))
        assert blocks(back)[0].endswith(shown(item.answer))
        assert blocks(back)[1:] == [shown(span.text) for span in item.evidence]
        assert tags == (item.skill or "")
        assert "[sound:" not in front + back


def test_the_same_question_on_another_passage_is_another_anki_note():
    item = Item("open", "What is the main idea?", "Patience pays.")
    first, again, other = (anki_rows(Quiz(passage, 1, [item]))[0][3] for passage in ("Mills.", "Mills.", "Bees."))
    assert first == again != other


def html_pages(quiz):
    page = lxml.html.document_fromstring(export_quiz(quiz, "html").content)
    assert not page.xpath("//script | //b | //*[@src or @href]")
    return [shown(" ".join(page.get_element_by_id(name).itertext())) for name in ("sheet", "key")]


def docx_pages(quiz):
    paragraphs = docx.Document(io.BytesIO(export_quiz(quiz, "docx").content)).paragraphs
    (split,) = [index for index, line in enumerate(paragraphs) if line.paragraph_format.page_break_before]
    return [shown(" ".join(line.text for line in page)) for page in (paragraphs[:split], paragraphs[split:])]


@pytest.mark.parametrize("pages", [html_pages, docx_pages])
@given(quiz=quizzes)
def test_printed_text_stays_text(pages, quiz):
    sheet, key = pages(quiz)
    for text in [quiz.title, quiz.passage, quiz.items[3].question, *quiz.items[0].options]:
        assert shown(text) in sheet
    for text in [quiz.passage, *(item.answer for item in quiz.items)]:
        assert shown(text) in key


@pytest.mark.parametrize("pages", [html_pages, docx_pages])
def test_the_pupils_sheet_gives_nothing_away(pages):
    sheet, key = pages(MILL)
    assert sheet.count("The Tide Mill") == 1
    assert "Turn it into a café." not in sheet
    assert "What does the mill supply?" not in sheet + key
    assert "C. The tides come later each day. (cause)" in key


def test_a_stem_stays_with_its_options_in_word():
    paragraphs = docx.Document(io.BytesIO(export_quiz(MILL, "docx").content)).paragraphs
    first = next(index for index, line in enumerate(paragraphs) if line.style.name == "Question")
    assert [bool(line.paragraph_format.keep_with_next) for line in paragraphs[first : first + 5]] == [True] * 4 + [
        False
    ]
