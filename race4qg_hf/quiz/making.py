"""From a passage to a quiz."""

import random
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

from race4qg_hf.errors import UserError
from race4qg_hf.inputs.passage import check_passage, clean_passage
from race4qg_hf.models.evidence_query import final_answer
from race4qg_hf.quiz.conflicts import is_general
from race4qg_hf.quiz.request import Names, Request, make_request
from race4qg_hf.quiz.schema import LONGEST_TITLE, Item, Quiz, Rejected


def make_quiz(
    text: str,
    n: int = 5,
    types: Names = None,
    skills: Names = None,
    model: str = "writer",
    seed: int = 0,
    show_rejected: bool = False,
) -> Quiz:
    """Write up to `n` checked items on an English text. The same arguments give the same quiz.

    Args:
        types: Any of mcq (the default), open, true_false and cloze, or "mixed".
        skills: Any of detail, cause, inference and main_idea (the default is these four), vocabulary and purpose.
        model: writer, ao-gat (open and cloze items only), a folder or a Hub id.
        show_rejected: Keep the rejected candidates, with their reasons, in the quiz's `rejected`.
    """
    quiz = deque(grow_quiz(text, make_request(n, types, skills, model, seed)), maxlen=1)[0]
    return quiz if show_rejected else replace(quiz, rejected=[])


def grow_quiz(text: str, request: Request, fixed: Sequence[Item] = ()) -> Iterator[Quiz]:
    """Yield the quiz as it stands after each new item, and last the finished one. No item clashes with `fixed`."""
    passage = clean_passage(text)
    check_passage(passage)
    yield from _grow(passage, request, fixed)


def replacement_item(quiz: Quiz, index: int, model: str = "writer", seed: int = 0, avoid: Sequence[Item] = ()) -> Item:
    """Write another item of the same type as `quiz.items[index]`, unlike the quiz's items and those in `avoid`."""
    request = make_request(1, quiz.items[index].type, model=model, seed=seed)
    found = deque(_grow(quiz.passage, request, [*quiz.items, *avoid]), maxlen=1)[0].items
    if not found:
        raise UserError("No other item on this text passed the checks; keep this one, edit it or drop it.")
    return found[0]


def item_for_answer(passage: str, answer: str, type: str = "mcq", model: str = "writer") -> Item:
    """Write an mcq or open item whose key is `answer`; an open one if there are no sound wrong options.

    It is returned whatever its checks say, since the user chose the answer. Offsets index `passage` as given.
    """
    from race4qg_hf.quiz.text import split_texts
    from race4qg_hf.quiz.workshop import Workshop
    from race4qg_hf.quiz.writers import load_asker

    check_passage(passage)
    if not answer.strip():
        raise UserError("The answer is empty; type the words that the question should ask for.")
    item = Workshop(split_texts([passage])[0], load_asker(model), ()).for_answer(" ".join(answer.split()), type)
    return _Dealer(len(passage) + len(answer)).finish(item)


def _grow(passage: str, request: Request, fixed: Sequence[Item]) -> Iterator[Quiz]:
    from race4qg_hf.quiz.selection import Selection
    from race4qg_hf.quiz.text import split_texts
    from race4qg_hf.quiz.workshop import Workshop
    from race4qg_hf.quiz.writers import load_asker

    [text] = split_texts([passage])
    selection = Selection(text, request, Workshop(text, load_asker(request.model), request.skills), fixed)
    quiz = Quiz(passage, request.n, [], title=_title(passage))
    # Each text has its own pattern of keys, which a title or the style of its quotes does not change.
    dealer = _Dealer(f"{request.seed} {sorted(text.stems[-1])}")
    for candidate in selection.fill():
        items = [*quiz.items, dealer.finish(candidate.item)]
        quiz = replace(quiz, items=sorted(items, key=_position))
        yield quiz
    rejected = [Rejected(candidate.item, candidate.reasons) for candidate in selection.candidates if candidate.reasons]
    yield replace(quiz, shortfall=selection.shortfall(), rejected=rejected)


class _Dealer:
    """Puts keys in their places as cards are dealt: every position once before any comes again."""

    def __init__(self, seed: int | str) -> None:
        self.chance = random.Random(seed)
        self.decks: dict[int, list[int]] = {}

    def _draw(self, size: int) -> int:
        if not self.decks.get(size):
            self.decks[size] = self.chance.sample(range(size), size)
        return self.decks[size].pop()

    def finish(self, item: Item) -> Item:
        """Take an item whose options are the key and then its distractors."""
        if item.type == "mcq":
            options = self.chance.sample(item.options[1:], len(item.options) - 1)
            options.insert(self._draw(len(item.options)), item.answer)
            return replace(item, options=options)
        if item.type == "true_false":
            option = self._draw(2)
            statement = final_answer(item.question, item.options[option]).removesuffix(".") + "."
            return replace(item, question=statement, answer=("True", "False")[option], options=[])
        return item


def _position(item: Item) -> float:
    """Items follow the text, and those on the whole of it come last."""
    return item.evidence[0].start if item.evidence and not is_general(item) else float("inf")


def _title(passage: str) -> str | None:
    first, _, rest = passage.partition("\n")
    return first if rest and len(first.split()) <= LONGEST_TITLE and first[-1:].isalnum() else None
