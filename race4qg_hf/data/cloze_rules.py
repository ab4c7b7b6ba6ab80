"""Choose the rule for a cloze blank; the rules for reasons, statements and actions are here."""

from race4qg_hf.data import cloze_words as lists
from race4qg_hf.data.cloze_answers import (
    ends_well,
    first_verb,
    is_action,
    is_in,
    is_statement,
)
from race4qg_hf.data.cloze_clause import FINITE, Asked, Clause, Cloze, verb_lemma
from race4qg_hf.data.cloze_fragments import ask_inferred, ask_without_clause
from race4qg_hf.data.cloze_phrases import ask_adverbial, ask_amount, ask_complement, ask_object, ask_preposition
from race4qg_hf.data.cloze_predicate import before_hedges, is_bare_be, is_person, subject_word, verb_chain, what_is

REASONS = (("because", "of"), ("because",), ("in", "order", "to"), ("so", "as", "to"), ("so", "that"))


def ask(cloze: Cloze) -> Asked:
    # The rules look one token past the stem's last word, at the full stop.
    if not cloze.blank or cloze.words[-1] != "." or cloze.blank.stop >= len(cloze.words) - bool(cloze.after):
        return None
    if asked := ask_inferred(cloze):
        return asked
    if not (clause := cloze.clause):
        return ask_without_clause(cloze)
    if asked := ask_amount(cloze, clause):
        return asked
    predicate = [cloze.words[index] for index in cloze.unquoted(range(clause.rest, cloze.blank.start))]
    if {",", ".", "but", "so"} & set(predicate[:-3]) or _has_second_verb(cloze, clause) or not ends_well(cloze):
        return None
    # "... because he _" gives up its pronoun too, to make the answer whole.
    if predicate[-2:-1] == ["because"] and predicate[-1] in lists.PRONOUNS:
        return _reason(cloze, clause, tuple(predicate[-2:]))
    for reason in REASONS:
        if tuple(predicate[-len(reason) :]) == reason:
            return _reason(cloze, clause, reason)
    if cloze.words[cloze.blank.start] == "because":
        return _reason(cloze, clause, ())
    # No question word can be drawn out of a subordinate clause.
    if {",", ".", "and", "or", "than", "not"} & set(predicate) or "n't" in clause.auxiliary:
        return None
    if (lists.SUBORDINATORS | lists.RELATIVES) & set(predicate[:-1]):
        return None
    if clause.auxiliary in lists.BE and predicate[:1] == ["to"] and len(predicate) > 1:
        return None
    if any(cloze.parse.pos[index] in FINITE for index in cloze.unquoted(range(clause.rest + 1, cloze.blank.start))):
        return None
    rules = (_statement, _infinitive, _action, ask_adverbial, ask_preposition, ask_complement, ask_object)
    return next(filter(None, (rule(cloze, clause) for rule in rules)), None)


def _has_second_verb(cloze: Cloze, clause: Clause) -> bool:
    """Spot "he sat down and cried", whose second verb would keep its tense after "did"."""
    pos = cloze.parse.pos
    joined = [index for index in range(clause.rest, cloze.blank.start) if pos[index] == "CC"]
    return any(tag in FINITE or tag == "VBN" for index in joined for tag in pos[index : cloze.blank.start])


def _reason(cloze: Cloze, clause: Clause, reason: tuple[str, ...]) -> Asked:
    start = cloze.blank.start - len(reason)
    end = before_hedges(cloze, clause, start)
    words = cloze.words[clause.rest : end]
    if cloze.after or {"because", "but", "not"} & set(words[1:]) or cloze.words[end - 1] in ("is", "was", "be", "not"):
        return None
    if subject_word(cloze, clause) in ("reason", "that", "this") or is_bare_be(cloze, clause, end):
        return None
    return cloze.question("why", end), "to" if "to" in reason else cloze.text(start, cloze.blank.start)


def _statement(cloze: Cloze, clause: Clause) -> Asked:
    """Ask for a whole statement: "The study shows that _", "His point is that _"."""
    marked = cloze.words[cloze.blank.start - 1] == "that"
    end = cloze.blank.start - marked
    if cloze.after or not (marked or is_statement(cloze)) or subject_word(cloze, clause) in ("it", "there"):
        return None
    if is_bare_be(cloze, clause, end):
        return (what_is(cloze, clause, "what", end), "") if marked and not is_person(cloze, clause) else None
    verbs = verb_chain(cloze, clause)
    tail = max(
        index for index in range(clause.finite, end) if index == clause.finite or cloze.parse.pos[index][0] == "V"
    )
    following = cloze.words[tail + 1 : end]
    listener = verbs[-1] in ("tell", "show", "teach", "warn") and 0 < len(following) < 4
    listener = listener and (
        following[-1] in ("us", "me", "you", "him", "her", "them") or is_in(following[-1], lists.PEOPLE)
    )
    if verbs[-1] not in lists.SAYING or (following and not listener and following[0] not in ("from", "in")):
        return None
    if verbs[-1] == "tell" and not listener:
        return None
    return cloze.question("what", end), ""


def _infinitive(cloze: Cloze, clause: Clause) -> Asked:
    """Ask for a "to" clause, whether the stem or the answer holds the "to"."""
    inside = cloze.words[cloze.blank.start] == "to"
    end = cloze.blank.start - (not inside)
    if cloze.words[end] != "to" or not first_verb(cloze, inside):
        return None
    moved, subject = "" if inside else "to", subject_word(cloze, clause)
    if is_bare_be(cloze, clause, end):
        return (what_is(cloze, clause, "what", end), moved) if subject in lists.AIMS else None
    verbs, words = verb_chain(cloze, clause), cloze.words[clause.rest : end]
    if subject in ("it", "there") or lists.TAKES_INFINITIVE & set(words):
        return None
    if cloze.words[end - 1] in ("needed", "liked", "learned") and len(verbs) > 1:
        return None  # a passive: "money is needed to _"
    adjacent = verb_lemma(cloze.words[end - 1]) == verbs[-1]
    if (verbs[-1] in lists.WANTING and adjacent) or (verbs[-1] in lists.URGING and (adjacent or len(words) < 4)):
        return (cloze.question("what", end, "to do"), "") if is_action(cloze, inside) else None
    if cloze.after or (lists.WANTING | lists.URGING) & set(verbs[:-1]) - {"have"} or verbs[-1] not in lists.PURPOSEFUL:
        return None
    if cloze.words[end - 1] in ("used", "going", "came", "made"):
        return None
    return cloze.question("why", before_hedges(cloze, clause, end)), moved


def _action(cloze: Cloze, clause: Clause) -> Asked:
    """Ask what someone should, can or will do."""
    bare = set(cloze.words[clause.rest : cloze.blank.start]) <= lists.MEDIAL_ADVERBS
    agent = is_person(cloze, clause) or clause.auxiliary in ("should", "must")
    if bare and clause.auxiliary in lists.MODALS and is_action(cloze) and agent:
        return cloze.question("what", cloze.blank.start, "do"), ""
    return None
