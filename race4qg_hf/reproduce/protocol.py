"""Run a set of rows, then score and tabulate all that the folder holds."""

import sys
from collections.abc import Sequence
from pathlib import Path

from race4qg_hf.data.race import read_race
from race4qg_hf.errors import UserError
from race4qg_hf.files import write_whole
from race4qg_hf.reproduce.held_out import EQG_RACE, RACE4QG, eqg_race_rows, race4qg_rows
from race4qg_hf.reproduce.plot import plot
from race4qg_hf.reproduce.results import Results
from race4qg_hf.reproduce.rows import SHARED_DATA, Run, found_runs
from race4qg_hf.reproduce.tables import markdown
from race4qg_hf.training.recipes import read_settings

RESULTS_FOLDER, TABLES_FILE, PLOT_FILE = "results", "tables.md", "plot.svg"
# The protocol decides these, or they would make a run something other than a row.
RESERVED = ("extends", "family", "output_dir", "overwrite", "prepare_only", "race", "data", "score", "training.seed")


def reproduce(
    runs: Sequence[Run],
    output: Path,
    race: str | None = None,
    eqg_race: str | None = None,
    settings: Sequence[str] = (),
) -> Results:
    """`runs` come from `plan`, and `settings` go on top of each one's recipe."""
    _check(runs, output, settings)
    test_sets = {EQG_RACE: eqg_race_rows(eqg_race)} if eqg_race else {}
    articles = read_race(race)

    from race4qg_hf.reproduce import running, scoring  # these import torch

    test_sets = {RACE4QG: race4qg_rows(articles), **test_sets}
    recipes = [running.run_recipe(run, output, race, settings) for run in runs]
    finished = [recipe.is_finished() for recipe in recipes]  # refuses a clash now, and not hours in
    for number, (run, recipe, trained) in enumerate(zip(runs, recipes, finished, strict=True), 1):
        print(f"Run {number} of {len(runs)}: {run.name}{' is already trained' if trained else ''}.", file=sys.stderr)
        if not trained:
            running.train(recipe)
        running.predict(recipe, test_sets)

    present, results = found_runs(output, runs[0].scale), Results({}, {})
    for name, rows in test_sets.items():
        predictions = scoring.predictions_for(present, output, name, rows)
        present = list(predictions)
        print(f"Scoring {len(present)} run(s) on {len(rows):,} {name} questions.", file=sys.stderr)
        results.runs |= {run.name: scoring.describe_run(run, output) for run in present}
        results.test_sets[name] = scoring.score_test_set(predictions, rows, articles["train"])
    write_results(results, output / RESULTS_FOLDER)
    return results


def write_results(results: Results, folder: Path) -> None:
    results.save(folder)
    for name, text in {TABLES_FILE: markdown(results), PLOT_FILE: plot(results)}.items():
        with write_whole(folder / name) as file:
            file.write(text.encode())


def _check(runs: Sequence[Run], output: Path, settings: Sequence[str]) -> None:
    for setting in settings:
        if (key := setting.partition("=")[0]) in RESERVED:
            raise UserError(f"--set can't change {key}; use the command's own options, or `race4qg train`.")
    for name, *own in (run.recipe for run in runs):
        read_settings(name, [*own, *settings])
    if output.is_file() or (any(output.glob("*")) and not (output / SHARED_DATA).is_dir()):
        raise UserError(f"{output} holds something other than runs of this command; name another folder with -o.")
