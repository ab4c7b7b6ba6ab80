"""A writer and an extractor that go by rule, and stories for them, so that the quiz's logic is tested in no time."""

import random
import zlib
from contextlib import contextmanager
from itertools import product
from types import SimpleNamespace

import pytest
import torch

from race4qg_hf.models.words import STOP_WORDS, WORD, content_stems, fold
from race4qg_hf.quiz import asking, evidence, workshop, writers
from race4qg_hf.quiz.text import split_texts
from race4qg_hf.quiz.writers import Draft, Written

WRONG = ("walrus", "pebble", "trumpet", "glacier", "biscuit", "meadow")
STEMS = {
    "detail": "What goes with {}?",
    "cause": "What is the reason for {}?",
    "inference": "What can we infer from {}?",
    "vocabulary": "What is the meaning of {}?",
    "main_idea": "What is the best title for the story?",
    "purpose": "Why did the author write the story?",
}
VERBS = ["carried", "dragged", "brought", "posted", "pushed", "rolled", "returned", "delivered"]
ADJECTIVES = ["heavy", "broken", "yellow", "wooden", "narrow", "stolen", "polished", "ancient"]
NOUNS = ["ladder", "barrel", "saddle", "lantern", "basket", "mirror", "carpet", "kettle"]
STARTS = ["Ash", "Bram", "Cal", "Dun", "Elm", "Fair", "Glen", "Hart", "Kirk", "Lang", "Mar", "Nor", "Oak", "Pen"]
MIDDLES = ["", "en", "er", "ing", "el", "an", "is"]


def story(sentences, seed=0):
    """Up to 392 sentences of eleven words, each with a person and a place of its own."""
    chance = random.Random(seed)
    people, places = (
        chance.sample(list(map("".join, product(STARTS, MIDDLES, ends))), sentences)
        for ends in (("son", "man", "ard", "ett"), ("ford", "wick", "ton", "ham"))
    )
    return " ".join(
        f"{person} {chance.choice(VERBS)} the {chance.choice(ADJECTIVES)} {chance.choice(NOUNS)} "
        f"very slowly and carefully to {place}."
        for person, place in zip(people, places, strict=True)
    )


def content_words(text):
    return [word for word in WORD.findall(text) if fold(word) not in STOP_WORDS]


class FakeWriter:
    """The key is a sentence's last word, and the stem holds its first four."""

    def __init__(self, wrong=WRONG, fluency=lambda sentence: 0.95):
        self.wrong, self.fluency = wrong, fluency
        self.briefs = []
        assert isinstance(self, writers.Writer), "the interface has a new method"

    def ask(self, pairs, kind, count):
        return [
            [
                Written(f"What is {kind or 'any'} fact {rank} on {passage.split()[0]}?", 1 / rank)
                for rank in range(1, count + 1)
            ]
            for passage, _ in pairs
        ]

    def draft(self, briefs):
        self.briefs += briefs
        return [[self._draft(brief)] for brief in briefs]

    def _draft(self, brief):
        *words, key = content_words(brief.sentence or brief.context)
        topic = " ".join(list(dict.fromkeys(words))[:4])
        stem = f"{topic} goes with _ ." if brief.completion else STEMS[brief.skill].format(topic)
        return Draft(stem, key, self.fluency(brief.sentence))

    def distract(self, problems):
        return [[Written(option, 0.9) for option in self.wrong] for _ in problems]

    def guess(self, problems):
        return [[1 / len(problem.options)] * len(problem.options) for problem in problems]


class FakeChecker:
    """A key or an option is right if its sentence has it, and a stem is as good as it is fluent."""

    def __init__(self):
        self.cases = []

    def judge_stems(self, cases):
        self.cases += cases
        beliefs = [(self.belief(case, case.key), case.fluency**0.5) for case in cases]
        return [
            {"usable": key * stem, "deep": 0, "bad_stem": key * (1 - stem), "bad_key": 1 - key} for key, stem in beliefs
        ]

    def judge_options(self, cases):
        beliefs = [[self.belief(case, option) for option in case.options] for case in cases]
        return [[{"good": 0.86 * (1 - right), "right": right, "repeat": 0} for right in row] for row in beliefs]

    def belief(self, case, option):
        sentence = case.text.passage if case.sentence is None else case.text.sentences[case.sentence]
        return 0.999 if content_stems(option) <= content_stems(sentence) else 0.001


class FakeExtractor:
    def __init__(self):
        self.processor = SimpleNamespace(encoder=self._vectors)

    def __call__(self, rows, top_k):
        rows = list(rows)
        for row, text in zip(rows, split_texts([row["passage"] for row in rows]), strict=True):
            query = content_stems(f"{row['question']} {row['answer']}")
            ranked = sorted(zip(text.stems, text.spans, strict=True), key=lambda pair: -len(pair[0] & query))
            yield [{"text": text.passage[start:end], "start": start, "end": end} for _, (start, end) in ranked[:top_k]]

    def _vectors(self, texts):
        seeds = (torch.Generator().manual_seed(zlib.crc32(text.encode())) for text in texts)
        return torch.stack([torch.randn(64, generator=seed) for seed in seeds])


@contextmanager
def writing_with(writer, checker=None):
    """Have every model's name stand for `writer`."""
    with pytest.MonkeyPatch.context() as patch:
        for module in (writers, asking):
            patch.setattr(module, "load_asker", lambda model: writer)
        patch.setattr(workshop, "load_checker", lambda: checker or FakeChecker())
        patch.setattr(evidence, "_extractor", lambda source: FakeExtractor())
        yield writer
