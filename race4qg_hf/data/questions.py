"""Rules about RACE's question stems: cloze or standard, specific or general."""

import re

from race4qg_hf.models.words import STOP_WORDS, WORD, fold

_TEXT = r"(?:passages?|text|article|story|report|news|ad|advertisement|letter|reading|material|author|writer)"
_SOURCE = rf"(?:according to|based on|from|in) (?:the|this) (?:above )?{_TEXT}(?: above)?"
SOURCE_PHRASE = re.compile(
    rf"^{_SOURCE}\b\s*,?\s*(?![\s'])|\s*,?\s*according to (?:the|this) {_TEXT}\s*(?=[?.]|$)", re.I
)
# These point at the options or at the text as a text, whatever else the stem names.
_EXAM_WORDS = """
following followings true false statement statements passage passages text article paragraph paragraphs para
underlined title headline mentioned infer inferred implied conclude concluded
"""
# These name nothing in particular: a stem made only of them fits any passage.
_GENERIC_WORDS = """
author writer story report news ad ads advertisement letter reading material information main mainly idea purpose best
topic subject theme tone attitude probably possibly likely learn know tell tells told talk talks talking want wants
wanted write writes writing wrote written read find found come comes taken appear section part column newspaper magazine
website kind type right wrong correct one sentence word words phrase mean means meaning refer refers show shows express
suggest suggests imply implies intend intends intended try trying discuss discussed next last first second third end
happen happened order lesson message conclusion draw drawn get think opinion agree describe describes readers reader
according good suitable proper better general point summary organized developed structure people person
"""
EXAM_WORDS = frozenset(_EXAM_WORDS.split())
GENERIC_WORDS = frozenset(_GENERIC_WORDS.split()) | STOP_WORDS


def is_cloze(stem: str) -> bool:
    return "_" in stem


def without_source_phrase(stem: str) -> str:
    """Drop "according to the passage" and its like, and tidy the spacing."""
    stem = SOURCE_PHRASE.sub("", " ".join(stem.split()))
    return stem[:1].upper() + stem[1:]


def question_kind(stem: str) -> str:
    """Return "specific" for a question about one passage's content, "general" for one in an exam's stock frames."""
    words = set(WORD.findall(fold(without_source_phrase(stem))))
    return "general" if words & EXAM_WORDS or words <= GENERIC_WORDS else "specific"
