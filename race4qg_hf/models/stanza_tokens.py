"""Token and sentence boundaries from a Stanza tokenizer.

Stanza's documents cost several times what a compact network does, so such a network is given its tensors directly.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

Span = tuple[int, int]
Sentences = list[list[Span]]

LONGEST_PIECE = 1000  # characters that the network reads at once, as in Stanza
PIECES_AT_ONCE = 64
CHARACTER_FEATURES = ["space_before", "capitalized", "numeric"]
DIRECT_SETTINGS = {
    "feat_funcs": [*CHARACTER_FEATURES, "end_of_para", "start_of_para"],
    "use_dictionary": False,
    "use_mwt": False,
}
TOKEN_END, SENTENCE_END = 1, 2
CONTROL = re.compile(r"[\x80-\x9f]")  # spaces, to Stanza
MAY_HOLD_ADDRESS = re.compile(r"@|\.[^\s\"]{2}")


def split_paragraphs(pipeline: Any, paragraphs: Sequence[str]) -> list[Sentences]:
    """Return the offsets of each sentence's tokens, for paragraphs whose only white space is the space."""
    trainer = pipeline.processors["tokenize"].trainer
    is_compact = all(trainer.args.get(name) == value for name, value in DIRECT_SETTINGS.items())
    return _split_directly(trainer, paragraphs) if is_compact else _split_documents(pipeline, paragraphs)


def _split_documents(pipeline: Any, paragraphs: Sequence[str]) -> list[Sentences]:
    return [
        [[span for token in sentence.tokens for span in _word_spans(token)] for sentence in document.sentences]
        for document in pipeline.bulk_process(list(paragraphs))
    ]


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


def _split_directly(trainer: Any, paragraphs: Sequence[str]) -> list[Sentences]:
    from stanza.models.tokenization.utils import update_pred_regex

    texts = [CONTROL.sub(" ", paragraph).rstrip() for paragraph in paragraphs]
    squeezed = [re.sub("  +", " ", text) for text in texts]
    found = []
    for text, read, labels in zip(texts, squeezed, _label(trainer, squeezed), strict=True):
        if MAY_HOLD_ADDRESS.search(read):
            update_pred_regex(read, labels)
        found.append(_sentences(text, labels) if text else [])
    return found


def _label(trainer: Any, texts: Sequence[str]) -> list[np.ndarray]:
    """Label each character. A long text is read in pieces, each from the last sentence's end in the one before."""
    import torch

    model, inputs = trainer.model.eval(), _inputs(trainer.vocab, texts)
    labels = [np.zeros(len(text), np.int64) for text in texts]
    offsets = dict.fromkeys(range(len(texts)), 0)
    while offsets:
        order = sorted(offsets, key=lambda index: offsets[index] - len(texts[index]))  # packing wants the longest first
        for first in range(0, len(order), PIECES_AT_ONCE):
            batch = order[first : first + PIECES_AT_ONCE]
            pieces = [torch.from_numpy(inputs[index][offsets[index] :][:LONGEST_PIECE]) for index in batch]
            padded = torch.nn.utils.rnn.pad_sequence(pieces, batch_first=True)
            with torch.inference_mode():
                scores = model(padded[..., 0].long(), padded[..., 1:], list(map(len, pieces)))
            for index, row in zip(batch, scores.numpy().argmax(-1), strict=True):
                offset = offsets.pop(index)
                rest = labels[index][offset:]
                rest[: len(row)] = row[: len(rest)]
                if len(rest) > LONGEST_PIECE:
                    ends = np.flatnonzero(row == SENTENCE_END)
                    offsets[index] = offset + (ends[-1] + 1 if len(ends) else LONGEST_PIECE)
    return labels


def _inputs(vocabulary: Any, texts: Sequence[str]) -> list[np.ndarray]:
    """Return [characters + 1, 1 + features] for each text: ids, then features, and a last row of padding."""
    from stanza.models.tokenization.data import PER_CHAR_FEAT_FUNCS

    places = {character: place for place, character in enumerate(set().union(*texts), 1)}
    features = [PER_CHAR_FEAT_FUNCS[name] for name in CHARACTER_FEATURES]
    rows = [[vocabulary.unit2id(one), *(feature(one) for feature in features), 0, 0] for one in places]
    table = np.array([[0] * (len(features) + 3), *rows], np.float32)
    inputs = []
    for text in texts:
        found = table[np.array([*map(places.get, text), 0])]
        if text:
            found[-2, -2] = found[0, -1] = 1
        inputs.append(found)
    return inputs


def _sentences(text: str, labels: np.ndarray) -> Sentences:
    """Cut `text` by `labels`, in which a run of spaces has one entry. A space always ends a token."""
    spaces = np.array(list(text)) == " "
    offsets = np.flatnonzero(~(spaces & np.append(False, spaces[:-1])))
    spaces = spaces[offsets]
    cuts = spaces | np.append(spaces[1:], True) | (labels >= TOKEN_END)
    starts, ends = np.flatnonzero(~spaces & np.append(True, cuts[:-1])), np.flatnonzero(~spaces & cuts)
    spans = list(zip(offsets[starts].tolist(), (offsets[ends] + 1).tolist(), strict=True))
    bounds = sorted({0, *np.searchsorted(starts, np.flatnonzero(labels == SENTENCE_END), "right").tolist(), len(spans)})
    return [spans[first:end] for first, end in pairwise(bounds)]
