"""Read text with a frozen T5 encoder on CTranslate2, in int8."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from ctranslate2 import specs

from race4qg_hf.errors import UserError
from race4qg_hf.quiz.conversion import TOKENIZER_FILE, converted, pretrained, read_tokenizer, start, worker_count
from race4qg_hf.quiz.spelling import Spelling, knows

LONGEST_PART = 640  # tokens; only text that is not prose comes near it


class T5Encoder:
    def __init__(self, backbone: str) -> None:
        folder = converted("encoders", _identity(backbone), lambda target: _convert(backbone, target))
        self.tokenizer = read_tokenizer(folder)
        self.tokenizer.enable_truncation(LONGEST_PART)
        self._knows = cache(lambda character: knows(self.tokenizer, character))
        [self._end] = self.tokenizer.encode("").ids  # the mark that ends a text
        self.encoder = start(ctranslate2.Encoder, folder, lambda model: model.forward_batch([[self._end]]))

    def read(self, texts: Sequence[Sequence[str]]) -> list[np.ndarray]:
        """Each text comes in parts. Return for each the mean state of every part, as [parts, size]."""
        tokenized = [[self._ids(part) for part in parts] for parts in texts]
        # One text at a time: no padding, and no result depends on what else is being read.
        with ThreadPoolExecutor(worker_count()) as workers:
            return list(workers.map(self._read, tokenized))

    def _ids(self, part: str) -> list[int]:
        return self.tokenizer.encode(Spelling(part, self._knows).plain, add_special_tokens=False).ids or [self._end]

    def _read(self, parts: list[list[int]]) -> np.ndarray:
        output = self.encoder.forward_batch([[*chain(*parts), self._end]]).last_hidden_state
        [states] = np.array(output.to_device(ctranslate2.Device.cpu))
        bounds = pairwise(accumulate(map(len, parts), initial=0))
        return np.stack([states[first:last].mean(axis=0) for first, last in bounds])


def _identity(backbone: str) -> bytes:
    """A Hub model is known by its name, and a folder by when its files were written."""
    files = sorted(Path(backbone).resolve().iterdir()) if Path(backbone).is_dir() else ()
    return repr([backbone, *((path, path.stat().st_mtime_ns) for path in files)]).encode()


def _convert(backbone: str, folder: Path) -> None:
    from ctranslate2.converters.transformers import T5Loader
    from transformers import T5EncoderModel

    model, tokenizer = pretrained(backbone, T5EncoderModel, "checker")
    config = model.config
    if config.feed_forward_proj != "gated-gelu":
        raise UserError(f"{backbone} is not built like FLAN-T5; give the checker a backbone that is.")

    class Converter(ctranslate2.converters.Converter):
        def _load(self) -> Any:
            encoder = specs.TransformerEncoderSpec(
                config.num_layers,
                config.num_heads,
                activation=specs.Activation.GELUTanh,
                ffn_glu=True,
                relative_attention_bias=True,
                rms_norm=True,
            )
            loader, spec = T5Loader(), specs.TransformerEncoderModelSpec(encoder)
            loader.set_stack(encoder, model.encoder)
            spec.register_vocabulary(loader.get_vocabulary(model, tokenizer))
            spec.config.layer_norm_epsilon = config.layer_norm_epsilon
            return spec

    Converter().convert(str(folder), quantization="int8")
    tokenizer.backend_tokenizer.save(str(folder / TOKENIZER_FILE))
