"""From raw text to AO-GAT's inputs, and from its outputs to English."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from transformers import BatchFeature

from .graph import answer_oriented_heads
from .parsing import Parse, Parser
from .processing_base import FolderProcessor
from .surface import write_question
from .tagging import AnswerTagger
from .vocabulary import END, PAD, SPECIAL_TOKENS, UNKNOWN, Vocabulary
from .words import best_window, fold, is_content, overlap_scores, stem

FORMAT_VERSION = 1
LONGEST_ANSWER = 100
QUESTION_WORD_COST = 10
PADDING = {"heads": -1, "labels": -100}
SIMILAR_WORD_WEIGHT = 0.25  # beside 1 for a word of the answer itself, in choosing the key sentence


@dataclass
class Example:
    """A parsed passage with a tokenised answer and, for training, a tokenised question."""

    passage: Parse
    answer: Sequence[str]
    kind: str | None = None
    question: Sequence[str] | None = None


@dataclass
class Encoding:
    """One example as the model sees it."""

    inputs: dict[str, list[int]]
    window: range  # the tokens of the passage that the inputs cover
    copy_words: list[str]  # the word in each copy slot
    sentences: Sequence[tuple[str, ...]] = ()  # the window's tokens, as they are written


class _Focus(NamedTuple):
    """What the answer picks out of a passage. It needs no tree, so it can say which sentences to parse."""

    words: list[str]  # the passage's, folded
    answer: list[str]
    tags: list[int]
    sentences: list[range]  # those in the window
    key_sentence: range


class AoGatProcessor(FolderProcessor):
    """
    Args:
        decoder_vocab_size: As in the model's configuration.
        window: A longer passage is narrowed to this many tokens, in whole sentences around the key sentence, which
            is the one that matches the answer best.
        tag_key_sentence: Also tag the key sentence's words.
        max_question_length: Training questions are cut to this many tokens.
        tagged_trees_only: Leave the trees of sentences with no tagged word out of the graph, as AG-GCN does.
        feature_encoder: A BERT-family model whose frozen states are added to each batch as `features`.
    """

    model_input_names = ["input_ids", "attention_mask", "tag_ids", "heads", "copy_ids", "answer_ids", "answer_mask"]
    # Trainer aligns a model's special ids with those of its processor's tokenizer.
    tokenizer = SimpleNamespace(pad_token_id=PAD, bos_token_id=None, eos_token_id=END)
    options = ("window", "tag_key_sentence", "max_question_length", "tagged_trees_only", "feature_encoder")

    def __init__(
        self,
        vocabulary: Vocabulary,
        tagger: AnswerTagger,
        parser: Parser,
        decoder_vocab_size: int,
        window: int = 400,
        tag_key_sentence: bool = False,
        max_question_length: int = 30,
        tagged_trees_only: bool = False,
        feature_encoder: str | None = None,
    ) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.tagger = tagger
        self.parser = parser
        self.decoder_vocab_size = min(decoder_vocab_size, len(vocabulary))
        self.window = window
        self.tag_key_sentence = tag_key_sentence
        self.max_question_length = max_question_length
        self.tagged_trees_only = tagged_trees_only
        self.feature_encoder = feature_encoder

    @cached_property
    def features(self) -> Any:
        from .word_features import WordFeatures

        return WordFeatures(str(self.feature_encoder))

    def __call__(
        self,
        passage: str | Sequence[str],
        answer: str | Sequence[str],
        question: str | Sequence[str] | None = None,
        kind: str | None = None,
        return_tensors: str = "pt",
    ) -> BatchFeature:
        """Return padded tensors for one passage and answer or for lists of them; `question` adds `labels`."""
        if return_tensors != "pt":
            raise ValueError(f"return_tensors must be 'pt'; got {return_tensors!r}.")
        texts = {"passage": passage, "answer": answer, "question": question}
        columns = {name: [text] if isinstance(text, str) else text for name, text in texts.items() if text is not None}
        if len({len(column) for column in columns.values()}) > 1:
            raise ValueError(
                f"Give the same number of each: { {name: len(texts) for name, texts in columns.items()} }."
            )
        rows = [dict(zip(columns, values, strict=True), kind=kind) for values in zip(*columns.values(), strict=True)]
        return self.collate(rows)

    def collate(self, rows: Sequence[Mapping[str, Any]]) -> BatchFeature:
        """Batch data set rows: a `data_collator` for Trainer."""
        return self.pad([self.encode(example) for example in self.read(rows)])

    def read(self, rows: Sequence[Mapping[str, Any]]) -> list[Example]:
        """Parse rows of `passage`, `answer` and perhaps `question` and `kind`. A RACE4QG row brings its own parse.

        Of a raw passage, only the sentences in some row's window get tags and trees.
        """
        raw = [row for row in rows if "question_tokens" not in row]
        passages = list(dict.fromkeys(row["passage"] for row in raw))
        parses = dict(zip(passages, self.parser.split(passages), strict=True))
        phrases = [row[name] for row in raw for name in ("answer", "question") if name in row]
        tokens = dict(zip(phrases, self.parser.tokenize(phrases), strict=True))

        def example(row: Mapping[str, Any]) -> Example:
            if "question_tokens" in row:
                parse = Parse(**{field.name: row[field.name] for field in fields(Parse)})
                return Example(parse, row["answer_tokens"], row.get("kind"), row["question_tokens"])
            question = tokens[row["question"]] if "question" in row else None
            return Example(parses[row["passage"]], tokens[row["answer"]], row.get("kind"), question)

        examples = [example(row) for row in rows]
        needed = {
            (row["passage"], sentence): (found.passage, sentence)
            for row, found in zip(rows, examples, strict=True)
            if "question_tokens" not in row
            for sentence in self._focus(found).sentences
        }
        self.parser.analyse(list(needed.values()))
        return examples

    def _focus(self, example: Example) -> _Focus:
        parse = example.passage
        if not parse.tokens:
            raise ValueError("The passage is empty.")
        words, answer = [fold(token) for token in parse.tokens], [fold(token) for token in example.answer]
        tags = self.tagger(words, answer)
        scores = _sentence_scores(parse.sentences, words, tags, answer)
        chosen = best_window([len(sentence) for sentence in parse.sentences], scores, self.window)
        has_key = self.tag_key_sentence and any(scores)
        key_sentence = parse.sentences[scores.index(max(scores))] if has_key else range(0)
        return _Focus(words, answer, tags, parse.sentences[chosen.start : chosen.stop], key_sentence)

    def encode(self, example: Example) -> Encoding:
        parse, (words, answer, tags, sentences, key_sentence) = example.passage, self._focus(example)
        window = range(sentences[0].start, sentences[-1].stop)
        source = words[window.start : window.stop]
        input_ids = self.vocabulary.encode(source)
        limit = self.decoder_vocab_size
        rare = (word for word, index in zip(source, input_ids, strict=True) if index == UNKNOWN or index >= limit)
        slots = {word: limit + slot for slot, word in enumerate(dict.fromkeys(rare))}
        answer_ids = [self.vocabulary.kind_id(example.kind), *self.vocabulary.encode(answer[:LONGEST_ANSWER])]
        inputs = {
            "input_ids": input_ids,
            "attention_mask": [1] * len(source),
            "tag_ids": [tags[index] + 2 * (index in key_sentence) for index in window],
            "heads": answer_oriented_heads(parse.heads, sentences, tags, self.tagged_trees_only),
            "copy_ids": list(map(slots.get, source, input_ids)),
            "answer_ids": answer_ids,
            "answer_mask": [1] * len(answer_ids),
        }
        if example.question is not None:
            question = [fold(token) for token in example.question[: self.max_question_length]]
            generated = [index if index < limit else UNKNOWN for index in self.vocabulary.encode(question)]
            inputs["labels"] = [*map(slots.get, question, generated), END]
        written = [tuple(parse.tokens[sentence.start : sentence.stop]) for sentence in sentences]
        return Encoding(inputs, window, list(slots), written)

    def cost(self, example: Example) -> int:
        """Return a length to batch by. A question word costs a training step as much as several passage words."""
        return min(len(example.passage.tokens), self.window) + QUESTION_WORD_COST * len(example.question or ())

    def pad(self, encodings: Sequence[Encoding]) -> BatchFeature:
        batch = {}
        for name in encodings[0].inputs:
            rows = [encoding.inputs[name] for encoding in encodings]
            padded = np.full((len(rows), max(map(len, rows))), PADDING.get(name, PAD), dtype=np.int64)
            for target, row in zip(padded, rows, strict=True):
                target[: len(row)] = row
            batch[name] = torch.from_numpy(padded)
        if self.feature_encoder:
            batch["features"] = self.features([encoding.sentences for encoding in encodings])
        return BatchFeature(batch)

    def batch_decode(self, sequences: Any, rows: Sequence[Mapping[str, Any]]) -> list[str]:
        """Turn `generate`'s output into questions. Copied words come from `rows`, the rows that it was given."""
        examples = self.read(rows)
        each = len(sequences) // len(examples)
        encodings = [self.encode(example) for example in examples]
        return [self.decode(ids, examples[row // each], encodings[row // each]) for row, ids in enumerate(sequences)]

    def decode(self, ids: Any, example: Example, encoding: Encoding) -> str:
        return write_question(self.output_words(ids, encoding), example.passage, self.vocabulary)

    def output_words(self, ids: Any, encoding: Encoding) -> list[str]:
        limit = self.decoder_vocab_size
        return [
            fold(self.vocabulary.spellings[index]) if index < limit else encoding.copy_words[index - limit]
            for index in map(int, ids)
            if len(SPECIAL_TOKENS) <= index < limit + len(encoding.copy_words)
        ]

    def save_files(self, folder: Path) -> dict[str, Any]:
        self.vocabulary.save(folder)
        self.tagger.save(folder)
        self.parser.save(folder)
        return {
            "format_version": FORMAT_VERSION,
            "parser": self.parser.name,
            "options": {name: getattr(self, name) for name in ("decoder_vocab_size", *self.options)},
        }

    @classmethod
    def load_files(cls, folder: Path, settings: dict[str, Any]) -> Self:
        parser = Parser.load(folder, settings["parser"])
        return cls(Vocabulary.load(folder), AnswerTagger.load(folder), parser, **settings["options"])


def _sentence_scores(sentences: list[range], words: list[str], tags: list[int], answer: list[str]) -> list[float]:
    wanted = {stem(word) for word in answer if is_content(word)}
    similar = {stem(word) for word, tag in zip(words, tags, strict=True) if tag}
    stems = [set(map(stem, words[sentence.start : sentence.stop])) for sentence in sentences]
    exact, near = overlap_scores(wanted, stems), overlap_scores(similar - wanted, stems)
    return [a + SIMILAR_WORD_WEIGHT * b for a, b in zip(exact, near, strict=True)]
