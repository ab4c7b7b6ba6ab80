"""Take a run from wherever it stopped to its predictions on the test sets."""

import json
import shutil
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from race4qg_hf.reproduce.rows import SHARED_DATA, Run
from race4qg_hf.training.ao_gat import AoGatRecipe
from race4qg_hf.training.recipes import load_recipe
from race4qg_hf.training.run_folder import RunFolder, write_json, write_rows

DECODING_FILE = "decoding.json"
Rows = Sequence[Mapping[str, Any]]


def run_recipe(run: Run, output: Path, race: str | None, settings: Sequence[str]) -> AoGatRecipe:
    name, *own = run.recipe
    recipe: AoGatRecipe = load_recipe(name, [*own, *settings])
    return replace(recipe, output_dir=str(output / run.name), race=race, score=False)


def train(recipe: AoGatRecipe) -> None:
    """Train, or resume, on the prepared data that the runs beside this one share."""
    folder = RunFolder(recipe.output_dir)
    if not folder.path.exists():
        shared = RunFolder(str(folder.path.with_name(SHARED_DATA)))
        replace(recipe, output_dir=str(shared.path), prepare_only=True).run()
        copy = shared.path / ".copy"  # so that a run's folder never holds half the data
        shutil.copytree(shared.prepared, copy / folder.prepared.name, dirs_exist_ok=True)
        copy.rename(folder.path)
    recipe.run()


def predictions_path(folder: Path, test_set: str) -> Path:
    return folder / f"{test_set}-test.jsonl"


def read_predictions(folder: Path, test_set: str) -> list[dict[str, Any]]:
    path = predictions_path(folder, test_set)
    return list(map(json.loads, path.read_bytes().splitlines())) if path.exists() else []


def predict(recipe: AoGatRecipe, test_sets: Mapping[str, Rows]) -> None:
    """Write each test set's rows with their `prediction`. A passage and answer is decoded once, in whichever set."""
    folder = Path(recipe.output_dir)
    written = {name: read_predictions(folder, name) for name in test_sets}
    known = {_pair(row): row["prediction"] for rows in written.values() for row in rows}
    if missing := list(
        dict.fromkeys(_pair(row) for rows in test_sets.values() for row in rows if _pair(row) not in known)
    ):
        print(f"Writing {len(missing):,} questions with {folder}.", file=sys.stderr)
        started = time.process_time()
        known |= dict(zip(missing, recipe.ask(missing), strict=True))
        earlier = decoding_seconds(folder) if any(written.values()) else 0
        write_json(folder / DECODING_FILE, {"cpu_seconds": round(earlier + time.process_time() - started, 1)})
    for name, rows in test_sets.items():
        if (wanted := [{**row, "prediction": known[_pair(row)]} for row in rows]) != written[name]:
            write_rows(predictions_path(folder, name), wanted)


def decoding_seconds(folder: Path) -> float:
    return json.loads((folder / DECODING_FILE).read_bytes())["cpu_seconds"]


def _pair(row: Mapping[str, Any]) -> tuple[str, str]:
    return row["passage"], row["answer"]
