"""The parts of a quiz as HTML, and the XML that carries them to an LMS."""

import html
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from race4qg_hf.quiz.exports import wording
from race4qg_hf.quiz.schema import Item, Quiz


def escape(text: str) -> str:
    """For text between tags; no user's text goes into an HTML attribute."""
    return html.escape(text, quote=False)


def paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def passage(quiz: Quiz) -> str:
    heading = f"<h3>{escape(quiz.title)}</h3>" if quiz.title else ""
    return heading + "".join(map(paragraph, wording.paragraphs(quiz)))


def evidence(item: Item) -> str:
    return "".join(f"<blockquote>{escape(text)}</blockquote>" for text in wording.evidence(item))


def feedback(item: Item) -> str:
    """Shown after an attempt. It gives the answer itself, since an LMS has no key to show for an essay."""
    return paragraph(f"Answer: {item.answer}") + evidence(item)


def add(parent: Element, path: str, text: str | None = None, **attributes: str) -> Element:
    """Add new nested elements, as in "name/text", and return the innermost, which gets the text and attributes."""
    for tag in path.split("/"):
        parent = SubElement(parent, tag)
    parent.text = text
    parent.attrib.update(attributes)
    return parent


def to_xml(root: Element) -> bytes:
    indent(root)
    return tostring(root, encoding="UTF-8", xml_declaration=True) + b"\n"
