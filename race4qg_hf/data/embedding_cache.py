"""Embed many passages once, into a cache that lets a stopped run resume and serves training and the data set."""

import hashlib
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

import torch
from safetensors.torch import load, save
from tqdm.auto import tqdm

from race4qg_hf.bundled import cache_path
from race4qg_hf.data.parse_cache import parse_all
from race4qg_hf.data.samples import Sample
from race4qg_hf.models.evidence_priors import PRIORS, EvidenceEncoder
from race4qg_hf.models.evidence_query import final_answer, plain_words
from race4qg_hf.models.parsing import Parser, Span
from race4qg_hf.models.processing_extractor import Reading

# Raise this whenever EvidenceEncoder's code gives other output for the same text.
EMBEDDING_VERSION = 1
JOB_PASSAGES = 128


@dataclass
class _Entry:
    """A passage with all its questions: the priors need word states that are too large to keep."""

    passage: str
    spans: list[Span]
    questions: list[tuple[str, str]]

    def key(self, encoder: str) -> bytes:
        return hashlib.sha256(repr((encoder, PRIORS, self.passage, self.spans, self.questions)).encode()).digest()


def read_all(samples: Sequence[Sample], parser: Parser, sentence_encoder: str) -> list[Reading]:
    """Return what `ExtractorProcessor.read` would, with the vectors in half precision."""
    questions = defaultdict(list)
    for sample in samples:
        questions[sample.passage].append((sample.question, sample.answer))
    entries = [
        _Entry(passage, [parse.span(sentence) for sentence in parse.sentences], questions[passage])
        for passage, parse in zip(questions, parse_all(parser, list(questions)), strict=True)
    ]
    readings = {}
    for entry, tensors in zip(entries, _stored(entries, sentence_encoder), strict=True):
        for pair, priors in zip(entry.questions, tensors["priors"], strict=True):
            words = plain_words(final_answer(*pair))
            readings[entry.passage, *pair] = Reading(entry.spans, tensors["vectors"], priors, words)
    return [readings[sample.passage, sample.question, sample.answer] for sample in samples]


def _stored(entries: list[_Entry], name: str) -> list[dict[str, torch.Tensor]]:
    with closing(sqlite3.connect(cache_path("embeddings") / f"{EMBEDDING_VERSION}.sqlite", timeout=600)) as store:
        store.execute("CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, value BLOB)")
        known = {key for (key,) in store.execute("SELECT key FROM results")}
        if missing := [entry for entry in entries if entry.key(name) not in known]:
            encoder = EvidenceEncoder(name)
            with tqdm(total=len(entries), initial=len(entries) - len(missing), desc="embed", unit="text") as progress:
                for first in range(0, len(missing), JOB_PASSAGES):
                    job = missing[first : first + JOB_PASSAGES]
                    rows = [(entry.key(name), value) for entry, value in zip(job, _embed(job, encoder), strict=True)]
                    with store:
                        store.executemany("INSERT OR REPLACE INTO results VALUES (?, ?)", rows)
                    progress.update(len(job))
        query = "SELECT value FROM results WHERE key = ?"
        return [load(store.execute(query, (entry.key(name),)).fetchone()[0]) for entry in entries]


def _embed(entries: list[_Entry], encoder: EvidenceEncoder) -> Iterator[bytes]:
    passages = encoder.passages([[entry.passage[start:end] for start, end in entry.spans] for entry in entries])
    pairs = list(zip(entries, passages, strict=True))
    priors = iter(encoder.priors([(passage, *pair) for entry, passage in pairs for pair in entry.questions]))
    for entry, passage in pairs:
        yield save({"vectors": passage.vectors.half(), "priors": torch.stack([next(priors) for _ in entry.questions])})
