"""The page in Chromium: once with the bundled models, and otherwise with scripted ones."""

import json
import shutil
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import replace
from urllib.parse import urlsplit

import docx
import pytest
from playwright.sync_api import expect, sync_playwright
from processes import ROOT

from race4qg_hf.errors import UserError
from race4qg_hf.quiz import making
from race4qg_hf.quiz.exports import FORMATS
from race4qg_hf.quiz.schema import Evidence, Item, Quiz
from race4qg_hf.web import app
from race4qg_hf.web.parts import example_passage

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")]
SAVED = ROOT / "tests/fixtures/quiz_version_1.json"
AWKWARD = "<img src=x onerror=alert(1)> </textarea> **bold** $$x^2$$ ${1+1} {{value}} `tick` &amp; __i18n__x 🌊"
PATIENCE = 300_000  # milliseconds, for models on a busy machine
expect.set_options(timeout=20_000)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])


@pytest.fixture(scope="module")
def address():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(app, "MAX_BYTES", 100_000)
        page = app.start(port=free_port())
    yield page.local_url
    page.close()


@contextmanager
def visiting(browser, address):
    """A new visitor, whose page must run without a script error and ask nothing of any other site."""
    faults = []
    with browser.new_context(viewport={"width": 1280, "height": 1000}) as context:
        context.route(
            lambda url: urlsplit(url).netloc != urlsplit(address).netloc,
            lambda route: (faults.append(route.request.url), route.abort()),
        )
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.goto(address)
        yield page
    assert faults == []


@pytest.fixture
def page(browser, address):
    with visiting(browser, address) as page:
        yield page


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def upload(page, button, path):
    with page.expect_file_chooser() as chooser:
        press(page, button)
    chooser.value.set_files(path)


def download(page, format="json"):
    page.get_by_label("Format").select_option(format)
    with page.expect_download() as started:
        press(page, "Download")
    assert started.value.suggested_filename.endswith(FORMATS[format].extension)
    assert started.value.url.startswith("blob:")
    return started.value.path()


def cards(page, count=None, **options):
    found = page.locator("#items li")
    if count is not None:
        expect(found).to_have_count(count, **options)
    return found


def test_from_a_word_file_through_an_edit_to_the_download(browser, tmp_path):
    document = docx.Document()
    for paragraph in example_passage().split("\n\n"):
        document.add_paragraph(paragraph.strip())
    document.save(tmp_path / "keeper.docx")
    command = [sys.executable, "-m", "race4qg_hf", "serve", "--port", str(free_port())]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    try:
        with visiting(browser, server.stdout.readline().strip()) as page:
            upload(page, "Upload a file", tmp_path / "keeper.docx")
            expect(page.get_by_label("Your text")).to_have_value(example_passage().strip())
            page.get_by_label("Questions").fill("2")
            press(page, "Make the quiz")
            first, second = cards(page, 2, timeout=PATIENCE).all()
            expect(page.locator("#progress")).to_be_hidden(timeout=PATIENCE)
            first.get_by_label("Question").fill("Which of these did the teacher write?")
            first.get_by_label("Option C", exact=True).fill("This very option")
            first.get_by_label("C is right").check()
            old = second.get_by_label("Question").input_value()
            press(second, "Replace")
            expect(second.get_by_label("Question")).not_to_have_value(old, timeout=PATIENCE)
            page.get_by_label("Add a question whose answer is").fill("a basket of herring")
            press(page, "Write it")
            cards(page, 3, timeout=PATIENCE)
            quiz = Quiz.load(download(page))
            assert [quiz.items[0].answer, quiz.items[2].answer.lower().rstrip(".")] == [
                "This very option",
                "a basket of herring",
            ]
            expect(page.locator("mark")).to_have_text([span.text for span in sorted_evidence(quiz.items[2])])
            sheet = "\n".join(paragraph.text for paragraph in docx.Document(download(page, "docx")).paragraphs)
            assert "Which of these did the teacher write?" in sheet

            page.get_by_role("tab", name="Inside AO-GAT").click()
            press(page, "Write a question and show how")
            expect(page.locator("details[open] svg")).to_contain_text("seawater", timeout=PATIENCE)
        server.send_signal(signal.SIGINT)
        assert server.wait(60) == 0
    finally:
        server.kill()


