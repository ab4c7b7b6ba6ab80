"""A run's folder. Each part counts only once it is whole, and only for the settings that made it."""

import json
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from race4qg_hf.bundled import PACKAGE
from race4qg_hf.errors import UserError
from race4qg_hf.files import write_whole
from race4qg_hf.hub.cards import CARD_FILE, RECORD_FILE, SAMPLES_FILE, SCORES_FILE
from race4qg_hf.training.settings import first_difference

PREDICTIONS_FILE = "predictions.jsonl"
STAMP_FILE = "settings.json"  # written last into `prepared` and into each checkpoint
CHECKPOINT = re.compile(r"checkpoint-(\d+)")
MODEL_FILES = (CARD_FILE, "config.json", "adapter_config.json")


def write_json(path: Path, content: Any) -> None:
    with write_whole(path) as file:
        file.write(f"{json.dumps(content, indent=1)}\n".encode())


def write_rows(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    with write_whole(path) as file:
        file.writelines(f"{json.dumps(row)}\n".encode() for row in rows)


def read_stamp(folder: Path) -> dict[str, Any]:
    return json.loads((folder / STAMP_FILE).read_bytes())


def read_record(folder: Path) -> dict[str, Any]:
    """Return a finished run's record; nothing if there is none, or if that file is something else."""
    try:
        record = json.loads((folder / RECORD_FILE).read_bytes())
    except (OSError, ValueError):
        return {}
    return record if isinstance(record, dict) and "recipe" in record else {}


class RunFolder:
    """Holds `prepared`, then `checkpoint-N` folders, then the model with `training.json`, which marks the end."""

    def __init__(self, path: str) -> None:
        self.path = Path(path)
        self.prepared, self.record = self.path / "prepared", self.path / RECORD_FILE
        self._preparing, self._saving = self.path / ".preparing", self.path / ".saving"

    @property
    def is_prepared(self) -> bool:
        return _is_whole(self.prepared)

    def claim(self, overwrite: bool, start_from: str | None) -> None:
        """Refuse a folder in which a run would destroy something."""
        path, elsewhere = self.path.resolve(), "set output_dir= to another folder"
        if path.is_relative_to(PACKAGE.resolve()):
            raise UserError(f"{self.path} is inside the package, with the bundled checkpoints; {elsewhere}.")
        if start_from and Path(start_from).resolve().is_relative_to(path):
            raise UserError(f"start_from={start_from} would be overwritten by its own run; {elsewhere}.")
        if read_record(self.path):
            if not overwrite:
                raise UserError(f"{self.path} holds a finished run; {elsewhere}, or overwrite=true.")
            return
        started = self._preparing.is_dir() or any(map(_is_whole, (self.prepared, *self._checkpoints())))
        in_the_way = not self._saving.is_dir() and any((path / name).exists() for name in (*MODEL_FILES, RECORD_FILE))
        if path.is_file() or in_the_way or (not started and any(path.glob("*"))):
            raise UserError(f"{self.path} holds files that are not from a run of `race4qg train`; {elsewhere}.")

    def prepare(
        self, write: Callable[[Path], None], settings: Mapping[str, Any], shapes: Callable[[str], bool], overwrite: bool
    ) -> None:
        """Reuse `prepared` if `settings` made it; otherwise `write` it. The old run goes only once that has worked.

        `shapes` tells by its name whether `write` reads a setting.
        """

        def shaping(found: Mapping[str, Any]) -> dict[str, Any]:
            return {name: value for name, value in found.items() if shapes(name)}

        if self.is_prepared and not overwrite:
            if change := first_difference(shaping(read_stamp(self.prepared)["settings"]), shaping(settings)):
                raise UserError(
                    f"{self.prepared} was made with {change}; set output_dir= to another folder, or overwrite=true."
                )
            print(f"Reusing {self.prepared}, which was made with the same settings.", file=sys.stderr)
            return
        _renew(self._preparing)
        try:
            write(self._preparing)
            write_json(self._preparing / STAMP_FILE, {"settings": shaping(settings)})
        except BaseException:
            _remove(self._preparing)
            raise
        if overwrite:
            self._clear()
        _remove(self.prepared)
        self._preparing.rename(self.prepared)

    def last_checkpoint(self, settings: Mapping[str, Any]) -> Path | None:
        """Return the newest whole checkpoint, and delete any whose save was cut short."""
        whole = list(filter(_is_whole, self._checkpoints()))
        if whole and (change := first_difference(read_stamp(whole[-1])["settings"], settings)):
            raise UserError(
                f"{whole[-1]} was trained with {change}; restore that to resume, or start anew by deleting the "
                "checkpoint-N folders or with overwrite=true."
            )
        for folder in set(self._checkpoints()) - set(whole):
            _remove(folder)
        return whole[-1] if whole else None

    def finish(self, write: Callable[[Path], None], record: Mapping[str, Any]) -> None:
        """Have `write` save the model, and list its files in the record, so that `overwrite` deletes no others."""
        _renew(self._saving)
        write(self._saving)
        names = sorted(path.name for path in self._saving.iterdir())
        for name in names:
            _remove(self.path / name)
            (self._saving / name).rename(self.path / name)
        write_json(self.record, {**record, "files": names})
        self._saving.rmdir()

    def _checkpoints(self) -> list[Path]:
        steps = {path: int(match[1]) for path in self.path.glob("*") if (match := CHECKPOINT.fullmatch(path.name))}
        return sorted(steps, key=steps.__getitem__)

    def _clear(self) -> None:
        names = {*read_record(self.path).get("files", ()), CARD_FILE, SCORES_FILE, SAMPLES_FILE, PREDICTIONS_FILE}
        results = [path for path in self.path.iterdir() if path.name in names]
        for path in (*self._checkpoints(), *results, self.record):
            _remove(path)


def _is_whole(folder: Path) -> bool:
    return (folder / STAMP_FILE).exists()


def _renew(folder: Path) -> None:
    _remove(folder)
    folder.mkdir(parents=True)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        (path / STAMP_FILE).unlink(missing_ok=True)  # first, so that a half-deleted folder is not taken for whole
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
