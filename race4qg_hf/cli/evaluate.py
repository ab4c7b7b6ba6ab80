"""Score predicted questions against references, beside two trivial baselines."""

import argparse
import json
import sys
from typing import Any

FIELDS = ("prediction", "predictions", "passage", "answer")  # beside `question`, the only one that every file has


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "predictions",
        metavar="PREDICTIONS.jsonl",
        help="rows with `question` and `prediction`, as JSON Lines, CSV or XLSX; - is standard input",
    )
    parser.add_argument(
        "--race",
        metavar="PATH",
        help="RACE's archive, folder or Hub id, for the nearest-neighbour baseline and the seen and unseen slices "
        "(default: the RACE4QG_RACE variable)",
    )
    parser.add_argument("--format", choices=["text", "json"], default="text", help="default: text")


def run(arguments: argparse.Namespace) -> None:
    from race4qg_hf.evaluation.report import evaluate_rows
    from race4qg_hf.evaluation.tables import text_table
    from race4qg_hf.inputs.rows import read_rows

    report = evaluate_rows(map(_in_any_case, read_rows(arguments.predictions, required=["question"])), arguments.race)
    print(json.dumps(report, indent=2) if arguments.format == "json" else text_table(report))
    for note in report["notes"]:
        print(note, file=sys.stderr)


def _in_any_case(row: dict[str, Any]) -> dict[str, Any]:
    from race4qg_hf.inputs.tables import field_key

    return {field_key(name): value for name, value in row.items() if field_key(name) in FIELDS} | row
