"""The `datasets` builder that derives RACE4QG and its variants from RACE."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import datasets
from datasets import Features, List, Value

from race4qg_hf.bundled import PACKAGE, checkpoint_path
from race4qg_hf.data.leakage import seen_in_train
from race4qg_hf.data.race import Race, race_fingerprint
from race4qg_hf.data.samples import Sample, converted_samples, parse_samples, race_samples
from race4qg_hf.data.sq_pairs import all_samples, sq_pairs
from race4qg_hf.models.parsing import Parser
from race4qg_hf.models.tagging import TAGGER_FILE, AnswerTagger
from race4qg_hf.models.words import fold

TEXT, NUMBER = Value("string"), Value("int32")
COMMON_FEATURES = {
    "race_id": TEXT,
    "question_index": NUMBER,
    "level": TEXT,
    "kind": TEXT,
    "seen_in_train": Value("bool"),
    "passage": TEXT,
    "answer": TEXT,
    "question": TEXT,
}
PARSED_FEATURES = {
    "tokens": List(TEXT),
    "starts": List(NUMBER),
    "heads": List(NUMBER),
    "relations": List(TEXT),
    "pos": List(TEXT),
    "sentence_starts": List(NUMBER),
    "answer_tags": List(Value("int8")),
    "answer_tokens": List(TEXT),
    "question_tokens": List(TEXT),
}
SQ_FEATURES = {
    "final_answer": TEXT,
    "sentences": List(TEXT),
    "sentence_offsets": List(NUMBER),
    "sentence_scores": List(Value("float32")),
    "extractor": TEXT,
    "in_paper_limits": Value("bool"),
}

Rows = Iterator[tuple[Sample, dict[str, Any]]]  # each sample with its configuration's own columns


@dataclass(frozen=True)
class Variant:
    """One configuration of the data set."""

    description: str
    features: dict[str, Any]
    rows: Callable[[Race, str, Parser], Rows]
    model_files: tuple[str, ...]  # the bundled files that its rows depend on, under checkpoints/


def _parsed_rows(samples: list[Sample], parser: Parser) -> Rows:
    tagger = AnswerTagger.load(Path(checkpoint_path("ao-gat")))
    for sample, example in zip(samples, parse_samples(samples, parser), strict=True):
        tags = tagger([fold(token) for token in example.passage.tokens], [fold(token) for token in example.answer])
        columns = {"answer_tags": tags, "answer_tokens": example.answer, "question_tokens": example.question}
        yield (
            sample,
            {name: columns[name] if name in columns else getattr(example.passage, name) for name in PARSED_FEATURES},
        )


def _default_rows(race: Race, split: str, parser: Parser) -> Rows:
    return _parsed_rows(race_samples(race[split]), parser)


def _extended_rows(race: Race, split: str, parser: Parser) -> Rows:
    converted = converted_samples(race[split], parser) if split == "train" else []
    for samples, flag in ((race_samples(race[split]), False), (converted, True)):
        yield from ((sample, columns | {"converted": flag}) for sample, columns in _parsed_rows(samples, parser))


def _sq_rows(race: Race, split: str, parser: Parser) -> Rows:
    samples = all_samples(race[split])
    return zip(samples, sq_pairs(samples, parser), strict=True)


VARIANTS = {
    "default": Variant("RACE's standard questions", PARSED_FEATURES, _default_rows, (f"ao-gat/{TAGGER_FILE}",)),
    "extended": Variant(
        "RACE's standard questions and, in train, cloze stems turned into questions",
        PARSED_FEATURES | {"converted": Value("bool")},
        _extended_rows,
        (f"ao-gat/{TAGGER_FILE}",),
    ),
    "sq_pairs": Variant(
        "Each of RACE's questions with the five sentences that the bundled extractor finds for it",
        SQ_FEATURES,
        _sq_rows,
        ("extractor/model.safetensors", "extractor/config.json"),
    ),
}


class Race4qg(datasets.GeneratorBasedBuilder):
    """Call it directly, as `load_race4qg` does: `load_dataset` no longer runs builders from scripts."""

    def __init__(self, name: str, race: Race, parser: Parser, **kwargs: Any) -> None:
        self.race, self.parser, self.variant = race, parser, VARIANTS[name]
        self.fingerprint = self._fingerprint()
        # The library's cache knows a data set by its configuration's name alone.
        super().__init__(config_name=f"{name}-{self.fingerprint}", **kwargs)

    def _fingerprint(self) -> str:
        """Hash everything that the rows depend on: RACE, the parser, the bundled models and the code."""
        code = [path for folder in ("data", "models") for path in sorted((PACKAGE / folder).glob("*.py"))]
        digest = hashlib.sha256(f"{race_fingerprint(self.race)} {self.parser.name}".encode())
        for path in code + [PACKAGE / "checkpoints" / name for name in self.variant.model_files]:
            digest.update(path.read_bytes())
        return digest.hexdigest()[:16]

    def _info(self) -> datasets.DatasetInfo:
        features = Features(COMMON_FEATURES | self.variant.features)
        return datasets.DatasetInfo(description=self.variant.description, features=features)

    def _split_generators(self, dl_manager: Any) -> list[datasets.SplitGenerator]:
        return [datasets.SplitGenerator(split, gen_kwargs={"split": split}) for split in self.race]

    def _generate_examples(self, split: str) -> Iterator[tuple[int, dict[str, Any]]]:
        articles = {article.race_id: article for article in self.race[split]}
        seen = dict.fromkeys(articles, True)
        if split != "train":
            passages = [article.passage for article in articles.values()]
            seen = dict(zip(articles, seen_in_train(passages, (a.passage for a in self.race["train"])), strict=True))
        for index, (sample, columns) in enumerate(self.variant.rows(self.race, split, self.parser)):
            derived = {
                "level": articles[sample.race_id].level,
                "kind": sample.kind,
                "seen_in_train": seen[sample.race_id],
            }
            yield index, vars(sample) | derived | columns
