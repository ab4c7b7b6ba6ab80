"""Moodle XML: a description that holds the passage, then the questions."""

from xml.etree.ElementTree import Element

from race4qg_hf.quiz.exports import markup, wording
from race4qg_hf.quiz.exports.markup import add
from race4qg_hf.quiz.schema import Item, Quiz

# An open question is an essay: marked as a short answer, every right answer in other words would count as wrong.
_TYPES = {"mcq": "multichoice", "open": "essay", "true_false": "truefalse", "cloze": "shortanswer"}


def render(quiz: Quiz, notes: list[str]) -> bytes:
    root = Element("quiz")
    _add_question(root, "description", wording.bank_name(quiz, 0), markup.passage(quiz))
    for number, item in enumerate(quiz.items, 1):
        name = wording.bank_name(quiz, number)
        question = _add_question(root, _TYPES[item.type], name, markup.paragraph(item.question))
        _add_html(question, "generalfeedback", markup.feedback(item))
        add(question, "defaultgrade", "1")
        _add_answers(question, item)
        if item.skill:
            add(question, "tags/tag/text", wording.skill(item))
    return markup.to_xml(root)


def short_answers(item: Item) -> list[str]:
    """Moodle reads a bare asterisk in a short answer as "anything"."""
    return [answer.replace("*", r"\*") for answer in wording.typed_answers(item)]


def _add_question(root: Element, kind: str, name: str, html: str) -> Element:
    question = add(root, "question", type=kind)
    add(question, "name/text", name)
    _add_html(question, "questiontext", html)
    return question


def _add_answers(question: Element, item: Item) -> None:
    if item.type == "open":
        add(question, "responseformat", "plain")
        add(question, "responsefieldlines", "5")
        _add_html(question, "graderinfo", markup.feedback(item))
    elif item.type == "cloze":
        add(question, "usecase", "0")
        for answer in short_answers(item):
            add(add(question, "answer", fraction="100"), "text", answer)
    elif item.type == "true_false":
        for choice in wording.choices(item):
            # Moodle knows only the lower-case words, and takes "False" for true.
            add(add(question, "answer", fraction=_credit(item, choice)), "text", choice.lower())
    else:
        add(question, "single", "true")
        add(question, "shuffleanswers", "false")
        add(question, "answernumbering", "ABCD")
        for option in item.options:
            _add_html(question, "answer", markup.escape(option), fraction=_credit(item, option))


def _add_html(parent: Element, tag: str, html: str, **attributes: str) -> None:
    add(add(parent, tag, format="html", **attributes), "text", html)


def _credit(item: Item, choice: str) -> str:
    return "100" if choice == item.answer else "0"
