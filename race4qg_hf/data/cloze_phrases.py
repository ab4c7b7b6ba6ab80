"""The cloze rules for a blank that holds a noun phrase, an adjective or an adverbial."""

import re

from race4qg_hf.data import cloze_words as lists
from race4qg_hf.data.cloze_answers import (
    NUMBER,
    PRONOUN,
    is_gerund,
    may_be_adjective,
    noun_kind,
)
from race4qg_hf.data.cloze_clause import Asked, Clause, Cloze, verb_lemma
from race4qg_hf.data.cloze_predicate import (
    before_hedges,
    is_bare_be,
    is_person,
    is_reachable,
    subject_word,
    verb_chain,
    what_is,
)

FREQUENCY = re.compile(r"(?:once|twice|\w+ times) (?:a|every) \w+")


def ask_adverbial(cloze: Cloze, clause: Clause) -> Asked:
    """Ask how, when, where or why, whether the stem or the answer holds the preposition."""
    start = cloze.blank.start
    inside = cloze.words[start - 1] not in lists.PREPOSITIONS | {"when"}
    end = start - (not inside)
    link, verbs = cloze.words[end], verb_chain(cloze, clause)
    moved, kind = "" if inside else link, noun_kind(cloze, inside)
    if cloze.words[end - 1] in ("only", "to", "the", "a") or cloze.after or end < clause.rest:
        return None
    bare = is_bare_be(cloze, clause, end)
    asking = None
    if link == "by" and is_gerund(cloze, inside) and not bare and verbs[-1] not in ("cause", "mean"):
        asking = "how"
    elif (link == "when" and not bare) or (link in ("in", "on", "at") and kind == "time"):
        asking = "when"
    elif link in ("in", "at", "on") and kind == "place" and cloze.words[end - 1] not in lists.BOUND_TO_PREPOSITION:
        asking = "where"
    elif link == "to" and kind in ("place", "name") and verbs[-1] in ("go", "move", "travel", "fly"):
        asking = "where" if verb_lemma(cloze.words[end - 1]) == verbs[-1] else None
    elif link == "by" and cloze.words[cloze.blank[-1]] in lists.VEHICLES and len(cloze.blank) < 3 and not bare:
        asking = "how"
    elif inside and link in ("after", "before") and not bare:
        asking = "when"
    elif inside and FREQUENCY.fullmatch(cloze.answer) and not bare:
        asking = "how often"
    elif link == "for" and kind == "duration":
        asking = "how long"
    return (cloze.question(asking, before_hedges(cloze, clause, end)), moved) if asking else None


def ask_preposition(cloze: Cloze, clause: Clause) -> Asked:
    """Leave the preposition at the end: "What is the passage about?"."""
    end = cloze.blank.start
    link, kind = cloze.words[end - 1], noun_kind(cloze)
    if link not in lists.PREPOSITIONS or cloze.after:
        return None
    governor = next(index for index in range(end - 2, -1, -1) if cloze.words[index] not in lists.HEDGES or not index)
    word = cloze.words[governor]
    pair = f"{verb_lemma(word) or word} {link}"
    if word not in ("attention", "us") and not is_reachable(cloze, clause, governor):
        return None
    if pair in ("come from", "take from", "be from") and kind == "place":
        return cloze.question("where", end), ""
    if pair in ("refer to", "be about", "talk about") and kind and kind != "person":
        return cloze.question("what", end), ""
    passive = link == "by" and cloze.parse.pos[governor] == "VBN" and word not in ("followed", "developed", "organized")
    if kind in PRONOUN and (pair in lists.PREPOSITIONAL or (passive and (kind == "person" or word in lists.CAUSED))):
        return cloze.question(PRONOUN[kind], end), ""
    return None


def ask_complement(cloze: Cloze, clause: Clause) -> Asked:
    """Ask what something is, or how someone feels."""
    end, kind, subject = cloze.blank.start, noun_kind(cloze), subject_word(cloze, clause)
    head = cloze.head_of(cloze.blank)
    feeling = cloze.words[head] in lists.FEELINGS and len(cloze.blank) < 5
    if verb_lemma(cloze.words[end - 1]) == "feel" and (feeling or cloze.parse.pos[head] == "JJ"):
        return cloze.question("how", end), ""
    if not is_bare_be(cloze, clause, end) or subject in ("it", "there", "this", "that", "they"):
        return None
    if subject in lists.LABELS:
        return what_is(cloze, clause, "what", end), ""
    if is_person(cloze, clause):
        if re.fullmatch(r"[\w-]+ years old", cloze.answer):
            return cloze.question("how old", end), ""
        named = kind in ("name", "person") and cloze.answer.istitle() and not cloze.after
        if named and cloze.words[clause.subject.start] == "the" and subject in lists.PEOPLE:
            return what_is(cloze, clause, "who", end), ""
        if feeling and cloze.after and clause.auxiliary in ("was", "were"):
            subject = cloze.lowered(clause.subject.start, clause.subject.stop)
            return cloze.opened(clause.opening, f"how did {subject} feel {cloze.after}"), ""
        return None
    # "Tom's friend is swimming" and "Life is fun" say how things are, not what they are.
    if is_gerund(cloze) and subject not in lists.AIMS | {"cause", "reason", "problem", "hobby", "sport", "thing"}:
        return None
    if kind in ("thing", "place") and not cloze.after and not may_be_adjective(cloze):
        return what_is(cloze, clause, "what", end), ""
    return None


def ask_object(cloze: Cloze, clause: Clause) -> Asked:
    """Ask for the object of the verb that stands just before the blank."""
    end, kind = cloze.blank.start, noun_kind(cloze)
    last = end - 1 - (cloze.words[end - 1] == "us")
    verb = verb_lemma(cloze.words[last])
    if not cloze.parse.pos[last].startswith("VB") or not verb or subject_word(cloze, clause) in ("it", "there"):
        return None
    if not is_reachable(cloze, clause, last):
        return None
    if verb == "mean" or (verb in ("tell", "show") and last < end - 1):
        return cloze.question("what", end), ""
    if verb in ("pay", "spend", "cost") and kind == "money":
        return cloze.question("how much", end), ""
    if verb in ("discuss", "describe", "explain", "introduce", "show") and kind == "thing":
        return cloze.question("what", end), ""
    head = cloze.head_of(cloze.blank)
    is_object = cloze.parse.relations[head] == "obj" and cloze.parse.heads[head] == end - 1
    if is_object and kind in PRONOUN and verb not in lists.NO_PLAIN_OBJECT:
        return cloze.question(PRONOUN[kind], end), ""
    return None


def ask_amount(cloze: Cloze, clause: Clause) -> Asked:
    """Ask "How many people are there?" and "How long does it take?"."""
    subject, opening = subject_word(cloze, clause), clause.opening
    if cloze.text(clause.subject.start, cloze.blank.start).lower() in ("there are", "there were"):
        counted = re.fullmatch(r"((?:[a-z]+ ){1,3}?)((?:in|on|at) [^.]*)", cloze.after)
        if counted and NUMBER.fullmatch(cloze.answer):
            return cloze.opened(opening, f"how many {counted[1]} {clause.auxiliary} there {counted[2]}"), ""
    taking = subject == "it" and verb_chain(cloze, clause)[-1] == "take" and "n't" not in clause.auxiliary
    if taking and cloze.after.startswith("to ") and noun_kind(cloze) == "duration":
        return cloze.question("how long", cloze.blank.start), ""
    return None
