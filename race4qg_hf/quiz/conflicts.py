"""Items that can't share a quiz."""

from race4qg_hf.models.skills import WHOLE_PASSAGE_SKILLS
from race4qg_hf.models.words import content_stems
from race4qg_hf.quiz.schema import Item
from race4qg_hf.quiz.wording import NAME, PARAGRAPH_STEM, likeness

LONG_SENTENCE = 35  # words; each clause of a longer one may have an item


def is_general(item: Item) -> bool:
    """Tell whether an item is on the whole passage."""
    return item.skill in WHOLE_PASSAGE_SKILLS and not PARAGRAPH_STEM.fullmatch(item.question)


def conflict(new: Item, old: Item) -> str | None:
    """Return why two items can't be in one quiz, if they can't."""
    sums_up = [item.skill in WHOLE_PASSAGE_SKILLS for item in (new, old)]
    if is_general(new) and is_general(old):
        return "another item asks about the whole passage"
    sentence = new.evidence[0].text if new.evidence and not any(sums_up) else None
    if sentence and old.evidence and sentence == old.evidence[0].text and len(sentence.split()) <= LONG_SENTENCE:
        return "another item asks about the same sentence"
    same_stem = new.question == old.question or (not all(sums_up) and likeness(new.question, old.question) >= 0.6)
    same_point = all(sums_up) and _share(new.answer, old.answer) >= 0.5
    if same_stem or same_point or (_key(new) and likeness(_key(new), _key(old)) >= 0.5):
        return "another item asks much the same"
    for one, other in ((new, old), (old, new)):
        key_words = content_stems(_key(one)) - content_stems(one.question)
        if one.skill in WHOLE_PASSAGE_SKILLS:  # every stem names the topic
            continue
        shown = len(key_words & content_stems(_shown(other)))
        if shown and (shown >= 0.75 * len(key_words) or NAME.fullmatch(_key(one))):
            return "it gives away, or is given away by, another item"
    return None


def _share(first: str, second: str) -> float:
    """Return how much of the shorter text's content the other has."""
    a, b = content_stems(first), content_stems(second)
    return len(a & b) / max(1, min(len(a), len(b)))


def _key(item: Item) -> str:
    """A true/false item's key is the end of its statement, until the statement is finished."""
    return "" if item.type == "true_false" and item.answer in ("True", "False") else item.answer


def _shown(item: Item) -> str:
    return f"{item.question} {_key(item)}" if item.type == "true_false" else item.question
