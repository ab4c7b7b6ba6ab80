"""Push a model and its processor to a private repository, and load them back. Log in first: hf auth login."""

import argparse

from transformers import AutoModel, AutoProcessor, pipeline

import race4qg_hf

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("repo_id", help="USER/NAME")
parser.add_argument("--model", default=race4qg_hf.checkpoint_path("ao-gat"))
arguments = parser.parse_args()

AutoModel.from_pretrained(arguments.model).push_to_hub(arguments.repo_id)
AutoProcessor.from_pretrained(arguments.model).push_to_hub(arguments.repo_id)

ask = pipeline("question-generation", model=arguments.repo_id)
print(ask({"passage": "Nora opened her bakery in 1970.", "answer": "in 1970"})[0]["question"])
