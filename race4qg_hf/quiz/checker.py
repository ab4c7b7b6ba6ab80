"""The trained judge of drafts and of wrong options."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch

from race4qg_hf.bundled import model_source
from race4qg_hf.models.configuration_checker import OPTION_LABELS, STEM_LABELS
from race4qg_hf.models.modeling_checker import CheckerForItems
from race4qg_hf.models.writer_prompts import lead_in
from race4qg_hf.quiz.conversion import NotDownloaded
from race4qg_hf.quiz.request import chosen_checker
from race4qg_hf.quiz.t5_encoder import T5Encoder
from race4qg_hf.quiz.text import Text

STEM_CONTEXT, OPTION_CONTEXT = 65, 80  # words
# FLAN was taught to answer this, so the states of these words already hold much of the verdict.
QUESTION = "Does the response correctly answer the question?"

Verdict = dict[str, float]  # the probability of each label


@dataclass(frozen=True)
class Case:
    """A draft on one sentence of a text, or with `sentence` None on all of it."""

    text: Text
    sentence: int | None
    stem: str
    key: str
    fluency: float
    options: Sequence[str] = ()  # the wrong ones


class Checker:
    def __init__(self, source: str) -> None:
        self.model = CheckerForItems.from_pretrained(source)
        self.encoder = T5Encoder(self.model.config.text_encoder)

    def judge_stems(self, cases: Sequence[Case]) -> list[Verdict]:
        return [_verdict(self.model.stem, row, STEM_LABELS) for row in stem_features(self.encoder, cases)]

    def judge_options(self, cases: Sequence[Case]) -> list[list[Verdict]]:
        return [
            [_verdict(self.model.option, row, OPTION_LABELS) for row in rows]
            for rows in option_features(self.encoder, cases)
        ]


def stem_features(encoder: T5Encoder, cases: Sequence[Case]) -> list[np.ndarray]:
    """Each draft is read alone: drafts that share a reading are judged much worse."""
    texts = []
    for case in cases:
        text = case.text
        near = text.gist if case.sentence is None else text.join(lead_in(text.sentences, case.sentence, STEM_CONTEXT))
        texts.append([f"{near} Question:", case.stem, "Response:", case.key, QUESTION])
    fluencies = (np.float32(math.log((case.fluency + 0.001) / (1.001 - case.fluency))) for case in cases)
    return [np.append(states[[1, 3, 4]], last) for states, last in zip(encoder.read(texts), fluencies, strict=True)]


def option_features(encoder: T5Encoder, cases: Sequence[Case]) -> list[np.ndarray]:
    texts = []
    for case in cases:
        text, listed = case.text, [f"- {option}" for option in case.options]
        near = text.gist if case.sentence is None else text.join(text.around(case.sentence, OPTION_CONTEXT))
        texts.append([f"{near} Question:", case.stem, "OPTIONS:", f"- {case.key}", *listed])
    return [states[4:] for states in encoder.read(texts)]


def load_checker() -> Checker:
    return _load(chosen_checker())


@lru_cache(maxsize=1)
def _load(name: str) -> Checker:
    try:
        return Checker(model_source(name))
    except NotDownloaded:
        if name != "checker":
            raise
    checker = Checker(model_source("checker-base"))  # the writer's own backbone
    print("race4qg: FLAN-T5-large can't be downloaded, so the weaker checker-base checks this quiz.", file=sys.stderr)
    return checker


@torch.inference_mode()
def _verdict(head: torch.nn.Module, features: np.ndarray, labels: Sequence[str]) -> Verdict:
    return dict(zip(labels, head(torch.from_numpy(features)).softmax(-1).tolist(), strict=True))
