"""Score a finished run on its validation rows, with the questions that `race4qg generate` would write."""

import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from accelerate import PartialState
from accelerate.utils import gather_object

from race4qg_hf.data.race import read_race
from race4qg_hf.data.samples import race_samples
from race4qg_hf.errors import UserError
from race4qg_hf.hub.cards import SAMPLES_FILE, SCORES_FILE
from race4qg_hf.training.own_data import FIELDS, own_samples
from race4qg_hf.training.run_folder import PREDICTIONS_FILE, write_json, write_rows

SCORED_FAMILIES = ("ao-gat", "gpt2", "writer")
NEEDED_LIBRARIES = ("evaluate", "stanza")  # a machine that only trains may lack them
SHOWN_ROWS = 5


def score_run(folder: Path, race: str | None, data: str | None) -> None:
    """Write predictions, scores and sample outputs beside the model. Every process predicts a share of the rows."""
    processes = PartialState()
    try:
        for library in NEEDED_LIBRARIES:
            import_module(library)
        articles = {} if data else read_race(race)
        samples = own_samples(data)["validation"] if data else race_samples(articles["validation"])
        processes.print(f"Scoring {len(samples):,} validation rows; score=false skips this.", file=sys.stderr)
        rows = [{name: getattr(sample, name) for name in FIELDS} for sample in samples]
        with processes.split_between_processes(rows) as share:
            rows = gather_object(_predict(folder, share))
    except (ImportError, UserError) as error:
        processes.print(f"The model is saved, but can't be scored on this machine: {error}", file=sys.stderr)
        return
    if not processes.is_main_process:
        return
    from race4qg_hf.evaluation.report import evaluate_rows

    write_rows(folder / PREDICTIONS_FILE, rows)
    write_json(folder / SCORES_FILE, {"Held-out rows" if data else "RACE4QG validation": evaluate_rows(rows, articles)})
    if not data:  # a user's own text stays out of a card that may be published
        shown = rows[:: max(1, len(rows) // SHOWN_ROWS)][:SHOWN_ROWS]
        write_json(folder / SAMPLES_FILE, [{k: text for k, text in row.items() if k != "passage"} for row in shown])


def _predict(folder: Path, rows: list[dict[str, str]]) -> list[dict[str, Any]]:
    """Go through a file, as `race4qg generate` does."""
    from race4qg_hf.quiz.asking import ask_for_rows
    from race4qg_hf.quiz.writers import load_asker

    load_asker.cache_clear()  # this folder may have held another model
    with TemporaryDirectory() as scratch:
        write_rows(path := Path(scratch, "validation.jsonl"), rows)
        return list(ask_for_rows(str(path), str(folder), None, 1)) if rows else []
