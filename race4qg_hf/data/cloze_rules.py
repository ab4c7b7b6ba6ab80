"""The rules that choose a question word for a cloze blank. Each gives up unless it is sure."""

import re

from race4qg_hf.data import cloze_words as lists
from race4qg_hf.data.cloze_answers import first_verb, is_action, is_gerund, is_in, is_statement, noun_kind
from race4qg_hf.data.cloze_clause import FINITE, Clause, Cloze, verb_lemma

Asked = tuple[str, str] | None  # the question, and the words that move from the stem to the answer

REASONS = (("because", "of"), ("because",), ("in", "order", "to"), ("so", "as", "to"), ("so", "that"))
INFERRED = re.compile(r"It (can be (?:inferred|learned|learnt|concluded|known|seen) from .*) that")
INFERRED_AFTER = re.compile(r"(From [^,]*?),? it (can be (?:inferred|learned|learnt|concluded|known|seen)) that")
PRONOUN = {"person": "who", "thing": "what", "place": "what"}


def ask(cloze: Cloze) -> Asked:
    if not cloze.blank or cloze.blank.stop >= len(cloze.words):
        return None
    if not cloze.before:
        return _subject(cloze)
    if not cloze.after and (match := INFERRED.fullmatch(cloze.before)):
        return f"what {match[1]}", ""
    if not cloze.after and (match := INFERRED_AFTER.fullmatch(cloze.before)):
        return f"{match[1]}, what {match[2]}", ""
    if not (clause := cloze.clause):
        return _event(cloze)
    predicate = [cloze.words[index] for index in cloze.unquoted(range(clause.rest, cloze.blank.start))]
    if {",", ".", "but", "so"} & set(predicate[:-3]) or _has_second_verb(cloze, clause) or not _ends_well(cloze):
        return None
    for reason in REASONS:
        if tuple(predicate[-len(reason) :]) == reason:
            return _reason(cloze, clause, reason)
    # No question word can be drawn out of a subordinate clause.
    if {",", ".", "and", "or", "than", "not"} & set(predicate) or "n't" in clause.auxiliary:
        return None
    if (lists.SUBORDINATORS | lists.RELATIVES) & set(predicate[:-1]):
        return None
    rules = (_statement, _infinitive, _action, _adverbial, _preposition, _complement, _object)
    return next(filter(None, (rule(cloze, clause) for rule in rules)), None)


def _has_second_verb(cloze: Cloze, clause: Clause) -> bool:
    """Spot "he sat down and cried", whose second verb would keep its tense after "did"."""
    pos = cloze.parse.pos
    joined = [index for index in range(clause.rest, cloze.blank.start) if pos[index] == "CC"]
    return any(tag in FINITE or tag == "VBN" for index in joined for tag in pos[index : cloze.blank.start])


def _ends_well(cloze: Cloze) -> bool:
    """Allow after the blank only an adverbial, which can stay where it is."""
    starts = ("when", "after", "before", "if", "according", "in", "at", "on", "during", "every", "last", "now", "today")
    return not cloze.after or (cloze.words[cloze.blank.stop] in starts and "." not in cloze.after)


def _subject_word(cloze: Cloze, clause: Clause) -> str:
    return cloze.words[cloze.head_of(clause.subject)]


def _verbs(cloze: Cloze, clause: Clause) -> list[str]:
    """Return the base forms of the verbs between the subject and the blank."""
    later = [
        index for index in cloze.unquoted(range(clause.rest, cloze.blank.start)) if cloze.parse.pos[index][0] == "V"
    ]
    return [verb_lemma(cloze.words[index]) or "" for index in (clause.finite, *later)]


def _is_bare_be(cloze: Cloze, clause: Clause, end: int) -> bool:
    """Tell whether nothing but "is", "may be" or "is probably" stands between the subject and token `end`."""
    words = [word for word in cloze.words[clause.rest : end] if word not in lists.MEDIAL_ADVERBS]
    return not words if clause.auxiliary in lists.BE else clause.auxiliary in lists.MODALS and words == ["be"]


def _what_is(cloze: Cloze, clause: Clause, asking: str, end: int) -> str:
    """Put "probably" and "be" before the subject, which may be long: "What might be the best title?"."""
    middle = f"{clause.verb} {cloze.text(clause.rest, end)}"
    subject = cloze.lowered(clause.subject.start, clause.subject.stop)
    if _subject_word(cloze, clause) in lists.LABELS | lists.AIMS:
        return cloze.opened(clause.opening, f"{asking} {clause.auxiliary} {middle} {subject} {cloze.after}")
    return cloze.question(asking, end)


