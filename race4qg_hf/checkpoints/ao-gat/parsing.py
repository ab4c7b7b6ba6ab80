"""Tokens, sentences and dependency trees from Stanza."""

import hashlib
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any

from .segmentation import paragraph_spans
from .stanza_tokens import LONGEST_PIECE, Sentences, Span, split_paragraphs
from .stanza_trees import WORDS_AT_ONCE, analyse_sentences
from .words import PLAIN_CHARACTERS

STANFORD = "stanford"
PARSER_FILES = ("tokenizer.pt", "tagger.pt", "parser.pt", "resources.json")
SPLITTER_FILES = ("tokenizer.pt", "resources.json")  # enough for tokens and sentences
LONGEST_SENTENCE = 100  # tokens; parsing is quadratic in a sentence's length
LONGEST_WORD = 30  # characters that the tagger reads of one token
WHITESPACE = re.compile(r"\s")
FINISHED = re.compile(r"[.!?…][\s\"')\]]*$")
TITLE = re.compile(r"\b(?:Mrs?|Ms|Dr|Prof)\.$")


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

    def token_spans(self, texts: Sequence[str]) -> list[Sentences]:
        """Return, for each text, the offsets of each sentence's tokens."""
        paragraphs = [(index, *span) for index, text in enumerate(texts) for span in paragraph_spans(text)]
        found: list[Sentences] = [[] for _ in texts]
        if not paragraphs:
            return found
        plain = [_plain(texts[index][start:end]) for index, start, end in paragraphs]
        split = split_paragraphs(self._splitter, plain)
        for (index, offset, _), text, sentences in zip(paragraphs, plain, split, strict=True):
            for sentence in _mended_sentences(text, sentences):
                found[index] += _pieces([(offset + start, offset + end) for start, end in sentence])
        return found

    def parse(self, texts: Sequence[str]) -> list[Parse]:
        parses = self.split(texts)
        self.analyse([(parse, sentence) for parse in parses for sentence in parse.sentences])
        return parses

    def split(self, texts: Sequence[str]) -> list[Parse]:
        """Return tokens and sentences alone. Until `analyse` fills them in, heads are -1 and labels are empty."""
        parses = []
        for text, sentences in zip(texts, self.token_spans(texts), strict=True):
            spans = [span for sentence in sentences for span in sentence]
            tokens, starts = [text[start:end] for start, end in spans], [start for start, _ in spans]
            firsts = list(accumulate(map(len, sentences), initial=0))[:-1]
            parses.append(Parse(tokens, starts, [-1] * len(spans), [""] * len(spans), [""] * len(spans), firsts))
        return parses

    def analyse(self, sentences: Sequence[tuple[Parse, range]]) -> None:
        """Fill in the tags and trees of these sentences."""
        if not sentences:
            return
        words = [[_plain(parse.tokens[index][:LONGEST_WORD]) for index in sentence] for parse, sentence in sentences]
        for (parse, sentence), tree in zip(sentences, analyse_sentences(self._analyser, words), strict=True):
            place = slice(sentence.start, sentence.stop)
            parse.heads[place] = [sentence.start + head - 1 if head else -1 for head in tree.heads]
            parse.relations[place], parse.pos[place] = tree.relations, tree.pos

    @cached_property
    def _splitter(self) -> Any:
        steps = "tokenize,mwt" if self.source == STANFORD else "tokenize"
        return self._pipeline(steps, tokenize_max_seqlen=LONGEST_PIECE)

    @cached_property
    def _analyser(self) -> Any:
        options = {"tokenize_pretokenized": True, "depparse_resolve_head_constraints": False}
        return self._pipeline("tokenize,pos,lemma,depparse", depparse_batch_size=WORDS_AT_ONCE, **options)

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
    return text if text.isalnum() and text.isascii() else WHITESPACE.sub(" ", text).translate(PLAIN_CHARACTERS)


def _mended_sentences(text: str, found: Sentences) -> Sentences:
    """Undo the tokenizer's usual slips: a break inside a word, after "Mrs.", or between speech and "she asked"."""
    sentences: Sentences = []
    for sentence in found:
        begin = sentence[0][0]
        before = text[max(0, begin - 12) : begin].rstrip()
        if not sentences or (FINISHED.search(before) and not TITLE.search(before) and not text[begin].islower()):
            sentences.append([])
        spans = sentences[-1]
        for start, end in sentence:
            if spans and spans[-1][1] == start and text[start - 1 : end].isalpha() and text[start:end] != "not":
                start = spans.pop()[0]
            spans.append((start, end))
    return sentences


def _pieces(sentence: list[Span]) -> Sentences:
    """Cut an overlong sentence into equal pieces."""
    count = -(-len(sentence) // LONGEST_SENTENCE)
    size = -(-len(sentence) // count)
    return [sentence[first : first + size] for first in range(0, len(sentence), size)]
