"""Write a model's lower-case words as English: case, spacing and the question mark."""

import re
from collections import defaultdict
from collections.abc import Sequence

from .parsing import Parse
from .vocabulary import Vocabulary
from .words import fold, is_content

NO_SPACE_BEFORE = re.compile(r"[.,;:?!%)\]}/-]+|n't|'(?:s|re|ve|d|ll|m)?")
NO_SPACE_AFTER = frozenset("([{$£€/-")


def write_question(words: Sequence[str], source: Parse, vocabulary: Vocabulary) -> str:
    """Join folded words. A word that `source` holds is spelt, and spaced from its neighbour, as it is there."""
    words = list(words)
    while words and words[-1] in ("?", "."):
        words.pop()
    if words.count('"') % 2:
        words = [word for word in words if word != '"']
    positions = _align(words, source)
    text = ""
    quoting = False
    for index, (word, position) in enumerate(zip(words, positions, strict=True)):
        before = words[index - 1] if index else None
        if before is None:
            glued = True
        elif '"' in (word, before):
            glued = quoting or (word != '"' and bool(NO_SPACE_BEFORE.fullmatch(word)))
        elif position and positions[index - 1] == position - 1 and word.isalnum() and before not in ",.;:":
            glued = source.span(range(position - 1, position))[1] == source.starts[position]
        else:
            glued = (
                before in NO_SPACE_AFTER or bool(NO_SPACE_BEFORE.fullmatch(word)) or (before, word) == ("can", "not")
            )
        quoting ^= word == '"'
        in_phrase = position is not None and position - 1 in positions[max(0, index - 1) : index]
        text += ("" if glued else " ") + _spell(word, position, in_phrase, source, vocabulary)
    return text[:1].upper() + text[1:] + ("." if "_" in words else "?")


def _align(words: Sequence[str], source: Parse) -> list[int | None]:
    """Find each word in the source, preferring a place where its neighbours match and that starts no sentence."""
    folded = [fold(token) for token in source.tokens]
    places = defaultdict(list)
    for position, word in enumerate(folded):
        places[word].append(position)

    def fit(index: int, position: int) -> tuple[int, bool, bool]:
        neighbours = sum(
            0 <= index + step < len(words)
            and 0 <= position + step < len(folded)
            and words[index + step] == folded[position + step]
            for step in (-1, 1)
        )
        return neighbours, not _opens_sentence(source, position), source.tokens[position].islower()

    return [max(places[word], key=lambda place: fit(index, place), default=None) for index, word in enumerate(words)]


def _opens_sentence(source: Parse, position: int) -> bool:
    return position in source.sentence_starts or fold(source.tokens[position - 1]) in ('"', "'", ":")


def _spell(word: str, position: int | None, in_phrase: bool, source: Parse, vocabulary: Vocabulary) -> str:
    usual = vocabulary.usual_spelling(word)
    if position is None or not (is_content(word) or in_phrase):
        return usual or word
    token, pos = source.tokens[position], source.pos[position] or "NNP"  # with no tag, a capital is trusted
    opens_name = "".join(source.tokens[position + 1 : position + 2]).istitle() and pos == "NNP"
    if token.istitle() and _opens_sentence(source, position) and not opens_name:
        return usual or (token if pos in ("NN", "NNP", "NNPS") else token.lower())
    return token
