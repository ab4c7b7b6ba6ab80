"""A user's own (passage, answer, question) rows, from a file or the Hub."""

import math
import random
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from race4qg_hf.bundled import HUB_ID
from race4qg_hf.errors import UserError

if TYPE_CHECKING:
    from race4qg_hf.data.samples import Sample

FIELDS = ("passage", "answer", "question")
HELD_OUT = 0.05
ENOUGH_STEPS, SMALLEST_BATCH = 200, 8
LONGEST_WARM_UP = 0.1  # of the run
FEWEST_LOGS = 20

Row = tuple[str, str, str]  # the FIELDS


def is_data_set(source: str) -> bool:
    from race4qg_hf.inputs.rows import is_rows_file

    return not is_rows_file(source) and bool(Path(source).is_dir() or HUB_ID.fullmatch(source))


def file_rows(path: str) -> list[Row]:
    from race4qg_hf.inputs.rows import read_rows

    return _checked(read_rows(path, FIELDS), path)


def own_samples(source: str) -> dict[str, list["Sample"]]:
    """Return `train` and `validation`. Without a validation split, a twentieth of the passages is held out."""
    from race4qg_hf.data.samples import Sample  # imports torch

    found = _load(source) if is_data_set(source) else {"train": file_rows(source)}
    splits = {name: [Sample(*row) for row in rows] for name, rows in found.items()}
    if "validation" not in splits:
        passages = list(dict.fromkeys(sample.passage for sample in splits["train"]))
        if len(passages) < 2:
            raise UserError(f"{source} has rows on {len(passages)} passage(s); give at least two, as one is held out.")
        held_out = set(random.Random(0).sample(passages, max(1, round(HELD_OUT * len(passages)))))
        splits["validation"] = [sample for sample in splits["train"] if sample.passage in held_out]
        splits["train"] = [sample for sample in splits["train"] if sample.passage not in held_out]
    return splits


def fitted_arguments(arguments: Any, examples: int, keep: Collection[str]) -> dict[str, Any]:
    """Return the Trainer arguments, other than those in `keep`, that are too large for so few examples, made smaller.

    The recipes are for RACE: on a few hundred rows they would take two steps an epoch and end during the warm-up.
    """
    batch = arguments.per_device_train_batch_size
    passes = examples * arguments.num_train_epochs / (arguments.gradient_accumulation_steps * arguments.world_size)
    smaller = min(batch, max(SMALLEST_BATCH, int(passes / ENOUGH_STEPS)))
    if "per_device_train_batch_size" in keep:
        smaller = batch
    steps = arguments.max_steps if arguments.max_steps > 0 else passes / smaller
    limits = {
        "per_device_train_batch_size": smaller,
        "learning_rate": arguments.learning_rate
        if smaller == batch
        else float(f"{arguments.learning_rate * math.sqrt(smaller / batch):.2g}"),
        "warmup_steps": math.ceil(LONGEST_WARM_UP * steps),
        "logging_steps": math.ceil(steps / FEWEST_LOGS),
    }
    return {name: limit for name, limit in limits.items() if limit < getattr(arguments, name) and name not in keep}


def _load(source: str) -> dict[str, list[Row]]:
    from datasets import load_dataset

    try:
        dataset = load_dataset(source)
    except (OSError, ValueError, RuntimeError) as error:
        raise UserError(
            f"data={source} is not a file of rows, and could not be loaded as a data set: {error}"
        ) from error
    if "train" not in dataset:
        raise UserError(f"{source} has no train split, only {', '.join(dataset)}.")
    return {name: _checked(dataset[name], f"{source} ({name})") for name in ("train", "validation") if name in dataset}


def _checked(rows: Iterable[Mapping[str, Any]], place: str) -> list[Row]:
    checked = []
    for number, row in enumerate(rows, 1):
        for name in FIELDS:
            if not isinstance(row.get(name), str) or not (name == "answer" or row[name].strip()):
                raise UserError(f"Row {number} of {place} has no {name}; each row needs {', '.join(FIELDS)} as text.")
        checked.append((row["passage"], row["answer"], row["question"]))
    return checked
