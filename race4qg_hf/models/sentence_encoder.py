"""Frozen, mean-pooled sentence vectors from a BERT-family model."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel, AutoTokenizer
from transformers.utils import cached_file

from .hardware import best_device, fastest_dtype

BATCH_SIZE = 32


class SentenceEncoder:
    def __init__(self, name: str) -> None:
        with suppress(OSError):  # from its folder in the cache: offline, asking the Hub first takes most of a minute
            name = str(Path(cached_file(name, "model.safetensors", local_files_only=True)).parent)
        device = best_device()
        self.tokenizer = AutoTokenizer.from_pretrained(name, split_special_tokens=True)
        self.model = AutoModel.from_pretrained(name, dtype=fastest_dtype(device)).to(device)

    def __call__(self, texts: Sequence[str]) -> Tensor:
        """Return float32 vectors [texts, size] on the CPU."""
        vectors = {text: states.mean(0) for text, _, states in self.piece_states(texts)}
        return torch.stack([vectors[text] for text in texts])

    @torch.no_grad()
    def piece_states(self, texts: Sequence[str]) -> Iterator[tuple[str, Any, Tensor]]:
        """Yield each distinct text with its encoding and its word pieces' states [pieces, size], shortest first."""
        distinct = list(dict.fromkeys(texts))
        encodings = self.tokenizer(distinct, truncation=True).encodings if distinct else []
        order = sorted(zip(distinct, encodings, strict=True), key=lambda pair: len(pair[1]))
        for first in range(0, len(order), BATCH_SIZE):
            batch = order[first : first + BATCH_SIZE]
            ids = [torch.tensor(encoding.ids, device=self.model.device) for _, encoding in batch]
            mask = pad_sequence([torch.ones_like(row) for row in ids], batch_first=True)
            states = self.model(pad_sequence(ids, batch_first=True), mask).last_hidden_state.float().cpu()
            for (text, encoding), row in zip(batch, states, strict=True):
                yield text, encoding, row[: len(encoding)]
