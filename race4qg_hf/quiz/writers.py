"""What the quiz needs from a model, and how a name becomes one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol, runtime_checkable

from race4qg_hf.bundled import model_source
from race4qg_hf.errors import UserError
from race4qg_hf.saved_models import model_family


@dataclass(frozen=True)
class Written:
    text: str
    score: float  # the mean probability of its tokens


@dataclass(frozen=True)
class Brief:
    """A request for an item: about one sentence of `context`, or about all of it."""

    context: str
    sentence: str | None
    skill: str
    completion: bool = False  # a statement that ends in a blank, instead of a question


@dataclass(frozen=True)
class Draft:
    stem: str
    key: str
    score: float


@dataclass(frozen=True)
class Problem:
    """A stem to work on. For `distract`, the only option is the key."""

    context: str
    stem: str
    options: Sequence[str] = ()


class Asker(Protocol):
    """Enough for `generate` and for open questions."""

    def ask(self, pairs: Sequence[tuple[str, str]], kind: str | None, count: int) -> list[list[Written]]:
        """Return `count` questions for each (passage, answer), best first."""


@runtime_checkable
class Writer(Asker, Protocol):
    """Enough for every item type. Each method must be deterministic."""

    def draft(self, briefs: Sequence[Brief]) -> list[list[Draft]]:
        """Return a few stems, with their keys, for each brief, best first."""

    def distract(self, problems: Sequence[Problem]) -> list[list[Written]]:
        """Return several wrong options for each, likeliest first."""

    def guess(self, problems: Sequence[Problem]) -> list[list[float]]:
        """Return the probability that each option is the right one, without reading the context."""


@lru_cache(maxsize=2)
def load_asker(model: str) -> Asker:
    family = model_family(model)
    if family == "writer":
        from race4qg_hf.quiz.t5_writer import T5Writer

        return T5Writer(model_source(model))
    if family == "ao-gat":
        from race4qg_hf.quiz.ao_gat_asker import AoGatAsker

        return AoGatAsker(model_source(model))
    if family == "gpt2":
        from race4qg_hf.quiz.gpt2_asker import Gpt2Asker

        return Gpt2Asker(model_source(model))
    raise UserError(f"{model} is a model of type {family}, which asks no question for an answer; use writer or ao-gat.")
