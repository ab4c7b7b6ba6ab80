"""Decide which sentences to ask about, and with which skill, so that items spread over the text."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass

from race4qg_hf.models.skills import WHOLE_PASSAGE_SKILLS
from race4qg_hf.models.words import content_stems
from race4qg_hf.quiz.conflicts import LONG_SENTENCE
from race4qg_hf.quiz.feelings import NAMED, SIGN
from race4qg_hf.quiz.paragraphs import paragraphs_with_a_point
from race4qg_hf.quiz.text import Text

FEWEST_WORDS, MOST_WORDS = 6, 60
FEWEST_PARAGRAPHS = 4  # to draft on: each one's key is a wrong option for the others
WHOLE_PASSAGE_WORDS = range(60, 1001)
# Words that show a sentence can carry a question of a skill.
CUES = {
    "cause": re.compile(
        r"\b(?:because|so that|in order to|due to|thanks to|as a result|therefore|that(?:'s| is) why|reason|caused?"
        r"|causes|led to|leads? to|so as to|for fear|in the hope|hoping to|which means)\b|\bso \w+ that\b"
        r"|, (?:so|for|as|since) (?:the|it|he|she|they|we|I|there|(?-i:[A-Z]\w+))\b|^(?:To|Since) \w+ [^,]+,"
        r"|\bto (?:help|keep|avoid|protect|prevent|save|stop|reduce|raise|find|make sure)\b",
        re.IGNORECASE,
    ),
    "inference": re.compile(f"(?i:{SIGN.pattern})|{NAMED.pattern}"),
    "vocabulary": re.compile(r"\b[a-z]{7,}\b"),
}
CLAUSE_BREAK = re.compile(
    r'(?:;|,(?= (?:and|but|so) (?:he|she|they|the|there|then|when|as|at|in|[A-Z]\w*)\b))"? (?:and |but |so )?'
)
SHORTEST_CLAUSE = 8  # words
FACT = re.compile(r"\d|(?<=[a-z,] )[A-Z][a-z]")
SPEECH = re.compile('["“”]')
PRONOUN = re.compile(r"\b(?:he|she|they|him|her|them|his|their|it)\b", re.IGNORECASE)
LEANS_ON_CONTEXT = re.compile(r"[\"“'‘]|(?:It|This|That|These|Those|There|You)\b")


@dataclass(frozen=True)
class Focus:
    """What one candidate is about: a sentence, or with `sentence` None a paragraph or the whole passage."""

    sentence: int | None
    skill: str
    paragraph: range | None = None
    clause: str | None = None  # the part of a long sentence to ask about

    def overlaps(self, other: "Focus") -> bool:
        one_sentence = self.sentence is not None and self.sentence == other.sentence
        return one_sentence and (self.clause == other.clause or None in (self.clause, other.clause))


def plan_zones(text: Text, count: int, skills: Sequence[str], chance: random.Random) -> list[list[Focus]]:
    """Cut the text into `count` zones of equal length; return each one's focuses, the most promising first."""
    sentences = _askable(text)
    zones: list[list[tuple[float, Focus]]] = [[] for _ in range(count)]
    total, position = sum(len(text.sentences[index]) for index in sentences), 0
    for index in sentences:
        sentence = text.sentences[index]
        zone = zones[(position + len(sentence) // 2) * count // total]
        position += len(sentence)
        luck = chance.uniform(0, 0.3)
        for skill in skills:
            if skill not in WHOLE_PASSAGE_SKILLS:
                cued = skill == "detail" or CUES[skill].search(sentence)
                parts: Sequence[str | None] = clauses(sentence) if skill == "detail" else ()
                for clause in parts or [None]:
                    zone.append((_promise(clause or sentence) + luck - (not cued), Focus(index, skill, clause=clause)))
    return [_one_feeling_first(text, [focus for _, focus in sorted(zone, key=lambda pair: -pair[0])]) for zone in zones]


def clauses(sentence: str) -> list[str]:
    """Cut a long sentence into clauses that read like sentences: the writer loses its way in the whole."""
    parts, start = [], 0
    for joint in CLAUSE_BREAK.finditer(sentence) if len(sentence.split()) > LONG_SENTENCE else ():
        part = sentence[start : joint.start()]
        if min(len(part.split()), len(sentence[joint.end() :].split())) >= SHORTEST_CLAUSE:
            parts.append(f"{part}.")
            start = joint.end()
    return [part[0].upper() + part[1:] for part in (*parts, sentence[start:])] if parts else []


def _one_feeling_first(text: Text, focuses: list[Focus]) -> list[Focus]:
    """A feeling makes a deep item, above all one that is shown and not named, but a zone needs only one."""
    feelings = [focus for focus in focuses if focus.skill == "inference"]
    cued = [focus for cue in (SIGN, NAMED) for focus in feelings if cue.search(text.sentences[focus.sentence or 0])]
    others = [focus for focus in focuses if focus.skill != "inference"]
    return list(dict.fromkeys((*cued[:1], *others, *cued))) or feelings


def summary_focuses(text: Text, skills: Sequence[str], items: int) -> list[Focus]:
    """Return enough for a number of items: the whole text, if its gist can hold it, and paragraphs from all over it."""
    suits = items and len(text.passage.split()) in WHOLE_PASSAGE_WORDS and len(_askable(text)) >= 4
    focuses = [Focus(None, skill) for skill in skills if suits and skill in WHOLE_PASSAGE_SKILLS]
    found = paragraphs_with_a_point(text) if items and "main_idea" in skills else []
    count = min(len(found), max(2 * items, FEWEST_PARAGRAPHS))
    return focuses + [Focus(None, "main_idea", found[number * len(found) // count]) for number in range(count)]


def _askable(text: Text) -> list[int]:
    """Leave out titles, questions, scraps and repeats."""
    found: dict[frozenset[str], int] = {}
    for index, sentence in enumerate(text.sentences):
        length = len(sentence.split())
        is_title = length < 12 and sentence[-1].isalnum() and index == 0 and len(text.sentences) > 1
        if length >= 4 and len(text.stems[index]) >= 3 and not is_title and "?" not in sentence[-2:]:
            found.setdefault(frozenset(text.stems[index]), index)
    return list(found.values())


def _promise(sentence: str) -> float:
    length = len(sentence.split())
    return (
        min(len(content_stems(sentence)), 8) / 8
        + 0.3 * bool(FACT.search(sentence))
        - 0.08 * min(len(PRONOUN.findall(sentence)), 4)
        - 0.2 * bool(LEANS_ON_CONTEXT.match(sentence))
        - 0.3 * bool(SPEECH.search(sentence))
        - 0.5 * (not FEWEST_WORDS <= length <= MOST_WORDS)
    )
