"""Tokens, sentences and dependency trees from Stanza."""

import hashlib
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from .segmentation import paragraph_spans
from .words import PLAIN_CHARACTERS

STANFORD = "stanford"
PARSER_FILES = ("tokenizer.pt", "tagger.pt", "parser.pt", "resources.json")
SPLITTER_FILES = ("tokenizer.pt", "resources.json")  # enough for tokens and sentences
LONGEST_SENTENCE = 100  # tokens; parsing is quadratic in a sentence's length
LONGEST_WORD = 30  # characters that the tagger reads of one token
WHITESPACE = re.compile(r"\s")
FINISHED = re.compile(r"[.!?…][\s\"')\]]*$")
TITLE = re.compile(r"\b(?:Mrs?|Ms|Dr|Prof)\.$")

Span = tuple[int, int]


@dataclass
class Parse:
    """A parsed text. Every list but `sentence_starts` has one entry per token."""

    tokens: list[str] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)  # offsets into the text, in code points
    heads: list[int] = field(default_factory=list)  # index of the governing token; -1 for a sentence's root
    relations: list[str] = field(default_factory=list)  # Universal Dependencies labels
    pos: list[str] = field(default_factory=list)  # Penn Treebank tags
    sentence_starts: list[int] = field(default_factory=list)  # index of each sentence's first token

    @cached_property
    def sentences(self) -> list[range]:
        ends = [*self.sentence_starts[1:], len(self.tokens)]
        return [range(first, end) for first, end in zip(self.sentence_starts, ends, strict=False)]

    def span(self, tokens: range) -> Span:
        """Return the character offsets of a run of tokens."""
        return self.starts[tokens[0]], self.starts[tokens[-1]] + len(self.tokens[tokens[-1]])


class Parser:
    """A Stanza pipeline, loaded on first use.

    `source` is a folder with a compact pipeline, or "stanford" for Stanford's pretrained English models, which
    Stanza downloads.
    """

    def __init__(self, source: str | Path) -> None:
        self.source = str(source)

    @cached_property
    def name(self) -> str:
        """What a checkpoint or a cache records of this parser."""
        if self.source == STANFORD:
            return STANFORD
        paths = (Path(self.source, name) for name in PARSER_FILES)
        digest = hashlib.sha256(b"".join(path.read_bytes() for path in paths if path.exists()))
        return f"compact-{digest.hexdigest()[:12]}"

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return type(self), (self.source,)

    def save(self, checkpoint: Path, files: Sequence[str] = PARSER_FILES) -> None:
        """Copy a compact pipeline into a checkpoint's folder."""
        target = checkpoint / "parser"
        if self.source != STANFORD and Path(self.source).resolve() != target.resolve():
            target.mkdir(exist_ok=True)
            for name in files:
                shutil.copyfile(Path(self.source, name), target / name)

    @classmethod
    def load(cls, checkpoint: Path, name: str) -> "Parser":
        """Return the parser that a checkpoint records under `name`."""
        return cls(STANFORD if name == STANFORD else checkpoint.resolve() / "parser")

    def tokenize(self, texts: Sequence[str]) -> list[list[str]]:
        return [
            [text[start:end] for sentence in sentences for start, end in sentence]
            for text, sentences in zip(texts, self.token_spans(texts), strict=True)
        ]

    def sentence_spans(self, texts: Sequence[str]) -> list[list[Span]]:
        return [[(sentence[0][0], sentence[-1][1]) for sentence in found] for found in self.token_spans(texts)]

    def token_spans(self, texts: Sequence[str]) -> list[list[list[Span]]]:
        """Return, for each text, the offsets of each sentence's tokens."""
        paragraphs = [(index, *span) for index, text in enumerate(texts) for span in paragraph_spans(text)]
        found: list[list[list[Span]]] = [[] for _ in texts]
        if not paragraphs:
            return found
        documents = self._splitter.bulk_process([_plain(texts[index][start:end]) for index, start, end in paragraphs])
        for (index, offset, _), document in zip(paragraphs, documents, strict=True):
            for sentence in _mended_sentences(document):
                found[index] += _pieces([(offset + start, offset + end) for start, end in sentence])
        return found

    def parse(self, texts: Sequence[str]) -> list[Parse]:
        split = self.token_spans(texts)
        words = [
            [_plain(text[start:end][:LONGEST_WORD]) for start, end in sentence]
            for text, sentences in zip(texts, split, strict=True)
            for sentence in sentences
        ]
        trees = iter(self._analyser(words).sentences if words else ())
        parses = [Parse() for _ in texts]
        for parse, text, sentences in zip(parses, texts, split, strict=True):
            for sentence in sentences:
                first = len(parse.tokens)
                parse.sentence_starts.append(first)
                for (start, end), word in zip(sentence, next(trees).words, strict=True):
                    parse.tokens.append(text[start:end])
                    parse.starts.append(start)
                    parse.heads.append(first + word.head - 1 if word.head else -1)
                    parse.relations.append(word.deprel)
                    parse.pos.append(word.xpos)
        return parses

    @cached_property
    def _splitter(self) -> Any:
        return self._pipeline("tokenize,mwt" if self.source == STANFORD else "tokenize", tokenize_max_seqlen=1000)

    @cached_property
    def _analyser(self) -> Any:
        pipeline = self._pipeline("tokenize,pos,lemma,depparse", tokenize_pretokenized=True, depparse_batch_size=1000)
        model = pipeline.processors["depparse"].trainer.model
        model.decode_graph_predictions = _decode_trees
        return pipeline

    def _pipeline(self, steps: str, **options: Any) -> Any:
        import stanza

        if self.source == STANFORD:
            method = stanza.DownloadMethod.REUSE_RESOURCES
            return stanza.Pipeline("en", processors=steps, download_method=method, verbose=False, **options)
        files = {"tokenize": "tokenizer.pt", "pos": "tagger.pt", "depparse": "parser.pt"}
        paths = {f"{step}_model_path": str(Path(self.source, files[step])) for step in files if step in steps}
        # The models are too small to gain from a GPU.
        return stanza.Pipeline(
            "en",
            dir=self.source,
            package=None,
            processors={"lemma": "identity"} if "lemma" in steps else {},
            download_method=None,
            device="cpu",
            verbose=False,
            **paths,
            **options,
        )


