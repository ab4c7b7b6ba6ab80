"""Score evidence sentences against marked ones, beside the simple methods that an extractor has to beat."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch

from race4qg_hf.models.evidence_priors import PRIORS
from race4qg_hf.models.parsing import Span
from race4qg_hf.models.pipeline_extractor import TOP_SENTENCES, EvidenceExtractionPipeline
from race4qg_hf.models.words import content_stems, overlap_scores

Row = Mapping[str, Any]  # passage, question, answer and gold_evidence, a list of pieces of the passage
Ranking = list[Span]


def is_hit(span: Span, row: Row) -> bool:
    """Tell whether a sentence overlaps a marked one by half of the shorter."""
    for marked in row["gold_evidence"]:
        start = row["passage"].index(marked)
        shared = min(span[1], start + len(marked)) - max(span[0], start)
        if 2 * shared >= min(span[1] - span[0], len(marked)):
            return True
    return False


def hit_rates(rankings: Sequence[Ranking], rows: Sequence[Row]) -> tuple[float, float]:
    """Return the percentages of rows with a hit in first place, and in the first five."""
    hits = [[is_hit(span, row) for span in spans[:TOP_SENTENCES]] for spans, row in zip(rankings, rows, strict=True)]
    return 100 * sum(found[0] for found in hits) / len(hits), 100 * sum(map(any, hits)) / len(hits)


def halves(rows: Sequence[Row]) -> tuple[list[int], list[int]]:
    """Return the rows of every other passage, from the first, which are for tuning, and the rows of the rest."""
    tuning = set(list(dict.fromkeys(row["passage"] for row in rows))[::2])
    return (
        [index for index, row in enumerate(rows) if row["passage"] in tuning],
        [index for index, row in enumerate(rows) if row["passage"] not in tuning],
    )


def extractor_rankings(extractor: EvidenceExtractionPipeline, rows: Sequence[Row]) -> list[Ranking]:
    return [[(found["start"], found["end"]) for found in best] for best in extractor(rows)]


def simple_rankings(extractor: EvidenceExtractionPipeline, rows: Sequence[Row]) -> dict[str, list[Ranking]]:
    """Rank the extractor's own sentences with nothing that it has learnt."""
    weights = torch.tensor([float(extractor.model.config.prior_weights.get(name, 0)) for name in PRIORS])
    rankings: dict[str, list[Ranking]] = {}
    for row, reading in zip(rows, extractor.processor.read(rows), strict=True):
        sentences = [content_stems(row["passage"][start:end]) for start, end in reading.spans]
        overlap = torch.tensor(overlap_scores(content_stems(f"{row['question']} {row['answer']}"), sentences))
        methods = {
            "The first sentences": torch.zeros(len(sentences)),
            "IDF-weighted word overlap": overlap,
            "Cosine of sentence vectors": reading.priors[:, PRIORS.index("cosine")],
            "The priors alone": reading.priors @ weights,
        }
        for name, scores in methods.items():
            order = scores.argsort(descending=True, stable=True)
            rankings.setdefault(name, []).append([reading.spans[index] for index in order])
    return rankings
