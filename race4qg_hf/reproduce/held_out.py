"""The rows that every run is scored on."""

from typing import Any

from race4qg_hf.data.race import Race
from race4qg_hf.errors import UserError
from race4qg_hf.evaluation.examples import checked_examples
from race4qg_hf.inputs.rows import read_rows
from race4qg_hf.training.own_data import FIELDS

RACE4QG, EQG_RACE = "race4qg", "eqg-race"


def race4qg_rows(race: Race) -> list[dict[str, Any]]:
    from race4qg_hf.data.samples import race_samples

    return [{name: getattr(sample, name) for name in FIELDS} for sample in race_samples(race["test"])]


def eqg_race_rows(path: str) -> list[dict[str, Any]]:
    """Read and check the file now: the scorer sees it only after hours of training."""
    rows = [{name: row[name] for name in FIELDS} for row in read_rows(path, FIELDS)]
    checked_examples(row | {"prediction": ""} for row in rows)
    for number, row in enumerate(rows, 1):
        if not row["passage"].strip():
            raise UserError(f"Row {number} of {path} has an empty passage; fill it in or remove the row.")
    return rows