def _plain(text: str) -> str:
    return WHITESPACE.sub(" ", text).translate(PLAIN_CHARACTERS)


def _mended_sentences(document: Any) -> list[list[Span]]:
    """Undo the tokenizer's usual slips: a break inside a word, after "Mrs.", or between speech and "she asked"."""
    text = document.text
    sentences: list[list[Span]] = []
    for sentence in document.sentences:
        begin = sentence.tokens[0].start_char
        before = text[max(0, begin - 12) : begin].rstrip()
        if not sentences or (FINISHED.search(before) and not TITLE.search(before) and not text[begin].islower()):
            sentences.append([])
        spans = sentences[-1]
        for start, end in (span for token in sentence.tokens for span in _word_spans(token)):
            if spans and spans[-1][1] == start and text[start - 1 : end].isalpha() and text[start:end] != "not":
                start = spans.pop()[0]
            spans.append((start, end))
    return sentences


def _word_spans(token: Any) -> Iterator[Span]:
    """Place a multiword token's words by their lengths, since Stanza may give them no offsets."""
    words = [word.text for word in token.words]
    if token.end_char - token.start_char != len(token.text):  # Stanza has put a stand-in for an overlong token
        yield token.start_char, token.end_char
        return
    if len(words) < 2 or "".join(words) != token.text:
        for piece in re.finditer(r"\S+", token.text):  # the tokenizer can miss a space
            yield token.start_char + piece.start(), token.start_char + piece.end()
        return
    start = token.start_char
    for word in words:
        yield start, start + len(word)
        start += len(word)


def _pieces(sentence: list[Span]) -> list[list[Span]]:
    """Cut an overlong sentence into equal pieces."""
    count = -(-len(sentence) // LONGEST_SENTENCE)
    size = -(-len(sentence) // count)
    return [sentence[first : first + size] for first in range(0, len(sentence), size)]


def _decode_trees(
    relations: Any, batch_size: int, predictions: list[np.ndarray], lengths: list[int], **_: Any
) -> list[list[tuple[int, str]]]:
    """Stand in for Stanza's decoder, running its search only where the best heads are not yet a tree.

    The search is the slowest step of parsing, and nine sentences in ten don't need it.
    """
    from stanza.models.common.chuliu_edmonds import chuliu_edmonds_one_root

    trees = []
    for scores, labels, length in zip(predictions[0], predictions[1], lengths, strict=True):
        heads = scores[:length, :length].argmax(axis=1)
        heads[0] = 0  # position 0 is the root symbol
        ancestors = heads
        for _step in range(int(length).bit_length()):
            ancestors = ancestors[ancestors]
        if ancestors.any() or np.count_nonzero(heads[1:] == 0) != 1:
            heads = chuliu_edmonds_one_root(scores[:length, :length])
        names = relations.unmap(labels[np.arange(1, length), heads[1:]].tolist())
        trees.append(list(zip(heads[1:].tolist(), names, strict=True)))
    return trees
