"""Frozen contextual word features from a BERT-family model, which stand in for ELMo's."""

from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from .sentence_encoder import SentenceEncoder

Sentence = tuple[str, ...]


class WordFeatures:
    """Reads each sentence alone, as ELMo does, and gives a word the mean of its pieces' last states."""

    def __init__(self, name: str) -> None:
        self.encoder = SentenceEncoder(name)
        self.size: int = self.encoder.model.config.hidden_size
        self._kept: dict[Sentence, Tensor] = {}

    def keep(self, sentences: Sequence[Sentence]) -> None:
        """Compute these sentences' features once, for every later epoch. They take 2 * `size` bytes a word."""
        self._kept |= self._compute(sentences)

    def __call__(self, passages: Sequence[Sequence[Sentence]]) -> Tensor:
        """Return the features of passages' words, [batch, words, size]."""
        new = self._compute([sentence for passage in passages for sentence in passage if sentence not in self._kept])
        rows = [torch.cat([new[s] if s in new else self._kept[s] for s in passage]) for passage in passages]
        return pad_sequence(rows, batch_first=True).float()

    def _compute(self, sentences: Sequence[Sentence]) -> dict[Sentence, Tensor]:
        spelt: dict[str, list[Sentence]] = {}  # a token can hold a space, so two sentences can be one text
        for sentence in dict.fromkeys(sentences):
            spelt.setdefault(" ".join(sentence), []).append(sentence)
        return {
            sentence: self._pool(sentence, encoding.offsets, states)
            for text, encoding, states in self.encoder.piece_states(list(spelt))
            for sentence in spelt[text]
        }

    def _pool(self, sentence: Sentence, offsets: Sequence[tuple[int, int]], states: Tensor) -> Tensor:
        """Leave out [CLS] and [SEP]. A word past the encoder's length limit gets zeros."""
        ends = list(accumulate(len(token) + 1 for token in sentence))
        words = torch.tensor([bisect(ends, start) for start, _ in offsets[1:-1]], dtype=torch.long)
        pooled = states.new_zeros(len(sentence), self.size)
        return pooled.scatter_reduce(
            0, words[:, None].expand(-1, self.size), states[1:-1], "mean", include_self=False
        ).half()
