"""The `evidence-extraction` pipeline."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import torch

from .pipelines import Row, RowPipeline
from .processing_extractor import Reading

TOP_SENTENCES = 5


class EvidenceExtractionPipeline(RowPipeline):
    """`{"passage": ..., "question": ..., "answer": ...}` gives `[{"text", "start", "end", "score"}]`, best first.

    `top_k` sentences come back, or all if there are fewer. A score is the sentence's share of the attention.
    """

    required_fields = ("passage", "question", "answer")

    def _sanitize_parameters(self, top_k: int | None = None) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        if top_k is not None and top_k < 1:
            raise ValueError(f"top_k must be at least 1; got {top_k}.")
        return {}, {}, {} if top_k is None else {"top_k": top_k}

    def preprocess(self, rows: list[Row]) -> dict[str, Any]:
        return {"passages": [row["passage"] for row in rows], "readings": self.processor.read(rows)}

    @torch.inference_mode()
    def _forward(self, batch: dict[str, Any]) -> dict[str, Any]:
        scores = []
        # One passage at a time: it is encoded once, and a long one pads no other.
        for _, readings in groupby(batch["readings"], key=lambda reading: id(reading.vectors)):
            inputs = self.processor.pad(list(readings)).to(self.device)
            scores += self.model(**inputs, return_loss=False).sentence_scores.tolist()
        return batch | {"scores": scores}

    def postprocess(self, batch: dict[str, Any], top_k: int = TOP_SENTENCES) -> list[list[dict[str, Any]]]:
        results = []
        for passage, reading, scores in zip(batch["passages"], batch["readings"], batch["scores"], strict=True):
            best = sorted(zip(reading.spans, scores, strict=True), key=lambda pair: -pair[1])[:top_k]
            results.append([{"text": passage[a:b], "start": a, "end": b, "score": score} for (a, b), score in best])
        return results

    def rank(self, passages: Sequence[str], readings: Sequence[Reading]) -> list[list[dict[str, Any]]]:
        """Return the top five sentences for readings that were made earlier."""
        return self.postprocess(self._forward({"passages": passages, "readings": readings}))
