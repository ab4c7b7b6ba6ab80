"""The rows of the paper's tables, with their published scores, and the recipe that makes each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from race4qg_hf.bundled import PACKAGE
from race4qg_hf.errors import UserError

SCALES = ("small", "paper")
FULL_MODEL = "gru-gat"
COMPARED = ("bleu_4", "rouge_l")  # the scores on which each row is set against it
SHARED_DATA = "prepared-data"  # the folder beside the runs' own
RUN_NAME = re.compile(r"(.+)-seed(0|[1-9]\d*)")


@dataclass(frozen=True)
class Row:
    label: str
    published: tuple[float, float, float] | None = None  # BLEU-4, ROUGE-L and METEOR on RACE4QG test
    same_targets: bool = True  # as the full model, so that their validation losses can be compared


# By recipe. The scores are those of Xu et al. (2023), Tables 2 and 4.
ROWS = {
    FULL_MODEL: Row("AO-GAT (GRU + GAT)", (12.56, 36.03, 16.48)),
    "seq2seq": Row("Seq-to-seq", (5.35, 25.61, 10.11)),
    "pointer-generator": Row("Pointer-generator", (6.59, 31.81, 13.80)),
    "transformer": Row("Transformer (GPT-2)", (6.85, 34.22, 15.03), same_targets=False),
    "elmo-qg": Row("ELMo-QG (BERT features)", (8.83, 34.05, 14.89)),
    "ag-gcn": Row("AG-GCN", (12.12, 34.71, 15.14)),
    "gru-gcn": Row("GRU + GCN", (8.03, 35.34, 15.90)),
    "lstm-gat": Row("LSTM + GAT", (12.36, 35.43, 15.97)),
    "gru": Row("GRU, no graph", (6.92, 34.52, 14.75)),
    "lstm-gcn": Row("LSTM + GCN", (12.16, 34.84, 15.45)),
    "exact-tags": Row("Exact-match tags", same_targets=False),
    "specific-only": Row("Specific questions only", same_targets=False),
}
# Table 3 trains the full model on EQG-RACE, whose questions are all specific.
PUBLISHED_ON_EQG_RACE = {"specific-only": (12.38, 35.53, 16.25)}


@dataclass(frozen=True)
class Run:
    row: str
    seed: int
    scale: str

    @property
    def name(self) -> str:
        return f"{self.row}-seed{self.seed}"

    @property
    def recipe(self) -> list[str]:
        """The arguments of `race4qg train`. A row extends `paper`, unless it has a recipe for the scale."""
        own = f"{self.row}-{self.scale}"
        recipe = [own] if (PACKAGE / "recipes" / f"{own}.yaml").exists() else [self.row, f"extends={self.scale}"]
        return [*recipe, f"training.seed={self.seed}"]


def found_runs(output: Path, scale: str) -> list[Run]:
    """Return the runs that have a folder in `output`, in the tables' order."""
    names = [match for path in output.iterdir() if (match := RUN_NAME.fullmatch(path.name))]
    return [Run(row, seed, scale) for row in ROWS for seed in sorted(int(name[2]) for name in names if name[1] == row)]


def plan(rows: Sequence[str], seeds: Sequence[int], scale: str) -> list[Run]:
    """Return each row with each seed, once; no rows means all."""
    if unknown := [row for row in rows if row not in ROWS]:
        raise UserError(f"There is no row {unknown[0]!r}; choose from {', '.join(ROWS)}.")
    return [Run(row, seed, scale) for seed in dict.fromkeys(seeds) for row in dict.fromkeys(rows or ROWS)]
