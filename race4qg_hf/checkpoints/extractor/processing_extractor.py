"""From a passage, a question and its answer to the extractor's inputs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Self

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import BatchFeature

from .evidence_priors import EmbeddedPassage, EvidenceEncoder
from .evidence_query import final_answer, plain_words
from .parsing import SPLITTER_FILES, Parser, Span
from .processing_base import FolderProcessor
from .vocabulary import END, PAD, Vocabulary

FORMAT_VERSION = 1


@dataclass
class Reading:
    """One question on one passage. The questions on a passage share its `spans` and `vectors`."""

    spans: Sequence[Span]  # of the sentences
    vectors: Tensor  # [sentences, size]
    priors: Tensor  # [sentences, PRIORS]
    words: list[str]  # of the final answer


class ExtractorProcessor(FolderProcessor):
    """`sentence_encoder` is the one in the model's configuration; it is loaded on first use."""

    model_input_names = ["sentence_vectors", "sentence_mask", "priors", "labels"]
    # Trainer aligns a model's special ids with those of its processor's tokenizer.
    tokenizer = SimpleNamespace(pad_token_id=PAD, bos_token_id=None, eos_token_id=END)

    def __init__(self, vocabulary: Vocabulary, parser: Parser, sentence_encoder: str) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.parser = parser
        self.sentence_encoder = sentence_encoder
        self._last_passages: dict[str, tuple[list[Span], EmbeddedPassage]] = {}

    @cached_property
    def encoder(self) -> EvidenceEncoder:
        return EvidenceEncoder(self.sentence_encoder)

    def __call__(
        self,
        passage: str | Sequence[str],
        question: str | Sequence[str],
        answer: str | Sequence[str],
        return_tensors: str = "pt",
    ) -> BatchFeature:
        """Return padded tensors for one passage, question and answer, or for lists of them."""
        if return_tensors != "pt":
            raise ValueError(f"return_tensors must be 'pt'; got {return_tensors!r}.")
        columns = [[text] if isinstance(text, str) else text for text in (passage, question, answer)]
        if len(set(map(len, columns))) > 1:
            raise ValueError(f"Give as many passages as questions and answers; got {list(map(len, columns))}.")
        return self.collate([{"passage": p, "question": q, "answer": a} for p, q, a in zip(*columns, strict=True)])

    def collate(self, rows: Sequence[Mapping[str, Any]]) -> BatchFeature:
        """Batch data set rows: a `data_collator` for Trainer."""
        return self.pad(self.read(rows))

    def read(self, rows: Sequence[Mapping[str, Any]]) -> list[Reading]:
        """Split and embed each passage once. The last call's passages are remembered, as the next often has them."""
        last, texts = self._last_passages, list(dict.fromkeys(row["passage"] for row in rows))
        new = [text for text in texts if text not in last]
        found = self.parser.sentence_spans(new)
        if not all(found):
            raise ValueError("A passage is empty.")
        sentences = [[text[start:end] for start, end in spans] for text, spans in zip(new, found, strict=True)]
        passages = {text: last[text] for text in texts if text in last}
        passages |= zip(new, zip(found, self.encoder.passages(sentences), strict=True), strict=True)
        self._last_passages = passages

        priors = self.encoder.priors([(passages[row["passage"]][1], row["question"], row["answer"]) for row in rows])
        shared = {text: (spans, embedded.vectors) for text, (spans, embedded) in passages.items()}
        return [
            Reading(*shared[row["passage"]], prior, plain_words(final_answer(row["question"], row["answer"])))
            for row, prior in zip(rows, priors, strict=True)
        ]

    def pad(self, readings: Sequence[Reading]) -> BatchFeature:
        """Batch readings. If all are of one passage, its vectors are given once."""
        vectors = [reading.vectors for reading in readings]
        if all(other is vectors[0] for other in vectors):
            vectors = vectors[:1]
        labels = [torch.tensor([*self.vocabulary.encode(reading.words), END]) for reading in readings]
        return BatchFeature(
            {
                "sentence_vectors": pad_sequence(vectors, batch_first=True).float(),
                "sentence_mask": pad_sequence([torch.ones(len(rows), dtype=torch.bool) for rows in vectors], True),
                "priors": pad_sequence([reading.priors for reading in readings], batch_first=True),
                "labels": pad_sequence(labels, batch_first=True, padding_value=-100),
            }
        )

    def save_files(self, folder: Path) -> dict[str, Any]:
        self.vocabulary.save(folder)
        self.parser.save(folder, SPLITTER_FILES)
        return {"format_version": FORMAT_VERSION, "parser": self.parser.name, "sentence_encoder": self.sentence_encoder}

    @classmethod
    def load_files(cls, folder: Path, settings: dict[str, Any]) -> Self:
        return cls(Vocabulary.load(folder), Parser.load(folder, settings["parser"]), settings["sentence_encoder"])
