"""Recipes for AO-GAT."""

import random
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import torch
from safetensors.numpy import load_file, save_file
from transformers import GenerationConfig

from race4qg_hf.bundled import model_source, parser_source
from race4qg_hf.data.parse_cache import parse_all, tokenize_all
from race4qg_hf.data.questions import is_cloze, without_source_phrase
from race4qg_hf.data.race import read_race
from race4qg_hf.data.samples import Sample, converted_samples, parse_samples, race_samples
from race4qg_hf.data.vectors import word_vectors
from race4qg_hf.data.vocabulary import ranked_words
from race4qg_hf.errors import UserError
from race4qg_hf.models.configuration_ao_gat import AoGatConfig
from race4qg_hf.models.evidence_query import BLANK
from race4qg_hf.models.hardware import best_device
from race4qg_hf.models.modeling_ao_gat import AoGatForQuestionGeneration
from race4qg_hf.models.parsing import Parse, Parser
from race4qg_hf.models.processing_ao_gat import AoGatProcessor, Encoding, Example
from race4qg_hf.models.tagging import AnswerTagger
from race4qg_hf.models.vocabulary import SPECIAL_TOKENS, UNKNOWN, Vocabulary
from race4qg_hf.models.words import fold, is_content
from race4qg_hf.training.assembly import SPLITS, Job, TrainerRecipe, trying_model
from race4qg_hf.training.family_settings import AoGatSettings
from race4qg_hf.training.own_data import own_samples
from race4qg_hf.training.settings import refuse_unknown

EMBEDDINGS_FILE = "embeddings.safetensors"
EMBEDDING_SCALE = 0.4  # the standard deviation of GloVe's values
ROWS_AT_ONCE = 64
PARSE_COLUMNS = ("tokens", "heads", "sentence_starts")


