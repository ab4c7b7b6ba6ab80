"""Options that several commands share."""

import argparse
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import BinaryIO

from race4qg_hf.files import write_whole


def add_model_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default="writer", help="writer (default), ao-gat, a folder or a Hub id")


def positive(largest: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not (text.isdecimal() and 1 <= int(text) <= largest):
            raise argparse.ArgumentTypeError(f"give a whole number from 1 to {largest}, not {text!r}")
        return int(text)

    return number


def input_paths(*files: str) -> list[str]:
    """What an output must not replace. With `< FILE`, standard input is a file too."""
    return ["/dev/stdin" if file == "-" else file for file in files]


def open_output(output: str | None, source: str) -> AbstractContextManager[BinaryIO]:
    """Entering it checks the destination, so the slow work goes inside."""
    return write_whole(output, input_paths(source)) if output and output != "-" else nullcontext(sys.stdout.buffer)
