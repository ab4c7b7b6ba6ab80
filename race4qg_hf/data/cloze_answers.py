"""What sort of thing fills a cloze blank: an action, a statement, a person, a place, a time or an amount."""

import re

from lemminflect import getAllLemmas

from race4qg_hf.data import cloze_words as lists
from race4qg_hf.data.cloze_clause import FINITE, Cloze, verb_lemma

DATE = re.compile(r"(?:the )?(?:early |late )?(?:1\d|20)\d\d(?:'?s)?$|\d\d?[:.]\d\d\b")
NUMBER = re.compile(
    r"(?:about |over |more than )?(?:\d[\d,]*|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen)", re.I
)
PRONOUN = {"person": "who", "thing": "what", "place": "what"}
MONEY = re.compile(r"[$£€]|\b(?:dollars?|yuan|pounds|cents|euros)$", re.I)


def is_in(word: str, nouns: frozenset[str]) -> bool:
    return word in nouns or word.removesuffix("s") in nouns


def first_verb(cloze: Cloze, skip: int = 0) -> str | None:
    """Return the verb in its base form that starts the answer, after `skip` tokens."""
    index = cloze.blank.start + skip
    word = cloze.words[index]
    tagged = cloze.parse.pos[index].startswith("VB") or set(getAllLemmas(word)) == {"VERB"}
    return word if tagged and verb_lemma(word) == word else None


def is_action(cloze: Cloze, skip: int = 0) -> bool:
    verb = first_verb(cloze, skip)
    return bool(verb) and verb not in lists.STATES


def is_statement(cloze: Cloze) -> bool:
    """Tell whether the answer has a subject and a finite verb of its own."""
    tags = [cloze.parse.pos[index] for index in cloze.blank]
    head = cloze.head_of(cloze.blank)
    subjects = [index for index in cloze.children(head, "nsubj", "expl", "csubj") if index in cloze.blank]
    return bool(subjects) and tags[0] not in FINITE and any(tag in FINITE for tag in tags)


def is_gerund(cloze: Cloze, skip: int = 0) -> bool:
    word = cloze.words[cloze.blank.start + skip]
    return word.endswith("ing") and cloze.parse.pos[cloze.blank.start + skip] == "VBG" and bool(verb_lemma(word))


def may_be_adjective(cloze: Cloze) -> bool:
    return "ADJ" in getAllLemmas(cloze.answer.lower())


def noun_kind(cloze: Cloze, skip: int = 0) -> str | None:
    """Return person, place, time, duration, money, number, name or thing; None unless the answer is a noun phrase."""
    tokens = cloze.blank[skip:]
    if not tokens:
        return None
    head, pos = cloze.head_of(tokens), cloze.parse.pos
    words = [cloze.words[index] for index in tokens]
    word, text = cloze.words[head], cloze.answer.split(" ", skip)[-1]
    if words[0] in ("how", "what", "why", "whether") or is_gerund(cloze, skip):
        return "thing"
    if pos[tokens[0]] in ("IN", "TO", "RB", "WRB", "MD", "VB", "VBD", "VBZ", "VBP") or is_statement(cloze):
        return None
    if words[0] in ("nothing", "nobody", "none", "no"):
        return None
    while head + 1 in tokens and pos[head + 1].startswith("NN") and pos[head].startswith("NN"):
        head += 1  # English compounds end in their head, wherever the parser puts it
        word = cloze.words[head]
    if MONEY.search(text):
        return "money"
    if DATE.match(text) or (is_in(word, lists.TIMES) and len(words) < 6) or words[0] in lists.TIMES:
        return "time"
    if is_in(word, lists.DURATIONS):
        return "duration" if pos[tokens[0]] == "CD" or words[0] in ("a", "an", "half") else None
    if pos[head] == "CD" or pos[tokens[0]] == "CD" or any(character.isdigit() for character in text):
        return "number"
    if (
        words[0] in lists.TITLES
        or (len(words) < 3 and words[0] in lists.FIRST_NAMES and "'s" not in words)
        or is_in(word, lists.PEOPLE)
    ):
        return "person"
    if not pos[head].startswith("NN") or pos[tokens[-1]] == "POS":
        return None
    if is_in(word, lists.PLACES):
        return "place"
    if pos[head].startswith("NNP") or (head > tokens[0] and cloze.parse.tokens[head][0].isupper()):
        return "name"
    return "thing"


def ends_well(cloze: Cloze) -> bool:
    """Allow after the blank only an adverbial, which can stay where it is."""
    if not cloze.after:
        return True
    pos, end = cloze.parse.pos, cloze.blank.stop
    purpose = pos[cloze.blank.start - 1] == "MD" and pos[end : end + 2] == ["TO", "VB"]
    return (purpose or cloze.words[end] in lists.TRAILERS) and "." not in cloze.after
