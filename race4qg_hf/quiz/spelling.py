"""Carry words through a model whose vocabulary lacks some of their characters."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

from anyascii import anyascii

from race4qg_hf.models.words import PLAIN_CHARACTERS

# A word with the symbols attached to it, but without the punctuation around it.
WORD = re.compile(r"[^\s.,;:!?\"'()\[\]—–…]+")
CONTROL_TOKEN = re.compile(r"</?s>|<(?:pad|unk|extra_id_\d+)>")


def without_control_tokens(text: str) -> str:
    """A model that is shown one as text copies scraps of it, such as "s>"."""
    return CONTROL_TOKEN.sub(" ", text)


def knows(tokenizer: Any, character: str) -> bool:
    """Tell whether a character comes back from a tokenizer as it went in."""
    return bool(tokenizer.decode(tokenizer.encode(character).ids) == character)


class Spelling:
    """Respells what the model can't read ("Zoë" as "Zoe"), and puts the original back into what it writes."""

    def __init__(self, text: str, knows: Callable[[str], bool]) -> None:
        text = without_control_tokens(text).translate(PLAIN_CHARACTERS)
        self.table = {ord(c): _respelt(c, knows) for c in set(text) if not (c.isspace() or knows(c))}
        self.plain = text.translate(self.table)
        words = set(WORD.findall(text)) if self.table else set()
        respelt = ((word.translate(self.table).strip(), word) for word in sorted(words) if not word.isascii())
        self.originals = {plain: word for plain, word in respelt if plain and plain not in words}

    def restore(self, text: str) -> str:
        if not self.originals:
            return text
        pattern = "|".join(map(re.escape, sorted(self.originals, key=len, reverse=True)))
        return re.sub(rf"(?<!\w)(?:{pattern})(?!\w)", lambda match: self.originals[match[0]], text)


def _respelt(character: str, knows: Callable[[str], bool]) -> str:
    name = unicodedata.name(character, "")
    if character in "®™©":
        return ""
    if character == "<":
        return " less than "
    plain = "".join(filter(knows, anyascii(character)))
    return f" {plain}" if "FRACTION" in name else f"^{plain}" if "SUPERSCRIPT" in name and knows("^") else plain
