"""Score a finished run on its validation rows, with the questions that `race4qg generate` would write."""

import json
import sys
from importlib import import_module
from pathlib import Path

from accelerate import PartialState
from accelerate.utils import gather_object
from tqdm.auto import tqdm

from race4qg_hf.data.race import read_race
from race4qg_hf.data.samples import race_samples
from race4qg_hf.errors import UserError
from race4qg_hf.files import write_whole
from race4qg_hf.hub.cards import SAMPLES_FILE, SCORES_FILE
from race4qg_hf.training.own_data import FIELDS, own_samples
from race4qg_hf.training.run_folder import PREDICTIONS_FILE, write_json

SCORED_FAMILIES = ("ao-gat", "writer")
NEEDED_LIBRARIES = ("evaluate", "stanza")  # a machine that only trains may lack them
ROWS_AT_A_TIME = 64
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
        with processes.split_between_processes([(sample.passage, sample.answer) for sample in samples]) as share:
            predictions = gather_object(_predict(folder, share, progress=processes.is_main_process))
    except (ImportError, UserError) as error:
        processes.print(f"The model is saved, but can't be scored on this machine: {error}", file=sys.stderr)
        return
    if not processes.is_main_process:
        return
    from race4qg_hf.evaluation.report import evaluate_rows

    rows = [
        {name: getattr(sample, name) for name in FIELDS} | {"prediction": prediction}
        for sample, prediction in zip(samples, predictions, strict=True)
    ]
    with write_whole(folder / PREDICTIONS_FILE) as file:
        file.writelines(f"{json.dumps(row)}\n".encode() for row in rows)
    write_json(folder / SCORES_FILE, {"Held-out rows" if data else "RACE4QG validation": evaluate_rows(rows, articles)})
    if not data:  # a user's own text stays out of a card that may be published
        shown = rows[:: max(1, len(rows) // SHOWN_ROWS)][:SHOWN_ROWS]
        write_json(folder / SAMPLES_FILE, [{k: text for k, text in row.items() if k != "passage"} for row in shown])


def _predict(folder: Path, pairs: list[tuple[str, str]], progress: bool) -> list[str]:
    from race4qg_hf.quiz.writers import load_asker

    asker = load_asker.__wrapped__(str(folder))  # not the cached one: this folder may have held another model
    return [
        questions[0].text
        for first in tqdm(range(0, len(pairs), ROWS_AT_A_TIME), desc="score", unit="batch", disable=not progress)
        for questions in asker.ask(pairs[first : first + ROWS_AT_A_TIME], None, 1)
    ]
