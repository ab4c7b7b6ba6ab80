"""Saving and loading for processors that carry files of their own, such as a parser."""

import json
import os
from pathlib import Path
from typing import Any, Self

from huggingface_hub import snapshot_download
from transformers import ProcessorMixin
from transformers.dynamic_module_utils import custom_object_save
from transformers.utils import PROCESSOR_NAME

from .remote_code import PrivateByDefault

HUB_OPTIONS = ("cache_dir", "force_download", "local_files_only", "revision", "token")


class FolderProcessor(PrivateByDefault, ProcessorMixin):
    """A processor whose folder holds its settings, its files and its code, so that it loads without the package."""

    _auto_class = "AutoProcessor"

    def save_files(self, folder: Path) -> dict[str, Any]:
        """Write the processor's files and return its settings."""
        raise NotImplementedError

    @classmethod
    def load_files(cls, folder: Path, settings: dict[str, Any]) -> Self:
        raise NotImplementedError

    def save_pretrained(self, save_directory: str | os.PathLike[str], push_to_hub: bool = False, **kwargs: Any) -> None:
        folder = Path(save_directory)
        folder.mkdir(parents=True, exist_ok=True)
        settings = {"processor_class": type(self).__name__, **self.save_files(folder)}
        custom_object_save(self, folder, config=settings)
        (folder / PROCESSOR_NAME).write_text(json.dumps(settings, indent=2) + "\n", encoding="utf-8")
        if push_to_hub:
            self.push_to_hub(kwargs.pop("repo_id", folder.name), **kwargs)

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: str | os.PathLike[str], **kwargs: Any) -> Self:
        folder = Path(pretrained_model_name_or_path)
        if not folder.is_dir():
            options = {name: kwargs[name] for name in HUB_OPTIONS if name in kwargs}
            skipped = ["model*.safetensors", "*checkpoint*/*"]
            folder = Path(snapshot_download(str(pretrained_model_name_or_path), ignore_patterns=skipped, **options))
        folder /= kwargs.get("subfolder") or ""
        return cls.load_files(folder, json.loads((folder / PROCESSOR_NAME).read_text(encoding="utf-8")))

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"
