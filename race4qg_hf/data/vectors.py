"""Word vectors, from a GloVe-format file or from a sentence encoder."""

from collections.abc import Sequence
from pathlib import Path

import fsspec
import numpy as np

from race4qg_hf.errors import UserError
from race4qg_hf.models.sentence_encoder import SentenceEncoder

HUB_PREFIX = "hf://"
GLOVE_SUFFIXES = (".txt", ".zip", ".gz", ".vec")


def word_vectors(source: str, words: Sequence[str]) -> np.ndarray:
    """Return a row for each lower-case word, all zeros where a file has none.

    `source` is a GloVe-format file (plain or compressed, local or `hf://user/repo/file`), or else a BERT-family
    model that embeds each word. Its vectors are centred and rotated onto their principal components, so that the
    first columns are the best smaller vectors.
    """
    if source.endswith(GLOVE_SUFFIXES):
        return _read_glove(source, words)
    vectors = SentenceEncoder(source)(words).numpy()
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors -= vectors.mean(axis=0)
    _, components = np.linalg.eigh(vectors.T @ vectors)
    return vectors @ components[:, ::-1]


def _read_glove(source: str, words: Sequence[str]) -> np.ndarray:
    path = source
    if source.startswith(HUB_PREFIX):
        from huggingface_hub import hf_hub_download

        try:
            user, repo, name = source.removeprefix(HUB_PREFIX).split("/", 2)
            path = hf_hub_download(f"{user}/{repo}", name)
        except (OSError, ValueError) as error:
            raise UserError(f"{source} could not be downloaded; set vectors= to a local copy or a model.") from error
    if not Path(path).is_file():
        raise UserError(f"{source} does not exist; set vectors= to a GloVe-format file or a model.")
    wanted = set(words)
    found: dict[str, np.ndarray] = {}
    size = 0
    with fsspec.open(path, "rt", encoding="utf-8-sig", compression="infer") as file:
        for number, line in enumerate(file, 1):
            word, _, values = line.rstrip().partition(" ")
            count = values.count(" ") + 1
            size = size or (count if count > 1 else 0)  # word2vec's text format opens with "rows size"
            # GloVe 840B is cased, and a few of its entries hold spaces, which makes their lines too long.
            if (
                word.lower() not in wanted
                or not size
                or count > size
                or (word != word.lower() and word.lower() in found)
            ):
                continue
            try:
                found[word.lower()] = np.array(values.split(" "), dtype=np.float32).reshape(size)
            except ValueError as error:
                raise UserError(f"Line {number} of {source} is not a word and {size} numbers.") from error
    if not found:
        raise UserError(f"{source} has a vector for none of the words; it should hold lines of a word and its numbers.")
    return np.stack([found.get(word, np.zeros(size, dtype=np.float32)) for word in words])
