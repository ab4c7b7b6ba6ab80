"""Select and parse the (passage, answer, question) triples that the data sets and the trainers are made from."""

from collections.abc import Sequence
from dataclasses import dataclass

from race4qg_hf.data.parse_cache import parse_all, tokenize_all
from race4qg_hf.data.questions import is_cloze, question_kind
from race4qg_hf.data.race import Article
from race4qg_hf.models.parsing import Parser
from race4qg_hf.models.processing_ao_gat import Example


@dataclass(frozen=True)
class Sample:
    passage: str
    answer: str
    question: str
    race_id: str = ""
    question_index: int = 0

    @property
    def kind(self) -> str:
        return question_kind(self.question)


def race_samples(articles: Sequence[Article], cloze: bool = False) -> list[Sample]:
    """Return the standard questions, which are RACE4QG, or else the cloze ones."""
    return [
        Sample(article.passage, question.answer, question.stem, article.race_id, index)
        for article in articles
        for index, question in enumerate(article.questions)
        if is_cloze(question.stem) == cloze
    ]


def converted_samples(articles: Sequence[Article], parser: Parser) -> list[Sample]:
    """Return the cloze questions that can be turned into standard ones, so turned."""
    from race4qg_hf.data.cloze import standard_question, text_to_parse

    texts = {sample: text_to_parse(sample.question, sample.answer) for sample in race_samples(articles, cloze=True)}
    hopeful = {sample: text for sample, text in texts.items() if text is not None}
    converted = []
    for sample, parse in zip(hopeful, parse_all(parser, list(hopeful.values())), strict=True):
        if result := standard_question(sample.question, sample.answer, parse):
            converted.append(Sample(sample.passage, result[1], result[0], sample.race_id, sample.question_index))
    return converted


def parse_samples(samples: Sequence[Sample], parser: Parser) -> list[Example]:
    passages = parse_all(parser, [sample.passage for sample in samples])
    phrases = tokenize_all(parser, [text for sample in samples for text in (sample.answer, sample.question)])
    return [
        Example(passage, answer, sample.kind, question)
        for sample, passage, answer, question in zip(samples, passages, phrases[::2], phrases[1::2], strict=True)
    ]
