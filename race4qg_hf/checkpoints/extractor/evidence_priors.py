"""Sentence vectors, and priors on where the evidence is, from one pass of the sentence encoder."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from .evidence_query import plain_words, statement
from .sentence_encoder import SentenceEncoder
from .words import STOP_WORDS, WORD, content_stems, fold, overlap_scores

PRIORS = ("cosine", "votes", "coverage", "answer_coverage", "answer_overlap")
VOTE_SHARPNESS = 10  # a word piece's vote falls by a factor of e for each 0.1 of cosine
TINY = 1e-6


@dataclass
class EmbeddedText:
    text: str
    vector: Tensor  # [size], the mean of the states
    pieces: Tensor  # [word pieces, size], each of length 1
    starts: list[int]  # of the word pieces in the text


class EmbeddedPassage:
    def __init__(self, sentences: Sequence[EmbeddedText]) -> None:
        self.vectors = torch.stack([sentence.vector for sentence in sentences])
        self.directions = functional.normalize(self.vectors, dim=-1)
        self.pieces = torch.cat([sentence.pieces for sentence in sentences])
        self.owners = torch.repeat_interleave(torch.tensor([len(sentence.pieces) for sentence in sentences]))
        self.stems = [content_stems(sentence.text) for sentence in sentences]

    def matches(self, query: EmbeddedText) -> Tensor:
        """Return [query pieces, sentences]: each piece's best cosine with a piece of that sentence."""
        cosines = query.pieces @ self.pieces.T
        best = torch.zeros(len(cosines), len(self.vectors))
        return best.scatter_reduce(1, self.owners.expand_as(cosines), cosines, "amax")


class EvidenceEncoder(SentenceEncoder):
    """Keeps the word pieces' states, which the mean blurs: they tell "three" from "four"."""

    def embed(self, texts: Sequence[str]) -> list[EmbeddedText]:
        embedded = {}
        for text, encoding, states in self.piece_states(texts):
            starts = {index: start for index, (start, end) in enumerate(encoding.offsets) if start < end}
            pieces = functional.normalize(states[list(starts)], dim=-1)
            embedded[text] = EmbeddedText(text, states.mean(0), pieces, list(starts.values()))
        return [embedded[text] for text in texts]

    def passages(self, sentences: Sequence[Sequence[str]]) -> list[EmbeddedPassage]:
        embedded = iter(self.embed([sentence for passage in sentences for sentence in passage]))
        return [EmbeddedPassage([next(embedded) for _ in passage]) for passage in sentences]

    def priors(self, rows: Sequence[tuple[EmbeddedPassage, str, str]]) -> list[Tensor]:
        """Return [sentences, PRIORS] for each passage, question and answer."""
        queries = self.embed([statement(question, answer) for _, question, answer in rows])
        return [_priors(query, *row) for query, row in zip(queries, rows, strict=True)]


def _priors(query: EmbeddedText, passage: EmbeddedPassage, question: str, answer: str) -> Tensor:
    word_at = {place: fold(word[0]) for word in WORD.finditer(query.text) for place in range(*word.span())}
    words = [word_at.get(start) for start in query.starts]
    new_words = set(plain_words(answer)) - set(plain_words(question))
    content = torch.tensor([word is not None and word not in STOP_WORDS for word in words]) + TINY
    in_answer = torch.tensor([word in new_words for word in words])

    matches = passage.matches(query)
    # Evidence often runs on into the next sentence, where a pronoun stands for the name.
    with_next = torch.maximum(matches, functional.pad(matches[:, 1:], (0, 1)))
    # Like an inverse document frequency: a piece that matches every sentence alike counts for nothing.
    telling = matches.amax(1) - matches.mean(1)
    new_stems = content_stems(answer) - content_stems(question)
    # The answer itself is scored as one more sentence, so that the others become shares of it.
    *overlaps, whole = overlap_scores(new_stems, [*passage.stems, new_stems])
    priors = {
        "cosine": passage.directions @ functional.normalize(query.vector, dim=0),
        "votes": _mean((VOTE_SHARPNESS * matches).softmax(1), content),
        "coverage": _mean(with_next, telling),
        "answer_coverage": _mean(matches, telling * in_answer),
        "answer_overlap": torch.tensor(overlaps) / (whole + TINY),
    }
    return torch.stack([priors[name] for name in PRIORS], dim=1)


def _mean(rows: Tensor, weights: Tensor) -> Tensor:
    return weights @ rows / (weights.sum() + TINY)
