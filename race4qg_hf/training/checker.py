"""Recipes for the checker: two linear heads, fitted to labelled drafts."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.numpy import save_file
from safetensors.torch import load_file
from sklearn.metrics import roc_auc_score
from tqdm.auto import tqdm

from race4qg_hf.hub.cards import SCORES_FILE
from race4qg_hf.models.configuration_checker import OPTION_LABELS, STEM_LABELS, CheckerConfig
from race4qg_hf.models.modeling_checker import CheckerForItems
from race4qg_hf.quiz.checker import Case, option_features, stem_features
from race4qg_hf.quiz.t5_encoder import T5Encoder
from race4qg_hf.quiz.text import Text
from race4qg_hf.training.assembly import SPLITS, Job, TrainerRecipe, trying_model
from race4qg_hf.training.family_settings import CheckerSettings
from race4qg_hf.training.recipes import RECIPES
from race4qg_hf.training.run_folder import write_json
from race4qg_hf.training.writer_items import read_records

LABELLED_DRAFTS = RECIPES / "labelled-drafts.jsonl.gz"
HELD_OUT = 8  # one passage in this many

Example = dict[str, torch.Tensor]  # one draft's rows of the model's inputs


class CheckerRecipe(TrainerRecipe, CheckerSettings):
    def __post_init__(self) -> None:
        super().__post_init__()
        with trying_model(self.model, CheckerConfig, settled=["hidden_size"]):
            CheckerConfig(**self.model)

    def prepare(self, folder: Path) -> None:
        encoder, records = T5Encoder(CheckerConfig(**self.model).text_encoder), read_records(LABELLED_DRAFTS)
        train = [record for number, record in enumerate(records) if number % HELD_OUT]
        for split, chosen in zip(SPLITS, (train, records[::HELD_OUT]), strict=True):
            save_file(_columns(encoder, chosen), folder / f"{split}.safetensors")

    def load(self, folder: Path) -> Job:
        train, validation = (load_file(folder / f"{split}.safetensors") for split in SPLITS)
        model = CheckerForItems(CheckerConfig(**self.model, hidden_size=train["options"].size(1)))
        model.standardise(train["stems"], train["options"])
        facts = {"backbone": model.config.text_encoder, "data": "model-labelled drafts"}
        return Job(model, None, _examples(train), _examples(validation), _collate, [1] * len(train["stems"]), facts)

    def after_saving(self, job: Job, folder: Path) -> None:
        write_json(folder / SCORES_FILE, {"Held-out drafts, area under the ROC curve": _areas(job)})


def _columns(encoder: T5Encoder, records: Sequence[dict[str, Any]]) -> dict[str, np.ndarray]:
    columns: dict[str, list[Any]] = {name: [] for name in ("stems", "labels", "options", "option_labels", "counts")}
    for record in tqdm(records, desc="read", unit="passage"):
        text = Text(record["passage"], record["spans"])
        for draft in record["drafts"]:
            options = [option["text"] for option in draft["options"]]
            part = text.part(range(*draft["paragraph"]) if "paragraph" in draft else None)
            case = Case(part, draft["sentence"], draft["question"], draft["key"], draft["fluency"], options)
            columns["stems"] += stem_features(encoder, [case])
            columns["labels"].append(STEM_LABELS.index(draft["label"]))
            columns["options"] += list(option_features(encoder, [case])[0]) if options else []
            columns["option_labels"] += [OPTION_LABELS.index(option["label"]) for option in draft["options"]]
            columns["counts"].append(len(options))
    return {name: np.array(column) for name, column in columns.items()}


def _examples(columns: dict[str, torch.Tensor]) -> list[Example]:
    counts = columns["counts"].tolist()
    sizes = {"stems": 1, "labels": 1, "options": counts, "option_labels": counts}
    rows = zip(*(columns[name].split(size) for name, size in sizes.items()), strict=True)
    return [dict(zip(sizes, row, strict=True)) for row in rows]


def _collate(examples: Sequence[Example]) -> Example:
    return {name: torch.cat([example[name] for example in examples]) for name in examples[0]}


@torch.inference_mode()
def _areas(job: Job) -> dict[str, float]:
    batch = _collate(job.validation)
    output = job.model.cpu()(**batch)
    stems, options = (output.stem_logits, batch["labels"]), (output.option_logits, batch["option_labels"])

    def area(logits: torch.Tensor, labels: torch.Tensor, known: Sequence[str], *wanted: str) -> float:
        numbers = torch.tensor([known.index(name) for name in wanted])
        return 100 * float(roc_auc_score(torch.isin(labels, numbers), logits.softmax(-1)[:, numbers].sum(-1)))

    return {
        "stem and key usable": area(*stems, STEM_LABELS, "usable", "deep"),
        "usable and deep": area(*stems, STEM_LABELS, "deep"),
        **{f"option {name.replace('_', '-')}": area(*options, OPTION_LABELS, name) for name in OPTION_LABELS},
    }
