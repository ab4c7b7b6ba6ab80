"""The question-generation scores as an `evaluate` metric."""

from collections.abc import Mapping, Sequence
from typing import Any

import datasets
import evaluate
import numpy as np

from race4qg_hf.errors import UserError
from race4qg_hf.evaluation.meteor import COLUMNS, meteor, meteor_counts
from race4qg_hf.evaluation.overlap import ORDERS, Tokens, bleu, bleu_counts, rouge_l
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
        counts = _overlap_counts(written, expected)
        if with_meteor:
            counts = np.hstack([counts, meteor_counts(written, expected)])

        def summarise(rows: Sequence[int]) -> dict[str, Any]:
            distinct = len({tuple(written[row]) for row in rows})
            return {"rows": len(rows), "distinct": 100 * distinct / len(rows), **_bootstrap(counts[list(rows)])}

        if groups is None:
            return summarise(range(len(written)))
        return {name: summarise(rows) for name, rows in groups.items()}


def paired_differences(
    systems: Mapping[str, Sequence[Sequence[str]]], base: str, references: Sequence[str]
) -> dict[str, dict[str, list[float]]]:
    """Return each other system's BLEU and ROUGE-L less those of `base`, as [difference, low, high].

    A system is one list of predictions for each of its seeds, and its score is their mean. The 95% interval is from
    resampling the same rows for both systems.
    """
    expected = list(map(tokenise, references))
    means = {
        name: np.mean([_resampled(_overlap_counts(list(map(tokenise, run)), expected)) for run in runs], axis=0)
        for name, runs in systems.items()
    }
    differences = {name: scores - means[base] for name, scores in means.items() if name != base}
    return {
        name: dict(zip(SCORES, np.column_stack([found[0], _intervals(found)]).tolist(), strict=False))
        for name, found in differences.items()
    }


def _overlap_counts(written: Sequence[Tokens], expected: Sequence[Tokens]) -> np.ndarray:
    return np.array([[*bleu_counts(*pair), rouge_l(*pair)] for pair in zip(written, expected, strict=True)])


def _scores(totals: np.ndarray, rows: int) -> np.ndarray:
    """Turn sums of `rows` rows' counts, of shape (corpora, counts), into percentages, of shape (corpora, scores)."""
    scores = [bleu(totals[:, :BLEU_COLUMNS]), totals[:, BLEU_COLUMNS] / rows]
    if totals.shape[1] > COLUMNS:
        scores.append(meteor(totals[:, -COLUMNS:]))
    return 100 * np.column_stack(scores)


def _resampled(counts: np.ndarray) -> np.ndarray:
    """Return the scores of the rows themselves, then of each resample. Equally many rows get the same resamples."""
    rows, random = len(counts), np.random.default_rng(SEED)
    resampled = [np.bincount(random.integers(rows, size=rows), minlength=rows) @ counts for _ in range(RESAMPLES)]
    return _scores(np.array([counts.sum(axis=0), *resampled]), rows)


def _intervals(resampled: np.ndarray) -> np.ndarray:
    return np.percentile(resampled[1:], [2.5, 97.5], axis=0).T


def _bootstrap(counts: np.ndarray) -> dict[str, Any]:
    scores = _resampled(counts)
    return {
        **dict(zip(SCORES, scores[0].tolist(), strict=False)),
        "intervals": dict(zip(SCORES, _intervals(scores).tolist(), strict=False)),
    }
