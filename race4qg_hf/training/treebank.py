"""Turn a Universal Dependencies treebank into the files that Stanza's trainers read."""

import random
from pathlib import Path

import fsspec

from race4qg_hf.errors import UserError

Sentence = list[list[str]]  # CoNLL-U rows, ten columns each

SPLITS = ("train", "dev", "test")
FORM, LEMMA, FEATS, HEAD, DEPS, MISC = 1, 2, 5, 6, 8, 9
NO_SPACE = "SpaceAfter=No"
LONGEST_WORD = 30
# Exam text often lacks the space after a full stop, so the tokenizer has to see that.
GLUED_SENTENCE_RATE = 0.15


def treebank_file(folder: Path, split: str) -> Path:
    if not (paths := sorted(folder.glob(f"*-{split}.conllu*"))):
        raise UserError(f"{folder} has no *-{split}.conllu file; set treebank= to a UD English-EWT folder.")
    return paths[0]


def read_treebank(folder: Path, split: str) -> list[Sentence]:
    """Read one split, with multiword tokens flattened and lemmas set to forms."""
    with fsspec.open(str(treebank_file(folder, split)), "rt", encoding="utf-8", compression="infer") as file:
        return [_flatten(block) for block in file.read().strip().split("\n\n")]


def _flatten(block: str) -> Sentence:
    sentence: Sentence = []
    glued: set[int] = set()
    for row in (line.split("\t") for line in block.splitlines() if not line.startswith("#")):
        if "-" in row[0]:
            first, last = map(int, row[0].split("-"))
            glued.update(range(first, last + (NO_SPACE in row[MISC])))
        elif "." not in row[0]:
            row[FORM] = row[LEMMA] = row[FORM][:LONGEST_WORD]
            row[FEATS] = row[DEPS] = "_"
            row[MISC] = NO_SPACE if int(row[0]) in glued or NO_SPACE in row[MISC] else "_"
            sentence.append(row)
    return sentence


def write_conllu(sentences: list[Sentence], path: Path) -> None:
    blocks = ("".join("\t".join(row) + "\n" for row in sentence) + "\n" for sentence in sentences)
    path.write_text("".join(blocks), encoding="utf-8")


def write_characters(sentences: list[Sentence], text_path: Path, label_path: Path) -> None:
    """Write running text and a label per character: 1 ends a token, 2 ends a sentence.

    A sentence with no final punctuation ends its paragraph. The treebank is web text, and a tokenizer that
    learnt to split inside a paragraph without punctuation would cut edited prose at capital letters.
    """
    chance = random.Random(0)
    text, labels = [], []
    for sentence in sentences:
        for row in sentence:
            last = row is sentence[-1]
            gap = "" if last or row[MISC] == NO_SPACE else " "
            text.append(row[FORM] + gap)
            labels.append("0" * (len(row[FORM]) - 1) + ("2" if last else "1") + "0" * len(gap))
        ending = "".join(row[FORM] for row in sentence[-2:]).rstrip("\"')")
        if not ending.endswith((".", "?", "!")) or chance.random() < 0.05:
            text.append("\n\n")
            labels.append("\n\n")
        elif chance.random() > GLUED_SENTENCE_RATE:
            text.append(" ")
            labels.append("0")
    text_path.write_text("".join(text), encoding="utf-8")
    label_path.write_text("".join(labels), encoding="utf-8")
