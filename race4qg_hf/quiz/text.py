"""A passage cut into sentences, and the stretches of it that a model is shown."""

from collections.abc import Sequence
from functools import cache, cached_property

from race4qg_hf.bundled import checkpoint_path
from race4qg_hf.models.parsing import Parser, Span
from race4qg_hf.models.words import WORD, content_stems, fold, overlap_scores
from race4qg_hf.models.writer_prompts import window
from race4qg_hf.quiz.spelling import without_control_tokens


@cache
def bundled_parser() -> Parser:
    return Parser(checkpoint_path("parser"))


class Text:
    def __init__(self, passage: str, spans: Sequence[Span]) -> None:
        self.passage, self.spans = passage, spans
        self.sentences = [" ".join(passage[start:end].split()) for start, end in spans]

    @cached_property
    def stems(self) -> list[set[str]]:
        return [content_stems(sentence) for sentence in self.sentences]

    @cached_property
    def words(self) -> set[str]:
        return set(WORD.findall(fold(self.passage)))

    def around(self, index: int, words: int) -> range:
        """Return the sentences around one that fit a number of words."""
        first = max(0, index - words)  # a sentence has at least one word, so the work is the same in any text
        near = self.sentences[first : index + words]
        chosen = window(near, [float(first + offset == index) for offset in range(len(near))], words)
        return range(first + chosen.start, first + chosen.stop)

    def about(self, query: str, words: int) -> range:
        """Return the sentences around the one that matches a query best."""
        return window(self.sentences, overlap_scores(content_stems(query), self.stems), words)

    def join(self, sentences: range) -> str:
        return without_control_tokens(" ".join(self.sentences[sentences.start : sentences.stop]))


def split_texts(passages: Sequence[str]) -> list[Text]:
    return list(map(Text, passages, bundled_parser().sentence_spans(passages)))
