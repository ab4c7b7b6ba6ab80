"""Write a quiz on each text."""

import argparse
import sys
from pathlib import Path

from race4qg_hf.cli.export import add_output_arguments
from race4qg_hf.cli.options import add_model_argument, input_paths
from race4qg_hf.errors import UserError
from race4qg_hf.quiz.exports import FORMATS, check_destination, choose_format, write_quiz
from race4qg_hf.quiz.request import USUAL_SKILLS, make_request
from race4qg_hf.quiz.schema import ITEM_TYPES, SKILLS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", metavar="FILE", nargs="+", help="text, Markdown, HTML, PDF or DOCX; a folder; - is standard input"
    )
    parser.add_argument("-n", type=int, default=5, help="items in each quiz (default: 5)")
    parser.add_argument(
        "--type",
        metavar="T",
        action="append",
        help=f"{', '.join(ITEM_TYPES)} or mixed; several may be named (default: mcq)",
    )
    parser.add_argument(
        "--skill", metavar="S", action="append", help=f"{', '.join(SKILLS)} (default: {', '.join(USUAL_SKILLS)})"
    )
    add_output_arguments(parser)
    add_model_argument(parser)
    parser.add_argument("--seed", type=int, default=0, help="another seed gives another quiz (default: 0)")
    parser.add_argument("--show-rejected", action="store_true", help="also list rejected candidates, with the reasons")
    parser.epilog = "With several texts, OUT is a folder, which gets one quiz for each."


def run(arguments: argparse.Namespace) -> int:
    from race4qg_hf.inputs.documents import find_documents

    make_request(arguments.n, arguments.type, arguments.skill, arguments.model)
    files = find_documents(arguments.files)
    several = len(files) > 1 or files != arguments.files or Path(arguments.output or "-").is_dir()
    format = choose_format(arguments.format, None if several else arguments.output)
    outputs = _outputs(files, format, arguments.output) if several else [arguments.output]
    inputs = input_paths(*files)
    for output in outputs:
        check_destination(format, output, inputs)
    failed = False
    for file, output in zip(files, outputs, strict=True):
        try:
            passage = _read(file)
        except UserError as error:
            print(f"race4qg: {error}", file=sys.stderr)
            failed = True
            continue
        failed |= not _write(passage, file if several else None, format, output, arguments)
    return int(failed)


def _read(file: str) -> str:
    from race4qg_hf.inputs.documents import read_document
    from race4qg_hf.inputs.passage import check_passage
    from race4qg_hf.inputs.sources import source_name

    passage = read_document(file)
    try:
        check_passage(passage)
    except UserError as error:
        raise UserError(f"{source_name(file)}: {error}") from error
    return passage


def _write(passage: str, label: str | None, format: str, output: str | None, arguments: argparse.Namespace) -> bool:
    from race4qg_hf.quiz.making import make_quiz

    quiz = make_quiz(
        passage, arguments.n, arguments.type, arguments.skill, arguments.model, arguments.seed, arguments.show_rejected
    )
    if label:
        quiz.title = quiz.title or Path(label).stem
        print(f"{label}: {len(quiz.items)} items", file=sys.stderr)
    try:
        write_quiz(quiz, format, output)
    except UserError as error:
        print(f"race4qg: {f'{label}: ' if label else ''}{error}", file=sys.stderr)
        return False
    return True


def _outputs(files: list[str], format: str, folder: str | None) -> list[str | None]:
    """Name a file in `folder` for each text, numbering those whose names would be the same."""
    if folder in (None, "-"):
        if format != "text" and len(files) > 1:
            raise UserError(f"Several {format} quizzes can't share standard output; add -o FOLDER.")
        return [None] * len(files)
    target = Path(folder or "")
    if target.is_file() or (target.suffix and not target.is_dir()):
        raise UserError(f"Each text gets a quiz of its own, so -o names a folder, not {folder}; add --format too.")
    target.mkdir(parents=True, exist_ok=True)
    names: dict[str, str] = {}
    for file in files:
        name = stem = f"{'stdin' if file == '-' else Path(file).stem}-quiz"
        number = 1
        while name.casefold() in names:
            number += 1
            name = f"{stem}-{number}"
        names[name.casefold()] = str(target / f"{name}{FORMATS[format].extension}")
    return list(names.values())
