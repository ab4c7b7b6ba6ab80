"""Convert a pretrained T5 for CTranslate2, once, and start it on the best device."""

import hashlib
import logging
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import ctranslate2
import torch
from filelock import FileLock
from tokenizers import Tokenizer

from race4qg_hf.bundled import cache_path
from race4qg_hf.errors import UserError
from race4qg_hf.saved_models import is_out_of_reach

TOKENIZER_FILE = "tokenizer.json"
MOST_WORKERS = 4
# FLAN-T5's configuration claims tied weights, CTranslate2 reads an old attribute, and an encoder leaves weights unused.
HARMLESS_WARNINGS = {
    "transformers.modeling_utils": ("NOT tie them", "T5EncoderModel LOAD REPORT"),
    "transformers.configuration_utils": ("`torch_dtype`",),
}


class NotDownloaded(UserError):
    """A pretrained model is neither cached nor within reach."""


def converted(shelf: str, identity: bytes, convert: Callable[[Path], None]) -> Path:
    """Return the cached folder that `convert` writes, making it on first use."""
    folder = cache_path(shelf) / hashlib.sha256(ctranslate2.__version__.encode() + identity).hexdigest()[:16]
    with FileLock(f"{folder}.lock"):
        if not folder.is_dir():
            partial = folder.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            with _without_harmless_warnings():
                convert(partial)
            partial.rename(folder)
    return folder


def pretrained(backbone: str, model_class: Any, part: str) -> tuple[Any, Any]:
    """Return a backbone, in float32, and its tokenizer. `part` names what needs them."""
    from transformers import AutoTokenizer
    from transformers.utils import cached_file

    try:
        source = backbone
        if is_out_of_reach(backbone):  # from its folder in the cache, so that no library asks the Hub again
            source = str(Path(cached_file(backbone, "config.json", local_files_only=True) or "").parent)
        tokenizer = AutoTokenizer.from_pretrained(source)
        print(f"Preparing the {part} from {backbone}. This happens once, and may need a download.", file=sys.stderr)
        return model_class.from_pretrained(source, dtype=torch.float32), tokenizer
    except OSError as error:
        raise NotDownloaded(
            f"The {part} needs {backbone}, which is not cached and could not be downloaded; "
            "connect to the internet once and try again."
        ) from error


def read_tokenizer(folder: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
    tokenizer.encode_special_tokens = True  # "</s>" in a passage is text
    return tokenizer


def worker_count() -> int:
    return min(torch.get_num_threads(), MOST_WORKERS)


def start(runner: Any, folder: Path, try_out: Callable[[Any], object]) -> Any:
    """Make a CTranslate2 `runner`. A GPU whose libraries are missing shows that only when it is tried out."""
    threads, workers = torch.get_num_threads(), worker_count()
    try:
        if ctranslate2.get_cuda_device_count():
            try:
                try_out(model := runner(str(folder), device="cuda"))
                return model
            except RuntimeError as error:
                print(f"race4qg: Running on the CPU, as CTranslate2 can't use the GPU: {error}", file=sys.stderr)
        # Small batches side by side use the cores better than one batch on them all.
        return runner(str(folder), inter_threads=workers, intra_threads=threads // workers)
    finally:
        torch.set_num_threads(threads)  # CTranslate2 may share torch's OpenMP, and then leaves it with a worker's count


@contextmanager
def _without_harmless_warnings() -> Iterator[None]:
    def matters(record: logging.LogRecord) -> bool:
        return not any(words in record.getMessage() for words in HARMLESS_WARNINGS[record.name])

    with ExitStack() as stack:
        for logger in map(logging.getLogger, HARMLESS_WARNINGS):
            logger.addFilter(matters)
            stack.callback(logger.removeFilter, matters)
        yield
