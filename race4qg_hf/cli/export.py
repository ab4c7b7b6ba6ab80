"""Write a saved, perhaps edited, quiz in another format."""

import argparse
import sys

from race4qg_hf.cli.options import input_paths
from race4qg_hf.quiz.exports import FORMATS, check_destination, choose_format, write_quiz
from race4qg_hf.quiz.schema import Quiz


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("quiz", metavar="QUIZ.json", help="a quiz saved with `--format json`; - is standard input")
    add_output_arguments(parser)


def add_output_arguments(parser: argparse.ArgumentParser) -> None:
    """The options of every command that writes a quiz."""
    parser.add_argument("--format", choices=FORMATS, help="default: what the output's extension names, or text")
    parser.add_argument("-o", "--output", metavar="OUT", help="the file to write (default: standard output)")


def run(arguments: argparse.Namespace) -> None:
    format = choose_format(arguments.format, arguments.output)
    inputs = input_paths(arguments.quiz)
    check_destination(format, arguments.output, inputs)
    quiz = Quiz.read(sys.stdin.buffer) if arguments.quiz == "-" else Quiz.load(arguments.quiz)
    write_quiz(quiz, format, arguments.output, inputs)
