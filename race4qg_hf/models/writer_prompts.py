"""The writer's tasks as text. Training and use both word them here, so a change needs a new adapter."""

from collections.abc import Sequence

from .words import best_window, content_stems, overlap_scores

SEPARATOR = " | "
LETTERS = "ABCDEFG"
NONE = "none"  # what `choose` says when no option is right
# Context sizes, in words
LEAD_IN = 80
NARROW = 140
WIDE = 310

# Styles: a classroom question is plain and has clearly wrong options; an exam one is as RACE's teachers wrote it; a
# completion is a statement that ends in a blank.
CLASSROOM, EXAM, COMPLETION = "classroom", "exam", "completion"


def ask(context: str, answer: str, kind: str | None) -> str:
    """The target is the question."""
    return f"Write a {kind or 'reading'} question for the answer. Answer: {answer} Passage: {context}"


def write(context: str, sentence: str | None, skill: str, style: str) -> str:
    """The target is a stem and its key."""
    focus = f"Sentence: {sentence} " if sentence else ""
    return f"Write a {style} question and its answer. Skill: {skill.replace('_', ' ')}. {focus}Passage: {context}"


def answer(context: str, question: str) -> str:
    """The target is the key."""
    return f"Answer the question. Question: {question} Passage: {context}"


def distract(context: str, question: str, key: str, style: str) -> str:
    """The target is three wrong options."""
    return f"Write three wrong {style} options. Question: {question} Right answer: {key} Passage: {context}"


def choose(context: str | None, question: str, options: Sequence[str]) -> str:
    """The target is the right option's letter, or NONE. Without a context, it is a guess."""
    listed = " ".join(f"({letter}) {option}" for letter, option in zip(LETTERS, options, strict=False))
    if context is None:
        return f"Guess the answer. Question: {question} Options: {listed}"
    task = f"Choose the answer that the passage supports, or say {NONE}."
    return f"{task} Question: {question} Options: {listed} Passage: {context}"


def match_scores(sentences: Sequence[str], query: str) -> list[float]:
    return overlap_scores(content_stems(query), [content_stems(sentence) for sentence in sentences])


def window(sentences: Sequence[str], scores: Sequence[float], words: int) -> range:
    """Return the sentences around the best-scored one that fit a context size."""
    return best_window([len(sentence.split()) for sentence in sentences], scores, words)


def lead_in(sentences: Sequence[str], index: int, words: int) -> range:
    """Return a sentence with the one before it, and with earlier ones while all fit a context size."""
    first = max(0, index - 1)
    while first and sum(len(sentence.split()) for sentence in sentences[first - 1 : index + 1]) <= words:
        first -= 1
    return range(first, index + 1)
