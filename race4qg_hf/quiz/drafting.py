"""Three ways to a stem and its key: the writer's own choice, a question for a phrase, and a blank in a sentence."""

import re
from collections.abc import Sequence

from race4qg_hf.models.skills import question_skill
from race4qg_hf.models.writer_prompts import LEAD_IN, lead_in
from race4qg_hf.quiz.candidates import Candidate
from race4qg_hf.quiz.phrases import Phrase, key_phrases
from race4qg_hf.quiz.planning import LEANS_ON_CONTEXT, SPEECH, Focus
from race4qg_hf.quiz.schema import BLANK, Evidence, Item
from race4qg_hf.quiz.spelling import CONTROL_TOKEN
from race4qg_hf.quiz.text import Text, bundled_parser
from race4qg_hf.quiz.writers import Asker, Brief, Writer

PHRASES_PER_SENTENCE = 2
QUESTIONS_PER_PHRASE = 4
CLOZE_WORDS = range(7, 36)
OPENS_WITH_PRONOUN = re.compile(r"(?:He|She|They|His|Her|Their|Its)\b")

Order = tuple[Focus, str]  # what to write about, and the item's type


def written_drafts(text: Text, writer: Writer, orders: Sequence[Order]) -> list[Candidate]:
    briefs = [
        Brief(
            text.join(_context(text, focus)),
            None if focus.sentence is None else text.sentences[focus.sentence],
            focus.skill,
            completion=type == "true_false",
        )
        for focus, type in orders
    ]
    return [
        _candidate(text, order, draft.stem, draft.key, draft.score)
        for order, drafts in zip(orders, writer.draft(briefs), strict=True)
        for draft in drafts
    ]


def asked_drafts(text: Text, asker: Asker, orders: Sequence[Order]) -> list[Candidate]:
    keys = [
        (order, phrase.text)
        for order, phrases in zip(orders, _phrases(text, orders), strict=True)
        for phrase in phrases[:PHRASES_PER_SENTENCE]
    ]
    pairs = [(text.join(_context(text, order[0])), key) for order, key in keys]
    return [
        _candidate(text, order, written.text, key[0].upper() + key[1:], written.score)
        for (order, key), questions in zip(keys, asker.ask(pairs, "specific", QUESTIONS_PER_PHRASE), strict=True)
        for written in questions
    ]


def cloze_drafts(text: Text, orders: Sequence[Order]) -> list[Candidate]:
    """Blank out a number, a name or a noun that its sentence holds once. These need no model's check."""
    candidates = []
    for (focus, _), phrases in zip(orders, _phrases(text, orders), strict=True):
        index = focus.sentence or 0
        sentence, (start, end) = text.sentences[index], text.spans[index]
        for phrase in phrases:
            key = sentence[slice(*phrase.core)]
            if len(re.findall(rf"(?<!\w){re.escape(key)}", sentence, re.IGNORECASE)) == 1:
                stem = sentence[: phrase.core[0]] + BLANK + sentence[phrase.core[1] :]
                item = Item("cloze", stem, key, [], [Evidence(text.passage[start:end], start, end)], "detail")
                candidate = Candidate(item, focus, range(index, index + 1), checked=True)
                candidate.require("stands_alone", _stands_alone(sentence), 0.5, "the sentence does not stand alone")
                candidate.quality = item.checks["stands_alone"] * min(phrase.promise, 1)
                candidates.append(candidate)
                break
    return candidates


def _stands_alone(sentence: str) -> float:
    quotes = len(SPEECH.findall(sentence))
    if len(sentence.split()) not in CLOZE_WORDS or "_" in sentence or quotes % 2 or CONTROL_TOKEN.search(sentence):
        return 0.0
    return 0.5 if LEANS_ON_CONTEXT.match(sentence) or OPENS_WITH_PRONOUN.match(sentence) else 1.0


def _context(text: Text, focus: Focus) -> range:
    return range(len(text.sentences)) if focus.sentence is None else lead_in(text.sentences, focus.sentence, LEAD_IN)


def _candidate(text: Text, order: Order, stem: str, key: str, fluency: float) -> Candidate:
    item = Item(order[1], stem, key, skill=question_skill(stem), checks={"fluency": round(fluency, 3)})
    return Candidate(item, order[0], _context(text, order[0]))


def _phrases(text: Text, orders: Sequence[Order]) -> list[list[Phrase]]:
    """Return the key phrases of each order's sentence that suit its skill."""
    sentences = [text.sentences[focus.sentence or 0] for focus, _ in orders]
    found = map(key_phrases, sentences, bundled_parser().parse(sentences))
    return [
        [one for one in phrases if one.skill == focus.skill] for (focus, _), phrases in zip(orders, found, strict=True)
    ]
