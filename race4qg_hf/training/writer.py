"""Recipes for the writer: a LoRA adapter on a pretrained T5."""

import random
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import torch
from peft import LoraConfig, PeftConfig, PeftModel, get_peft_model
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, BatchEncoding
from transformers.models.t5.modeling_t5 import T5Attention, T5LayerNorm

from race4qg_hf.bundled import checkpoint_path, model_source
from race4qg_hf.data.race import read_race
from race4qg_hf.models.hardware import best_device, fastest_dtype
from race4qg_hf.models.parsing import Parser
from race4qg_hf.training.assembly import SPLITS, Job, TrainerRecipe
from race4qg_hf.training.drafting_adapter import put_on_top, with_drafting_adapter
from race4qg_hf.training.family_settings import WriterSettings
from race4qg_hf.training.own_data import own_samples
from race4qg_hf.training.recipes import RECIPES
from race4qg_hf.training.settings import refuse_unknown
from race4qg_hf.training.writer_items import (
    Lesson,
    classroom_lessons,
    own_lessons,
    plain_lessons,
    race_lessons,
    read_records,
)
from race4qg_hf.training.writer_tasks import training_pairs

CLASSROOM_ITEMS, PLAIN_ITEMS = RECIPES / "classroom-items.jsonl.gz", RECIPES / "plain-items.jsonl.gz"
SUMMARY_ITEMS = RECIPES / "summary-items.jsonl.gz"
REHEARSED = 16  # one passage of the plain items in this many
LONGEST_PROMPT, LONGEST_TARGET = 512, 72  # tokens
VALIDATION_PAIRS = 2000
HELD_OUT = 100  # one passage of the plain items in this many


class WriterRecipe(TrainerRecipe, WriterSettings):
    def __post_init__(self) -> None:
        super().__post_init__()
        refuse_unknown(self.lora, [option.name for option in fields(LoraConfig)], "lora.")

    def prepare(self, folder: Path) -> None:
        parser = Parser(checkpoint_path("parser"))
        lessons: dict[str, Iterable[Lesson]]
        if self.data:
            lessons = {split: own_lessons(samples, parser) for split, samples in own_samples(self.data).items()}
        elif self.plain_items or self.summary_items:
            records = read_records(PLAIN_ITEMS)
            records = [*records[::REHEARSED], *read_records(SUMMARY_ITEMS)] if self.summary_items else records
            records = records[:: self.one_in]
            train = [record for number, record in enumerate(records) if number % HELD_OUT]
            lessons = {"train": plain_lessons(train), "validation": plain_lessons(records[::HELD_OUT])}
        else:
            race, step = read_race(self.race), self.one_in
            lessons = {
                "train": [
                    *race_lessons(race["train"][::step], parser, convert=True),
                    *classroom_lessons(read_records(CLASSROOM_ITEMS)[::step], parser),
                ],
                "validation": race_lessons(race["validation"][::step], parser, convert=False),
            }
        chance = random.Random(0)
        for split, found in lessons.items():
            rows = [
                {"task": task, "prompt": prompt, "target": target}
                for lesson in found
                for task, (prompt, target) in training_pairs(lesson, chance)
                if task in self.tasks
            ]
            if split == "validation":
                rows = chance.sample(rows, min(len(rows), VALIDATION_PAIRS))
            print(f"{split}: {dict(Counter(row['task'] for row in rows))}", file=sys.stderr)
            pq.write_table(
                pa.Table.from_pylist(rows), folder / f"{split}.parquet", compression="zstd", compression_level=9
            )

    def load(self, folder: Path) -> Job:
        adapter = model_source(self.start_from) if self.start_from else None
        name = PeftConfig.from_pretrained(adapter).base_model_name_or_path if adapter else self.backbone
        tokenizer = AutoTokenizer.from_pretrained(name, split_special_tokens=True)
        backbone = _backbone(name, mixed=bool(self.training.get("bf16")))
        if adapter:
            model = PeftModel.from_pretrained(backbone, adapter, is_trainable=True)
            model = with_drafting_adapter(model, adapter, self.drafting_rank) if self.drafting_rank else model
        else:
            model = get_peft_model(backbone, LoraConfig(task_type="SEQ_2_SEQ_LM", **self.lora))
        for module in model.modules():
            if hasattr(module, "cast_input_dtype_enabled"):
                module.cast_input_dtype_enabled = False  # autocast would only cast it back

        def collate(rows: list[dict[str, str]]) -> BatchEncoding:
            options = {"padding": True, "truncation": True, "pad_to_multiple_of": 8, "return_tensors": "pt"}
            batch = tokenizer([row["prompt"] for row in rows], max_length=LONGEST_PROMPT, **options)
            targets = tokenizer([row["target"] for row in rows], max_length=LONGEST_TARGET, **options)
            batch["labels"] = targets["input_ids"].masked_fill(targets["attention_mask"] == 0, -100)
            return batch

        train, validation = (pq.read_table(folder / f"{split}.parquet").to_pylist() for split in SPLITS)
        lengths = [len(row["prompt"]) for row in train]
        facts = {"backbone": name, "tasks": Counter(row["task"] for row in train)}
        return Job(model, None, train, validation, collate, lengths, facts)

    def after_saving(self, job: Job, folder: Path) -> None:
        if self.drafting_rank and self.start_from:
            put_on_top(model_source(self.start_from), folder)


def _backbone(name: str, mixed: bool) -> Any:
    """Load a frozen T5 with the same arithmetic in fewer kernels, and without dropout: one pass does not overfit."""
    dtype = fastest_dtype(best_device()) if mixed else torch.float32
    model = AutoModelForSeq2SeqLM.from_pretrained(name, dtype=dtype, dropout_rate=0.0, use_cache=False).to(dtype)
    for module in list(model.modules()):
        for child_name, child in module.named_children():
            if isinstance(child, T5LayerNorm):
                fused = torch.nn.RMSNorm(len(child.weight), child.variance_epsilon)
                fused.weight = child.weight
                setattr(module, child_name, fused)
            elif type(child).__name__ == "NewGELUActivation":
                setattr(module, child_name, torch.nn.GELU("tanh"))
        if isinstance(module, T5Attention) and module.has_relative_attention_bias:
            _make_bias_contiguous(module)
    return model


def _make_bias_contiguous(attention: Any) -> None:
    """The fused attention kernels refuse T5's transposed position bias."""
    compute_bias = attention.compute_bias
    attention.compute_bias = lambda *args, **kwargs: compute_bias(*args, **kwargs).contiguous()
