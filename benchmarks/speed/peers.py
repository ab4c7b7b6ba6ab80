"""The peers: FLAN-T5-base, prompted with the whole passage, with beam 4."""

import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

from race4qg_hf.bundled import cache_path

from .figures import Figure, Ratio
from .measuring import in_new_process, peak_memory, seconds
from .workload import Pair, Peer, Workload

NAME = "google/flan-t5-base"
BEAMS, LONGEST_QUESTION = 4, 48
BATCH_SIZES = (2, 4, 8)
CORES = os.cpu_count() or 1

Ask = Callable[[Sequence[Pair], int], list[str]]  # rows and a batch size give questions


def on_ctranslate2(workload: Workload) -> tuple[Peer, list[Figure]]:
    """Try each thread layout and batch size on a few rows, and time the best on more."""
    in_new_process(_convert)
    size, rows = workload.size, list(islice(workload.pairs(), workload.size.rows))
    trials, one_row = {}, {}
    for workers in {1, CORES}:
        ask = _load(workers)
        ask([workload.warm_up()] * workers, 1)
        one_row[workers] = median(seconds(ask, [row], 1) for row in rows[: size.repeats])
        trials |= {(workers, batch): seconds(ask, rows[: size.trial_rows], batch) for batch in BATCH_SIZES}
        del ask
    workers, batch = min(trials, key=trials.__getitem__)
    ask = _load(workers)
    ask([workload.warm_up()] * workers, 1)
    peer = Peer(len(rows) / seconds(ask, rows, batch), min(one_row.values()))
    setting = f"{workers} × {CORES // workers} threads, batches of {batch}"
    return peer, [
        Figure(f"The peer: CTranslate2, int8, {setting}", f"{peer.rate:.1f} questions a second", None, peak_memory()),
        Figure("The peer, one row", f"{peer.one_row:.2f} s"),
    ]


def on_transformers(workload: Workload) -> list[Figure]:
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(NAME), AutoModelForSeq2SeqLM.from_pretrained(NAME, dtype="float32")

    def ask(pairs: Sequence[Pair], length: int) -> list[str]:
        inputs = tokenizer(_prompts(pairs), padding=True, return_tensors="pt")
        return tokenizer.batch_decode(model.generate(**inputs, num_beams=BEAMS, max_new_tokens=length))

    rows = list(islice(workload.pairs(), workload.size.repeats))
    ask([workload.warm_up()], 2)
    rate = len(rows) / seconds(partial(ask, rows, LONGEST_QUESTION))
    work = "The peer's model on plain transformers, float32"
    return [Figure(work, f"{rate:.2f} questions a second", beside_peer(rate, workload), peak_memory())]


def beside_peer(rate: float, workload: Workload, **bound: float) -> Ratio:
    return Ratio(rate / workload.peer.rate, "× the peer's rate", **bound)


def _folder() -> Path:
    return cache_path("benchmarks") / "flan-t5-base"


def _convert() -> None:
    if not (_folder() / "tokenizer.json").exists():
        from ctranslate2.converters import TransformersConverter

        converter = TransformersConverter(NAME, copy_files=["tokenizer.json"])
        converter.convert(str(_folder()), quantization="int8", force=True)


def _load(workers: int) -> Ask:
    from ctranslate2 import Translator
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(_folder() / "tokenizer.json"))
    translator = Translator(str(_folder()), inter_threads=workers, intra_threads=CORES // workers)

    def ask(pairs: Sequence[Pair], batch: int) -> list[str]:
        tokens = [encoding.tokens for encoding in tokenizer.encode_batch(_prompts(pairs))]
        results = translator.translate_batch(
            tokens, max_batch_size=batch, beam_size=BEAMS, max_decoding_length=LONGEST_QUESTION
        )
        return [tokenizer.decoder.decode(result.hypotheses[0]) for result in results]

    return ask


def _prompts(pairs: Sequence[Pair]) -> list[str]:
    return [f"{passage}\n\nWrite a question about the text whose answer is: {answer}" for passage, answer in pairs]


if __name__ == "__main__":  # the peer from a cold start, on a passage and an answer
    print(*_load(1)([(sys.argv[1], sys.argv[2])], 1))
