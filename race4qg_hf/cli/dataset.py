"""Build the folder that load_dataset("race4qg") reads."""

import argparse
from pathlib import Path

from race4qg_hf.data.loading import CONFIGS, write_dataset


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--race", metavar="PATH", help="RACE's archive, its folder or a Hub id (default: ehovy/race)")
    parser.add_argument("-o", "--output", type=Path, default=Path("race4qg"), help="the folder (default: race4qg)")
    parser.add_argument("--config", choices=CONFIGS, action="append", help="build only this one; may be repeated")
    parser.add_argument("--parser", default="compact", help="compact (default), stanford, or a parser's folder")


def run(arguments: argparse.Namespace) -> None:
    counts = write_dataset(arguments.output, arguments.config or CONFIGS, arguments.race, arguments.parser)
    for name, splits in counts.items():
        print(f"{name}: " + ", ".join(f"{count:,} {split}" for split, count in splits.items()))
