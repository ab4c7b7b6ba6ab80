"""Measured figures, their targets, and the report."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf


@dataclass(frozen=True)
class Ratio:
    """A figure set beside something else, with the bound that it should keep, if there is one."""

    value: float
    unit: str
    at_least: float = -inf
    at_most: float = inf

    @property
    def target(self) -> str:
        if self.at_least > -inf:
            return f"at least {self.at_least:g}"
        return f"at most {self.at_most:g}" if self.at_most < inf else ""

    @property
    def met(self) -> bool:
        return self.at_least <= self.value <= self.at_most


@dataclass(frozen=True)
class Figure:
    work: str
    measured: str
    ratio: Ratio | None = None
    memory: float | None = None  # the process's peak, in GB


def markdown(figures: Sequence[Figure]) -> str:
    """Return a table of the figures that have a target, and one of the rest."""
    targets = [["Work", "Measured", "Ratio", "Peak memory", "Target", "Met"]]
    others = [targets[0][:4]]
    for figure in figures:
        ratio, memory = figure.ratio, f"{figure.memory:.2f} GB" if figure.memory else ""
        row = [figure.work, figure.measured, f"{ratio.value:.3g} {ratio.unit}" if ratio else "", memory]
        if ratio and ratio.target:
            targets.append([*row, ratio.target, "yes" if ratio.met else "**no**"])
        else:
            others.append(row)
    return "\n\n".join(_table(rows) for rows in (targets, others) if len(rows) > 1)


def _table(rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]))
