"""English word lists and the lexical matching that needs no parser."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache

_STOP_WORDS = """
a an the this that these those some any each every all both either neither no other another such own same
i me my mine myself you your yours yourself yourselves he him his himself she her hers herself it its itself
we us our ours ourselves they them their theirs themselves who whom whose which what when where why how there here
am is are was were be been being have has had having do does did doing done
can could may might must shall should will would ca wo cannot not n't 's 're 've 'd 'll 'm s t re ve d ll m
don doesn didn isn aren wasn weren hasn haven hadn couldn wouldn shouldn
and or but nor so if because as than then though although while until since whether
of in on at to for from by with about into onto over under up down out off through during before after
between among against above below again very too just also only more most much many
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())
# Each maps one character to one, so offsets into the original text stay valid.
PLAIN_CHARACTERS = str.maketrans("‘’‛′`´“”„″‐‑−", "''''''\"\"\"\"---")
WORD = re.compile(r"[^\W_]+")


def fold(token: str) -> str:
    """Return the form under which a token is looked up and compared."""
    return token.lower() if token.isascii() else token.translate(PLAIN_CHARACTERS).lower()


def is_content(word: str) -> bool:
    """Tell whether a folded token is neither a stop word nor punctuation."""
    return word not in STOP_WORDS and (word.isalnum() or WORD.search(word) is not None)


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """Cut the regular inflections off a folded word: enough to match "cities" with "city"."""
    for ending in ("ing", "ied", "ies", "ed", "es", "ly", "s"):
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ss"):
            word = word[: -len(ending)]
            break
    if len(word) > 3 and (word[-1] in "ey" or (word[-1] == word[-2] and word.isalpha())):
        return word[:-1]
    return word


def content_stems(text: str) -> set[str]:
    return {stem(word) for word in WORD.findall(fold(text)) if word not in STOP_WORDS}


def overlap_scores(query: Collection[str], sentences: Sequence[Collection[str]]) -> list[float]:
    """Score each sentence by the query words that it holds; a word counts more the fewer sentences hold it."""
    shared = [sorted(word for word in query if word in sentence) for sentence in sentences]
    spread = Counter(word for words in shared for word in words)
    return [sum(math.log(1 + len(sentences) / spread[word]) for word in words) for words in shared]


def best_window(lengths: Sequence[int], scores: Sequence[float], budget: int) -> range:
    """Return the run of sentences around the best-scored one whose lengths fit `budget`; at least that one."""
    first = last = centre = max(range(len(scores)), key=scores.__getitem__)
    used = lengths[centre]
    while True:
        sides = [
            index for index in (first - 1, last + 1) if 0 <= index < len(lengths) and used + lengths[index] <= budget
        ]
        if not sides:
            return range(first, last + 1)
        # Earlier text is worth a little more: it holds what the pronouns refer to.
        chosen = max(sides, key=lambda index: (1 + scores[index] / 4) / (abs(index - centre) + (index > centre)))
        first, last, used = min(first, chosen), max(last, chosen), used + lengths[chosen]
