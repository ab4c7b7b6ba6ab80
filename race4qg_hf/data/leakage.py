"""Find the passages that have a near copy in the training split."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from race4qg_hf.models.words import WORD

RUN_LENGTH = 8
SHARED_RUNS = 0.3


def _runs(passage: str) -> set[int]:
    words = WORD.findall(passage.lower())
    return set(map(hash, zip(*(words[offset:] for offset in range(RUN_LENGTH)), strict=False)))


def seen_in_train(passages: Sequence[str], training_passages: Iterable[str]) -> list[bool]:
    """Tell for each passage whether it shares at least 30% of its 8-word runs with one training passage."""
    runs = [_runs(passage) for passage in passages]
    holders = defaultdict(list)
    for index, passage_runs in enumerate(runs):
        for run in passage_runs:
            holders[run].append(index)
    seen = [False] * len(passages)
    for training_passage in training_passages:
        shared = Counter(index for run in _runs(training_passage) if run in holders for index in holders[run])
        for index, count in shared.items():
            seen[index] |= count >= SHARED_RUNS * len(runs[index])
    return seen
