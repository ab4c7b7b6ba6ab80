"""How time and memory grow with the rows and with the words."""

from collections.abc import Callable
from itertools import islice

from .figures import Figure, Ratio
from .measuring import peak_memory, time_generate
from .workload import Workload

ALLOWED_GROWTH = 1.2  # ten times the work in twelve times the time
FLAT = 1.1  # the most by which peak memory may grow


def writer(workload: Workload) -> list[Figure]:
    return _of_generate("writer", workload.size.writer_rows, workload)


def ao_gat(workload: Workload) -> list[Figure]:
    return _of_generate("ao-gat", workload.size.ao_gat_rows, workload)


def _of_generate(model: str, rows: int, workload: Workload) -> list[Figure]:
    time_generate(model, [workload.warm_up()])
    pairs, work, repeats = workload.pairs(), f"`generate --model {model}`", workload.size.repeats
    few, few_memory = time_generate(model, list(islice(pairs, rows))), peak_memory()
    many, memory = time_generate(model, list(islice(pairs, 10 * rows))), peak_memory()
    compared = f"{work}, {10 * rows:,} rows"
    more_time = Ratio(many / few, f"× the time for {rows}", at_most=10 * ALLOWED_GROWTH)
    more_memory = Ratio(memory / few_memory, f"× the memory for {rows}", at_most=FLAT)
    return [
        Figure(compared, f"{many:.1f} s, {10 * rows / many:.1f} a second", more_time),
        Figure(f"{compared}, memory", f"{1000 * (memory - few_memory):.0f} MB more", more_memory, memory),
        *by_length(
            f"{work}, a row", lambda words: time_generate(model, workload.texts(words, repeats)) / repeats, workload
        ),
    ]


def by_length(work: str, time_length: Callable[[int], float], workload: Workload) -> list[Figure]:
    """Time texts of each length, and set each time beside the one before."""
    figures, before = [], None
    for words in workload.size.lengths:
        spent, ratio = time_length(words), None
        if before:
            bound = round(ALLOWED_GROWTH * words / before[0], 1)
            ratio = Ratio(spent / before[1], f"× the time for {before[0]:,}", at_most=bound)
        figures.append(Figure(f"{work}, {words:,} words", f"{spent:.2f} s", ratio, peak_memory()))
        before = words, spent
    return figures
