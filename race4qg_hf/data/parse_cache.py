"""Parse many texts once: on all cores, with a progress bar, and into a cache that lets a stopped run resume."""

import dataclasses
import hashlib
import json
import sqlite3
import sys
from collections.abc import Sequence
from contextlib import closing
from functools import cache
from typing import Any

from joblib import Parallel, delayed
from tqdm.auto import tqdm

from race4qg_hf.bundled import cache_path
from race4qg_hf.models.parsing import Parse, Parser
from race4qg_hf.models.segmentation import paragraph_spans

# Raise this whenever Parser's code gives other output for the same paragraphs.
PARSING_VERSION = 1
JOB_CHARACTERS = 100_000


def parse_all(parser: Parser, texts: Sequence[str]) -> list[Parse]:
    """Parse each text; equal texts share one Parse."""
    parses = {}
    for text, fields in _run_cached(parser, "parse", texts).items():
        for name in ("tokens", "relations", "pos"):  # RACE's nine million tokens fit in memory as shared strings
            fields[name] = list(map(sys.intern, fields[name]))
        parses[text] = Parse(**fields)
    return [parses[text] for text in texts]


def tokenize_all(parser: Parser, texts: Sequence[str]) -> list[list[str]]:
    tokens = _run_cached(parser, "tokenize", texts)
    return [tokens[text] for text in texts]


def _run_cached(parser: Parser, method: str, texts: Sequence[str]) -> dict[str, Any]:
    path = cache_path("parses") / f"{parser.name}-{method}-{PARSING_VERSION}.sqlite"
    keys = {
        text: hashlib.sha256(repr((text, paragraph_spans(text))).encode()).digest() for text in dict.fromkeys(texts)
    }
    with closing(sqlite3.connect(path, timeout=600)) as store:
        store.execute("CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, value TEXT)")

        def look_up(key: bytes) -> str | None:
            row = store.execute("SELECT value FROM results WHERE key = ?", (key,)).fetchone()
            return row and row[0]

        if missing := [text for text, key in keys.items() if look_up(key) is None]:
            jobs = _jobs(missing)
            pool = Parallel(n_jobs=-1 if len(jobs) > 2 else 1, return_as="generator")
            finished = pool(delayed(_run)(parser.source, method, job) for job in jobs)
            with tqdm(total=len(keys), initial=len(keys) - len(missing), desc=method, unit="text") as progress:
                for job, values in zip(jobs, finished, strict=True):
                    with store:
                        rows = zip(map(keys.get, job), values, strict=True)
                        store.executemany("INSERT OR REPLACE INTO results VALUES (?, ?)", rows)
                    progress.update(len(job))
        return {text: json.loads(look_up(key) or "") for text, key in keys.items()}


def _jobs(texts: list[str]) -> list[list[str]]:
    jobs: list[list[str]] = []
    size = JOB_CHARACTERS
    for text in texts:
        if size >= JOB_CHARACTERS:
            jobs.append([])
            size = 0
        jobs[-1].append(text)
        size += len(text)
    return jobs


_parser = cache(Parser)


def _run(source: str, method: str, texts: list[str]) -> list[str]:
    results = getattr(_parser(source), method)(texts)
    return [json.dumps(result, default=_columns, separators=(",", ":")) for result in results]


def _columns(parse: Parse) -> dict[str, Any]:
    """`dataclasses.asdict` would copy every token."""
    return {field.name: getattr(parse, field.name) for field in dataclasses.fields(parse)}
