"""Write questions for one answer, or for each row of a file."""

import argparse
import json
from collections.abc import Iterator

from race4qg_hf.cli.options import add_model_argument, open_output, positive
from race4qg_hf.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a document, or rows with passage and answer; - is standard input")
    parser.add_argument("--answer", metavar="TEXT", help="the answer to ask for in a document")
    parser.add_argument("-n", type=positive(50), help="questions for each answer (default: 1, or 5 with no answer)")
    parser.add_argument(
        "--kind", choices=("specific", "general"), help="default: specific with --answer; for rows, either"
    )
    add_model_argument(parser)
    parser.add_argument("-o", "--output", metavar="OUT", help="the file to write (default: standard output)")


def run(arguments: argparse.Namespace) -> None:
    with open_output(arguments.output, arguments.file) as file:
        for line in _lines(arguments):
            file.write(f"{line}\n".encode())


def _lines(arguments: argparse.Namespace) -> Iterator[str]:
    from race4qg_hf.inputs.documents import read_document
    from race4qg_hf.inputs.rows import is_rows_file
    from race4qg_hf.quiz.asking import ask_about, ask_for_answer, ask_for_rows

    if is_rows_file(arguments.file) and arguments.answer is not None:
        raise UserError(f"{arguments.file} holds rows, which bring their own answers; leave out --answer.")
    if arguments.answer is not None:
        passage, kind = read_document(arguments.file), arguments.kind or "specific"
        yield from ask_for_answer(passage, arguments.answer, arguments.model, kind, arguments.n or 1)
    elif is_rows_file(arguments.file) or arguments.file == "-":
        rows = ask_for_rows(arguments.file, arguments.model, arguments.kind, arguments.n or 1)
        yield from (json.dumps(row, ensure_ascii=False) for row in rows)
    elif arguments.kind:
        raise UserError("--kind needs an answer to ask for; add --answer, or leave out --kind.")
    else:
        yield from ask_about(read_document(arguments.file), arguments.model, arguments.n or 5)
