"""Choose a vocabulary from parsed passages and tokenised questions."""

from collections import Counter
from collections.abc import Iterable, Sequence

from race4qg_hf.models.parsing import Parse
from race4qg_hf.models.words import fold


def ranked_words(
    passages: Iterable[Parse], questions: Iterable[tuple[Parse, Sequence[str]]], generated: int
) -> list[str]:
    """Return every word in its usual spelling, the most useful first.

    The first `generated` are the words that questions use most without their passage holding them, since a decoder
    can copy the others. The rest go by the number of passages that hold them.
    """
    spellings: Counter[str] = Counter()
    spread: Counter[str] = Counter()
    holds: dict[int, set[str]] = {}
    for passage in passages:
        # A sentence's first word says nothing about case.
        spellings.update(
            token for sentence in passage.sentences for token in passage.tokens[sentence.start + 1 : sentence.stop]
        )
        holds[id(passage)] = set(map(fold, set(passage.tokens)))
        spread.update(holds[id(passage)])
    uncopied = Counter(
        word for passage, tokens in questions for word in map(fold, tokens) if word not in holds[id(passage)]
    )

    usual: dict[str, str] = {}
    for spelling, _ in spellings.most_common():
        usual.setdefault(fold(spelling), spelling if spelling.isascii() or spelling.isalpha() else fold(spelling))
    by_spread = sorted(spread.keys() | uncopied.keys(), key=lambda word: (-spread[word], word))
    # Passage counts break ties and keep a question's typos out.
    first = sorted(by_spread, key=lambda word: -min(uncopied[word], spread[word] + 1) - spread[word] / 200)[:generated]
    return [usual.get(word, word) for word in dict.fromkeys(first + by_spread)]
