"""The stock Seq2SeqTrainer, with whole checkpoints, batches that a resumed run repeats and AO-GAT's schedule."""

import ctypes
import math
import platform
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
import transformers
from transformers import Seq2SeqTrainer, TrainerCallback
from transformers.trainer_pt_utils import get_length_grouped_indices
from transformers.trainer_utils import rotate_checkpoints

from race4qg_hf.errors import UserError
from race4qg_hf.training.run_folder import STAMP_FILE, read_stamp, write_json

if TYPE_CHECKING:
    from race4qg_hf.training.assembly import Job

IGNORED = -100
LOWEST_RATE = 0.1  # of the first
PRECISIONS = {"bf16": "bfloat16", "fp16": "float16"}


class LengthSampler(torch.utils.data.Sampler[int]):
    """Groups examples of like length, in an order that depends only on the seed and the epoch."""

    def __init__(self, lengths: Sequence[int], batch_size: int, seed: int) -> None:
        self.lengths, self.batch_size, self.seed, self.epoch = lengths, batch_size, seed, 0

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __len__(self) -> int:
        return len(self.lengths)

    def __iter__(self) -> Iterator[int]:
        generator = torch.Generator().manual_seed(self.seed + self.epoch)
        order = get_length_grouped_indices(self.lengths, self.batch_size, generator=generator)
        # Length goes with the task, so whole batches are shuffled again. A short last batch stays last.
        whole = len(order) - len(order) % self.batch_size
        batches = torch.tensor(order[:whole]).view(-1, self.batch_size)
        return iter(batches[torch.randperm(len(batches), generator=generator)].flatten().tolist() + order[whole:])


def keep_freed_memory() -> None:
    """Have glibc reuse large blocks. By default each big tensor gets new pages, a third of a CPU step's time."""
    if platform.libc_ver()[0] == "glibc":
        library, trim_threshold, mmap_max = ctypes.CDLL(None), -1, -4
        library.mallopt(mmap_max, 0)
        library.mallopt(trim_threshold, 2**31 - 1)


def halving_factor(epoch: int, first: int) -> float:
    """Return the share of the first rate in an epoch, counted from 1."""
    return 1.0 if epoch < first else max(0.5 ** (1 + (epoch - first) // 2), LOWEST_RATE)


def refuse_nan(values: Iterable[torch.Tensor], step: int) -> None:
    if not all(value.isfinite().all() for value in values):
        raise UserError(
            f"The loss or the weights became NaN by step {step}, and were not saved; "
            "start anew with a lower training.learning_rate."
        )


class StopOnNan(TrainerCallback):
    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, Any], **_: Any) -> None:
        refuse_nan([torch.tensor(logs.get(name, 0.0)) for name in ("loss", "eval_loss")], state.global_step)


class RecipeTrainer(Seq2SeqTrainer):
    """`settings` go into each checkpoint, so that no other run resumes from it."""

    def __init__(self, job: "Job", arguments: Any, halve_from_epoch: int | None, settings: Mapping[str, Any]) -> None:
        self.job, self.halve_from_epoch, self.settings = job, halve_from_epoch, settings
        self._started, self._cpu_started = time.monotonic(), time.process_time()
        self._has_own_loss = getattr(job.model, "accepts_loss_kwargs", False)
        if self._has_own_loss and arguments.label_smoothing_factor:
            raise UserError("This model can't take training.label_smoothing_factor; AO-GAT has model.label_smoothing.")
        super().__init__(job.model, arguments, job.collate, job.train, job.validation, callbacks=[StopOnNan()])

    def train_from(self, checkpoint: Path | None) -> dict[str, float]:
        if checkpoint:
            self.accelerator.print(f"Resuming from {checkpoint}.", file=sys.stderr)
            stamp = read_stamp(checkpoint)
            self._started -= stamp["seconds"]
            self._cpu_started -= stamp["cpu_seconds"]
        return self.train(resume_from_checkpoint=checkpoint and str(checkpoint)).metrics

    @property
    def times(self) -> dict[str, float]:
        """The time spent so far, with that before any resumption: by the clock, and on this process's CPU cores."""
        return {
            "seconds": round(time.monotonic() - self._started, 1),
            "cpu_seconds": round(time.process_time() - self._cpu_started, 1),
        }

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        """T5 and Marian take `num_items_in_batch` and ignore it, which inflates an accumulated or distributed loss."""
        labelled = inputs["labels"].ne(IGNORED).sum()
        loss, outputs = super().compute_loss(model, inputs, True, num_items_in_batch)
        if num_items_in_batch is not None and not (self._has_own_loss or self.label_smoother):
            loss = loss * labelled / num_items_in_batch.sum()
        return (loss, outputs) if return_outputs else loss

    def _save_checkpoint(self, model: Any, trial: Any) -> None:
        """Stamp a checkpoint once every process has written its part, and only then let older ones go."""
        refuse_nan((weight for weight in model.parameters() if weight.requires_grad), self.state.global_step)
        limit, self.args.save_total_limit = self.args.save_total_limit, None
        super()._save_checkpoint(model, trial)
        self.args.save_total_limit = limit
        self.accelerator.wait_for_everyone()
        if self.args.should_save:
            checkpoint = Path(self.args.output_dir, f"checkpoint-{self.state.global_step}")
            write_json(checkpoint / STAMP_FILE, {"settings": self.settings, **self.times})
            rotate_checkpoints(self.args.output_dir, limit, self.state.best_model_checkpoint)
        self.accelerator.wait_for_everyone()

    @property
    def examples_per_step(self) -> int:
        return self.args.train_batch_size * self.args.gradient_accumulation_steps * self.args.world_size

    def _get_train_sampler(self, train_dataset: Any = None) -> LengthSampler:
        return LengthSampler(self.job.lengths, self.examples_per_step, self.args.seed)

    def create_scheduler(self, num_training_steps: int, optimizer: Any = None) -> Any:
        if first := self.halve_from_epoch:
            steps = math.ceil(len(self.job.train) / self.examples_per_step)
            self.lr_scheduler = torch.optim.lr_scheduler.LambdaLR(
                optimizer or self.optimizer, lambda step: halving_factor(1 + step // steps, first)
            )
        return super().create_scheduler(num_training_steps, optimizer)

    def describe(self) -> dict[str, Any]:
        """Return what really ran."""
        device = self.args.device
        return {
            "examples": {"train": len(self.job.train), "validation": len(self.job.validation)},
            "parameters": sum(weight.numel() for weight in self.model.parameters() if weight.requires_grad),
            "steps": self.state.global_step,
            "epochs": self.state.epoch,
            "examples_per_step": self.examples_per_step,
            **self.times,
            "hardware": torch.cuda.get_device_name(device)
            if device.type == "cuda"
            else f"{platform.machine()} {device.type}",
            "processes": self.args.world_size,
            "precision": PRECISIONS.get(self.accelerator.mixed_precision, "float32"),
            "versions": {"torch": torch.__version__, "transformers": transformers.__version__},
            "history": self.state.log_history,
        }
