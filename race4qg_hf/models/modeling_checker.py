"""Two linear heads that judge a drafted item from a frozen encoder's states."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel
from transformers.utils import ModelOutput

from .configuration_checker import OPTION_LABELS, STEM_LABELS, CheckerConfig
from .remote_code import RemoteCodeModel

STEM_PARTS = 3  # the stem, the key, and a question about the two
FLUENCY_SCALE = 15  # one number among thousands would be penalised away


@dataclass
class CheckerOutput(ModelOutput):
    loss: Tensor | None = None
    stem_logits: Tensor | None = None  # [stems, STEM_LABELS]
    option_logits: Tensor | None = None  # [options, OPTION_LABELS]


class Head(nn.Module):
    """A logistic regression on standardised features."""

    mean: Tensor
    scale: Tensor

    def __init__(self, features: int, labels: int) -> None:
        super().__init__()
        self.linear = nn.Linear(features, labels)
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("scale", torch.ones(features))

    def forward(self, features: Tensor) -> Tensor:
        return self.linear((features - self.mean) * self.scale)

    def loss(self, logits: Tensor, labels: Tensor, penalty: float) -> Tensor:
        errors = functional.cross_entropy(logits, labels, reduction="sum") / max(1, len(labels))
        return errors + self.training * penalty / 2 * self.linear.weight.square().sum()


class CheckerForItems(RemoteCodeModel, PreTrainedModel):
    """Judges stems with their keys, and wrong options. race4qg's `quiz/checker.py` makes its inputs."""

    config: CheckerConfig
    config_class = CheckerConfig
    main_input_name = "stems"

    def __init__(self, config: CheckerConfig) -> None:
        super().__init__(config)
        self.stem = Head(STEM_PARTS * config.hidden_size + 1, len(STEM_LABELS))
        self.option = Head(config.hidden_size, len(OPTION_LABELS))
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        for parameter in module.parameters(recurse=False):
            nn.init.zeros_(parameter)

    def standardise(self, stems: Tensor, options: Tensor) -> None:
        """Take each feature's mean and spread from the training data."""
        for head, features in ((self.stem, stems), (self.option, options)):
            head.mean, head.scale = features.mean(0), 1 / features.std(0).clamp(min=1e-6)
        self.stem.scale[-1] *= FLUENCY_SCALE

    def forward(
        self,
        stems: Tensor,
        options: Tensor,
        labels: Tensor | None = None,
        option_labels: Tensor | None = None,
        **_: Any,
    ) -> CheckerOutput:
        """
        Args:
            stems: [stems, STEM_PARTS * hidden + 1], the mean states of each part, then the writer's fluency in log odds
            options: [options, hidden], the mean states of each wrong option
            labels, option_labels: one for each row of those two
        """
        stem_logits, option_logits, loss = self.stem(stems), self.option(options), None
        if labels is not None and option_labels is not None:
            loss = self.stem.loss(stem_logits, labels, self.config.stem_penalty)
            loss = loss + self.option.loss(option_logits, option_labels, self.config.option_penalty)
        return CheckerOutput(loss, stem_logits, option_logits)