class AoGatRecipe(TrainerRecipe, AoGatSettings):
    read_after_preparing: ClassVar[tuple[str, ...]] = (
        *TrainerRecipe.read_after_preparing,
        *("family", "processor.*", "tag_threshold", "only_kind", "question_words"),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        refuse_unknown(self.processor, AoGatProcessor.options, "processor.")
        refuse_unknown(self.generation, vars(GenerationConfig()), "generation.")
        with trying_model(self.model, AoGatConfig):
            AoGatConfig(**self.model)

    def prepare(self, folder: Path) -> None:
        known = AoGatProcessor.from_pretrained(model_source(self.start_from)) if self.start_from else None
        parser = known.parser if known else Parser(parser_source(self.parser))
        samples = own_samples(self.data) if self.data else self._race_samples(parser)
        splits = {split: parse_samples(found, parser) for split, found in samples.items()}
        for split, found in samples.items():
            for sample, example in zip(found, splits[split], strict=True):
                example.kind = "cloze" if is_cloze(sample.question) else example.kind
            _write_examples([example for example in splits[split] if example.passage.tokens], folder / split)
        (known or self._new_processor(splits["train"], parser, folder)).save_pretrained(folder)

    def _race_samples(self, parser: Parser) -> dict[str, list[Sample]]:
        race = read_race(self.race)
        train = race_samples(race["train"])
        if self.converted_rows:
            train += converted_samples(race["train"], parser)
        if self.cloze_rows:
            train += [
                replace(s, question=BLANK.sub(" _ ", s.question)) for s in race_samples(race["train"], cloze=True)
            ]
        if self.kind_rate:  # a specific question stands without "according to the passage"
            train = [
                replace(s, question=without_source_phrase(s.question)) if s.kind == "specific" else s for s in train
            ]
        return {"train": train, "validation": race_samples(race["validation"])}

    def _new_processor(self, examples: Sequence[Example], parser: Parser, folder: Path) -> AoGatProcessor:
        config = AoGatConfig(**self.model)
        special = len(SPECIAL_TOKENS)
        passages = {id(example.passage): example.passage for example in examples}.values()
        questions = ((example.passage, example.question or ()) for example in examples)
        spellings = ranked_words(passages, questions, config.decoder_vocab_size - special)
        words = [fold(spelling) for spelling in spellings[: max(config.vocab_size, self.tag_words)]]
        vectors = word_vectors(self.vectors, words)
        if vectors.shape[1] < config.embedding_size:
            raise UserError(f"{self.vectors} is {vectors.shape[1]} wide; set model.embedding_size to that or less.")

        vocabulary = Vocabulary(spellings[: config.vocab_size - special])
        embeddings = vectors[: len(vocabulary) - special, : config.embedding_size]
        embeddings = embeddings * EMBEDDING_SCALE / embeddings[embeddings.any(axis=1)].std()
        save_file({"words": np.ascontiguousarray(embeddings, dtype=np.float16)}, folder / EMBEDDINGS_FILE)
        rows = [row for row, word in enumerate(words[: self.tag_words]) if is_content(word) and vectors[row].any()]
        rows = [row for row in rows if words[row].isalpha()]  # numbers are all alike, and match only themselves
        tagger = AnswerTagger([words[row] for row in rows], vectors[rows, : self.tag_dimensions], self.tag_threshold)
        return AoGatProcessor(vocabulary, tagger, parser, config.decoder_vocab_size)

    def read_prepared(self, folder: Path) -> tuple[AoGatProcessor, list[Example], list[Example]]:
        """Return the processor, with this recipe's options, and the training and validation examples."""
        processor = saved = AoGatProcessor.from_pretrained(folder)
        if not self.start_from:
            saved.tagger.threshold = self.tag_threshold
            parts = saved.vocabulary, saved.tagger, saved.parser, saved.decoder_vocab_size
            processor = AoGatProcessor(*parts, **self.processor)
        train, validation = (
            [example for example in _read_examples(folder / split) if self.only_kind in (None, example.kind)]
            for split in SPLITS
        )
        if not (train and validation):
            raise UserError(f"only_kind={self.only_kind} leaves no training or no validation rows; remove it.")
        return processor, train, validation

    def load(self, folder: Path) -> Job:
        processor, train, validation = self.read_prepared(folder)
        chance = random.Random(0)
        for example in validation:
            example.kind = example.kind if self.kind_rate else None
        for example in train:
            example.kind = example.kind if example.kind == "cloze" or chance.random() < self.kind_rate else None

        started = time.process_time()
        encoded = [[_packed(processor.encode(example)) for example in split] for split in (train, validation)]
        if processor.feature_encoder:
            processor.features.keep([sentence for split in encoded for row in split for sentence in row.sentences])
        facts = {"parser": processor.parser.name, "encoding_cpu_seconds": round(time.process_time() - started, 1)}
        lengths = list(map(processor.cost, train))
        return Job(self._model(processor, folder), processor, encoded[0], encoded[1], processor.pad, lengths, facts)

    def ask(self, pairs: Sequence[tuple[str, str]]) -> list[str]:
        """Have the finished model write a question for each passage and answer, with their parses from the cache."""
        processor = AoGatProcessor.from_pretrained(self.output_dir)
        model = AoGatForQuestionGeneration.from_pretrained(self.output_dir).to(best_device())
        examples = parse_pairs(pairs, processor.parser)
        questions: list[str] = []
        for first in range(0, len(examples), ROWS_AT_ONCE):
            batch = examples[first : first + ROWS_AT_ONCE]
            encodings = [processor.encode(example) for example in batch]
            sequences = model.generate(**processor.pad(encodings).to(model.device))
            questions += map(processor.decode, sequences.tolist(), batch, encodings)
        return questions

    def _model(self, processor: AoGatProcessor, folder: Path) -> AoGatForQuestionGeneration:
        if self.start_from:
            return AoGatForQuestionGeneration.from_pretrained(model_source(self.start_from), dtype=torch.float32)
        settled: dict[str, Any] = {"vocab_size": len(processor.vocabulary)}
        if processor.feature_encoder:
            settled["feature_size"] = processor.features.size
        if self.question_words:
            ids = set(processor.vocabulary.encode(map(fold, self.question_words))) - {UNKNOWN}
            settled["question_word_ids"] = sorted(index for index in ids if index < processor.decoder_vocab_size)
        model = AoGatForQuestionGeneration(AoGatConfig(**self.model | settled))
        model.generation_config.update(**self.generation)
        vectors = torch.from_numpy(load_file(folder / EMBEDDINGS_FILE)["words"]).float()
        with torch.no_grad():
            words = model.encoder.words.weight[len(SPECIAL_TOKENS) :]
            words.copy_(torch.where(vectors.any(dim=1, keepdim=True), vectors, words))
        return model


def parse_pairs(pairs: Sequence[tuple[str, str]], parser: Parser) -> list[Example]:
    passages, answers = zip(*pairs, strict=True)
    return list(map(Example, parse_all(parser, passages), tokenize_all(parser, answers)))


def _packed(encoding: Encoding) -> Encoding:
    """Hold the inputs in arrays, since every example's are kept for all the epochs."""
    inputs: dict[str, Any] = {name: np.array(ids, dtype=np.int32) for name, ids in encoding.inputs.items()}
    return replace(encoding, inputs=inputs)


def _write_examples(examples: Sequence[Example], stem: Path) -> None:
    passages = {id(example.passage): example.passage for example in examples}
    numbers = {key: number for number, key in enumerate(passages)}
    tables = {
        "passages": [{name: getattr(passage, name) for name in PARSE_COLUMNS} for passage in passages.values()],
        "questions": [vars(example) | {"passage": numbers[id(example.passage)]} for example in examples],
    }
    for name, rows in tables.items():
        path = f"{stem}-{name}.parquet"
        pq.write_table(pa.Table.from_pylist(rows), path, compression="zstd", dictionary_pagesize_limit=1 << 24)


def _read_examples(stem: Path) -> list[Example]:
    passages = [Parse(**row) for row in pq.read_table(f"{stem}-passages.parquet").to_pylist()]
    rows = pq.read_table(f"{stem}-questions.parquet").to_pylist()
    return [Example(**row | {"passage": passages[row["passage"]]}) for row in rows]
