"""The scores of a set of runs, as the JSON files from which the tables and the plot are made."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import stdev
from typing import Any, Self

from race4qg_hf.files import write_whole
from race4qg_hf.reproduce.held_out import EQG_RACE, RACE4QG
from race4qg_hf.reproduce.rows import FULL_MODEL, PUBLISHED_ON_EQG_RACE, ROWS

RUNS_FILE = "runs.json"
TITLES = {RACE4QG: "RACE4QG", EQG_RACE: "EQG-RACE"}
BASELINES = {"constant": "Constant question", "nearest_neighbour": "Nearest neighbour"}


@dataclass
class Line:
    """A run or a trivial baseline on one test set."""

    label: str
    published: tuple[float, float, float] | None
    slices: dict[str, Any]


@dataclass
class Results:
    runs: dict[str, Any]  # by name, from `describe_run`
    test_sets: dict[str, Any]  # by name, from `score_test_set`

    @classmethod
    def load(cls, folder: Path) -> Self:
        paths = {name: folder / f"{name}.json" for name in TITLES}
        test_sets = {name: json.loads(path.read_bytes()) for name, path in paths.items() if path.exists()}
        return cls(json.loads((folder / RUNS_FILE).read_bytes()), test_sets)

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        files = {RUNS_FILE: _lines(self.runs, 1)} | {f"{n}.json": _lines(s, 3) for n, s in self.test_sets.items()}
        for name, text in files.items():
            with write_whole(folder / name) as file:
                file.write(f"{text}\n".encode())

    def of_row(self, row: str) -> list[str]:
        return [name for name, run in self.runs.items() if run["row"] == row]

    def label(self, name: str) -> str:
        run = self.runs[name]
        return ROWS[run["row"]].label + (f", seed {run['seed']}" if len(self.of_row(run["row"])) > 1 else "")

    def lines(self, test_set: str) -> Iterator[Line]:
        for name, slices in self.test_sets[test_set]["systems"].items():
            if name in BASELINES:
                yield Line(BASELINES[name], None, slices)
            else:
                row = self.runs[name]["row"]
                published = ROWS[row].published if test_set == RACE4QG else PUBLISHED_ON_EQG_RACE.get(row)
                yield Line(self.label(name), published, slices)

    def scores(self, row: str, test_set: str, score: str) -> list[float]:
        """Return a row's overall score for each of its seeds."""
        systems = self.test_sets[test_set]["systems"]
        return [systems[name]["all"][score][0] for name in self.of_row(row) if name in systems]

    def losses(self, row: str) -> list[float]:
        return [self.runs[name]["validation_loss"] for name in self.of_row(row)]

    @property
    def compared_rows(self) -> list[str]:
        return [row for row in ROWS if row != FULL_MODEL and self.of_row(row) and self.of_row(FULL_MODEL)]


def seed_margin(full_model: Sequence[float], other_seeds: int = 1) -> float | None:
    """Return how far the mean of other seeds falls from that of these 95% of the time, by Student's t."""
    from scipy.stats import t

    if (seeds := len(full_model)) < 2:
        return None
    return float(t.ppf(0.975, seeds - 1)) * stdev(full_model) * math.sqrt(1 / seeds + 1 / other_seeds)


def _lines(value: Any, depth: int, indent: str = "") -> str:
    """Write JSON with everything below `depth` on one line, so that a changed result is one changed line."""
    if not (depth and value and isinstance(value, dict)):
        return json.dumps(value)
    items = (f"{indent} {json.dumps(key)}: {_lines(item, depth - 1, indent + ' ')}" for key, item in value.items())
    return "{\n" + ",\n".join(items) + f"\n{indent}}}"
