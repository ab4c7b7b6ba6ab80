"""Frozen, mean-pooled sentence vectors from a BERT-family model."""

from collections.abc import Sequence

import torch
from torch import Tensor
from transformers import AutoModel, AutoTokenizer

from .hardware import best_device, fastest_dtype

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
BATCH_SIZE = 64


class SentenceEncoder:
    def __init__(self, name: str = MINILM) -> None:
        device = best_device()
        self.tokenizer = AutoTokenizer.from_pretrained(name, split_special_tokens=True)
        self.model = AutoModel.from_pretrained(name, dtype=fastest_dtype(device)).to(device)

    @torch.no_grad()
    def __call__(self, texts: Sequence[str]) -> Tensor:
        """Return float32 vectors [texts, size] on the CPU."""
        vectors = torch.empty(len(texts), self.model.config.hidden_size)
        order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
        for first in range(0, len(order), BATCH_SIZE):
            rows = order[first : first + BATCH_SIZE]
            inputs = self.tokenizer([texts[row] for row in rows], padding=True, truncation=True, return_tensors="pt")
            states = self.model(**inputs.to(self.model.device)).last_hidden_state.float()
            mask = inputs["attention_mask"][..., None]
            vectors[rows] = ((states * mask).sum(1) / mask.sum(1)).cpu()
        return vectors
