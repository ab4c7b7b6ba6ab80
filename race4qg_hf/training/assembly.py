"""The one Trainer assembly: prepare the data, train or resume, and save."""

import json
import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from transformers import Seq2SeqTrainingArguments, set_seed
from transformers.trainer_utils import get_last_checkpoint

from race4qg_hf.errors import UserError
from race4qg_hf.models.hardware import best_device, fastest_dtype
from race4qg_hf.training.recipes import Recipe, refuse_unknown
from race4qg_hf.training.trainer import RecipeTrainer, StopOnNan

RECORD_FILE = "training.json"  # written last, so it marks a finished run
DEFAULT_ARGUMENTS = {
    "remove_unused_columns": False,
    "prediction_loss_only": True,
    "logging_nan_inf_filter": False,
    "save_total_limit": 2,
}


@dataclass
class Job:
    """What a family hands to the Trainer."""

    model: Any
    processor: Any  # saved beside the model, if it has one
    train: Sequence[Any]
    validation: Sequence[Any]
    collate: Callable[[list[Any]], Any]
    lengths: Sequence[int]  # of the training examples, which are batched by length
    facts: dict[str, Any] = field(default_factory=dict)  # for the run's record


@dataclass(kw_only=True)
class TrainerRecipe(Recipe):
    """
    Args:
        race: RACE's archive, its folder or a Hub id.
        data: The user's own rows, to train on instead of RACE.
        start_from: A checkpoint to fine-tune: a bundled name, a folder or a Hub id.
        prepare_only: Stop once `output_dir/prepared` is written. Training needs only that folder, so it can move to
            a machine without the data or the parser.
        half_precision: Store the final weights as float16. They still load as float32.
        halve_from_epoch: The AO-GAT paper's schedule: halve the rate at this epoch and every second one after it,
            down to a tenth.
        training: `Seq2SeqTrainingArguments`. `bf16: auto` means where the hardware has it.
    """

    race: str | None = None
    data: str | None = None
    start_from: str | None = None
    prepare_only: bool = False
    half_precision: bool = False
    halve_from_epoch: int | None = None
    training: dict[str, Any] = field(default_factory=dict)

    def prepare(self, folder: Path) -> None:
        """Write everything that `load` needs. Only one process does this."""
        raise NotImplementedError

    def load(self, folder: Path) -> Job:
        raise NotImplementedError

    def __post_init__(self) -> None:
        known = {argument.name for argument in fields(Seq2SeqTrainingArguments)} - {"output_dir"}
        refuse_unknown(self.training, known, "training.")

    def run(self) -> None:
        output = Path(self.output_dir)
        arguments = self._arguments()
        with arguments.main_process_first(desc="preparing the data"):
            if arguments.should_save:
                self._prepare_once(output)
        if self.prepare_only:
            return
        set_seed(arguments.seed)
        job = self.load(output / "prepared")
        trainer = RecipeTrainer(job, arguments, self.halve_from_epoch, callbacks=[StopOnNan()])
        metrics = trainer.train(resume_from_checkpoint=get_last_checkpoint(output)).metrics
        metrics |= trainer.evaluate()
        if arguments.should_save:
            self._save(job, output)
            record = {"recipe": asdict(self), **job.facts, **trainer.describe(), "metrics": metrics}
            (output / RECORD_FILE).write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")
            print(f"The model is in {output}.", file=sys.stderr)

    def _arguments(self) -> Seq2SeqTrainingArguments:
        device = best_device()
        options = DEFAULT_ARGUMENTS | {"use_cpu": device.type == "cpu"} | self.training
        if options.get("bf16") == "auto":
            options["bf16"] = fastest_dtype(device).itemsize == 2
        try:
            return Seq2SeqTrainingArguments(output_dir=self.output_dir, **options)
        except (TypeError, ValueError) as error:
            raise UserError(f"A training.* setting is wrong: {error}") from error

    def _prepare_once(self, output: Path) -> None:
        if (output / RECORD_FILE).exists() and not self.overwrite:
            raise UserError(f"{output} holds a finished run; set output_dir= to another folder, or overwrite=true.")
        if not (output / "prepared").is_dir():
            partial = output / "preparing"
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir(parents=True)
            self.prepare(partial)
            partial.rename(output / "prepared")

    def _save(self, job: Job, output: Path) -> None:
        weights = job.model.state_dict()
        if self.half_precision:
            weights = {
                name: weight.half() if weight.is_floating_point() else weight for name, weight in weights.items()
            }
        job.model.save_pretrained(output, state_dict=weights)
        if job.processor is not None:
            job.processor.save_pretrained(output)
