"""Blank out a number, a name or a noun that its sentence holds once. Such an item needs no model's check."""

import re
from collections.abc import Sequence

from race4qg_hf.inputs.passage import english_dictionary
from race4qg_hf.models.words import fold
from race4qg_hf.quiz.candidates import Candidate
from race4qg_hf.quiz.options import is_number
from race4qg_hf.quiz.phrases import Phrase
from race4qg_hf.quiz.planning import LEANS_ON_CONTEXT, SPEECH, Focus
from race4qg_hf.quiz.schema import BLANK, Evidence, Item
from race4qg_hf.quiz.spelling import CONTROL_TOKEN
from race4qg_hf.quiz.text import Text
from race4qg_hf.quiz.wording import POINTS_BACK, invented_word

SENTENCE_WORDS = range(7, 36)
OPENS_WITH_PRONOUN = re.compile(r"(?:He|She|They|His|Her|Their|Its)\b")
COMMON = 4e-5  # a noun's share of running words, above which it is likely part of a set phrase: "a cup of tea"
LEAST_NEED = 0.3


def cloze_draft(text: Text, focus: Focus, phrases: Sequence[Phrase]) -> Candidate | None:
    index = focus.sentence or 0
    sentence, (start, end) = text.sentences[index], text.spans[index]
    keys = {phrase: sentence[slice(*phrase.core)] for phrase in phrases}
    once = [one for one, key in keys.items() if len(re.findall(rf"(?i)(?<!\w){re.escape(key)}", sentence)) == 1]
    if not once:
        return None
    phrase = max(once, key=lambda one: one.promise * _needs_passage(sentence, one))
    stem = sentence[: phrase.core[0]] + BLANK + sentence[phrase.core[1] :]
    item = Item("cloze", stem, keys[phrase], [], [Evidence(text.passage[start:end], start, end)], "detail")
    candidate = Candidate(item, focus, range(index, index + 1), checked=True)
    candidate.require("stands_alone", _stands_alone(sentence, text), 0.5, "the sentence does not stand alone")
    candidate.require("needs_passage", _needs_passage(sentence, phrase), LEAST_NEED, "the blank fills itself")
    candidate.quality = item.checks["stands_alone"] * item.checks["needs_passage"] * min(phrase.promise + 0.2, 1)
    return candidate


def _needs_passage(sentence: str, phrase: Phrase) -> float:
    start, end = phrase.core
    key, rest = sentence[start:end], sentence[end:]
    if is_number(key) and not fold(key).endswith("one"):
        return 0.5 if fold(key) == "two" or rest.startswith(" or ") else 1.0
    if start and key[0].isupper():
        return 1.0
    rarity = (COMMON / max(COMMON, english_dictionary().word_usage_frequency(fold(key)))) ** 0.5
    return rarity * (0.7 if rest.startswith(" of ") else 1)


def _stands_alone(sentence: str, text: Text) -> float:
    quotes = len(SPEECH.findall(sentence))
    if len(sentence.split()) not in SENTENCE_WORDS or "_" in sentence or quotes % 2 or CONTROL_TOKEN.search(sentence):
        return 0.0
    leans = LEANS_ON_CONTEXT.match(sentence) or OPENS_WITH_PRONOUN.match(sentence) or POINTS_BACK.search(sentence)
    return 0.5 if leans or invented_word(sentence, text.words) else 1.0
