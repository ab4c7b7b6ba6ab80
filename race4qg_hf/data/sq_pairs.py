"""Sentences-question pairs: each question with the five sentences that an extractor finds for it."""

from collections.abc import Sequence
from typing import Any

from race4qg_hf.bundled import model_source
from race4qg_hf.data.embedding_cache import read_all
from race4qg_hf.data.race import Article
from race4qg_hf.data.samples import Sample
from race4qg_hf.models.evidence_query import final_answer
from race4qg_hf.models.parsing import Parser
from race4qg_hf.models.pipeline_extractor import TOP_SENTENCES
from race4qg_hf.saved_models import load_extractor

MOST_SENTENCES, LONGEST_FINAL_ANSWER = 40, 30  # the paper's limits


def all_samples(articles: Sequence[Article]) -> list[Sample]:
    """Return the questions of both styles, standard and cloze, in RACE's order."""
    return [
        Sample(article.passage, question.answer, question.stem, article.race_id, index)
        for article in articles
        if article.passage.strip()
        for index, question in enumerate(article.questions)
    ]


def sq_pairs(samples: Sequence[Sample], parser: Parser, extractor: str = "extractor") -> list[dict[str, Any]]:
    """Return each sample's sentences, in passage order, with what else the `sq_pairs` configuration adds."""
    pipeline = load_extractor(model_source(extractor))
    readings = read_all(samples, parser, pipeline.processor.sentence_encoder)
    ranked = pipeline.rank([sample.passage for sample in samples], readings)
    pairs = []
    for sample, reading, best in zip(samples, readings, ranked, strict=True):
        best.sort(key=lambda sentence: sentence["start"])
        usual_length = TOP_SENTENCES <= len(reading.spans) <= MOST_SENTENCES
        pairs.append(
            {
                "final_answer": final_answer(sample.question, sample.answer),
                "sentences": [sentence["text"] for sentence in best],
                "sentence_offsets": [sentence["start"] for sentence in best],
                "sentence_scores": [sentence["score"] for sentence in best],
                "extractor": extractor,
                "in_paper_limits": usual_length and len(reading.words) <= LONGEST_FINAL_ANSWER,
            }
        )
    return pairs
