"""Recipes for the evidence extractor."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from race4qg_hf.bundled import HUB_ID, model_source, parser_source
from race4qg_hf.data.embedding_cache import read_all
from race4qg_hf.data.race import read_race
from race4qg_hf.data.samples import Sample
from race4qg_hf.data.sq_pairs import LONGEST_FINAL_ANSWER, all_samples
from race4qg_hf.errors import UserError
from race4qg_hf.models.configuration_extractor import ExtractorConfig
from race4qg_hf.models.evidence_priors import PRIORS
from race4qg_hf.models.modeling_extractor import ExtractorForEvidence
from race4qg_hf.models.parsing import Parser
from race4qg_hf.models.processing_extractor import ExtractorProcessor, Reading
from race4qg_hf.models.vocabulary import SPECIAL_TOKENS, Vocabulary
from race4qg_hf.saved_models import load_extractor
from race4qg_hf.training.assembly import SPLITS, Job, TrainerRecipe, trying_model
from race4qg_hf.training.family_settings import ExtractorSettings
from race4qg_hf.training.own_data import own_samples
from race4qg_hf.training.settings import refuse_unknown


class ExtractorRecipe(TrainerRecipe, ExtractorSettings):
    def __post_init__(self) -> None:
        super().__post_init__()
        with trying_model(self.model, ExtractorConfig, settled=["sentence_size"]):
            refuse_unknown(self.model.get("prior_weights") or (), PRIORS, "model.prior_weights.")
            encoder = ExtractorConfig(**self.model).sentence_encoder
        if not (Path(encoder).is_dir() or HUB_ID.fullmatch(encoder)):
            raise UserError(f"There is no sentence encoder {encoder!r}; give a folder or a Hub id (user/name).")

    def prepare(self, folder: Path) -> None:
        config, parser = ExtractorConfig(**self.model), Parser(parser_source(self.parser))
        processor = load_extractor(model_source(self.start_from)).processor if self.start_from else None
        encoder = processor.sentence_encoder if processor else config.sentence_encoder
        samples = evidence_samples(self.data, self.race)
        readings = {split: read_all(samples[split], parser, encoder) for split in SPLITS}
        for split in SPLITS:
            _write_readings(readings[split], folder / split)
        if processor is None:
            counts = Counter(word for reading in readings["train"] for word in reading.words)
            words = [word for word, _ in counts.most_common(config.vocab_size - len(SPECIAL_TOKENS))]
            processor = ExtractorProcessor(Vocabulary(words), parser, encoder)
        processor.save_pretrained(folder)

    def load(self, folder: Path) -> Job:
        processor = ExtractorProcessor.from_pretrained(folder)
        train, validation = (_read_readings(folder / split) for split in SPLITS)
        if self.start_from:
            model = ExtractorForEvidence.from_pretrained(model_source(self.start_from))
        else:
            sizes = {"vocab_size": len(processor.vocabulary), "sentence_size": train[0].vectors.size(1)}
            model = ExtractorForEvidence(ExtractorConfig(**self.model | sizes))
        lengths = [len(reading.vectors) + len(reading.words) for reading in train]
        return Job(model, processor, train, validation, processor.pad, lengths, {"parser": processor.parser.name})


def evidence_samples(data: str | None, race: str | None) -> dict[str, list[Sample]]:
    """Return the user's own rows, or else all of RACE's questions, by split."""
    if data:
        return own_samples(data)
    articles = read_race(race)
    return {split: all_samples(articles[split]) for split in SPLITS}


def _write_readings(readings: Sequence[Reading], stem: Path) -> None:
    passages = {id(reading.vectors): reading.vectors for reading in readings}
    numbers = {key: number for number, key in enumerate(passages)}
    tensors = {
        "vectors": torch.cat(list(passages.values())),
        "sentence_counts": torch.tensor([len(vectors) for vectors in passages.values()]),
        "priors": torch.cat([reading.priors for reading in readings]),
    }
    save_file(tensors, stem.with_suffix(".safetensors"))
    rows = [(numbers[id(reading.vectors)], reading.words[:LONGEST_FINAL_ANSWER]) for reading in readings]
    stem.with_suffix(".json").write_text(json.dumps(rows), encoding="utf-8")


def _read_readings(stem: Path) -> list[Reading]:
    tensors = load_file(stem.with_suffix(".safetensors"))
    rows = json.loads(stem.with_suffix(".json").read_text(encoding="utf-8"))
    vectors = tensors["vectors"].split(tensors["sentence_counts"].tolist())
    priors = tensors["priors"].split([len(vectors[passage]) for passage, _ in rows])
    return [Reading((), vectors[passage], prior, words) for (passage, words), prior in zip(rows, priors, strict=True)]
