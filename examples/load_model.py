"""Ask a question with the Auto classes and with the pipeline. Without race4qg, add trust_remote_code=True."""

import argparse

from transformers import AutoModelForSeq2SeqLM, AutoProcessor, pipeline

import race4qg_hf

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--model", default=race4qg_hf.checkpoint_path("ao-gat"))
arguments = parser.parse_args()

row = {"passage": "Nora opened her bakery in 1970. She sold rye bread to the fishermen.", "answer": "rye bread"}

model = AutoModelForSeq2SeqLM.from_pretrained(arguments.model)
processor = AutoProcessor.from_pretrained(arguments.model)
sequences = model.generate(**processor(**row))
print(processor.batch_decode(sequences, [row])[0])

ask = pipeline("question-generation", model=arguments.model)
for result in ask(row, num_return_sequences=3):
    print(f"{result['score']:.2f} {result['question']}")
