"""Find the paragraphs that have a point of their own, and name them so that a pupil finds them."""

import re
from bisect import bisect_right
from functools import lru_cache
from itertools import pairwise

from race4qg_hf.models.segmentation import FINISHED, paragraph_spans
from race4qg_hf.quiz.text import Text

PARAGRAPH_WORDS = range(35, 201)
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
OPENING_WORDS = 4


@lru_cache(maxsize=1)
def paragraphs(text: Text) -> list[range]:
    """Return each paragraph's sentences."""
    ends = [end for _, end in text.spans]
    starts = sorted({bisect_right(ends, start) for start, _ in paragraph_spans(text.passage)} | {len(ends)})
    return [range(first, stop) for first, stop in pairwise(starts)]


def paragraphs_with_a_point(text: Text) -> list[range]:
    """Leave out scraps, and one that is most of the text."""
    most = len(text.passage.split()) / 2
    lengths = {part: len(text.join(part).split()) for part in paragraphs(text)}
    return [part for part, words in lengths.items() if len(part) > 1 and words in PARAGRAPH_WORDS and words < most]


def paragraph_stem(text: Text, paragraph: range) -> str:
    """A number gives nothing away, but pupils count differently past a title or a greeting."""
    parts = paragraphs(text)
    number = parts.index(paragraph)
    if number < len(ORDINALS) and all(FINISHED.search(text.sentences[part[-1]]) for part in parts[:number]):
        return f"What is the {ORDINALS[number]} paragraph mainly about?"
    opening = " ".join(re.sub('["“”]', "", text.join(paragraph)).split()[:OPENING_WORDS]).rstrip(",;:.")
    return f'What is the paragraph that begins "{opening}" mainly about?'
