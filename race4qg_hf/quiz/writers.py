"""What the quiz needs from a model, and how a name becomes one."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Protocol, runtime_checkable

from race4qg_hf.bundled import model_source
from race4qg_hf.errors import UserError

CONFIG_FILES = ("adapter_config.json", "config.json")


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
    """A stem to work on. For `distract`, the only option is the key; without a context, `choose` guesses."""

    context: str | None
    stem: str
    options: Sequence[str] = ()


class Asker(Protocol):
    """Enough for `generate` and for open questions."""

    def ask(self, pairs: Sequence[tuple[str, str]], kind: str | None, count: int) -> list[list[Written]]:
        """Return `count` questions for each (passage, answer), best first."""


@runtime_checkable
class Writer(Asker, Protocol):
    """Enough for every item type and for the checks. Each method must be deterministic."""

    def draft(self, briefs: Sequence[Brief]) -> list[list[Draft]]:
        """Return a few stems, with their keys, for each brief."""

    def confirm(self, problems: Sequence[Problem]) -> list[float]:
        """Return the probability that each one's only option answers its stem, from a short context."""

    def distract(self, problems: Sequence[Problem]) -> list[list[Written]]:
        """Return several wrong options for each, likeliest first."""

    def choose(self, problems: Sequence[Problem]) -> list[list[float]]:
        """Return the probability that each option is the right one. What is left of 1 is for none of them."""


def model_family(model: str) -> str:
    """Return "writer" for an adapter and otherwise the configuration's `model_type`, loading nothing else."""
    source = model_source(model)
    for name in CONFIG_FILES:
        if path := model_file(source, name):
            try:
                return "writer" if name == CONFIG_FILES[0] else json.loads(path.read_bytes())["model_type"]
            except (ValueError, KeyError, TypeError) as error:
                raise UserError(f"{path} is damaged; restore it or train the model again.") from error
    raise UserError(f"{model} has no config.json; give the folder that `race4qg train` finished in.")


def model_file(source: str, name: str) -> Path | None:
    """Return a file of a model's folder or Hub repository, if it has one of that name."""
    if Path(source).is_dir():
        return Path(source, name) if Path(source, name).is_file() else None
    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(source, name, local_files_only=is_out_of_reach(source)))
    except errors.RemoteEntryNotFoundError:
        return None
    except errors.RepositoryNotFoundError as error:
        raise UserError(f"There is no folder or Hub model {source}; check the name, or run `hf auth login`.") from error
    except errors.LocalEntryNotFoundError as error:
        if name != CONFIG_FILES[0]:  # offline, a missing adapter file says nothing yet
            raise UserError(f"{source} is no folder, and the Hub can't be reached; connect and try again.") from error
        return None


def is_out_of_reach(source: str) -> bool:
    """Ask the Hub once. A download that finds no network tries for half a minute, with a warning each time."""
    from huggingface_hub import errors, get_hf_file_metadata, hf_hub_url
    from huggingface_hub.utils import httpx

    if Path(source).is_dir():
        return True
    try:
        with suppress(errors.HfHubHTTPError):  # a refusal is an answer too
            get_hf_file_metadata(hf_hub_url(source, "config.json"))
    except (httpx.TransportError, ConnectionError, errors.HFValidationError):
        return True
    return False


@lru_cache(maxsize=2)
def load_asker(model: str) -> Asker:
    family = model_family(model)
    if family == "writer":
        from race4qg_hf.quiz.t5_writer import T5Writer

        return T5Writer(model_source(model))
    if family == "ao-gat":
        from race4qg_hf.quiz.ao_gat_asker import AoGatAsker

        return AoGatAsker(model_source(model))
    raise UserError(f"{model} is a {family} model, which asks no question for an answer; use writer or ao-gat.")
