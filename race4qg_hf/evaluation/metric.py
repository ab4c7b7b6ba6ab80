"""The question-generation scores as an `evaluate` metric."""

from collections.abc import Mapping, Sequence
from typing import Any

import datasets
import evaluate
import numpy as np

from race4qg_hf.errors import UserError
from race4qg_hf.evaluation.meteor import COLUMNS, meteor, meteor_counts
from race4qg_hf.evaluation.overlap import ORDERS, bleu, bleu_counts, rouge_l
from race4qg_hf.evaluation.tokens import tokenise

RESAMPLES = 1000
SEED = 0
SCORES = (*(f"bleu_{order}" for order in ORDERS), "rouge_l", "meteor")
BLEU_COLUMNS = 1 + 2 * len(ORDERS)

INPUTS = """
Args:
    predictions: one question a row, raw or tokenised.
    references: one question a row, raw or tokenised.
    with_meteor: False leaves out METEOR, which needs the `meteor` extra and Java.
    groups: names with their row numbers, to score several systems or slices for one start of Java.
Returns:
    `bleu_1` to `bleu_4`, `rouge_l`, `meteor` and `distinct` in percent, `rows`, and `intervals`, which holds each
    score's 95% bootstrap interval. With `groups`, one such dictionary under each name.
"""


class QuestionMetric(evaluate.Metric):
    """Corpus BLEU-1 to 4, ROUGE-L and METEOR 1.5 by coco-caption's conventions, with bootstrap intervals."""

    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description=self.__doc__,
            citation="",
            inputs_description=INPUTS,
            features=datasets.Features(predictions=datasets.Value("string"), references=datasets.Value("string")),
        )

    def _compute(
        self,
        predictions: Sequence[str],
        references: Sequence[str],
        with_meteor: bool = True,
        groups: Mapping[Any, Sequence[int]] | None = None,
    ) -> dict[Any, Any]:
        if not predictions or not all(map(len, (groups or {}).values())):
            raise UserError("There is nothing to score; give at least one prediction, and one for each group.")
        written, expected = list(map(tokenise, predictions)), list(map(tokenise, references))
        counts = np.array([[*bleu_counts(*pair), rouge_l(*pair)] for pair in zip(written, expected, strict=True)])
        if with_meteor:
            counts = np.hstack([counts, meteor_counts(written, expected)])

        def summarise(rows: Sequence[int]) -> dict[str, Any]:
            distinct = len({tuple(written[row]) for row in rows})
            return {"rows": len(rows), "distinct": 100 * distinct / len(rows), **_bootstrap(counts[list(rows)])}

        if groups is None:
            return summarise(range(len(written)))
        return {name: summarise(rows) for name, rows in groups.items()}


def _scores(totals: np.ndarray, rows: int) -> np.ndarray:
    """Turn sums of `rows` rows' counts, of shape (corpora, counts), into percentages, of shape (corpora, scores)."""
    scores = [bleu(totals[:, :BLEU_COLUMNS]), totals[:, BLEU_COLUMNS] / rows]
    if totals.shape[1] > COLUMNS:
        scores.append(meteor(totals[:, -COLUMNS:]))
    return 100 * np.column_stack(scores)


def _bootstrap(counts: np.ndarray) -> dict[str, Any]:
    """Return the scores and their percentile intervals. Systems scored on the same rows get the same resamples."""
    rows, random = len(counts), np.random.default_rng(SEED)
    resampled = [np.bincount(random.integers(rows, size=rows), minlength=rows) @ counts for _ in range(RESAMPLES)]
    intervals = np.percentile(_scores(np.array(resampled), rows), [2.5, 97.5], axis=0).T
    scores = _scores(counts.sum(axis=0, keepdims=True), rows)[0]
    return {
        **dict(zip(SCORES, scores.tolist(), strict=False)),
        "intervals": dict(zip(SCORES, intervals.tolist(), strict=False)),
    }
