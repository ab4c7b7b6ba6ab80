"""Run a T5 with its adapter on CTranslate2, in int8: many times faster on a CPU than transformers."""

import hashlib
import logging
import math
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
import torch
from filelock import FileLock
from tokenizers import Tokenizer

from race4qg_hf.bundled import cache_path
from race4qg_hf.errors import UserError
from race4qg_hf.quiz.writers import Written, is_out_of_reach, model_file

ADAPTER_FILES = ("adapter_config.json", "adapter_model.safetensors")
LONGEST_PROMPT = 768  # tokens; only text that is not prose comes near it
LARGEST_BATCH = 4  # each beam holds its own copy of the prompt's states, so larger batches outgrow the caches
MOST_WORKERS = 4
# FLAN-T5's configuration claims tied weights, which `_convert` corrects, and CTranslate2 reads an old attribute.
HARMLESS_WARNINGS = {"transformers.modeling_utils": "NOT tie them", "transformers.configuration_utils": "`torch_dtype`"}


class T5Engine:
    def __init__(self, adapter: str) -> None:
        folder = _converted(adapter)
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.encode_special_tokens = True  # "</s>" in a passage is text
        self.tokenizer.enable_truncation(LONGEST_PROMPT)
        # Small batches side by side use the cores better than one batch on them all.
        self.workers = min(torch.get_num_threads(), MOST_WORKERS)
        threads = torch.get_num_threads() // self.workers
        self.translator = ctranslate2.Translator(str(folder), inter_threads=self.workers, intra_threads=threads)

    def knows(self, character: str) -> bool:
        """Tell whether a character comes back from the tokenizer as it went in."""
        return self.tokenizer.decode(self.tokenizer.encode(character).ids) == character

    def generate(self, prompts: Sequence[str], **options: Any) -> list[list[Written]]:
        results = self._translate(prompts, return_scores=True, disable_unk=True, **options)
        return [
            [
                Written(self.tokenizer.decode(self._ids(tokens)).strip(), math.exp(score))
                for tokens, score in zip(result.hypotheses, result.scores, strict=True)
            ]
            for result in results
        ]

    def first_word_probabilities(self, prompts: Sequence[str], words: Sequence[Sequence[str]]) -> list[list[float]]:
        """For each prompt, share out the probability of the first output token among that prompt's `words`."""
        results = self._translate(prompts, beam_size=1, max_decoding_length=1, return_logits_vocab=True)
        shares = []
        for result, choices in zip(results, words, strict=True):
            ids = [self.tokenizer.encode(word).ids[0] for word in choices]
            logits = np.asarray(result.logits[0][0]).ravel()[ids]
            shares.append(torch.from_numpy(logits).softmax(0).tolist())
        return shares

    def _ids(self, tokens: list[str]) -> list[int]:
        return [index for index in map(self.tokenizer.token_to_id, tokens) if index is not None]

    def _translate(self, prompts: Sequence[str], **options: Any) -> list[Any]:
        tokens = [encoding.tokens for encoding in self.tokenizer.encode_batch(list(prompts))]
        size = max(1, min(LARGEST_BATCH, math.ceil(len(tokens) / self.workers)))
        return self.translator.translate_batch(tokens, max_batch_size=size, **options)


def _converted(adapter: str) -> Path:
    """Return the cached conversion of an adapter and its backbone, making it on first use."""
    digest = hashlib.sha256(ctranslate2.__version__.encode())
    files = [model_file(adapter, name) for name in ADAPTER_FILES]
    for name, path in zip(ADAPTER_FILES, files, strict=True):
        if path is None:
            raise UserError(f"{adapter} has no {name}; give the folder that `race4qg train` finished in.")
        digest.update(path.read_bytes())
    folder = cache_path("writers") / digest.hexdigest()[:16]
    with FileLock(f"{folder}.lock"):
        if not folder.is_dir():
            partial = folder.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            _convert(adapter, partial)
            partial.rename(folder)
    return folder


@contextmanager
def _without_harmless_warnings() -> Iterator[None]:
    def matters(record: logging.LogRecord) -> bool:
        return HARMLESS_WARNINGS[record.name] not in record.getMessage()

    with ExitStack() as stack:
        for logger in map(logging.getLogger, HARMLESS_WARNINGS):
            logger.addFilter(matters)
            stack.callback(logger.removeFilter, matters)
        yield


@_without_harmless_warnings()
def _convert(adapter: str, folder: Path) -> None:
    from peft import PeftConfig, PeftModel
    from safetensors import SafetensorError
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer
    from transformers.utils import cached_file

    damaged = UserError(f"The adapter in {adapter} is damaged; restore it or train the model again.")
    try:
        backbone = str(PeftConfig.from_pretrained(adapter).base_model_name_or_path)
    except (ValueError, KeyError, TypeError) as error:
        raise damaged from error
    try:
        source = backbone
        if is_out_of_reach(backbone):  # from its folder in the cache, so that no library asks the Hub again
            source = str(Path(cached_file(backbone, "config.json", local_files_only=True) or "").parent)
        tokenizer = AutoTokenizer.from_pretrained(source)
        print(f"Preparing the writer from {backbone}. This happens once, and may need a download.", file=sys.stderr)
        model = AutoModelForSeq2SeqLM.from_pretrained(source, dtype=torch.float32)
    except OSError as error:
        raise UserError(
            f"The writer needs {backbone}, which is not cached and could not be downloaded; "
            "connect to the internet once and try again."
        ) from error
    model.config.tie_word_embeddings = model.get_input_embeddings().weight is model.get_output_embeddings().weight
    try:
        merged = PeftModel.from_pretrained(model, adapter, torch_device="cpu").merge_and_unload()
    except SafetensorError as error:
        raise damaged from error

    class Converter(ctranslate2.converters.TransformersConverter):
        def load_model(self, *_: Any, **__: Any) -> Any:
            return merged

    Converter(source).convert(str(folder), quantization="int8")
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