def sorted_evidence(item):
    return sorted(item.evidence, key=lambda span: span.start)


def test_items_arrive_one_by_one_and_neither_stop_nor_a_new_quiz_loses_them(page, monkeypatch):
    quiz, requests, proceed = Quiz.load(SAVED), [], threading.Semaphore(0)

    def grow_quiz(text, request):
        requests.append((text, request.n, request.types, request.skills))
        for count in (1, 2, 3):
            yield replace(quiz, items=quiz.items[:count], shortfall=None)
            proceed.acquire(timeout=60)

    monkeypatch.setattr(making, "grow_quiz", grow_quiz)
    page.get_by_label("Your text").fill("A pasted text.")
    page.get_by_label("True or false").check()
    page.get_by_label("Cause").uncheck()
    press(page, "Make the quiz")
    expect(cards(page, 1).get_by_label("Question")).not_to_be_editable()
    assert requests == [("A pasted text.", 5, ("mcq", "true_false"), ("detail", "inference", "main_idea"))]
    proceed.release()
    expect(page.locator("#progress")).to_contain_text("2 of 6")
    press(page, "Stop")
    expect(page.get_by_role("button", name="Make the quiz")).to_be_visible()
    cards(page, 2).last.get_by_label("Answer").fill("Edited after Stop")
    page.keyboard.press("Tab")
    proceed.release(2)
    assert [item.answer for item in Quiz.load(download(page)).items] == [quiz.items[0].answer, "Edited after Stop"]

    proceed.release(3)
    press(page, "Make the quiz")
    cards(page, 3)
    page.get_by_role("tab", name="Inside AO-GAT").click()
    expect(page.get_by_text("Kind of question")).to_be_visible()
    page.get_by_role("tab", name="Make a quiz").click()
    press(page, "Undo")
    expect(cards(page, 2).last.get_by_label("Answer")).to_have_value("Edited after Stop")


def test_every_kind_of_edit_reaches_the_download_and_can_be_undone(page):
    upload(page, "Reopen a quiz", SAVED)
    choice, open_item, true_false, cloze, last = cards(page, 5).all()
    choice.get_by_label("Option C", exact=True).fill("The tides shift.")
    press(choice, "Remove option A")
    press(choice, "Add an option")
    page.keyboard.type("She likes the dark.")
    open_item.get_by_label("Answer").fill("Open a café.")
    true_false.get_by_label("A is right").check()
    cloze.get_by_label("Question").fill("The mill was bought by Zoë _____.")
    page.get_by_label("Title").fill("Week 3")
    press(last, "Drop")
    quiz = Quiz.load(download(page))
    assert [item.answer for item in quiz.items] == ["The tides shift.", "Open a café.", "True", "O’Neill"]
    assert quiz.items[0].options[1::2] == ["The tides shift.", "She likes the dark."]
    assert quiz.items[3].question == "The mill was bought by Zoë _____."
    assert (quiz.title, quiz.requested, quiz.shortfall, quiz.items[0].checks) == ("Week 3", 4, None, {})
    for format in FORMATS:
        assert download(page, format).stat().st_size
        page.wait_for_timeout(200)  # Chromium drops downloads past ten a second
    download(page, "kahoot")
    expect(page.locator("#notes")).to_contain_text("no place for the passage")
    for _ in range(9):
        press(page, "Undo")
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    assert Quiz.load(download(page)) == replace(Quiz.load(SAVED), rejected=[])


