"""What both tabs use."""

from html import escape
from pathlib import Path

from race4qg_hf.bundled import PACKAGE

STATIC = Path(__file__).parent / "static"


def static(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def example_passage() -> str:
    return (PACKAGE / "passages/lighthouse.txt").read_text(encoding="utf-8")


def notice(*lines: object) -> str:
    """Messages quote the user's text, and Gradio's own pop-ups would read that as HTML."""
    return "".join(f'<p class="notice" role="alert">{escape(str(line))}</p>' for line in lines)
