"""The teacher's tab: a form, and under it the review, which static/review.js draws and edits."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from uuid import uuid4

import gradio as gr

from race4qg_hf.errors import UserError
from race4qg_hf.inputs.sources import MAX_BYTES
from race4qg_hf.quiz.exports import FORMATS
from race4qg_hf.quiz.request import MOST_ITEMS, make_request
from race4qg_hf.quiz.schema import MAX_OPTIONS, SKILLS, Quiz
from race4qg_hf.web import actions
from race4qg_hf.web.parts import example_passage, notice, static

TYPE_LABELS = {"mcq": "Multiple choice", "open": "Open", "true_false": "True or false", "cloze": "Fill in the blank"}
SKILL_LABELS = {skill: skill.replace("_", " ").capitalize() for skill in SKILLS}


def add_quiz_tab(model: str) -> None:
    usual, possible = make_request(model=model), make_request(types="mixed", model=model)
    with gr.Row():
        with gr.Column(scale=5):
            text = gr.Textbox(
                label="Your text",
                placeholder="Paste an English text here, or upload a Word, PDF, HTML, Markdown or text file "
                f"of up to {MAX_BYTES // 1_000_000} MB.",
                lines=8,
                max_lines=8,
                autoscroll=False,
            )
            with gr.Row():
                upload = gr.UploadButton("Upload a file", size="md", min_width=120)
                example = gr.Button("Use an example", size="md", min_width=120)
                reopen = gr.UploadButton("Reopen a quiz", size="md", min_width=120)
        with gr.Column(scale=7):
            types = gr.CheckboxGroup(
                [(TYPE_LABELS[name], name) for name in possible.types], value=list(usual.types), label="Types"
            )
            skills = gr.CheckboxGroup(
                [(label, name) for name, label in SKILL_LABELS.items()], value=list(usual.skills), label="Skills"
            )
            with gr.Row(elem_id="start"):
                count = gr.Number(usual.n, label=f"Questions (1 to {MOST_ITEMS})", precision=0, min_width=120)
                make = gr.Button("Make the quiz", variant="primary", scale=2)
                stop = gr.Button("Stop", visible=False, scale=2)
    message = gr.HTML()
    review = _review(model)

    def write(*form: Any) -> Iterator[dict[Any, Any]]:
        passage, n, chosen_types, chosen_skills = form
        identity = uuid4().hex
        try:
            if not (chosen_types and chosen_skills):
                raise UserError("Tick at least one type and one skill.")
            for quiz in actions.grow(passage, make_request(n, chosen_types, chosen_skills, model)):
                yield {review: _for_review(quiz, identity)}
        except UserError as error:
            yield {message: notice(error)}

    def set_growing(growing: bool) -> list[Any]:
        buttons = [gr.update(visible=not growing), gr.update(visible=growing), gr.update(interactive=not growing)]
        return [*buttons, gr.update(growing=growing), "" if growing else gr.skip()]

    def read(path: str) -> dict[Any, Any]:
        try:
            passage, warnings = actions.read_upload(path)
        except UserError as error:
            return {message: notice(error)}
        return {text: passage, message: notice(*warnings)}

    def load(path: str) -> dict[Any, Any]:
        try:
            quiz = actions.reopen_upload(path)
        except UserError as error:
            return {message: notice(error)}
        return {text: quiz.passage, review: _for_review(quiz, uuid4().hex), message: ""}

    quiet = {"show_progress": "hidden", "api_visibility": "private"}
    switched = [make, stop, reopen, review, message]
    writing = make.click(partial(set_growing, True), None, switched, **quiet).then(
        write, [text, count, types, skills], [review, message], **quiet
    )
    writing.then(partial(set_growing, False), None, switched, **quiet)
    stop.click(partial(set_growing, False), None, switched, cancels=writing, **quiet)
    upload.upload(read, upload, [text, message], api_visibility="private", show_progress_on=text)
    reopen.upload(load, reopen, [text, review, message], **quiet)
    example.click(example_passage, None, text, **quiet)


def _review(model: str) -> gr.HTML:
    known: dict[str, Callable[..., Any]] = {
        "check": actions.check,
        "replace": partial(actions.replace, model),
        "ask": partial(actions.ask, model),
        "download": actions.download,
    }

    def act(call: str) -> str:
        name, arguments = json.loads(call)
        try:
            return json.dumps({"result": known[name](**arguments)})
        except UserError as error:
            return json.dumps({"error": str(error)})

    return gr.HTML(
        html_template="",
        js_on_load=static("review.js"),
        server_functions=[act],
        elem_id="review",
        markup=f"<style>{static('review.css')}</style>{static('review.html')}",
        formats={name: entry.label for name, entry in FORMATS.items()},
        labels=TYPE_LABELS | SKILL_LABELS,
        most_options=MAX_OPTIONS,
        growing=False,
    )


def _for_review(quiz: Quiz, identity: str) -> str:
    """`identity` tells a new quiz from the next stage of the one on the page."""
    return json.dumps({"identity": identity, "quiz": quiz.to_dict() | {"rejected": []}})
