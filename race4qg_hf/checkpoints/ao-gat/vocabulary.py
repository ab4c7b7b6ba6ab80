"""A word vocabulary that also remembers how each word is usually written."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from .words import fold

VOCABULARY_FILE = "words.json"
PAD, UNKNOWN, START, END = range(4)
KINDS = (None, "specific", "general", "cloze")
# Text can never look one of these up, since a token holds no space.
SPECIAL_TOKENS = ("< pad >", "< unknown >", "< start >", "< end >", *(f"< {kind or 'any'} >" for kind in KINDS))


class Vocabulary:
    def __init__(self, spellings: Sequence[str]) -> None:
        """`spellings` are the words in their usual case, the ones that a decoder needs most coming first."""
        self.spellings = [*SPECIAL_TOKENS, *spellings]
        self.ids = {fold(spelling): index for index, spelling in enumerate(self.spellings)}

    def __len__(self) -> int:
        return len(self.spellings)

    def encode(self, words: Iterable[str]) -> list[int]:
        """Return the ids of folded words."""
        return [self.ids.get(word, UNKNOWN) for word in words]

    def kind_id(self, kind: str | None) -> int:
        if kind not in KINDS:
            raise ValueError(f"kind must be 'specific', 'general' or None; got {kind!r}.")
        return END + 1 + KINDS.index(kind)

    def usual_spelling(self, word: str) -> str | None:
        return self.spellings[self.ids[word]] if word in self.ids else None

    def save(self, folder: Path) -> None:
        (folder / VOCABULARY_FILE).write_text(json.dumps(self.spellings[len(SPECIAL_TOKENS) :]), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        return cls(json.loads((folder / VOCABULARY_FILE).read_text(encoding="utf-8")))
