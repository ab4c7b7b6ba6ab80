"""Estimate the chance that a stem with its key, or a wrong option, is usable as it stands.

Each is a logistic model, fitted on model-labelled candidates; docs/quizzes.md says what each signal adds.
"""

import math
import re
from collections.abc import Mapping

from race4qg_hf.models.words import content_stems
from race4qg_hf.quiz.candidates import Candidate
from race4qg_hf.quiz.options import is_number
from race4qg_hf.quiz.planning import SPEECH
from race4qg_hf.quiz.text import Text

STEM_WEIGHTS = {
    "bias": -2.98,
    "fluency": 0.89,
    "confirmed": 0.44,
    "support": 0.25,
    "coverage": 0.98,
    "speech": -0.88,
    "pronouns": -0.16,
}
WHOLE_PASSAGE_WEIGHTS = {"bias": -4.31, "fluency": 1.67, "support": 0.77}
OPTION_WEIGHTS = {"bias": 1.05, "support": -0.31, "fluency": 0.64, "whole passage": 1.34, "number": 2.13}
PROBABILITIES: tuple[str, ...] = ("fluency", "confirmed", "support")
USUAL_SUPPORT = 0.98  # assumed until the reader has looked
PRONOUN = re.compile(r"\b(?:he|she|they|him|her|them|his|their|it)\b", re.IGNORECASE)


def stem_chance(text: Text, candidate: Candidate) -> float:
    item, index = candidate.item, candidate.focus.sentence
    checks = {"support": USUAL_SUPPORT} | item.checks
    signals = {name: _log_odds(checks[name]) for name in PROBABILITIES if name in checks}
    if index is None:
        return _chance(signals, WHOLE_PASSAGE_WEIGHTS)
    sentence, words = text.sentences[index], text.stems[index]
    signals |= {
        # An item that leaves much of its sentence out often drops a word that matters.
        "coverage": len(content_stems(f"{item.question} {item.answer}") & words) / len(words),
        "speech": bool(SPEECH.search(sentence)),
        "pronouns": min(4, len(PRONOUN.findall(sentence))),
    }
    return _chance(signals, STEM_WEIGHTS)


def option_chance(candidate: Candidate, fluency: float, support: float) -> float:
    """`fluency` is the writer's score for the option, and `support` the reader's belief that it is right."""
    signals = {
        "support": _log_odds(support),
        "fluency": math.log(fluency),
        "whole passage": candidate.focus.sentence is None,
        "number": is_number(candidate.item.answer),
    }
    return _chance(signals, OPTION_WEIGHTS)


def _chance(signals: Mapping[str, float], weights: Mapping[str, float]) -> float:
    total = weights["bias"] + sum(weights[name] * value for name, value in signals.items())
    return 1 / (1 + math.exp(-total))


def _log_odds(probability: float) -> float:
    return math.log((probability + 0.001) / (1.001 - probability))
