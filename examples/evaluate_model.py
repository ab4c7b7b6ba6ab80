"""Score AO-GAT on RACE4QG's validation split, by slice and beside the trivial baselines."""

import argparse

from transformers import pipeline

import race4qg_hf
from race4qg_hf.evaluation.report import evaluate_rows, markdown_table

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--model", default=race4qg_hf.checkpoint_path("ao-gat"))
parser.add_argument("--race", help="RACE's archive, its folder or a Hub id")
arguments = parser.parse_args()

rows = race4qg_hf.load_race4qg(split="validation", race=arguments.race)
ask = pipeline("question-generation", model=arguments.model)
predictions = [results[0]["question"] for results in ask(rows)]
print(markdown_table(evaluate_rows(rows.add_column("prediction", predictions), arguments.race)))
