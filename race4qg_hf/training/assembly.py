"""The one Trainer assembly: prepare the data, train or resume, save, score and write the card."""

import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import asdict, dataclass, field, fields
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, ClassVar

from accelerate.utils import broadcast_object_list
from huggingface_hub.errors import StrictDataclassError
from transformers import Seq2SeqTrainingArguments, set_seed
from transformers.integrations import get_reporting_integration_callbacks

from race4qg_hf.errors import UserError
from race4qg_hf.hub.cards import write_card
from race4qg_hf.hub.publishing import push_folder
from race4qg_hf.models.hardware import best_device, fastest_dtype
from race4qg_hf.training.own_data import fitted_arguments
from race4qg_hf.training.run_folder import RunFolder, read_record
from race4qg_hf.training.scoring import SCORED_FAMILIES, score_run
from race4qg_hf.training.settings import (
    command_settings,
    first_difference,
    flatten,
    identify,
    portable,
    portable_command,
    refuse_unknown,
)
from race4qg_hf.training.shared_settings import TrainerSettings
from race4qg_hf.training.trainer import RecipeTrainer, keep_freed_memory, refuse_nan

SPLITS = ("train", "validation")  # what a family prepares
DEFAULT_ARGUMENTS = {
    "remove_unused_columns": False,
    "prediction_loss_only": True,
    "logging_nan_inf_filter": False,
    "save_total_limit": 2,
    "ddp_timeout": 12 * 3600,  # the other processes wait while the first one parses RACE
}
# These change neither the data nor the weights, so a stopped run resumes under other values.
INCIDENTAL = (
    *("command", "output_dir", "overwrite", "prepare_only", "half_precision", "score"),
    *("training.log*", "training.save_*", "training.report_to", "training.run_name", "training.disable_tqdm"),
    *("training.dataloader_num_workers", "training.per_device_eval_batch_size", "training.*hub*"),
)
SETTLED_BY_A_CHECKPOINT = ("model.*", "processor.*", "generation.*", "lora.*", "backbone")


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


