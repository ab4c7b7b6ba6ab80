"""Fine-tune AO-GAT on RACE4QG with the stock Trainer, and no recipe."""

import argparse

from transformers import AutoModel, AutoProcessor, Trainer, TrainingArguments

import race4qg_hf

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--model", default=race4qg_hf.checkpoint_path("ao-gat"))
parser.add_argument("--race", help="RACE's archive, its folder or a Hub id")
parser.add_argument("--output", default="runs/plain-trainer")
parser.add_argument("--push", metavar="REPO_ID", help="also push the result, privately")
arguments = parser.parse_args()

data = race4qg_hf.load_race4qg(race=arguments.race)
processor = AutoProcessor.from_pretrained(arguments.model)
trainer = Trainer(
    model=AutoModel.from_pretrained(arguments.model),
    args=TrainingArguments(
        arguments.output,
        num_train_epochs=1,
        learning_rate=2e-4,
        per_device_train_batch_size=32,
        remove_unused_columns=False,  # the collator reads the rows' text and parses
        prediction_loss_only=True,
        hub_model_id=arguments.push,
        hub_private_repo=True,
    ),
    data_collator=processor.collate,
    train_dataset=data["train"],
    eval_dataset=data["validation"],
    processing_class=processor,
)
trainer.train()
print(f"Validation loss: {trainer.evaluate()['eval_loss']:.3f}")
trainer.save_model()
if arguments.push:
    trainer.push_to_hub()
