"""Gather the items that the writer learns from, each with its passage's sentences and its evidence."""

import gzip
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from race4qg_hf.data.parse_cache import parse_all
from race4qg_hf.data.questions import is_cloze, question_kind, without_source_phrase
from race4qg_hf.data.race import Article
from race4qg_hf.data.samples import Sample, converted_samples
from race4qg_hf.models.evidence_query import BLANK
from race4qg_hf.models.parsing import Parser
from race4qg_hf.models.skills import WHOLE_PASSAGE_SKILLS, question_skill
from race4qg_hf.models.words import content_stems
from race4qg_hf.models.writer_prompts import CLASSROOM, COMPLETION, EXAM, match_scores

# Options that point at other options, and stems that ask for the odd one out, teach nothing about the passage.
CROSS_REFERENCE = re.compile(r"\b(?:of the above|[A-D] ?(?:,|and|or|&) ?[A-D]\b|[a-f] ?[,-] ?[a-f]\b)|^\W*$")
ODD_ONE_OUT = re.compile(r"\b(?:NOT|EXCEPT|except|WRONG)\b")
WHOLE_QUESTION = re.compile(r"[A-Z][^?.]*\b(?:[Ww]h(?:at|y|o|om|ose|en|ere|ich)|[Hh]ow)\b[^?]*\?|(?:Wh|How)[^?]*\?")
OPEN_ENDED = re.compile(r"[^_?]+ _ ?\.?")
GROUNDED = 0.5  # the share of a key's content words that its evidence must hold


@dataclass
class Lesson:
    """One item. `style` is None where it is no model for new items, and `evidence` where none was found."""

    sentences: list[str]
    stem: str
    keys: list[str]  # the first is the item's own; any other is the same in other words
    distractors: Sequence[str] = ()
    style: str | None = None
    evidence: int | None = None
    skill: str = "detail"
    converted: bool = False
    plain: bool = False  # it teaches only drafting, and wrong options that need no passage
    other_keys: list[str] = field(default_factory=list)  # true of the passage, but answers to other questions


def race_lessons(articles: Sequence[Article], parser: Parser, convert: bool) -> Iterator[Lesson]:
    converted = {(s.race_id, s.question_index): s for s in converted_samples(articles, parser)} if convert else {}
    for article, sentences in zip(articles, _sentences([a.passage for a in articles], parser), strict=True):
        for index, question in enumerate(article.questions if sentences else ()):
            options = [_tidy(option) for option in (question.answer, *question.distractors)]
            if any(map(CROSS_REFERENCE.search, options)) or len(set(options)) < len(options):
                options = options[:1]
            yield _lesson(sentences, _tidy(BLANK.sub(" _ ", question.stem)), options)
            if sample := converted.get((article.race_id, index)):
                lesson = _lesson(sentences, sample.question, [_tidy(sample.answer)])
                lesson.converted = True
                yield lesson


def own_lessons(samples: Sequence[Sample], parser: Parser) -> Iterator[Lesson]:
    for sample, sentences in zip(samples, _sentences([sample.passage for sample in samples], parser), strict=True):
        yield _lesson(sentences, _tidy(sample.question), [_tidy(sample.answer)])


def read_records(path: Path) -> list[dict[str, Any]]:
    """Read model-written passages, each with its items."""
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]


def classroom_lessons(records: Sequence[dict[str, Any]], parser: Parser) -> Iterator[Lesson]:
    """An item names its evidence by that sentence's first words."""
    for record, sentences in zip(records, _sentences([record["passage"] for record in records], parser), strict=True):
        for item in record["items"]:
            evidence = next((index for index, sentence in enumerate(sentences) if item["evidence"] in sentence), None)
            if item["skill"] in WHOLE_PASSAGE_SKILLS:
                evidence = None
            elif evidence is None:
                continue
            key_words = content_stems(" ".join(item["keys"]))
            others = [
                other["keys"][0]
                for other in record["items"]
                if other["skill"] in ("detail", "cause")
                and not key_words & content_stems(other["keys"][0])
                and other != item
            ]
            parts = item["question"], item["keys"], item["distractors"]
            yield Lesson(sentences, *parts, CLASSROOM, evidence, item["skill"], other_keys=others)


def plain_lessons(records: Sequence[dict[str, Any]]) -> Iterator[Lesson]:
    """These items stay close to the words of one sentence, which they name by its number, or sum up the passage."""
    for record in records:
        for item in record["items"]:
            stem, options = item["question"], item.get("distractors", ())
            parts = stem, [item["key"]], options, COMPLETION if is_cloze(stem) else CLASSROOM
            yield Lesson(record["sentences"], *parts, item["sentence"], question_skill(stem), plain=True)


def _sentences(passages: list[str], parser: Parser) -> Iterator[list[str]]:
    for passage, parse in zip(passages, parse_all(parser, passages), strict=True):
        yield [" ".join(passage[slice(*parse.span(sentence))].split()) for sentence in parse.sentences]


def _tidy(text: str) -> str:
    """Mend RACE's spacing, which the writer would otherwise learn."""
    text = re.sub(r"(?<=[a-z]),(?=[A-Za-z])", ", ", " ".join(text.split()))
    text = re.sub(r"(?<!_) (?=[.,?](?: |$))", "", text)
    return text.lstrip(". ").removesuffix(" _") if text.endswith("? _") else text.lstrip(". ")


def _lesson(sentences: list[str], stem: str, options: list[str]) -> Lesson:
    specific = question_kind(stem) == "specific"
    lesson = Lesson(sentences, without_source_phrase(stem) if specific else stem, options[:1], options[1:])
    lesson.skill = question_skill(stem)
    if not specific or ODD_ONE_OUT.search(stem) or CROSS_REFERENCE.search(options[0]):
        return lesson
    scores = [
        a + 2 * b for a, b in zip(match_scores(sentences, stem), match_scores(sentences, options[0]), strict=True)
    ]
    best = scores.index(max(scores))
    key_words, stem_words = content_stems(options[0]), content_stems(lesson.stem)
    near = content_stems(" ".join(sentences[max(0, best - 1) : best + 2]))
    if key_words and len(key_words & content_stems(sentences[best])) >= GROUNDED * len(key_words) and stem_words & near:
        lesson.evidence = best
        if (OPEN_ENDED if is_cloze(lesson.stem) else WHOLE_QUESTION).fullmatch(lesson.stem):
            lesson.style = COMPLETION if is_cloze(lesson.stem) else EXAM
    return lesson
