"""Train and score the AO-GAT paper's baselines and ablations, and write its tables."""

import argparse
import sys
from pathlib import Path

from race4qg_hf.cli.options import positive
from race4qg_hf.reproduce.rows import ROWS, SCALES, plan

LARGEST_SEED = 2**31 - 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rows", metavar="ROW", nargs="*", help=f"any of {', '.join(ROWS)} (default: all)")
    parser.add_argument(
        "--scale", choices=SCALES, default="small", help="small (default), for a CPU, or paper, for a GPU"
    )
    parser.add_argument("--seeds", metavar="N", nargs="+", type=positive(LARGEST_SEED), default=[1], help="default: 1")
    parser.add_argument(
        "--race",
        metavar="PATH",
        help="RACE's archive, folder or Hub id (default: the RACE4QG_RACE variable, or the Hub)",
    )
    parser.add_argument(
        "--eqg-race", metavar="ROWS.jsonl", help="also score on EQG-RACE's test rows: `passage`, `answer`, `question`"
    )
    parser.add_argument(
        "--set", metavar="KEY=VALUE", action="append", default=[], help="a setting for every recipe; may be repeated"
    )
    parser.add_argument("-o", "--output", metavar="FOLDER", help="default: runs/reproduce-SCALE")


def run(arguments: argparse.Namespace) -> None:
    from race4qg_hf.reproduce.protocol import RESULTS_FOLDER, reproduce
    from race4qg_hf.reproduce.tables import markdown

    runs = plan(arguments.rows, arguments.seeds, arguments.scale)
    output = Path(arguments.output or f"runs/reproduce-{arguments.scale}")
    print(markdown(reproduce(runs, output, arguments.race, arguments.eqg_race, arguments.set)), end="")
    print(f"The scores, the tables and the plot are in {output / RESULTS_FOLDER}.", file=sys.stderr)
