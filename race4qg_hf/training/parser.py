"""Train the compact Stanza pipeline with Stanza's own trainers."""

import contextlib
import json
import shutil
from pathlib import Path
from typing import Any

import torch
from stanza.models import parser, tagger, tokenizer

from race4qg_hf.training.family_settings import ParserSettings
from race4qg_hf.training.treebank import HEAD, SPLITS, read_treebank, write_characters, write_conllu

TRAINERS = {"tokenizer": tokenizer, "tagger": tagger, "parser": parser}
# Stanza stores its paths in the model, so the trainers run inside the work folder, on relative names.
FILES = {
    "tokenizer": {
        "txt_file": "train.txt",
        "label_file": "train.labels",
        "dev_txt_file": "dev.txt",
        "dev_label_file": "dev.labels",
        "dev_conll_gold": "dev.conllu",
        "mwt_json_file": "multiword.json",
    },
    "tagger": {"train_file": "train.conllu", "eval_file": "dev.conllu"},
    "parser": {"train_file": "train.tagged.conllu", "eval_file": "dev.tagged.conllu"},
}


class ParserRecipe(ParserSettings):
    def run(self) -> None:
        self.check_resources()
        options = {stage: getattr(self, stage) for stage in TRAINERS}
        uas = train_parser(Path(self.treebank or ""), options, Path(self.output_dir).resolve())
        print(f"Test UAS on gold tokens: {uas:.2f}")


def train_parser(treebank: Path, options: dict[str, dict[str, Any]], output_dir: Path) -> float:
    """Write the three models to `output_dir`; return the test UAS on gold tokens. Finished stages are skipped."""
    work = output_dir / "work"
    work.mkdir(parents=True, exist_ok=True)
    for split in SPLITS:
        sentences = read_treebank(treebank, split)
        write_conllu(sentences, work / f"{split}.conllu")
        write_characters(sentences, work / f"{split}.txt", work / f"{split}.labels")
    (work / "multiword.json").write_text("[]", encoding="utf-8")
    with contextlib.chdir(work):
        _train_stage("tokenizer", options)
        _train_stage("tagger", options)
        for split in SPLITS:  # the parser learns from the tags that it will be given in use
            _predict("tagger", options, f"{split}.conllu", f"{split}.tagged.conllu")
        _train_stage("parser", options)
        _predict("parser", options, "test.tagged.conllu", "parsed-test.conllu")
    for stage in TRAINERS:
        _save_half_precision(work / f"{stage}.pt", output_dir / f"{stage}.pt")
    (output_dir / "resources.json").write_text(json.dumps({"en": {}}), encoding="utf-8")
    gold, parsed = (
        [row[HEAD] for sentence in read_treebank(folder, "test") for row in sentence] for folder in (treebank, work)
    )
    shutil.rmtree(work)
    return 100 * sum(a == b for a, b in zip(gold, parsed, strict=True)) / len(gold)


def _run(stage: str, options: dict[str, Any]) -> None:
    options = {"lang": "en", "shorthand": "en_ewt", "save_dir": ".", "save_name": f"{stage}.pt", **options}
    arguments = []
    for name, value in options.items():
        arguments += [f"--{name}"] if value is True else [f"--{name}", str(value)]
    TRAINERS[stage].main(arguments)


def _train_stage(stage: str, options: dict[str, dict[str, Any]]) -> None:
    finished = Path(f"{stage}.finished")
    if not finished.exists():
        _run(stage, FILES[stage] | options[stage])
        finished.touch()


def _predict(stage: str, options: dict[str, dict[str, Any]], source: str, target: str) -> None:
    _run(stage, options[stage] | {"mode": "predict", "eval_file": source, "output_file": target})


def _save_half_precision(source: Path, target: Path) -> None:
    checkpoint = torch.load(source, weights_only=True)
    checkpoint["model"] = {
        name: weight.half() if weight.is_floating_point() else weight for name, weight in checkpoint["model"].items()
    }
    torch.save(checkpoint, target)
