"""Run a T5 with its adapter on CTranslate2, in int8: many times faster on a CPU than transformers."""

import math
import posixpath
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
import torch

from race4qg_hf.errors import UserError
from race4qg_hf.quiz.conversion import TOKENIZER_FILE, converted, pretrained, read_tokenizer, start, worker_count
from race4qg_hf.quiz.writers import Written
from race4qg_hf.saved_models import model_file

ADAPTER_FILES = ("adapter_config.json", "adapter_model.safetensors")
DRAFTING = "drafting"  # a writer's folder may hold a second adapter under this name, to go on top of the first
LONGEST_PROMPT = 768  # tokens; only text that is not prose comes near it
BATCH_TOKENS = 2000  # a larger batch shares each pass over the weights, but its prompts' states outgrow the caches


class T5Engine:
    def __init__(self, writer: str, subfolders: Sequence[str] = ("",)) -> None:
        """Merge the adapters in `subfolders` of a writer's folder or Hub repository into their backbone, in order."""
        files = (adapter_file(writer, posixpath.join(sub, name)) for sub in subfolders for name in ADAPTER_FILES)
        identity = b"".join(map(Path.read_bytes, files))
        folder = converted("writers", identity, lambda target: _convert(writer, subfolders, target))
        self.tokenizer = read_tokenizer(folder)
        self.tokenizer.enable_truncation(LONGEST_PROMPT)
        self.translator = start(
            ctranslate2.Translator, folder, lambda model: model.translate_batch([["</s>"]], max_decoding_length=1)
        )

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
        workers, longest = worker_count(), max(map(len, tokens), default=1)
        turns = math.ceil(len(tokens) * longest / BATCH_TOKENS / workers)  # so that the workers finish together
        size = math.ceil(len(tokens) / max(1, turns * workers))
        return self.translator.translate_batch(tokens, max_batch_size=size, **options)


def has_drafting_adapter(writer: str) -> bool:
    return model_file(writer, f"{DRAFTING}/{ADAPTER_FILES[0]}") is not None


def adapter_file(writer: str, name: str) -> Path:
    if (path := model_file(writer, name)) is None:
        raise UserError(f"{writer} has no {name}; give the folder that `race4qg train` finished in.")
    return path


def correct_tying(model: Any) -> None:
    """FLAN-T5's configuration says that its embeddings are tied, and merging warns when they are not."""
    model.config.tie_word_embeddings = model.get_input_embeddings().weight is model.get_output_embeddings().weight


def _convert(adapter: str, subfolders: Sequence[str], folder: Path) -> None:
    from peft import PeftConfig, PeftModel
    from safetensors import SafetensorError
    from transformers import AutoModelForSeq2SeqLM

    damaged = UserError(f"The adapter in {adapter} is damaged; restore it or train the model again.")
    try:
        backbone = str(PeftConfig.from_pretrained(adapter).base_model_name_or_path)
    except (ValueError, KeyError, TypeError) as error:
        raise damaged from error
    model, tokenizer = pretrained(
        backbone, AutoModelForSeq2SeqLM, "writer for drafts" if DRAFTING in subfolders else "writer"
    )
    correct_tying(model)
    try:
        for subfolder in subfolders:
            model = PeftModel.from_pretrained(model, adapter, subfolder=subfolder or None, torch_device="cpu")
            model = model.merge_and_unload()
    except SafetensorError as error:
        raise damaged from error

    class Converter(ctranslate2.converters.TransformersConverter):
        def load_model(self, *_: Any, **__: Any) -> Any:
            return model

    Converter(tokenizer.name_or_path).convert(str(folder), quantization="int8")
    tokenizer.backend_tokenizer.save(str(folder / TOKENIZER_FILE))
