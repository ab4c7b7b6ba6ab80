"""Tags and dependency trees from a Stanza tagger and parser.

Stanza's documents and data loaders cost more than compact networks do, so those are given their tensors directly.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

WORDS_AT_ONCE = 1000  # with padding; larger batches fall out of the processor's cache
DIRECT_SETTINGS: dict[str, dict[str, Any]] = {
    "pos": {"pretrain": False, "charlm": False},
    "depparse": {"pretrain": False, "char": False, "use_ufeats": False, "reversed": False, "model_type": "graph"},
}


class Tree(NamedTuple):
    """One entry per word of a sentence."""

    heads: list[int]  # counted from 1; 0 for the root
    relations: list[str]
    pos: list[str]


def analyse_sentences(pipeline: Any, sentences: Sequence[list[str]]) -> list[Tree]:
    trainers = {step: pipeline.processors[step].trainer for step in DIRECT_SETTINGS}
    is_compact = all(
        trainers[step].args.get(name) == value
        for step, settings in DIRECT_SETTINGS.items()
        for name, value in settings.items()
    )
    if is_compact:
        return _analyse_directly(trainers["pos"], trainers["depparse"], sentences)
    return _analyse_documents(pipeline, sentences)


def _analyse_documents(pipeline: Any, sentences: Sequence[list[str]]) -> list[Tree]:
    return [
        Tree(*([getattr(word, name) for word in sentence.words] for name in ("head", "deprel", "xpos")))
        for sentence in pipeline(list(sentences)).sentences
    ]


def _analyse_directly(tagger: Any, parser: Any, sentences: Sequence[list[str]]) -> list[Tree]:
    import torch
    from stanza.models.common.utils import simplify_punct

    distinct = list(set().union(*sentences))
    [simplified] = simplify_punct([[[word] for word in distinct]])
    spellings = {word: simple for word, [simple] in zip(distinct, simplified, strict=True)}
    trees: dict[int, Tree] = {}
    for batch in _batches(sentences):
        words = [[spellings[word] for word in sentences[index]] for index in batch]
        with torch.inference_mode():
            upos, xpos = _tag(tagger, words)
            trees.update(zip(batch, _parse(parser, words, upos, xpos), strict=True))
    return [trees[index] for index in range(len(sentences))]


def _batches(sentences: Sequence[list[str]]) -> Iterator[list[int]]:
    """Group sentences of like length, longest first, which is the order that packing wants."""
    order = sorted(range(len(sentences)), key=lambda index: -len(sentences[index]))
    first = 0
    while first < len(order):
        size = max(1, WORDS_AT_ONCE // len(sentences[order[first]]))
        yield order[first : first + size]
        first += size


def _tag(trainer: Any, sentences: list[list[str]]) -> list[list[list[str]]]:
    """Return the universal tags of each sentence, and the Penn Treebank ones."""
    vocabulary, lengths = trainer.vocab, list(map(len, sentences))
    ids = _padded([vocabulary["word"].map(sentence) for sentence in sentences])
    words = [word for sentence in sentences for word in sentence]
    order = sorted(range(len(words)), key=lambda index: -len(words[index]))
    spelt = {word: vocabulary["char"].map(word) for word in set(words)}
    characters = [spelt[words[index]] for index in order]
    widths = list(map(len, characters))
    _, tags = trainer.model.eval()(ids, None, _padded(characters), None, None, None, order, lengths, widths, sentences)
    return [
        [vocabulary[name].unmap(row[:length]) for row, length in zip(rows.tolist(), lengths, strict=True)]
        for name, rows in zip(("upos", "xpos"), tags, strict=False)
    ]


def _parse(trainer: Any, sentences: list[list[str]], upos: list[list[str]], xpos: list[list[str]]) -> Iterator[Tree]:
    import torch
    from stanza.models.common.vocab import ROOT_ID, VOCAB_PREFIX_SIZE

    def ids(name: str, rows: list[list[str]]) -> Any:
        found = _padded([trainer.vocab[name].map(row) for row in rows])
        return torch.cat([torch.full_like(found[:, :1], ROOT_ID), found], dim=1)

    words, lengths = ids("word", sentences), [len(sentence) + 1 for sentence in sentences]
    unused = dict.fromkeys(("word_mask", "wordchars", "wordchars_mask", "word_orig_idx", "wordlens", "ufeats"))
    arcs, labels, *_ = trainer.model.eval().forward_scores(
        word=words,
        lemma=ids("lemma", sentences),
        upos=ids("upos", upos),
        xpos=ids("xpos", xpos),
        head=words[:, 1:],  # only its shape is read
        deprel=None,
        pretrained=None,
        sentlens=lengths,
        text=sentences,
        **unused,
    )
    for scores, label_scores, length, tags in zip(arcs.numpy(), labels.numpy(), lengths, xpos, strict=True):
        heads = _best_tree(scores[:length, :length])[1:]
        relations = label_scores[np.arange(1, length), heads].argmax(-1) + VOCAB_PREFIX_SIZE
        yield Tree(heads.tolist(), trainer.vocab["deprel"].unmap(relations.tolist()), tags)


def _padded(rows: list[list[Any]]) -> Any:
    import torch

    lengths = np.array(list(map(len, rows)))
    values = np.array([value for row in rows for value in row])
    padded = np.zeros((len(rows), lengths.max(), *values.shape[1:]), np.int64)
    padded[np.arange(lengths.max()) < lengths[:, None]] = values
    return torch.from_numpy(padded)


def _best_tree(scores: np.ndarray) -> np.ndarray:
    """Return each word's head, from scores [word, head] in which position 0 is the root symbol.

    Stanza's search for a tree with one root is slow, and nine sentences in ten don't need it.
    """
    from stanza.models.common.chuliu_edmonds import chuliu_edmonds, chuliu_edmonds_one_root

    heads = scores.argmax(axis=1)
    heads[0] = 0
    ancestors = heads
    for _step in range(len(scores).bit_length()):
        ancestors = ancestors[ancestors]
    if ancestors.any():  # a cycle
        heads = chuliu_edmonds(scores.copy())
    if np.count_nonzero(heads[1:] == 0) != 1:
        heads = chuliu_edmonds_one_root(scores - scores.max(axis=1, keepdims=True) - 1)  # it needs negative scores
    return heads
