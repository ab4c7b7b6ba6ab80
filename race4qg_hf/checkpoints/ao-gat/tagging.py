"""Answer tagging by word similarity (section 3.2.1 of the AO-GAT paper)."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from .words import is_content

TAGGER_FILE = "tag_vectors.safetensors"


class AnswerTagger:
    """Tags the passage words whose cosine with an answer word passes `threshold`.

    An exact match always tags, with or without a vector. Stop words and punctuation never do.
    """

    def __init__(self, words: Sequence[str], vectors: np.ndarray, threshold: float) -> None:
        self.rows = {word: row for row, word in enumerate(words)}
        self.vectors = vectors.astype(np.float16)  # as on disk, so that saving changes no tag
        self.threshold = threshold
        directions = self.vectors.astype(np.float32)
        self._directions = directions / np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), 1e-9)

    def __call__(self, passage: Sequence[str], answer: Sequence[str]) -> list[int]:
        """Return 1 (the paper's "A") or 0 ("O") for each passage word. Both arguments are folded tokens."""
        tagged = set(filter(is_content, answer))
        if answer_rows := [self.rows[word] for word in tagged if word in self.rows]:
            known = [word for word in set(passage) if word in self.rows]
            cosines = self._directions[[self.rows[word] for word in known]] @ self._directions[answer_rows].T
            similar = np.flatnonzero(cosines.max(axis=1) > self.threshold)
            tagged.update(known[index] for index in similar if is_content(known[index]))
        return [int(word in tagged) for word in passage]

    def save(self, folder: Path) -> None:
        words = np.frombuffer("\n".join(self.rows).encode(), dtype=np.uint8)
        save_file({"words": words, "vectors": self.vectors}, folder / TAGGER_FILE, {"threshold": str(self.threshold)})

    @classmethod
    def load(cls, folder: Path) -> "AnswerTagger":
        with safe_open(folder / TAGGER_FILE, "numpy") as file:
            words = file.get_tensor("words").tobytes().decode().split("\n")
            return cls(words, file.get_tensor("vectors"), float(file.metadata()["threshold"]))
