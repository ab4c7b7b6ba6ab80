"""Options that several commands share."""

import argparse
from collections.abc import Callable


def add_model_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default="writer", help="writer (default), ao-gat, a folder or a Hub id")


def positive(largest: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not (text.isdecimal() and 1 <= int(text) <= largest):
            raise argparse.ArgumentTypeError(f"give a whole number from 1 to {largest}, not {text!r}")
        return int(text)

    return number
