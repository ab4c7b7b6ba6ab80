"""Add to each row the sentences of its passage that support its answer."""

import argparse
import json

from race4qg_hf.cli.options import open_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "rows",
        metavar="ROWS.jsonl",
        help="rows with `passage`, `question` and `answer`, as JSON Lines, CSV or XLSX; - is standard input",
    )
    parser.add_argument("-k", type=int, default=5, help="sentences for each row, best first (default: 5)")
    parser.add_argument("--model", metavar="M", default="extractor", help="extractor (default), a folder or a Hub id")
    parser.add_argument("-o", "--output", metavar="OUT", help="the JSON Lines file to write (default: standard output)")


def run(arguments: argparse.Namespace) -> None:
    from race4qg_hf.inputs.rows import read_placed_rows
    from race4qg_hf.quiz.evidence import FIELDS, check_row, find_evidence_for_rows

    with open_output(arguments.output, arguments.rows) as file:
        rows = []
        for place, row in read_placed_rows(arguments.rows, FIELDS):
            check_row(row, place)
            rows.append(row)
        found = find_evidence_for_rows(rows, arguments.k, arguments.model, progress=True)
        for row, evidence in zip(rows, found, strict=True):
            file.write(json.dumps(row | {"evidence": evidence}, ensure_ascii=False).encode() + b"\n")
