"""What is timed: how much work, on which passages."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import cycle, islice

from race4qg_hf.data.race import Article, Race

Pair = tuple[str, str]  # a passage and an answer
USUAL_WORDS = 300


@dataclass(frozen=True)
class Size:
    rows: int  # for a rate of the writer or the peer
    trial_rows: int  # for each setting of the peer that is tried
    repeats: int  # of what is timed singly
    lengths: tuple[int, ...]  # in words
    writer_rows: int  # these, and then ten times as many
    ao_gat_rows: int
    articles: int  # for the data set
    batch: int  # for training
    timed_batches: int


DEFAULT = Size(
    rows=48,
    trial_rows=16,
    repeats=3,
    lengths=(100, USUAL_WORDS, 3000, 20_000),
    writer_rows=16,
    ao_gat_rows=200,
    articles=700,
    batch=45,
    timed_batches=4,
)
SIZES = {
    "tiny": Size(2, 1, 1, (USUAL_WORDS, 600), writer_rows=1, ao_gat_rows=2, articles=6, batch=2, timed_batches=1),
    "default": DEFAULT,
    "large": replace(DEFAULT, rows=96, trial_rows=32, repeats=8, writer_rows=200, articles=1300, timed_batches=10),
}


@dataclass(frozen=True)
class Peer:
    """The fastest peer, at its best setting."""

    rate: float  # questions a second
    one_row: float  # seconds


@dataclass(frozen=True)
class Workload:
    size: Size
    validation: list[Article]  # in a new order each run
    train: list[Article]
    peer: Peer = Peer(float("nan"), float("nan"))

    @classmethod
    def draw(cls, race: Race, size: Size) -> "Workload":
        # A third of train has enough passages, and adds little to each process's memory.
        validation, train = ([a for a in race[split] if a.questions] for split in ("validation", "train"))
        return cls(size, random.sample(validation, len(validation)), train[::3])

    def pairs(self) -> Iterator[Pair]:
        """Yield passages of 270 to 330 words, each once: validation's, and then train's.

        The order is the same throughout a run, so the product and its peers get the same rows.
        """
        for article in self.validation + self.train:
            if abs(len(article.passage.split()) - USUAL_WORDS) <= USUAL_WORDS / 10:
                yield article.passage, article.questions[0].answer

    def texts(self, words: int, count: int) -> list[Pair]:
        """Return texts of just so many words, made of articles joined at random, each with its first one's answer."""
        articles, found = cycle(random.sample(self.validation, len(self.validation))), []
        for first in islice(articles, count):
            text = first.passage
            while len(text.split()) < words:
                text += f"\n\n{next(articles).passage}"
            last = next(islice(re.finditer(r"\S+", text), words - 1, None))
            found.append((text[: last.end()], first.questions[0].answer))
        return found

    def warm_up(self) -> Pair:
        """Return a short passage that `pairs` never yields."""
        return self.texts(USUAL_WORDS // 3, 1)[0]
