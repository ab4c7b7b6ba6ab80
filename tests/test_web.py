"""The page's server side. test_web_browser.py has what happens in the browser."""

import base64
import io
import json
import socket
import sys
from dataclasses import asdict, replace
from statistics import mean

import gradio
import lxml.html
import pytest
import torch
import yaml
from PIL import Image
from processes import ROOT, run, run_python
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from race4qg_hf.cli import main
from race4qg_hf.errors import UserError
from race4qg_hf.quiz import making
from race4qg_hf.quiz.explaining import explain
from race4qg_hf.quiz.exports import FORMATS
from race4qg_hf.quiz.schema import Quiz
from race4qg_hf.quiz.writers import load_asker
from race4qg_hf.web import actions
from race4qg_hf.web.model_tab import draw
from race4qg_hf.web.parts import example_passage

SAVED = ROOT / "tests/fixtures/quiz_version_1.json"
PASSAGE = "Zorblat repaired the mill in 1998. The mill grinds flour for six bakeries. Visitors come in summer."
ANSWER = "the mill"


@pytest.fixture
def quiz():
    return json.loads(SAVED.read_bytes())


def test_an_upload_is_read_once_and_its_scanned_pages_are_named(tmp_path):
    canvas = Canvas(io.BytesIO())
    canvas.drawString(72, 700, "The captain walks to the quay at dawn.")
    canvas.showPage()
    canvas.drawImage(ImageReader(Image.new("L", (9, 9))), 0, 0, 500, 800)
    canvas.showPage()
    (path := tmp_path / "story.pdf").write_bytes(canvas.getpdfdata())
    text, [warning] = actions.read_upload(str(path))
    assert text == "The captain walks to the quay at dawn."
    assert warning.startswith("story.pdf: skipped page 2")
    assert not path.exists()


@pytest.mark.parametrize("read", [actions.read_upload, actions.reopen_upload])
def test_a_bad_upload_is_named_without_the_servers_folder(read, tmp_path):
    (path := tmp_path / "broken.docx").write_text("Not what it claims to be.")
    with pytest.raises(UserError, match=r"^broken\.docx"):
        read(str(path))
    assert not path.exists()


def test_a_visitor_who_leaves_does_not_keep_the_models(monkeypatch):
    monkeypatch.setattr(making, "grow_quiz", lambda *_: (actions.MODELS.locked() for _ in range(3)))
    steps = actions.grow("text", None)
    assert next(steps) is True
    assert not actions.MODELS.locked()


@pytest.mark.parametrize("format", FORMATS)
def test_a_download_is_checked_like_any_export(quiz, format):
    assert base64.b64decode(actions.download(quiz, format)["content"])
    quiz["items"][1]["question"] = " "
    with pytest.raises(UserError, match=r"^item 2: the question is empty"):
        actions.download(quiz, format)


def test_a_replacement_avoids_dropped_items_even_broken_ones(quiz, monkeypatch):
    monkeypatch.setattr(making, "replacement_item", lambda quiz, index, model, avoid: avoid[0])
    broken = asdict(Quiz.from_dict(quiz).items[0]) | {"answer": "none of the options"}
    assert actions.replace("writer", quiz, 0, [broken]) == broken


@pytest.fixture(scope="module")
def explanation():
    return explain(PASSAGE, ANSWER)


def test_the_explanation_is_of_the_question_that_the_model_writes(explanation):
    assert explanation.question == load_asker("ao-gat").ask([(PASSAGE, ANSWER)], "specific", 1)[0][0].text
    nodes = explanation.nodes
    assert [node.text for node in nodes if node.tagged] == ["mill", "mill"]
    for index, node in enumerate(nodes):
        to_dependents = sum(mean(other.from_head) for other in nodes if other.head == index)
        assert mean(node.to_itself) + mean(node.to_head) + to_dependents == pytest.approx(1, abs=1e-4)
    assert [any(nodes[i].head in explanation.sentences[0] for i in s) for s in explanation.sentences[1:]] == [1, 0]


@pytest.mark.parametrize(("bias", "share"), [(-60, 1), (60, 0)])
def test_the_copied_share_follows_the_gate(bias, share):
    gate = load_asker("ao-gat").pipeline.model.gate
    with gate.register_forward_hook(lambda _module, _inputs, output: torch.full_like(output, bias)):
        found = explain(PASSAGE, ANSWER)
    assert {round(step.copied, 3) for step in found.steps} == {share}
    assert all(found.nodes[step.source].text.lower() == step.text for step in found.steps if step.copied > 0.5)


def test_the_drawing_has_each_edge_and_keeps_text_as_text(explanation):
    markup = "<b>bold</b>"
    nodes = [replace(node, text=markup, relation=markup) for node in explanation.nodes]
    steps = [replace(step, text=markup) for step in explanation.steps]
    page = lxml.html.fromstring(draw(replace(explanation, question=markup, nodes=nodes, steps=steps)))
    assert page.xpath("//b") == []
    assert page.findtext("h2") == markup
    inside_sentences = len(explanation.nodes) - len(explanation.sentences)
    assert len(page.xpath("//path")) == 2 * inside_sentences + 1


def test_a_long_passage_is_explained_through_its_window():
    found = explain(example_passage(), "a book about seabirds")
    assert len(found.nodes) < found.passage_tokens
    assert [index for sentence in found.sentences for index in sentence] == list(range(len(found.nodes)))
    assert "seabirds" in [node.text for node in found.nodes if node.in_key_sentence]


@pytest.mark.parametrize("options", [[], ["--share"]])
def test_serving_is_private_unless_asked_whatever_the_environment(options, monkeypatch):
    for name, value in {"SHARE": "True", "SERVER_NAME": "0.0.0.0", "ANALYTICS_ENABLED": "True"}.items():
        monkeypatch.setenv(f"GRADIO_{name}", value)
    seen = {}
    monkeypatch.setattr(gradio.Blocks, "launch", lambda page, **given: seen.update(given, page=page))
    monkeypatch.setattr(gradio.Blocks, "block_thread", lambda page: None)
    assert main(["serve", *options]) == 0
    assert (seen["server_name"], seen["share"]) == ("127.0.0.1", bool(options))
    assert not seen["page"].analytics_enabled


def test_a_taken_port_gets_one_line(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", "--port", str(taken.getsockname()[1])]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert "choose a free --port" in line


def test_without_gradio_the_install_command_is_given(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "gradio", None)
    assert main(["serve"]) == 1
    assert "pip install '.[web]'" in capsys.readouterr().err


@pytest.mark.slow
def test_the_space_serves_the_page_from_its_own_folder(tmp_path):
    space = tmp_path / "space"
    run(sys.executable, ROOT / "space/assemble.py", space, cwd=tmp_path)
    settings = yaml.safe_load((space / "README.md").read_text(encoding="utf-8").split("---")[1])
    assert f"gradio=={settings['sdk_version']}\n" in (ROOT / "constraints.txt").read_text()
    assert "\ntransformers>=" in (space / "requirements.txt").read_text()
    code = f"""
import gradio, race4qg_hf, runpy, urllib.request
gradio.Blocks.block_thread = lambda page: found.update(page=urllib.request.urlopen(page.local_url).read().decode())
runpy.run_path({settings["app_file"]!r}, run_name="__main__")
found["package"] = race4qg_hf.__file__
"""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    found = run_python(code, space, GRADIO_SERVER_NAME="127.0.0.1", GRADIO_SERVER_PORT=port)
    assert found["package"].startswith(str(space))
    assert "Make the quiz" in found["page"]
