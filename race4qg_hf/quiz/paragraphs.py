"""Find the paragraphs that have a point of their own, and name them so that a pupil finds them."""

import re

from race4qg_hf.models.segmentation import FINISHED
from race4qg_hf.quiz.schema import LONGEST_TITLE
from race4qg_hf.quiz.text import Text

PARAGRAPH_WORDS = range(35, 201)
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
OPENING_WORDS = 4


def paragraphs_with_a_point(text: Text) -> list[range]:
    """Leave out scraps, and one that is most of the text."""
    most = len(text.passage.split()) / 2
    lengths = {part: len(text.join(part).split()) for part in text.paragraphs}
    return [part for part, words in lengths.items() if len(part) > 1 and words in PARAGRAPH_WORDS and words < most]


def paragraph_stem(text: Text, paragraph: range) -> str:
    """A number gives nothing away, but pupils count differently past a title or a greeting."""
    number = text.paragraphs.index(paragraph)
    before = [text.join(part) for part in text.paragraphs[: min(number, len(ORDINALS))]]
    may_have_title = bool(before) and len(before[0].split()) <= LONGEST_TITLE
    if number < len(ORDINALS) and not may_have_title and all(map(FINISHED.search, before)):
        return f"What is the {ORDINALS[number]} paragraph mainly about?"
    opening = " ".join(re.sub('["“”]', "", text.join(paragraph)).split()[:OPENING_WORDS]).rstrip(",;:.")
    return f'What is the paragraph that begins "{opening}" mainly about?'
