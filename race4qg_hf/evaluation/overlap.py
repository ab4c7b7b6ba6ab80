"""BLEU and ROUGE-L as coco-caption computes them, and the Jaccard distance.

Each corpus score is a function of the sums of per-row counts, so a slice or a resample costs only a sum.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

ORDERS = (1, 2, 3, 4)
ROUGE_BETA = 1.2

Tokens = Sequence[str]


def bleu_counts(prediction: Tokens, reference: Tokens) -> list[int]:
    """Return the reference's length, then the prediction's n-grams by order, then the matched ones by order."""
    written = [_ngrams(prediction, order) for order in ORDERS]
    matched = [ngrams & _ngrams(reference, order) for order, ngrams in zip(ORDERS, written, strict=True)]
    return [len(reference), *(ngrams.total() for ngrams in written + matched)]


def bleu(totals: np.ndarray) -> np.ndarray:
    """Turn summed `bleu_counts`, of shape (corpora, 9), into unsmoothed BLEU-1 to BLEU-4, of shape (corpora, 4)."""
    reference_length, written, matched = np.split(totals, [1, 1 + len(ORDERS)], axis=1)
    written = np.maximum(written, 1)
    brevity = np.exp(np.minimum(0, 1 - reference_length / written[:, :1]))
    return brevity * np.cumprod(matched / written, axis=1) ** (1 / np.array(ORDERS))


def rouge_l(prediction: Tokens, reference: Tokens) -> float:
    """Return one row's F-measure of the longest common subsequence. A corpus's score is the mean."""
    common = _longest_common_subsequence(prediction, reference)
    return common and (1 + ROUGE_BETA**2) * common / (len(prediction) + ROUGE_BETA**2 * len(reference))


def jaccard_distance(first: set[str], second: set[str]) -> float:
    return len(first ^ second) / max(len(first | second), 1)


def _ngrams(tokens: Tokens, order: int) -> Counter[tuple[str, ...]]:
    return Counter(zip(*(tokens[offset:] for offset in range(order)), strict=False))


def _longest_common_subsequence(first: Tokens, second: Tokens) -> int:
    above = [0] * (len(second) + 1)
    for token in first:
        row = [0]
        for column, other in enumerate(second):
            row.append(above[column] + 1 if token == other else max(row[-1], above[column + 1]))
        above = row
    return above[-1]
