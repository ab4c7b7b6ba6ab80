"""What the cloze rules need to know of the words between a clause's subject and its blank."""

from race4qg_hf.data import cloze_words as lists
from race4qg_hf.data.cloze_answers import is_in
from race4qg_hf.data.cloze_clause import Clause, Cloze, verb_lemma


def subject_word(cloze: Cloze, clause: Clause) -> str:
    return cloze.words[cloze.head_of(clause.subject)]


def verb_chain(cloze: Cloze, clause: Clause) -> list[str]:
    """Return the base forms of the verbs between the subject and the blank."""
    later = [
        index for index in cloze.unquoted(range(clause.rest, cloze.blank.start)) if cloze.parse.pos[index][0] == "V"
    ]
    return [verb_lemma(cloze.words[index]) or "" for index in (clause.finite, *later)]


def before_hedges(cloze: Cloze, clause: Clause, end: int) -> int:
    """Step back over "mainly" and its like, which would dangle at the end of the question."""
    while end > clause.rest and cloze.words[end - 1] in lists.HEDGES | {","}:
        end -= 1
    return end


def is_bare_be(cloze: Cloze, clause: Clause, end: int) -> bool:
    """Tell whether nothing but "is", "may be" or "is probably" stands between the subject and token `end`."""
    words = [word for word in cloze.words[clause.rest : end] if word not in lists.MEDIAL_ADVERBS]
    return not words if clause.auxiliary in lists.BE else clause.auxiliary in lists.MODALS and words == ["be"]


def is_person(cloze: Cloze, clause: Clause) -> bool:
    head = cloze.head_of(clause.subject)
    return is_in(cloze.words[head], lists.PEOPLE) or cloze.parse.pos[head] in ("PRP", "NNP")


def is_reachable(cloze: Cloze, clause: Clause, verb: int) -> bool:
    """Tell whether only verbs and adverbs lead to `verb`, so that it is not inside an adverbial or a noun phrase."""
    return all(tag.startswith(("VB", "RB", "TO")) for tag in cloze.parse.pos[clause.rest : verb])


def what_is(cloze: Cloze, clause: Clause, asking: str, end: int) -> str:
    """Put "probably" and "be" before the subject, which may be long: "What might be the best title?"."""
    middle = f"{clause.verb} {cloze.text(clause.rest, end)}"
    subject = cloze.lowered(clause.subject.start, clause.subject.stop)
    if subject_word(cloze, clause) in lists.LABELS | lists.AIMS:
        return cloze.opened(clause.opening, f"{asking} {clause.auxiliary} {middle} {subject} {cloze.after}")
    if clause.auxiliary in lists.BE:
        return cloze.opened(clause.opening, f"{asking} {clause.auxiliary} {subject} {cloze.after}")
    return cloze.question(asking, end)
