"""The `race4qg` command.

Each sub-command is a module here with `add_arguments(parser)` and `run(arguments)`, and its docstring is its help.
Heavy imports go inside `run`, after the input has been checked, so that help and mistakes are answered at once.
"""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from race4qg_hf.errors import UserError

COMMANDS = ("quiz", "generate", "export", "serve", "evidence", "dataset", "train", "reproduce", "evaluate", "push")


class OneLineParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see `{self.prog} --help`)\n")


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    os.environ.setdefault("TQDM_DELAY", "1.5")  # the libraries draw a progress bar even for the briefest step
    parser = OneLineParser(prog="race4qg", description="Exam-style reading questions from English text.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in COMMANDS:
        module = import_module(f"{__name__}.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__, allow_abbrev=False)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    arguments = parser.parse_args(argv)
    try:
        return arguments.run(arguments) or 0
    except BrokenPipeError:
        return 141
    except (UserError, OSError) as error:
        print(f"race4qg: {' '.join(str(error).split())}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
