"""Score every run in a folder, on the same rows and resamples."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from race4qg_hf.data.race import Article
from race4qg_hf.evaluation.examples import checked_examples
from race4qg_hf.evaluation.metric import paired_differences
from race4qg_hf.evaluation.report import evaluate_systems
from race4qg_hf.evaluation.tables import WITH_INTERVAL
from race4qg_hf.reproduce.rows import COMPARED, FULL_MODEL, Run
from race4qg_hf.reproduce.running import Rows, decoding_seconds, read_predictions
from race4qg_hf.training.run_folder import read_record

SLICES = ("all", "specific", "general", "unseen")
DECIMALS = 3


def predictions_for(runs: Sequence[Run], output: Path, test_set: str, rows: Rows) -> dict[Run, list[str]]:
    """Return the predictions of the runs that have them for just these rows."""
    found = {}
    for run in runs:
        written = read_predictions(output / run.name, test_set)
        predictions = [row.pop("prediction") for row in written]
        if written == list(rows):
            found[run] = predictions
    return found


def score_test_set(predictions: Mapping[Run, list[str]], rows: Rows, training: Sequence[Article]) -> dict[str, Any]:
    """Return `systems[run or baseline][slice]`, and `differences[row][score]` from the full model if it was run."""
    examples = checked_examples({**row, "prediction": ""} for row in rows)
    systems, notes = evaluate_systems({run.name: found for run, found in predictions.items()}, examples, training)
    for note in notes:
        print(note, file=sys.stderr)
    by_row: dict[str, list[list[str]]] = {}
    for run, found in predictions.items():
        by_row.setdefault(run.row, []).append(found)
    references = [example.question for example in examples]
    differences = paired_differences(by_row, FULL_MODEL, references) if FULL_MODEL in by_row else {}
    return {
        "systems": {
            name: {part: _kept(results[part]) for part in SLICES if part in results}
            for name, results in systems.items()
        },
        "differences": {row: {name: _rounded(found[name]) for name in COMPARED} for row, found in differences.items()},
    }


def describe_run(run: Run, output: Path) -> dict[str, Any]:
    record = read_record(output / run.name)
    return {
        "row": run.row,
        "seed": run.seed,
        "scale": run.scale,
        **{name: record[name] for name in ("parameters", "steps", "examples_per_step", "hardware", "precision")},
        "epochs": round(record["epochs"], DECIMALS),
        "beams": record["recipe"]["generation"].get("num_beams", 1),
        "validation_loss": round(record["metrics"]["eval_loss"], DECIMALS + 1),
        "training_seconds": record["seconds"],
        "training_cpu_seconds": round(record["cpu_seconds"] + record.get("encoding_cpu_seconds", 0), 1),
        "decoding_cpu_seconds": decoding_seconds(output / run.name),
    }


def _kept(result: Mapping[str, Any]) -> dict[str, Any]:
    """Give each score as [value, low, high]."""
    scores = {name: _rounded([result[name], *result["intervals"][name]]) for name in WITH_INTERVAL if name in result}
    return {"rows": result["rows"], "distinct": round(result["distinct"], DECIMALS), **scores}


def _rounded(values: Sequence[float]) -> list[float]:
    return [round(value, DECIMALS) for value in values]
