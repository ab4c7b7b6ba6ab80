"""The stock Seq2SeqTrainer, with batches that a resumed run repeats and the AO-GAT paper's schedule."""

import math
import platform
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import torch
import transformers
from transformers import Seq2SeqTrainer, TrainerCallback
from transformers.trainer_pt_utils import get_length_grouped_indices

from race4qg_hf.errors import UserError

if TYPE_CHECKING:
    from race4qg_hf.training.assembly import Job

LOWEST_RATE = 0.1  # of the first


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


def halving_factor(epoch: int, first: int) -> float:
    """Return the share of the first rate in an epoch, counted from 1."""
    return 1.0 if epoch < first else max(0.5 ** (1 + (epoch - first) // 2), LOWEST_RATE)


class StopOnNan(TrainerCallback):
    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, Any], **_: Any) -> None:
        if not math.isfinite(logs.get("loss", 0.0)):
            raise UserError(f"The loss became NaN by step {state.global_step}; lower training.learning_rate.")


class RecipeTrainer(Seq2SeqTrainer):
    def __init__(self, job: "Job", arguments: Any, halve_from_epoch: int | None, **options: Any) -> None:
        self.job, self.halve_from_epoch = job, halve_from_epoch
        super().__init__(
            job.model, arguments, job.collate, train_dataset=job.train, eval_dataset=job.validation, **options
        )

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
            "hardware": torch.cuda.get_device_name(device)
            if device.type == "cuda"
            else f"{platform.machine()} {device.type}",
            "processes": self.args.world_size,
            "precision": "bfloat16" if self.args.bf16 else "float16" if self.args.fp16 else "float32",
            "versions": {"torch": torch.__version__, "transformers": transformers.__version__},
            "history": self.state.log_history,
        }
