"""Estimate the chance that a stem with its key, or a wrong option, is usable as it stands.

Each is a logistic model, fitted on model-labelled candidates; docs/quizzes.md says what each signal adds.
"""

import math
import re
from collections.abc import Mapping

from race4qg_hf.models.words import content_stems
from race4qg_hf.quiz.candidates import Candidate
from race4qg_hf.quiz.options import is_number
from race4qg_hf.quiz.planning import CUES, SPEECH
from race4qg_hf.quiz.text import Text

STEM_WEIGHTS = {
    "bias": -3.04,
    "fluency": 1.13,
    "support": 0.47,
    "key words in the sentence": 0.6,
    "speech": -0.83,
    "pronouns": -0.25,
    "why without a reason": -0.56,
}
WHOLE_PASSAGE_WEIGHTS = {"bias": -4.31, "fluency": 1.67, "support": 0.77}
OPTION_WEIGHTS = {"bias": 1.05, "support": -0.31, "fluency": 0.64, "whole passage": 1.34, "number": 2.13}
USUAL_SUPPORT = 0.98  # assumed until the reader has looked
PRONOUN = re.compile(r"\b(?:he|she|they|him|her|them|his|their|it)\b", re.IGNORECASE)


def stem_chance(text: Text, candidate: Candidate) -> float:
    return _chance(
        stem_signals(text, candidate), WHOLE_PASSAGE_WEIGHTS if candidate.focus.sentence is None else STEM_WEIGHTS
    )


def stem_signals(text: Text, candidate: Candidate) -> dict[str, float]:
    item, index = candidate.item, candidate.focus.sentence or 0
    sentence, key = text.sentences[index], content_stems(item.answer)
    return {
        "fluency": _log_odds(item.checks["fluency"]),
        "support": _log_odds(item.checks.get("support", USUAL_SUPPORT)),
        "key words in the sentence": len(key & text.stems[index]) / max(1, len(key)),
        "speech": bool(SPEECH.search(sentence)),
        "pronouns": min(4, len(PRONOUN.findall(sentence))),
        "why without a reason": item.question.startswith("Why") and not CUES["cause"].search(sentence),
    }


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
    total = sum(weight * signals.get(name, 1) for name, weight in weights.items())
    return 1 / (1 + math.exp(-total))


def _log_odds(probability: float) -> float:
    return math.log((probability + 0.001) / (1.001 - probability))
