"""Recipes for the sentences-to-question Transformer. Marian is the original Transformer among the stock classes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import GenerationConfig, MarianConfig, MarianMTModel, PreTrainedTokenizerFast

from race4qg_hf.bundled import model_source, parser_source
from race4qg_hf.data.sq_pairs import sq_pairs
from race4qg_hf.errors import UserError
from race4qg_hf.models.evidence_query import BLANK
from race4qg_hf.models.parsing import Parser
from race4qg_hf.training.assembly import SPLITS, Job, TrainerRecipe, trying_model
from race4qg_hf.training.extractor import evidence_samples
from race4qg_hf.training.family_settings import GeneratorSettings
from race4qg_hf.training.generator_tokenizer import train_tokenizer
from race4qg_hf.training.settings import refuse_unknown

Pair = tuple[torch.Tensor, torch.Tensor]  # the ids of the sentences and of the question


class GeneratorRecipe(TrainerRecipe, GeneratorSettings):
    def __post_init__(self) -> None:
        super().__post_init__()
        refuse_unknown(self.generation, vars(GenerationConfig()), "generation.")
        with trying_model(self.model, MarianConfig), torch.device("meta"):
            MarianMTModel(MarianConfig(**self.model | {"pad_token_id": 0}))

    def prepare(self, folder: Path) -> None:
        texts = self._texts()
        if self.start_from:
            tokenizer = PreTrainedTokenizerFast.from_pretrained(model_source(self.start_from))
        else:
            corpus = [text for column in texts["train"] for text in column]
            size = self.model.get("vocab_size", MarianConfig.vocab_size)
            tokenizer = train_tokenizer(corpus, size, self.subwords, self.max_source_length)
        tokenizer.save_pretrained(folder)
        for split, (sources, questions) in texts.items():
            columns = {
                "sentences": tokenizer(sources, truncation=True)["input_ids"],
                "question": tokenizer(questions, truncation=True, max_length=self.max_question_length + 1)["input_ids"],
            }
            table = pa.table({name: pa.array(ids, pa.list_(pa.int32())) for name, ids in columns.items()})
            pq.write_table(table, folder / f"{split}.parquet", compression="zstd", use_dictionary=False)

    def _texts(self) -> dict[str, tuple[list[str], list[str]]]:
        """Return each split's joined sentences and its questions. A user's own rows are all kept."""
        samples, parser = evidence_samples(self.data, self.race), Parser(parser_source(self.parser))
        texts = {}
        for split in SPLITS:
            pairs = sq_pairs(samples[split], parser, self.extractor)
            kept = [
                (s, pair) for s, pair in zip(samples[split], pairs, strict=True) if self.data or pair["in_paper_limits"]
            ]
            if not kept:
                raise UserError(f"No {split} article has 5 to 40 sentences; give the whole of RACE, or set data=.")
            texts[split] = (
                [" ".join(pair["sentences"]) for _, pair in kept],
                [BLANK.sub(" _ ", sample.question) for sample, _ in kept],
            )
        return texts

    def load(self, folder: Path) -> Job:
        tokenizer = PreTrainedTokenizerFast.from_pretrained(folder)
        train, validation = (_read_pairs(folder / f"{split}.parquet") for split in SPLITS)

        def collate(pairs: Sequence[Pair]) -> dict[str, torch.Tensor]:
            sources, questions = map(list, zip(*pairs, strict=True))
            input_ids = pad_sequence(sources, batch_first=True, padding_value=tokenizer.pad_token_id)
            labels = pad_sequence(questions, batch_first=True, padding_value=-100)
            return {"input_ids": input_ids, "attention_mask": input_ids != tokenizer.pad_token_id, "labels": labels}

        lengths = [len(source) for source, _ in train]
        return Job(
            self._model(tokenizer), tokenizer, train, validation, collate, lengths, {"extractor": self.extractor}
        )

    def _model(self, tokenizer: Any) -> MarianMTModel:
        if self.start_from:
            return MarianMTModel.from_pretrained(model_source(self.start_from), dtype=torch.float32)
        settled = {
            "vocab_size": len(tokenizer),
            "max_position_embeddings": max(self.max_source_length, self.max_question_length + 2),
            "pad_token_id": tokenizer.pad_token_id,
            "decoder_start_token_id": tokenizer.bos_token_id,
            "bos_token_id": tokenizer.bos_token_id,
            "eos_token_id": tokenizer.eos_token_id,
            "forced_eos_token_id": None,
        }
        model = MarianMTModel(MarianConfig(**self.model | settled))
        never_written = [tokenizer.pad_token_id, tokenizer.unk_token_id, tokenizer.bos_token_id]
        defaults = {"max_length": self.max_question_length + 2, "suppress_tokens": never_written}
        model.generation_config.update(**defaults | self.generation)
        return model


def _read_pairs(path: Path) -> list[Pair]:
    columns = []
    for column in pq.read_table(path).columns:
        rows = column.combine_chunks()
        ids = torch.from_numpy(rows.flatten().to_numpy().astype(np.int64))
        columns.append(ids.split(rows.value_lengths().to_pylist()))
    return list(zip(*columns, strict=True))
