"""Bare questions, with the model loaded and each row a new passage: the command, the Python call and the pipeline."""

from collections.abc import Iterator
from itertools import islice
from statistics import median

from race4qg_hf import checkpoint_path
from race4qg_hf.quiz.writers import load_asker

from .figures import Figure, Ratio
from .measuring import peak_memory, seconds, time_generate
from .peers import beside_peer
from .workload import Pair, Workload


def writer(workload: Workload) -> list[Figure]:
    return _command_and_call("writer", workload, workload.pairs(), target=2)


def ao_gat(workload: Workload) -> list[Figure]:
    from transformers import pipeline

    pairs = workload.pairs()
    figures = _command_and_call("ao-gat", workload, pairs, target=4)
    ask = pipeline("question-generation", model=checkpoint_path("ao-gat"), trust_remote_code=True)
    warm_up, *rows = ({"passage": p, "answer": a} for p, a in (workload.warm_up(), *islice(pairs, workload.size.rows)))
    ask(warm_up)
    return [*figures, _rate("`pipeline`, ao-gat", len(rows) / seconds(ask, rows), workload)]


def _command_and_call(model: str, workload: Workload, pairs: Iterator[Pair], target: float) -> list[Figure]:
    size = workload.size
    time_generate(model, [workload.warm_up()])
    command = size.rows / time_generate(model, list(islice(pairs, size.rows)))
    ask = load_asker(model).ask
    call = size.rows / seconds(ask, list(islice(pairs, size.rows)), "specific", 1)
    one_row = median(seconds(ask, [pair], "specific", 1) for pair in islice(pairs, size.repeats))
    speed = Ratio(workload.peer.one_row / one_row, "× the peer's speed")
    return [
        _rate(f"`generate --model {model}`", command, workload, at_least=target),
        _rate(f"Python `ask`, {model}", call, workload),
        Figure(f"Python `ask`, {model}, one row", f"{one_row:.2f} s", speed),
    ]


def _rate(work: str, rate: float, workload: Workload, **bound: float) -> Figure:
    return Figure(work, f"{rate:.1f} questions a second", beside_peer(rate, workload, **bound), peak_memory())
