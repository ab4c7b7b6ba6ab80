"""A user's own (passage, answer, question) rows, from a file or the Hub."""

import random
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from race4qg_hf.bundled import HUB_ID
from race4qg_hf.data.samples import Sample
from race4qg_hf.errors import UserError

FIELDS = ("passage", "answer", "question")
HELD_OUT = 0.05


def own_samples(source: str) -> dict[str, list[Sample]]:
    """Return `train` and `validation`. Without a validation split, a twentieth of the passages is held out."""
    from race4qg_hf.inputs.rows import is_rows_file, read_rows

    if is_rows_file(source) or not (Path(source).is_dir() or HUB_ID.fullmatch(source)):
        splits = {"train": _samples(read_rows(source, FIELDS), source)}
    else:
        splits = {name: _samples(rows, f"{source} ({name})") for name, rows in _load(source).items()}
    if "validation" not in splits:
        passages = list(dict.fromkeys(sample.passage for sample in splits["train"]))
        if len(passages) < 2:
            raise UserError(f"{source} has rows on {len(passages)} passage(s); give at least two, as one is held out.")
        held_out = set(random.Random(0).sample(passages, max(1, round(HELD_OUT * len(passages)))))
        splits["validation"] = [sample for sample in splits["train"] if sample.passage in held_out]
        splits["train"] = [sample for sample in splits["train"] if sample.passage not in held_out]
    return splits


def _load(source: str) -> dict[str, Any]:
    from datasets import load_dataset

    try:
        dataset = load_dataset(source)
    except (OSError, ValueError, RuntimeError) as error:
        raise UserError(
            f"data={source} is not a file of rows, and could not be loaded as a data set: {error}"
        ) from error
    if "train" not in dataset:
        raise UserError(f"{source} has no train split, only {', '.join(dataset)}.")
    return {name: dataset[name] for name in ("train", "validation") if name in dataset}


def _samples(rows: Iterable[Mapping[str, Any]], place: str) -> list[Sample]:
    samples = []
    for number, row in enumerate(rows, 1):
        for name in FIELDS:
            if not isinstance(row.get(name), str) or not (name == "answer" or row[name].strip()):
                raise UserError(f"Row {number} of {place} has no {name}; each row needs {', '.join(FIELDS)} as text.")
        samples.append(Sample(row["passage"], row["answer"], row["question"]))
    return samples
