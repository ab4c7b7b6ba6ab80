"""A passage cut into sentences, and the stretches of it that a model is shown."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import accumulate, pairwise

from race4qg_hf.bundled import checkpoint_path
from race4qg_hf.models.parsing import Parser, Span
from race4qg_hf.models.segmentation import paragraph_spans
from race4qg_hf.models.words import WORD, content_stems, fold, overlap_scores
from race4qg_hf.models.writer_prompts import WIDE, window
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
        """The folded words that need no dictionary: one in lower case that comes only once may be a misprint."""
        written = WORD.findall(self.passage)
        counts = Counter(map(fold, written))
        return {fold(word) for word in written if not (word.islower() and word.isascii()) or counts[word] > 1}

    @cached_property
    def paragraphs(self) -> list[range]:
        """Each one's sentences."""
        ends = [end for _, end in self.spans]
        starts = sorted({bisect_right(ends, start) for start, _ in paragraph_spans(self.passage)} | {len(ends)})
        return [range(first, stop) for first, stop in pairwise(starts)]

    @cached_property
    def gist(self) -> str:
        """As much as a model reads at once: the two ends, and the sentences that share most words with the rest."""
        spread, last = Counter(word for stems in self.stems for word in stems), len(self.sentences) - 1

        def weight(index: int) -> tuple[bool, float]:
            shared = sum(spread[word] > 1 for word in self.stems[index])
            return index in (0, 1, last), shared / (len(self.stems[index]) + 3)

        ranked = sorted(range(last + 1), key=weight, reverse=True)
        before = accumulate((len(self.sentences[index].split()) for index in ranked), initial=0)
        return self.join(sorted(index for index, words in zip(ranked, before, strict=False) if words < WIDE))

    def part(self, sentences: range | None) -> "Text":
        return self if sentences is None else Text(self.passage, self.spans[sentences.start : sentences.stop])

    def around(self, index: int, words: int) -> range:
        """Return the sentences around one that fit a number of words."""
        first = max(0, index - words)  # a sentence has at least one word, so the work is the same in any text
        near = self.sentences[first : index + words]
        chosen = window(near, [float(first + offset == index) for offset in range(len(near))], words)
        return range(first + chosen.start, first + chosen.stop)

    def about(self, query: str, words: int) -> range:
        """Return the sentences around the one that matches a query best."""
        return window(self.sentences, overlap_scores(content_stems(query), self.stems), words)

    def join(self, sentences: Iterable[int]) -> str:
        return without_control_tokens(" ".join(self.sentences[index] for index in sentences))


def split_texts(passages: Sequence[str]) -> list[Text]:
    return list(map(Text, passages, bundled_parser().sentence_spans(passages)))
