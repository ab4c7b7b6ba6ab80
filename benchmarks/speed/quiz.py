"""Five-item quizzes through `make_quiz`, with the models loaded, on short and long texts."""

from itertools import islice
from statistics import mean

import race4qg_hf

from .figures import Figure, Ratio
from .growth import by_length
from .measuring import peak_memory, seconds
from .workload import USUAL_WORDS, Workload

ITEMS = 5


def five_items(workload: Workload) -> list[Figure]:
    race4qg_hf.make_quiz(workload.warm_up()[0], 1)
    delivered = []

    def time_quiz(text: str) -> float:
        return seconds(lambda: delivered.append(len(race4qg_hf.make_quiz(text, ITEMS).items)))

    usual = mean(time_quiz(passage) for passage, _ in islice(workload.pairs(), workload.size.repeats + 1))
    measured = f"{usual:.1f} s, for {mean(delivered):.1f} items"
    figure = Figure("`make_quiz`, five items", measured, in_peer_questions(usual, workload, at_most=30), peak_memory())

    def time_length(words: int) -> float:
        return usual if words == USUAL_WORDS else time_quiz(workload.texts(words, 1)[0][0])

    return [figure, *by_length("`make_quiz`", time_length, workload)]


def in_peer_questions(spent: float, workload: Workload, **bound: float) -> Ratio:
    return Ratio(spent * workload.peer.rate, "questions of the peer", **bound)
