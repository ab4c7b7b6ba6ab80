"""The cloze rules that invert nothing, because the blank holds the subject, the main verb or both."""

import re

from race4qg_hf.data import cloze_words as lists
from race4qg_hf.data.cloze_answers import NUMBER, PRONOUN, ends_well, is_in, is_statement, noun_kind
from race4qg_hf.data.cloze_clause import FINITE, Asked, Cloze, verb_lemma

INFERRED = re.compile(r"It (can be (?:inferred|learned|learnt|concluded|known|seen) from .*) that")
INFERRED_AFTER = re.compile(r"(From [^,]*?),? it (can be (?:inferred|learned|learnt|concluded|known|seen)) that")


def ask_inferred(cloze: Cloze) -> Asked:
    """Ask "What can be inferred from the second paragraph?"."""
    if cloze.after:
        return None
    if match := INFERRED.fullmatch(cloze.before):
        return f"what {match[1]}", ""
    if match := INFERRED_AFTER.fullmatch(cloze.before):
        return f"{match[1]}, what {match[2]}", ""
    return None


def ask_without_clause(cloze: Cloze) -> Asked:
    return (_event(cloze) or _deed(cloze)) if cloze.before else _subject(cloze)


def _subject(cloze: Cloze) -> Asked:
    """Ask who or what, for a blank that is the whole subject."""
    verb, kind = cloze.blank.stop, noun_kind(cloze)
    word = cloze.words[verb]
    if re.fullmatch(r"[A-Z][\w. ]*'s", cloze.answer) and cloze.parse.pos[verb] in ("NN", "NNS", "JJ"):
        return f"whose {cloze.after}", ""
    if NUMBER.fullmatch(cloze.answer) and cloze.parse.pos[verb] == "NNS" and not is_in(word, lists.DURATIONS):
        return f"how many {cloze.after}", ""
    singular = cloze.parse.pos[verb] in ("VBD", "VBZ", "MD") and word != "were"
    doubtful = {"not", "n't"} & set(cloze.words[verb:]) or (kind != "person" and cloze.parse.pos[verb + 1] == "VBG")
    if singular and kind in PRONOUN and "." not in cloze.after and not doubtful:
        return f"{PRONOUN[kind]} {cloze.after}", ""
    return None


def _deed(cloze: Cloze) -> Asked:
    """Ask what someone did, where the stem says when: "After the war, she _"."""
    start, pos = cloze.blank.start, cloze.parse.pos
    verb = verb_lemma(cloze.words[start])
    subjects = cloze.children(start, "nsubj")
    if pos[start] != "VBD" or not verb or verb in lists.STATES | {"do"} or not subjects or not ends_well(cloze):
        return None
    first = cloze.subtree(subjects[0])[0]
    person = pos[subjects[0]] in ("PRP", "NNP") or is_in(cloze.words[subjects[0]], lists.PEOPLE)
    timed = cloze.after or (first and cloze.words[0] in ("when", "after", "before", "during", "to", "on", "at"))
    if person and timed and cloze.is_opening(first) and cloze.is_subject(range(first, start)):
        question = f"what did {cloze.lowered(first, start)} do {cloze.after}"
        return cloze.opened(cloze.text(0, first).rstrip(", "), question), ""
    return None


def _event(cloze: Cloze) -> Asked:
    """Ask what happened, for a blank that is the whole main clause: "When he came home, _"."""
    opening = cloze.before.rstrip(", ")
    tenses = [tag for tag in cloze.parse.pos[: cloze.blank.start] if tag in FINITE]
    if cloze.after or "," in opening or len(tenses) != 1 or not is_statement(cloze):
        return None
    verb = next(index for index in cloze.blank if cloze.parse.pos[index] in FINITE)
    opening = opening[0].lower() + opening[1:]
    if cloze.words[0] in ("when", "after") and tenses[0] == cloze.parse.pos[verb] == "VBD":
        return None if verb_lemma(cloze.words[verb]) in lists.STATES else (f"what happened {opening}", "")
    if cloze.words[0] in ("if", "when") and cloze.words[verb] in ("will", "may", "would", "might"):
        return f"what {cloze.words[verb]} happen {opening}", ""
    return None
