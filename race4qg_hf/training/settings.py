"""Name a run's settings, compare them on another machine, and publish them without its paths."""

import difflib
import hashlib
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from race4qg_hf.bundled import CHECKPOINTS, HUB_ID
from race4qg_hf.errors import UserError

HUB_CACHE_FOLDER = re.compile(r"models--([\w.-]+?)--([\w.-]+)/snapshots/")
NEXT_SETTING = re.compile(r" (?=[\w.]+=)")


def refuse_unknown(values: Collection[str], known: Collection[str], section: str = "") -> None:
    """A misspelt key must not pass: it would train the wrong model under the right name."""
    for key in values:
        if key not in known:
            close = difflib.get_close_matches(str(key), known, n=1)
            fix = f"did you mean {section}{close[0]}?" if close else f"choose from {', '.join(sorted(known))}."
            raise UserError(f"The recipe has no setting {section}{key}; {fix}")


def flatten(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each setting under the dotted name that the command line uses."""
    for name, value in settings.items():
        if isinstance(value, Mapping):
            yield from flatten(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def portable(value: Any) -> Any:
    """Cut every local path in `value` down to its last name, or to the Hub id that it is a download of."""
    if isinstance(value, Mapping):
        return {name: portable(item) for name, item in value.items()}
    if not isinstance(value, str) or "://" in value or (HUB_ID.fullmatch(value) and not Path(value).parent.is_dir()):
        return value
    if download := HUB_CACHE_FOLDER.search(value):
        return f"{download[1]}/{download[2]}"
    return Path(value).name or value


def command_settings(command: str) -> tuple[str, dict[str, str]]:
    """Split `race4qg train RECIPE KEY=VALUE...` into the recipe and its settings."""
    head, *settings = NEXT_SETTING.split(command)
    return head.removeprefix("race4qg train "), {name: value for name, _, value in (s.partition("=") for s in settings)}


def portable_command(command: str) -> str:
    recipe, settings = command_settings(command)
    return " ".join(["race4qg train", Path(recipe).name, *(f"{k}={v}" for k, v in portable(settings).items())])


def identify(settings: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Return each setting's `value` and, where that names a file or folder on this machine, a hash of its `content`."""
    return {name: {"value": portable(value), "content": _content(value)} for name, value in settings.items()}


def first_difference(earlier: Mapping[str, Any], now: Mapping[str, Any]) -> str | None:
    """Compare two results of `identify`, and name a setting as it was earlier if it has changed."""
    unset = {"value": None, "content": None}
    for name in {**earlier, **now}:
        old, new = earlier.get(name, unset), now.get(name, unset)
        if name not in earlier and new["value"] is False:  # a switch that the earlier release did not have
            continue
        if old["content"] and new["content"]:
            if old["content"] != new["content"]:
                return f"other content in {name}={old['value']}"
        elif old["value"] != new["value"] and name != "race":  # there is one RACE, wherever it is read from
            return f"{name}={old['value']}, not {new['value']}"
    return None


def _content(value: Any) -> str | None:
    if not isinstance(value, str) or not value or value in CHECKPOINTS:
        return None
    path = Path(value).expanduser()
    files = [file for file in (path, *sorted(path.rglob("*"))) if file.is_file()]
    digest = hashlib.sha256()
    for file in files:
        with file.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()[:16] if files else None