class TrainerRecipe(TrainerSettings):
    """A family's recipe inherits from this and from its own settings, and supplies `prepare` and `load`."""

    # One `prepared` folder serves any values of the settings that `prepare` does not read: the first, less the second.
    read_after_preparing: ClassVar[tuple[str, ...]] = (
        *("training.*", "fit_to_data", "halve_from_epoch"),
        *("model.*", "generation.*", "lora.*", "backbone"),
    )
    read_in_preparing: ClassVar[tuple[str, ...]] = ("model.*vocab_size", "model.embedding_size", "model.*_encoder")

    def prepare(self, folder: Path) -> None:
        """Write everything that `load` needs. Only one process does this."""
        raise NotImplementedError

    def load(self, folder: Path) -> Job:
        raise NotImplementedError

    def after_saving(self, job: Job, folder: Path) -> None:
        """Change or add to the saved model, before the run counts as finished."""

    def __post_init__(self) -> None:
        super().__post_init__()
        known = {argument.name for argument in fields(Seq2SeqTrainingArguments)} - {"output_dir"}
        refuse_unknown(self.training, known, "training.")

    def run(self) -> None:
        folder, arguments = RunFolder(self.output_dir), self._arguments()
        start = _on_first_process(arguments, lambda: self._open(folder, arguments.world_size))
        if self.prepare_only:
            return
        set_seed(arguments.seed)
        if arguments.use_cpu:
            keep_freed_memory()
        job = self.load(folder.prepared)
        fitted = self._fit(arguments, len(job.train))
        trainer = RecipeTrainer(job, arguments, self.halve_from_epoch, start["settings"])
        with redirect_stdout(sys.stderr):  # Trainer prints its log
            metrics = trainer.train_from(start["checkpoint"]) | trainer.evaluate()
        recipe = portable(asdict(self)) | {"command": portable_command(self.command)}
        record = {"recipe": recipe, **portable(job.facts), **trainer.describe(), "fitted": fitted, "metrics": metrics}
        _on_first_process(arguments, lambda: self._finish(job, folder, record))
        if self.score and self.family in SCORED_FAMILIES:
            score_run(folder.path, self.race, self.data)
        if arguments.should_save:
            write_card(folder.path)
            print(f"The model is in {folder.path}.", file=sys.stderr)
            if self.training.get("push_to_hub"):
                public = self.training.get("hub_private_repo") is False
                print(push_folder(folder.path, self.training["hub_model_id"], public))

    def is_finished(self) -> bool:
        """Tell whether `output_dir` holds this recipe's model. One that other settings made is refused."""
        if not (record := read_record(Path(self.output_dir))):
            return False
        if change := first_difference(_decisive(record["recipe"]), _decisive(portable(asdict(self)))):
            raise UserError(f"{self.output_dir} was trained with {change}; restore that, or use another folder.")
        return True

    def _arguments(self) -> Seq2SeqTrainingArguments:
        device = best_device()
        # Trainer's own push would upload the prepared data and a pickle, to a public repository.
        options = DEFAULT_ARGUMENTS | {"use_cpu": device.type == "cpu"} | self.training | {"push_to_hub": False}
        if options.get("bf16") == "auto":
            options["bf16"] = not options.get("fp16") and fastest_dtype(device).itemsize == 2
        try:
            arguments = Seq2SeqTrainingArguments(output_dir=self.output_dir, **options)
            for reporter in get_reporting_integration_callbacks(arguments.report_to):
                reporter()  # fails now, and not after the data is prepared, if its library is missing
        except (ImportError, RuntimeError, TypeError, ValueError) as error:
            raise UserError(f"A training.* setting is wrong: {error}") from error
        return arguments

    def _open(self, folder: RunFolder, processes: int) -> dict[str, Any]:
        """Prepare the data, and return the run's settings with the checkpoint that it resumes from."""
        self.check_resources()
        ignored = [name for name in command_settings(self.command)[1] if _among(name, SETTLED_BY_A_CHECKPOINT)]
        if self.start_from and ignored:
            print(f"start_from settles the model, so these have no effect: {', '.join(ignored)}.", file=sys.stderr)
        settings = _decisive(asdict(self))
        folder.prepare(self.prepare, settings, self._shapes_data, self.overwrite)
        settings |= identify({"processes": processes})
        return {"settings": settings, "checkpoint": None if self.prepare_only else folder.last_checkpoint(settings)}

    def _shapes_data(self, name: str) -> bool:
        return _among(name, self.read_in_preparing) or not _among(name, self.read_after_preparing)

    def _fit(self, arguments: Seq2SeqTrainingArguments, examples: int) -> dict[str, Any]:
        if not (self.data and self.fit_to_data):
            return {}
        given = {name.removeprefix("training.") for name in command_settings(self.command)[1]}
        fitted = fitted_arguments(arguments, examples, given)
        vars(arguments).update(fitted)
        if fitted and arguments.should_save:
            changes = " ".join(f"training.{name}={value}" for name, value in fitted.items())
            print(f"For {examples:,} examples: {changes} (fit_to_data=false keeps the recipe's).", file=sys.stderr)
        return fitted

    def _finish(self, job: Job, folder: RunFolder, record: dict[str, Any]) -> None:
        weights = job.model.state_dict()
        if self.half_precision:
            # One copy for each storage, so that tied weights stay tied and are saved once.
            halves = {weight.data_ptr(): weight.half() for weight in weights.values() if weight.is_floating_point()}
            weights = {name: halves.get(weight.data_ptr(), weight) for name, weight in weights.items()}
        trained = (weights[name] for name, weight in job.model.named_parameters() if weight.requires_grad)
        refuse_nan(trained, record["steps"])

        def save(target: Path) -> None:
            job.model.save_pretrained(target, state_dict=weights)
            if job.processor is not None:
                job.processor.save_pretrained(target)
            self.after_saving(job, target)

        folder.finish(save, record)
        write_card(folder.path)  # and again with the scores, which take a while


@contextmanager
def trying_model(options: Collection[str], config_class: Any, settled: Collection[str] = ()) -> Iterator[None]:
    """Refuse the `model.*` keys that are unknown or that the data settles, and values that fail inside the block."""
    refuse_unknown(options, {option.name for option in fields(config_class)}.difference(settled), "model.")
    try:
        yield
    except (StrictDataclassError, ValueError) as error:
        raise UserError(f"A model.* setting is wrong: {error}") from error


def _decisive(settings: dict[str, Any]) -> dict[str, dict[str, Any]]:
    return identify({name: value for name, value in flatten(settings) if not _among(name, INCIDENTAL)})


def _among(name: str, patterns: Sequence[str]) -> bool:
    return any(fnmatch(name, pattern) for pattern in patterns)


def _on_first_process(arguments: Seq2SeqTrainingArguments, action: Callable[[], Any]) -> Any:
    """Run `action` once while the other processes wait, and give them all its result or its refusal."""
    outcome: list[Any] = [None]
    if arguments.process_index == 0:
        try:
            outcome = [action()]
        except UserError as error:
            outcome = [error]
    (result,) = broadcast_object_list(outcome)
    if isinstance(result, UserError):
        raise result
    return result