def _reason(cloze: Cloze, clause: Clause, reason: tuple[str, ...]) -> Asked:
    end = cloze.blank.start - len(reason)
    while end > clause.rest and cloze.words[end - 1] in lists.HEDGES | {","}:
        end -= 1
    words = cloze.words[clause.rest : end]
    if cloze.after or {"because", "but", "not"} & set(words[1:]) or cloze.words[end - 1] in ("is", "was", "be", "not"):
        return None
    if _subject_word(cloze, clause) in ("reason", "that", "this") or _is_bare_be(cloze, clause, end):
        return None
    return cloze.question("why", end), " ".join(reason[-1:] if reason[-1] == "to" else reason)


def _statement(cloze: Cloze, clause: Clause) -> Asked:
    """Ask for a whole statement: "The study shows that _", "His point is that _"."""
    marked = cloze.words[cloze.blank.start - 1] == "that"
    end = cloze.blank.start - marked
    if cloze.after or not (marked or is_statement(cloze)) or _subject_word(cloze, clause) in ("it", "there"):
        return None
    if _is_bare_be(cloze, clause, end):
        return (_what_is(cloze, clause, "what", end), "") if marked and not _is_person(cloze, clause) else None
    verbs = _verbs(cloze, clause)
    tail = max(
        index for index in range(clause.finite, end) if index == clause.finite or cloze.parse.pos[index][0] == "V"
    )
    following = cloze.words[tail + 1 : end]
    listener = verbs[-1] in ("tell", "show", "teach", "warn") and 0 < len(following) < 4
    if verbs[-1] not in lists.SAYING or (following and not listener and following[0] not in ("from", "in")):
        return None
    if verbs[-1] == "tell" and not listener:
        return None
    return cloze.question("what", end), ""


def _is_person(cloze: Cloze, clause: Clause) -> bool:
    head = cloze.head_of(clause.subject)
    return is_in(cloze.words[head], lists.PEOPLE) or cloze.parse.pos[head] in ("PRP", "NNP")


def _infinitive(cloze: Cloze, clause: Clause) -> Asked:
    """Ask for a "to" clause, whether the stem or the answer holds the "to"."""
    inside = cloze.words[cloze.blank.start] == "to"
    end = cloze.blank.start - (not inside)
    if cloze.words[end] != "to" or not first_verb(cloze, inside):
        return None
    moved, subject = "" if inside else "to", _subject_word(cloze, clause)
    if _is_bare_be(cloze, clause, end):
        return (_what_is(cloze, clause, "what", end), moved) if subject in lists.AIMS else None
    verbs, words = _verbs(cloze, clause), cloze.words[clause.rest : end]
    if subject in ("it", "there") or lists.TAKES_INFINITIVE & set(words):
        return None
    if verbs[-1] in lists.WANTING and (verbs[-1] != "have" or verb_lemma(cloze.words[end - 1]) == "have"):
        plain = len(words) < 4 or verb_lemma(cloze.words[end - 1]) == verbs[-1]
        return (cloze.question("what", end, "to do"), "") if plain and is_action(cloze, inside) else None
    if cloze.after or lists.WANTING & set(verbs[:-1]) - {"have"} or verbs[-1] not in lists.PURPOSEFUL:
        return None
    if cloze.words[end - 1] in ("used", "going", "came", "made") or verbs[-1] == "start":
        return None
    while end > clause.rest and cloze.words[end - 1] in lists.HEDGES:
        end -= 1
    return cloze.question("why", end), moved


def _action(cloze: Cloze, clause: Clause) -> Asked:
    """Ask what someone should, can or will do."""
    bare = set(cloze.words[clause.rest : cloze.blank.start]) <= lists.MEDIAL_ADVERBS
    if bare and clause.auxiliary in lists.MODALS and is_action(cloze) and _is_person(cloze, clause):
        return cloze.question("what", cloze.blank.start, "do"), ""
    return None


