"""A parsed cloze stem, and its main clause in the word order of a question."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property

from lemminflect import getAllLemmas

from race4qg_hf.data import cloze_words as lists
from race4qg_hf.models.parsing import Parse

Asked = tuple[str, str] | None  # the question, and the words that move from the stem to the answer

FINITE = ("VBD", "VBZ", "VBP", "MD")
SUBJECTS = ("nsubj", "csubj", "expl")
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
        modifies = end > 1 and self.parse.pos[1] in ("NN", "NNS")
        named = (self.parse.pos[0].startswith("NNP") and not modifies) or not getAllLemmas(word.lower())
        if (
            word.lower() not in lists.NEVER_NAMES - {"one", "two", "three", "you", "he"}
            and end > 1
            and self.parse.tokens[1].istitle()
        ):
            return text
        if word.lower() in lists.NEVER_NAMES or not (named or word in lists.NAMES):
            return text[0].lower() + text[1:]
        return text

    @cached_property
    def clause(self) -> Clause | None:
        """The first clause before the blank that only adverbials precede. The parser often misplaces the root."""
        stem = range(self.blank.start)
        heads = [self.parse.heads[index] for index in stem if self.parse.relations[index].startswith(SUBJECTS)]
        return next(filter(None, map(self._clause_of, heads)), None)

    def _clause_of(self, root: int) -> Clause | None:
        pos, subjects = self.parse.pos, self.children(root, *SUBJECTS)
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
        if word == "'s" and pos[finite] == "VBZ" and pos[rest] != "VBN":
            word = "is"
        if word in ("'d", "had") and self.words[rest] == "better":
            return Clause(self.text(0, first).rstrip(", "), subject, "should", finite, rest + 1, "")
        opening, adverbs = self.text(0, first).rstrip(", "), self.text(last, finite)
        if self.words[rest] == "n't" or self.text(finite, rest + 1).lower() == "cannot" or word == "cannot":
            rest += word != "cannot"
            negative = self.text(finite, rest).replace("cannot", "can't")
            possessing = word in ("has", "have", "had") and pos[rest][0] not in "VR"
            return None if adverbs or possessing else Clause(opening, subject, negative, finite, rest, "")
        following = next(index for index in range(rest, len(pos)) if not pos[index].startswith("RB"))
        perfect = word in ("has", "have", "had") and (pos[following] in ("VBN", "VBD") or finite != root)
        if word in lists.BE or word in lists.MODALS or perfect or (word in lists.DO and self.words[rest] == "not"):
            return Clause(opening, subject, word, finite, rest, adverbs)
        # In "bones found in Cyprus show", the tagger may take the participle for the main verb.
        later = self.unquoted(range(rest, self.blank.start))
        if self.words[rest] in lists.PREPOSITIONS and word.endswith(("ed", "nd")):
            joined = any(self.words[index] in lists.SUBORDINATORS | lists.RELATIVES for index in later[:-1])
            if (self.words[rest] == "as" and word != "worked") or (
                not joined and any(pos[index] in FINITE for index in later)
            ):
                return None
        if finite != root or not (lemma := verb_lemma(word)) or not (do := self._support(finite, lemma, subjects[0])):
            return None
        return Clause(opening, subject, do, finite, rest, f"{adverbs} {lemma}")

    def _support(self, verb: int, lemma: str, subject: int) -> str | None:
        word, pos = self.words[verb], self.parse.pos
        if word != lemma:
            if word.endswith("s") and self.words[subject] in ("people", "children", "they", "we", "you"):
                return None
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
            and words[0] not in ("only", "no", "not", "few", "but", "and", "so", "which", "who", "why", "how", "what")
            and not {",", "."} & set(words[:-1] if words[-1] == "." else words)
            and tags[-1] not in ("TO", "CC", "POS", "PRP$", "MD")
            and words[-1] != "important"
            and not (
                len(words) > 2
                and words[0] in ("one", "every", "this", "that")
                and words[1] in lists.TIMES | lists.DURATIONS
            )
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
