"""Lay out results as Markdown tables, with the paper's figures beside ours."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

from race4qg_hf.evaluation.tables import HEADINGS, WITH_INTERVAL
from race4qg_hf.reproduce.held_out import RACE4QG
from race4qg_hf.reproduce.results import TITLES, Results, seed_margin
from race4qg_hf.reproduce.rows import COMPARED, FULL_MODEL, ROWS

LOSS_DECIMALS = 3


def all_tables(results: Results) -> dict[str, str]:
    """Return the tables by title."""
    tables = {}
    for name, scores in results.test_sets.items():
        sizes = {part: f"{result['rows']:,}" for part, result in scores["systems"]["constant"].items()}
        tables[f"{TITLES[name]} test ({sizes.pop('all')} questions)"] = _overall(results, name)
        if name == RACE4QG:
            tables[f"{TITLES[name]} test by slice"] = _by_slice(results, sizes)
    if results.compared_rows:
        tables["Differences from the full model"] = _differences(results)
    return tables | {"What each run took": _budgets(results)}


def markdown(results: Results) -> str:
    return "\n".join(f"## {title}\n\n{table}\n" for title, table in all_tables(results).items())


def _overall(results: Results, test_set: str) -> str:
    lines = list(results.lines(test_set))
    names = [name for name in WITH_INTERVAL if name in lines[0].slices["all"]]
    unseen = test_set != RACE4QG and "unseen" in lines[0].slices  # RACE4QG's slices have a table of their own
    header = ["Row", "Paper: BLEU-4 / ROUGE-L / METEOR", *(HEADINGS[name] for name in names), "Distinct"]
    rows = [
        [
            line.label,
            " / ".join(f"{score:.2f}" for score in line.published or ()),
            *(_score(line.slices["all"][name]) for name in names),
            f"{line.slices['all']['distinct']:.1f}%",
            *([_score(line.slices["unseen"]["bleu_4"])] if unseen else []),
        ]
        for line in lines
    ]
    if unseen:
        header.append(f"Unseen ({lines[0].slices['unseen']['rows']:,}): BLEU-4")
    return _table(header, rows)


def _by_slice(results: Results, sizes: Mapping[str, str]) -> str:
    header = ["Row"]
    for part, size in sizes.items():
        header += [f"{part.capitalize()} ({size}): BLEU-4", "ROUGE-L"]
    rows = [
        [line.label, *(_score(line.slices[part][name]) for part in sizes for name in COMPARED)]
        for line in results.lines(RACE4QG)
    ]
    return _table(header, rows)


def _differences(results: Results) -> str:
    columns = [(test_set, name) for test_set in results.test_sets for name in COMPARED]
    header = ["Row", "Paper: BLEU-4", *(f"{TITLES[test_set]}: {HEADINGS[name]}" for test_set, name in columns)]
    full_published, full_losses = ROWS[FULL_MODEL].published, results.losses(FULL_MODEL)
    rows = []
    for row in results.compared_rows:
        published, losses = ROWS[row].published, results.losses(row)
        loss = fmean(losses) - fmean(full_losses)
        rows.append(
            [
                ROWS[row].label,
                f"{published[0] - full_published[0]:+.2f}" if published and full_published else "",
                *(_difference(results, row, *column) for column in columns),
                _marked(f"{loss:+.{LOSS_DECIMALS}f}", loss, seed_margin(full_losses, len(losses)))
                if ROWS[row].same_targets
                else "",
            ]
        )
    margins = [_margin(results.scores(FULL_MODEL, *column), 2) for column in columns]
    rows.append(["Seed margin for one run", "", *margins, _margin(full_losses, LOSS_DECIMALS)])
    return _table([*header, "Validation loss"], rows)


def _difference(results: Results, row: str, test_set: str, name: str) -> str:
    if not (found := results.test_sets[test_set]["differences"].get(row)):
        return ""
    difference, low, high = found[name]
    margin = seed_margin(results.scores(FULL_MODEL, test_set, name), len(results.scores(row, test_set, name)))
    return f"{_marked(f'{difference:+.2f}', difference, margin if low * high > 0 else None)} [{low:+.1f}, {high:+.1f}]"


def _marked(text: str, difference: float, margin: float | None) -> str:
    return f"**{text}**" if margin is not None and abs(difference) > margin else text


def _margin(full_model: Sequence[float], decimals: int) -> str:
    margin = seed_margin(full_model)
    return "needs 2 seeds" if margin is None else f"±{margin:.{decimals}f}"


def _budgets(results: Results) -> str:
    header = ["Row", "Trained parameters", "Steps × batch", "Epochs", "Beams", "Validation loss"]
    rows = [
        [
            results.label(name),
            f"{run['parameters'] / 1e6:.2f}M",
            f"{run['steps']:,} × {run['examples_per_step']}",
            f"{run['epochs']:.2f}",
            str(run["beams"]),
            f"{run['validation_loss']:.{LOSS_DECIMALS}f}",
            *(f"{run[f'{stage}_cpu_seconds'] / 60:.1f}" for stage in ("training", "decoding")),
        ]
        for name, run in results.runs.items()
    ]
    return _table([*header, "CPU-minutes: training", "decoding"], rows)


def _score(result: Sequence[float]) -> str:
    return "{:.2f} [{:.1f}, {:.1f}]".format(*result)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