def _adverbial(cloze: Cloze, clause: Clause) -> Asked:
    """Ask how, when, where or why, whether the stem or the answer holds the preposition."""
    start = cloze.blank.start
    inside = cloze.words[start - 1] not in lists.PREPOSITIONS | {"when"}
    end = start - (not inside)
    link, verbs = cloze.words[end], _verbs(cloze, clause)
    moved, kind = "" if inside else link, noun_kind(cloze, inside)
    if cloze.words[end - 1] in ("only", "to", "the", "a") or cloze.after or end < clause.rest:
        return None
    bare = _is_bare_be(cloze, clause, end)
    asking = None
    if link == "because" and not bare:
        asking = "why"
    elif link == "by" and is_gerund(cloze, inside) and not bare and verbs[-1] not in ("cause", "mean"):
        asking = "how"
    elif (link == "when" and not bare) or (link in ("in", "on", "at") and kind == "time"):
        asking = "when"
    elif link in ("in", "at", "on") and kind == "place" and cloze.words[end - 1] not in lists.BOUND_TO_PREPOSITION:
        asking = "where"
    elif link == "to" and kind in ("place", "name") and verbs[-1] in ("go", "move", "travel", "fly"):
        asking = "where" if verb_lemma(cloze.words[end - 1]) == verbs[-1] else None
    elif link == "for" and kind == "duration":
        asking = "how long"
    return (cloze.question(asking, end), moved) if asking else None


def _preposition(cloze: Cloze, clause: Clause) -> Asked:
    """Leave the preposition at the end: "What is the passage about?"."""
    end = cloze.blank.start
    link, kind = cloze.words[end - 1], noun_kind(cloze)
    if link not in lists.PREPOSITIONS or cloze.after:
        return None
    governor = next(index for index in range(end - 2, -1, -1) if cloze.words[index] not in lists.HEDGES or not index)
    word = cloze.words[governor]
    pair = f"{verb_lemma(word) or word} {link}"
    if pair in ("come from", "take from", "be from") and kind == "place":
        return cloze.question("where", end), ""
    if pair in ("refer to", "be about", "talk about") and kind and kind != "person":
        return cloze.question("what", end), ""
    passive = link == "by" and cloze.parse.pos[governor] == "VBN" and word not in ("followed", "developed", "organized")
    if kind in PRONOUN and (pair in lists.PREPOSITIONAL or (passive and (kind == "person" or word in lists.CAUSED))):
        return cloze.question(PRONOUN[kind], end), ""
    return None


def _complement(cloze: Cloze, clause: Clause) -> Asked:
    """Ask what something is, or how someone feels."""
    end, kind, subject = cloze.blank.start, noun_kind(cloze), _subject_word(cloze, clause)
    head = cloze.head_of(cloze.blank)
    feeling = cloze.words[head] in lists.FEELINGS and len(cloze.blank) < 5
    if verb_lemma(cloze.words[end - 1]) == "feel" and (feeling or cloze.parse.pos[head] == "JJ"):
        return cloze.question("how", end), ""
    if not _is_bare_be(cloze, clause, end) or subject in ("it", "there", "this", "that", "they"):
        return None
    if subject in lists.LABELS:
        return _what_is(cloze, clause, "what", end), ""
    if _is_person(cloze, clause):
        if re.fullmatch(r"[\w-]+ years old", cloze.answer):
            return cloze.question("how old", end), ""
        if feeling and cloze.after and clause.auxiliary in ("was", "were"):
            clause.auxiliary = "did"
            return cloze.question("how", end, "feel"), ""
        return None
    if kind in ("thing", "place") and not cloze.after and not is_gerund(cloze):
        return _what_is(cloze, clause, "what", end), ""
    return None


def _object(cloze: Cloze, clause: Clause) -> Asked:
    """Ask for the object of the verb that stands just before the blank."""
    end, kind = cloze.blank.start, noun_kind(cloze)
    last = end - 1 - (cloze.words[end - 1] == "us")
    verb = verb_lemma(cloze.words[last])
    if not cloze.parse.pos[last].startswith("VB") or not verb or _subject_word(cloze, clause) in ("it", "there"):
        return None
    if verb == "mean" or (verb in ("tell", "show") and last < end - 1):
        return cloze.question("what", end), ""
    if verb in ("pay", "spend", "cost") and kind == "money":
        return cloze.question("how much", end), ""
    head = cloze.head_of(cloze.blank)
    is_object = cloze.parse.relations[head] == "obj" and cloze.parse.heads[head] == end - 1
    if is_object and kind in PRONOUN and verb not in lists.NO_PLAIN_OBJECT:
        return cloze.question(PRONOUN[kind], end), ""
    return None


def _subject(cloze: Cloze) -> Asked:
    """Ask who or what, for a blank that is the whole subject."""
    verb, kind = cloze.blank.stop, noun_kind(cloze)
    word = cloze.words[verb]
    singular = cloze.parse.pos[verb] in ("VBD", "VBZ", "MD") and word != "were"
    if singular and kind in PRONOUN and "." not in cloze.after:
        return f"{PRONOUN[kind]} {cloze.after}", ""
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
