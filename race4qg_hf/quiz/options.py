"""Pick, from many wrong options, a few that are unlike the key and each other and agree with it in form."""

import re
from collections.abc import Sequence

import numpy as np

from race4qg_hf.models.words import WORD, content_stems, fold, stem
from race4qg_hf.quiz.wording import POINTS_AT_OPTIONS, is_garbled

SAME_MEANING = 0.86  # cosine
LIKENESS_COST = 2.0  # against 1 for the whole span from the writer's first option to its last
NUMBER = re.compile(
    r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|"
    r"hundred|thousand|million|billion|half|once|twice|\w+day|january|february|march|april|june|july|august|\w+ember|october)\b"
)
OPENINGS = {
    "aim": ("to", "so"),
    "place or time": ("in", "at", "on", "from", "near", "under", "after", "before", "during", "behind", "beside"),
    "means": ("by", "with"),
}


def well_formed(key: str, options: Sequence[str], evidence: str) -> list[str]:
    """Keep the options that could stand beside the key, written with its capital and full stop."""
    kept: list[str] = []
    said = content_stems(evidence)
    for option in options:
        words = content_stems(option)
        if not words or is_garbled(option) or POINTS_AT_OPTIONS.search(option) or not _same_form(key, option):
            continue
        # What the evidence itself says may well be right too, unless it is one of its other numbers.
        if words <= said and not _is_number(key):
            continue
        if not any(_overlaps(option, other) for other in (key, *kept)):
            option = option.removesuffix(".") + "." * key.endswith(".")
            kept.append(option[0].upper() + option[1:] if key[0].isupper() else option)
    return kept


def most_varied(texts: Sequence[str], vectors: np.ndarray, count: int) -> list[int]:
    """Return up to `count` indices after the first, which is the key's. `vectors` have unit length."""
    cosines = vectors @ vectors.T
    chosen = [0]
    # Numbers and dates all look alike to the encoder, and differ for a pupil.
    limit = 1.1 if _is_number(texts[0]) else SAME_MEANING
    while len(chosen) <= count:
        likeness = cosines[:, chosen].max(axis=1)
        allowed = [index for index in range(len(texts)) if index not in chosen and likeness[index] < limit]
        if not allowed:
            break
        chosen.append(min(allowed, key=lambda index: index / len(texts) + LIKENESS_COST * likeness[index]))
    return chosen[1:]


def _is_number(text: str) -> bool:
    return len(text.split()) <= 6 and bool(NUMBER.search(fold(text)))


def _overlaps(first: str, second: str) -> bool:
    """Tell whether one option says all that the other does."""
    a, b = content_stems(first), content_stems(second)
    return a <= b or b <= a


def _same_form(key: str, option: str) -> bool:
    first, second = (WORD.findall(fold(text)) for text in (key, option))
    if max(len(first), len(second)) > 2 * min(len(first), len(second)) + 1:
        return False
    kinds = [
        next((kind for kind, words in OPENINGS.items() if stem(text[0]) in map(stem, words)), None)
        for text in (first, second)
    ]
    return kinds[0] == kinds[1]