def test_text_stays_text_and_offsets_count_code_points(page, tmp_path):
    passage = f"🌊🌊 The sea rose. {AWKWARD} It fell."
    spans = [Evidence(text, passage.index(text), passage.index(text) + len(text)) for text in (AWKWARD, "It fell.")]
    items = [Item("mcq", AWKWARD, AWKWARD, ["No", AWKWARD], spans[:1]), Item("open", "Then?", AWKWARD, [], spans[1:])]
    quiz = Quiz(passage, 3, items, shortfall=AWKWARD, title=AWKWARD)
    (path := tmp_path / "quiz.json").write_text(json.dumps(quiz.to_dict()))
    upload(page, "Reopen a quiz", path)
    first, second = cards(page, 2).all()
    for selector, text in {"#passage": passage, "mark": AWKWARD, "#shortfall": AWKWARD}.items():
        expect(page.locator(selector)).to_have_text(text)
    expect(first.get_by_label("Question")).to_have_value(AWKWARD)
    second.click()
    expect(page.locator("mark")).to_have_text("It fell.")
    assert Quiz.load(download(page)) == quiz
    path.write_text(json.dumps({AWKWARD: 1}))
    upload(page, "Reopen a quiz", path)
    expect(page.get_by_text(f'quiz.json: unknown field "{AWKWARD[:50]}')).to_be_visible()
    assert page.locator("img[src=x]").count() == 0


def test_a_mistake_gets_its_one_line_and_loses_nothing(page, address, tmp_path, monkeypatch):
    def no_replacement(*_, **__):
        raise UserError("No other item passed.")

    monkeypatch.setattr(making, "replacement_item", no_replacement)
    upload(page, "Reopen a quiz", SAVED)
    first = cards(page, 5).first
    press(first, "Replace")
    expect(first.get_by_role("alert")).to_have_text("No other item passed.")
    first.get_by_label("Option A", exact=True).fill("The pond is full of mud.")
    press(page, "Download")
    expect(first.get_by_role("alert")).to_contain_text("repeats")
    expect(page.locator("#notes")).to_contain_text("Item 1: the option")
    press(page, "Write it")
    expect(page.locator("#ask")).to_contain_text("The answer is empty")
    page.get_by_label("Your text").fill("")
    press(page, "Make the quiz")
    expect(page.get_by_text("The text is empty")).to_be_visible()
    (path := tmp_path / "large.txt").write_text("word " * 30_000)
    upload(page, "Upload a file", path)
    expect(page.get_by_text("exceed the maximum allowed size")).to_be_visible()
    sent = {"files": {"name": path.name, "mimeType": "text/plain", "buffer": path.read_bytes()}}
    assert page.request.post(f"{address}gradio_api/upload", multipart=sent).status == 413
    expect(cards(page, 5).first.get_by_label("Option A", exact=True)).to_have_value("The pond is full of mud.")


def test_two_visitors_share_nothing(page, browser, address):
    with page.expect_response("**/upload") as uploaded:
        upload(page, "Reopen a quiz", SAVED)
    cards(page, 5).first.get_by_label("Question").fill("Only for the first visitor?")
    download(page)
    with visiting(browser, address) as other:
        expect(other.get_by_label("Your text")).to_have_value("")
        cards(other, 0)
        assert not other.request.get(f"{address}gradio_api/file={uploaded.value.json()[0]}").ok
        upload(other, "Reopen a quiz", SAVED)
        cards(other, 5)
        assert Quiz.load(download(other)).items == Quiz.load(SAVED).items
    assert Quiz.load(download(page)).items[0].question == "Only for the first visitor?"


def test_evidence_deep_in_a_chapter_is_brought_into_view(page, tmp_path):
    passage = "The tide came in. " * 4000 + "The wheel turned."
    last = Item("open", "What turned?", "The wheel", [], [Evidence(passage[-17:], len(passage) - 17, len(passage))])
    quiz = Quiz(passage, 20, [Item("open", "What came in?", "The tide")] * 19 + [last])
    (path := tmp_path / "quiz.json").write_text(json.dumps(quiz.to_dict()))
    upload(page, "Reopen a quiz", path)
    cards(page, 20).last.click()
    expect(page.locator("mark")).to_be_in_viewport()
