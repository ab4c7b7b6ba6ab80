"""Pick, from many wrong options, three that are unlike the key and each other and agree with it in form."""

import math
import re
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from race4qg_hf.models.words import WORD, content_stems, fold, stem
from race4qg_hf.quiz.wording import NAME, POINTS_AT_OPTIONS, is_garbled, likeness, repeats_a_word

DISTRACTORS = 3
SAME_MEANING = 0.86  # cosine
RELATED = 0.5  # a lower cosine is no better: it is the mark of nonsense
LIKENESS_COST = 3.0  # against 1 for the whole span from the writer's first option to its last
NUMBER = re.compile(
    r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|hundred|thousand|million|billion"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|half|once|twice|\w+day|january|february|march|april|june|july"
    r"|august|\w+ember|october)\b"
)
# If "over 5,000" is right, so is "over 100".
BOUND = re.compile(r"\b(?:over|under|within|up to|at least|at most|(?:more|less|fewer) than)\b")
BROKEN_NUMBER = re.compile(r"\d \d+(?![\d/])")  # "4 0", after a key of "2½"
OPENINGS = {
    "aim": ("to", "so"),
    "place or time": ("in", "at", "on", "from", "near", "under", "after", "before", "during", "behind", "beside"),
    "means": ("by", "with"),
}


def well_formed(key: str, options: Sequence[str], evidence: str) -> list[str]:
    """Keep the options that could stand beside the key, with its capital and full stop."""
    kept: list[str] = []
    said = content_stems(evidence)
    for option in options:
        words = content_stems(option)
        if not words or is_garbled(option) or repeats_a_word(option) or POINTS_AT_OPTIONS.search(option):
            continue
        if not _same_form(key, option) or (is_number(option) and BOUND.search(fold(option))):
            continue
        if BROKEN_NUMBER.search(option) and not BROKEN_NUMBER.search(key):
            continue
        # What the evidence itself says may well be right too, unless it is one of its other numbers.
        if words <= said and not is_number(key):
            continue
        if not any(_overlaps(option, other) for other in (key, *kept)):
            option = option.removesuffix(".") + "." * key.endswith(".")
            kept.append(option[0].upper() + option[1:] if key[0].isupper() else option)
    return kept


def cosines_between(texts: Sequence[str], vectors: np.ndarray) -> np.ndarray:
    """The first text is the key. Numbers and dates all look alike to the encoder, and differ for a pupil."""
    cosines = vectors @ vectors.T
    return cosines.clip(max=RELATED) if is_number(texts[0]) else cosines


def most_varied(cosines: np.ndarray, count: int) -> list[int]:
    """Return up to `count` indices after the first, which is the key's."""
    chosen = [0]
    while len(chosen) <= count:
        nearest = cosines[:, chosen].max(axis=1).clip(min=RELATED)
        allowed = [index for index in range(len(cosines)) if index not in chosen and nearest[index] < SAME_MEANING]
        if not allowed:
            break
        chosen.append(min(allowed, key=lambda index: index / len(cosines) + LIKENESS_COST * nearest[index]))
    return chosen[1:]


def best_set(texts: Sequence[str], chances: dict[int, float], cosines: np.ndarray) -> tuple[float, tuple[int, ...]]:
    """Return the three of `chances`' indices that are likeliest to be all sound and distinct, after that chance."""

    def distinct(first: int, second: int) -> float:
        reworded = likeness(texts[first], texts[second]) >= 0.5 and not is_number(texts[0])
        return (1 - max(0.0, float(cosines[first, second]) - RELATED)) * (0.85 if reworded else 1)

    def chance(indices: tuple[int, ...]) -> float:
        return math.prod(chances[index] for index in indices) * math.prod(
            distinct(*pair) for pair in combinations(indices, 2)
        )

    return max(((chance(indices), indices) for indices in combinations(chances, DISTRACTORS)), default=(0.0, ()))


def is_number(text: str) -> bool:
    return len(text.split()) <= 4 and bool(NUMBER.search(fold(text)))


def _overlaps(first: str, second: str) -> bool:
    """Tell whether one option says all that the other does."""
    a, b = content_stems(first), content_stems(second)
    return a <= b or b <= a


def _same_form(key: str, option: str) -> bool:
    shorter, longer = sorted((len(key), len(option)))
    # In other units, a wrong amount may be the right one: "one week" and "five working days".
    same_units = not is_number(key) or _units(key) == _units(option)
    if NAME.fullmatch(key) and not NAME.fullmatch(option):
        return False
    return longer <= 1.6 * shorter + 8 and _opening(key) == _opening(option) and same_units


def _units(text: str) -> set[str]:
    words = content_stems(" ".join(word for word in WORD.findall(fold(text)) if not NUMBER.search(word)))
    return words | (set(text) & set("%$£€"))


def _opening(text: str) -> str | None:
    first = stem(WORD.findall(fold(text))[0])
    return next((kind for kind, words in OPENINGS.items() if first in map(stem, words)), None)
