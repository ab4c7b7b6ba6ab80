"""Find the sentences of a passage that support an answer."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from race4qg_hf.bundled import HUB_ID, model_source
from race4qg_hf.errors import UserError
from race4qg_hf.inputs.passage import MAX_CHARACTERS, MAX_WORDS, has_more_words
from race4qg_hf.saved_models import is_out_of_reach, load_extractor

FIELDS = ("passage", "question", "answer")
LONGEST_QUERY = 300  # words of a question and its answer, which the sentence encoder reads as one text

Evidence = list[dict[str, Any]]


def find_evidence(passage: str, question: str, answer: str, k: int = 5, model: str = "extractor") -> Evidence:
    """Return up to `k` sentences, best first, each with `text`, `start`, `end` (offsets into `passage`) and `score`.

    `model` is a bundled name, a folder or a Hub id. A passage's scores sum to 1.
    """
    return find_evidence_for_rows([{"passage": passage, "question": question, "answer": answer}], k, model)[0]


def find_evidence_for_rows(
    rows: Sequence[Mapping[str, Any]], k: int = 5, model: str = "extractor", progress: bool = False
) -> list[Evidence]:
    """Return each row's evidence, in order. A passage that several rows share is embedded once."""
    if not isinstance(k, int) or k < 1:
        raise UserError(f"k is {k!r}; ask for at least 1 sentence.")
    source = model_source(model)
    by_passage = defaultdict(list)
    for index, row in enumerate(rows):
        check_row(row, f"Row {index + 1}" if len(rows) > 1 else "The input")
        by_passage[row["passage"]].append(index)
    if not rows:
        return []
    from tqdm.auto import tqdm

    order = [index for indices in by_passage.values() for index in indices]
    results = _extractor(source)((rows[index] for index in order), top_k=k)
    shown = tqdm(results, total=len(rows), desc="evidence", unit="row", delay=2, disable=not progress)
    found = dict(zip(order, shown, strict=True))
    return [found[index] for index in range(len(rows))]


def check_row(row: Mapping[str, Any], place: str) -> None:
    """Raise UserError, naming `place`, unless evidence can be found for the row."""
    for name in FIELDS:
        if not isinstance(row.get(name), str):
            raise UserError(f'{place} has no text as its "{name}"; give {", ".join(FIELDS)} as text.')
    query = f"{row['question']} {row['answer']}"
    if not row["passage"].strip():
        raise UserError(f"{place} has an empty passage; give at least one sentence.")
    if not query.strip():
        raise UserError(f"{place} has neither a question nor an answer; give at least one of them.")
    if len(row["passage"]) > MAX_CHARACTERS or has_more_words(row["passage"], MAX_WORDS):
        raise UserError(f"{place} has a passage over the limit of {MAX_WORDS:,} words; split it.")
    if len(query) > 25 * LONGEST_QUERY or has_more_words(query, LONGEST_QUERY):
        raise UserError(f"{place} has over {LONGEST_QUERY} words of question and answer; shorten them.")


@lru_cache(maxsize=2)
def _extractor(source: str) -> Any:
    extractor = load_extractor(source)
    _require_encoder(extractor.processor.sentence_encoder)
    return extractor


def _require_encoder(name: str) -> None:
    """With no network, the download would fail only after a minute of warnings."""
    from huggingface_hub import try_to_load_from_cache

    if (
        HUB_ID.fullmatch(name)
        and not Path(name).is_dir()
        and not try_to_load_from_cache(name, "config.json")
        and is_out_of_reach(name)
    ):
        raise UserError(
            f"Finding evidence needs {name}, which is not cached and could not be downloaded; "
            "connect to the internet once and try again."
        )


def sentence_vectors(texts: Sequence[str]) -> Any:
    """Return unit vectors [texts, size] from the bundled extractor's sentence encoder, which is loaded anyway."""
    vectors = _extractor(model_source("extractor")).processor.encoder(texts)
    return (vectors / vectors.norm(dim=1, keepdim=True)).numpy()
