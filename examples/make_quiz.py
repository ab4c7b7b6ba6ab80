"""Make a quiz on a text file, print it, and save it for Moodle."""

import argparse
from pathlib import Path

import race4qg_hf
from race4qg_hf.quiz.exports import write_quiz

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("file", type=Path)
parser.add_argument("--output", default="quiz.xml")
arguments = parser.parse_args()

quiz = race4qg_hf.make_quiz(arguments.file.read_text(encoding="utf-8"), n=3)
for item in quiz.items:
    print(item.question, "->", item.answer)
write_quiz(quiz, "moodle", arguments.output, [arguments.file])
