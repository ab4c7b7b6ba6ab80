"""A parsed cloze stem, and its main clause in the word order of a question."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property

from lemminflect import getAllLemmas

from race4qg_hf.data import cloze_words as lists
from race4qg_hf.models.parsing import Parse

FINITE = ("VBD", "VBZ", "VBP", "MD")
CONTRACTED = {"'ll": "will", "'re": "are", "'m": "am", "'ve": "have"}


def verb_lemma(word: str) -> str | None:
    """Return the base form, or None when the word is no verb. "found" is a form of "find"."""
    lemmas = getAllLemmas(word.lower(), "VERB").get("VERB", ())
    return next((lemma for lemma in lemmas if lemma != word.lower()), lemmas[0] if lemmas else None)


@dataclass
class Clause:
    """The main clause, cut where a question needs it: "At noon" "Tom" "did" and then the verb phrase."""

    opening: str  # adverbials before the subject
    subject: range
    auxiliary: str
    finite: int  # the token that carries the tense
    rest: int  # the first token after the auxiliary, or after the verb that "do" supports
    verb: str  # adverbs before the finite verb, and that verb's base form if "do" took its tense


@dataclass
class Cloze:
    before: str
    answer: str
    after: str
    parse: Parse  # of the three, joined by spaces

    @cached_property
    def words(self) -> list[str]:
        return [token.lower() for token in self.parse.tokens]

    @cached_property
    def blank(self) -> range:
        """The answer's tokens."""
        start = len(self.before) + bool(self.before)
        return range(bisect_left(self.parse.starts, start), bisect_left(self.parse.starts, start + len(self.answer)))

    def text(self, first: int, end: int) -> str:
        """Return tokens of the stem before the blank, with their own spacing."""
        return self.before[slice(*self.parse.span(range(first, end)))] if first < end else ""

    def children(self, head: int, *relations: str) -> list[int]:
        pairs = enumerate(zip(self.parse.heads, self.parse.relations, strict=True))
        return [index for index, (parent, name) in pairs if parent == head and name.startswith(relations or "")]

    def subtree(self, head: int) -> list[int]:
        return sorted([head, *(index for child in self.children(head) for index in self.subtree(child))])

    def head_of(self, tokens: range) -> int:
        return next(index for index in tokens if self.parse.heads[index] not in tokens)

    def unquoted(self, tokens: range) -> list[int]:
        """Return the tokens that stand outside quotation marks and brackets."""
        texts = ((index, self.before[: self.parse.starts[index]]) for index in tokens)
        return [index for index, text in texts if text.count('"') % 2 == 0 and text.count("(") == text.count(")")]

    def lowered(self, first: int, end: int) -> str:
        """Return `text`, without the capital that only marked the start of the sentence."""
        text = self.text(first, end)
        word = re.split(r"\W", text)[0]
        if first > 0 or not word.istitle() or word == "I":
            return text
        named = self.parse.pos[0].startswith("NNP") or not getAllLemmas(word.lower())
        if word.lower() in lists.NEVER_NAMES or not (named or word in lists.NAMES):
            return text[0].lower() + text[1:]
        return text

    @cached_property
    def clause(self) -> Clause | None:
        """Find the subject and the finite verb before the blank; None unless the tree and the tags agree on them."""
        pos, root = self.parse.pos, self.parse.heads.index(-1)
        subjects = self.children(root, "nsubj", "csubj", "expl")
        if not subjects:
            return None
        first = self.subtree(subjects[0])[0]
        verbs = sorted([root, *self.children(root, "aux", "cop")])
        finite = last = next((index for index in verbs if index > subjects[0]), self.blank.start)
        if finite >= self.blank.start or finite not in self.unquoted(range(finite + 1)):
            return None
        while last - 1 > subjects[0] and self.words[last - 1] in lists.MEDIAL_ADVERBS:
            last -= 1
        if first and self.words[first - 1] == '"' and self.text(0, first).count('"') % 2:
            first -= 1
        if self.words[first] == ",":
            first += 1
        subject = range(first, last)
        if not (self.is_opening(first) and self.is_subject(subject)):
            return None
        word, rest = CONTRACTED.get(self.words[finite], self.words[finite]), finite + 1
        opening, adverbs = self.text(0, first).rstrip(", "), self.text(last, finite)
        if self.words[rest] == "n't" or self.text(finite, rest + 1).lower() == "cannot" or word == "cannot":
            rest += word != "cannot"
            negative = self.text(finite, rest).replace("cannot", "can't")
            return None if adverbs else Clause(opening, subject, negative, finite, rest, "")
        following = next(index for index in range(rest, len(pos)) if not pos[index].startswith("RB"))
        perfect = word in ("has", "have", "had") and (pos[following] in ("VBN", "VBD") or finite != root)
        if word in lists.BE or word in lists.MODALS or perfect or (word in lists.DO and self.words[rest] == "not"):
            return Clause(opening, subject, word, finite, rest, adverbs)
        if finite != root or not (lemma := verb_lemma(word)) or not (do := self._support(finite, lemma, subjects[0])):
            return None
        return Clause(opening, subject, do, finite, rest, f"{adverbs} {lemma}")

    def _support(self, verb: int, lemma: str, subject: int) -> str | None:
        word, pos = self.words[verb], self.parse.pos
        if word != lemma:
            return None if pos[verb] not in FINITE else "does" if word.endswith("s") else "did"
        plural = pos[subject] in ("NNS", "NNPS") or self.words[subject] in ("i", "you", "we", "they")
        if plural or self.children(subject, "conj"):
            return "did" if pos[verb] == "VBD" else "do"
        return "did" if word in lists.UNCHANGED_IN_PAST else None

    def is_opening(self, end: int) -> bool:
        """Tell whether the first `end` tokens are an adverbial that can stand before a question."""
        if end == 0:
            return True
        if self.words[0] not in lists.OPENERS or self.words[0:2] == ["in", "fact"]:
            return False
        inner = self.unquoted(range(end))
        verbs = sum(self.parse.pos[index] in FINITE for index in inner)
        if self.words[end - 1] == ",":
            return bool(verbs) or self.words[0] not in ("if", "because", "although", "though")
        return end > 1 and self.parse.pos[end - 1].startswith(("NN", "CD")) and not verbs

    def is_subject(self, tokens: range) -> bool:
        inner = self.unquoted(tokens)
        if not inner or self.text(tokens.start, tokens.stop).count('"') % 2:
            return False
        words, tags = [self.words[index] for index in inner], [self.parse.pos[index] for index in inner]
        relatives = sum(word in lists.RELATIVES for word in words) or "acl:relcl" in self.parse.relations[: tokens.stop]
        return (
            words[0] not in lists.OPENERS
            and words[0] not in ("only", "no", "not", "few", "but", "and", "so", "which", "who", "why", "how")
            and not {",", "."} & set(words[:-1] if words[-1] == "." else words)
            and tags[-1] not in ("TO", "CC", "POS", "PRP$", "MD")
            and sum(tag in FINITE for tag in tags) == relatives
        )

    def question(self, asking: str, end: int, ending: str = "") -> str:
        """Write `asking` and the inverted main clause up to token `end`, then `ending` and the rest of the stem."""
        clause = self.clause
        assert clause
        subject = self.lowered(clause.subject.start, clause.subject.stop)
        parts = [asking, clause.auxiliary, subject, clause.verb, self.text(clause.rest, end).rstrip(", "), ending]
        return self.opened(clause.opening, " ".join([*parts, self.after]))

    @staticmethod
    def opened(opening: str, question: str) -> str:
        return f"{opening}, {question}" if opening else question
