"""Faults that show in an item's words alone."""

import re
from collections.abc import Collection
from itertools import pairwise

from race4qg_hf.inputs.passage import english_dictionary
from race4qg_hf.models.words import STOP_WORDS, WORD, content_stems, fold, stem
from race4qg_hf.quiz.schema import Item

QUESTION_WORD = re.compile(r"\b(?:wh(?:at|y|o|om|ose|en|ere|ich)|how)\b", re.IGNORECASE)
EXAM_FRAME = re.compile(r"\b(?:following|underlined|paragraph|para|above|statement|picture)\b|\bNOT\b|\bEXCEPT\b")
POINTS_AT_LAYOUT = re.compile(r"\bthe \w+ (?:above|below)\W*$")
PARAGRAPH_STEM = re.compile(r'What is the (?:\w+ paragraph|paragraph that begins ".+") mainly about\?')
REMNANT = re.compile(r"\bs>|extra_id|<\w+>|⁇|\|")
# A pronoun is stray when nothing before it in the stem could be its referent.
STRAY_PRONOUN = re.compile(
    r"(?:(?:wh\w+|how(?: many \w+| much| long| often| old)?|in|to|for|at|from|of|with)(?:'s)? )*(?:\w+ )??"
    r"(?:do|does|did|is|are|was|were|has|have|had|can|could|will|would|should|must|happen(?:ed|s) to)(?:n't)? "
    r"(?:he|she|they|it(?! \w+ (?:to|for|that)\b| take)|him|them|his|her|their|its|this|these|that|those)\b"
    r"|(?:he|she|they|it|his|her|their|this|these)\b",
    re.IGNORECASE,
)
ACTS_ON_ITSELF = re.compile(r"\b(?:did|does|do|will) (?:the )?(\w+) \w+ (?:the )?\1\b(?!')")  # "did Henry ask Henry"
# In one clause, "him" can't be the subject: "What did Tom give him?"
STRAY_OBJECT = re.compile(
    r"(?:(?!\b(?:when|after|before|if|while|that|who|because|as|until)\b).)*"
    r"\b(?:him|them|her(?=\?| (?:to|a|the|for|in)\b))\b"
)
# "What did the prince go to?", "Where did the prince go?" and "What is it wise to learn?"
ILL_PUT = re.compile(r"What .* (?:to|at|in|between)\?|Where did (?:the )?\w+ go\?|What (?:is|was) it \w+ to ")
EMPTY_WORDS = content_stems("thing something everything problem change way one man people world place idea lot kind")
NAME = re.compile(r"(?!(?:The|A|An|In|On|At|To|By) )(?:[A-Z][\w.'’-]*(?: |$)){2,}")
POINTS_BACK = re.compile(r"\b(?:this|these|those|such(?! as)|here)\b", re.IGNORECASE)
# The writer's backbone learnt from the web.
UNSUITABLE = re.compile(
    r"\w*(?:shit|fuck|bitch|whore|porn)\w*|(?:ass|arse)(?:holes?)?|(?:bastard|cunt|dick|slut|nigger|fag|faggot|retard)s?"
    r"|crap\w*|damn\w*|piss\w*|sex(?:y|ual\w*)?|rap(?:ed?|ist)s?|prostitut\w+|naked|nude|suicides?|penis|vagina"
)
BRITISH = re.compile(r"(?<=\w\w)(?:our|is(?=e|ing|ation))")
FIRST_PERSON = re.compile(r"\b(?:I|me|my|My)\b")
POINTS_AT_OPTIONS = re.compile(
    r"\b(?:of the above|[A-D] (?:and|or) [A-D]\b|not mentioned|we don't know)", re.IGNORECASE
)


def item_fault(item: Item, passage_words: Collection[str]) -> str | None:
    """Return what is wrong with a draft's stem or key, if anything is. `passage_words` are folded."""
    if invented_word(f"{item.question} {item.answer}", passage_words):
        return "it has a word that is made up, misspelt or unfit for a class"
    return _stem_fault(item.question, item.type == "true_false") or _key_fault(item.question, item.answer)


def _stem_fault(stem: str, completion: bool) -> str | None:
    unquoted = re.sub(r'"[^"]*"', "X", stem)
    if completion and (stem.count("_") != 1 or not re.search(r"\w.* _ ?\.?$", stem)):
        return "the statement does not end in one blank"
    if not completion and (
        "_" in stem or not stem.endswith("?") or not QUESTION_WORD.search(stem) or len(stem.split()) < 3
    ):
        return "the stem is not a whole question"
    if EXAM_FRAME.search(unquoted) and not PARAGRAPH_STEM.fullmatch(stem):
        return "the stem points at options or at a layout that the pupil can't see"
    if STRAY_PRONOUN.match(unquoted) or STRAY_OBJECT.match(unquoted) or FIRST_PERSON.search(unquoted):
        return "the stem has a pronoun with nothing to refer to"
    if ILL_PUT.match(stem):
        return "the stem is awkward or vague"
    return "the stem is garbled" if is_garbled(stem) or ACTS_ON_ITSELF.search(unquoted) else None


def _key_fault(stem: str, key: str) -> str | None:
    key_words = content_stems(key)
    if key_words <= EMPTY_WORDS or is_garbled(key) or POINTS_AT_OPTIONS.search(key) or POINTS_AT_LAYOUT.search(key):
        return "the key is garbled or empty"
    if POINTS_BACK.search(key) or FIRST_PERSON.search(re.sub(r'"[^"]*"', "X", key)):
        return "the key has a pronoun with nothing to refer to"
    if len(key_words & content_stems(stem)) > (0 if PARAGRAPH_STEM.fullmatch(stem) else len(key_words) / 2):
        return "the stem gives the key away"
    return None


def is_garbled(text: str) -> bool:
    """Tell whether text stutters, leaves a quotation or bracket open, or holds a model's control tokens."""
    words = WORD.findall(fold(text))
    pairs = [pair for pair in pairwise(words) if content_stems(" ".join(pair))]
    stutters = len(set(pairs)) < len(pairs) or any(a == b and a.isalpha() for a, b in pairs)
    return (
        not words
        or stutters
        or bool(REMNANT.search(text))
        or text.count('"') % 2 == 1
        or text.count("(") != text.count(")")
    )


def repeats_a_word(text: str) -> bool:
    """As in "museums and other museums"."""
    words = [stem(word) for word in WORD.findall(fold(text)) if word.isalpha() and word not in STOP_WORDS]
    return len(set(words)) < len(words)


def invented_word(text: str, passage_words: Collection[str]) -> bool:
    """Tell whether text has a word that the passage lacks, and that is not English or is unfit for a class."""

    def known(word: str) -> bool:
        if UNSUITABLE.fullmatch(word):
            return word in passage_words
        american = BRITISH.sub(lambda match: "or" if match[0] == "our" else "iz", word)
        forms = {word, word.removesuffix("s"), american}
        return any(form in passage_words or form in STOP_WORDS or form in english_dictionary() for form in forms)

    return not all(known(fold(word)) for word in WORD.findall(text) if word.isalpha() and not word.isupper())


def likeness(first: str, second: str) -> float:
    """Return the share of content words that two texts have in common."""
    a, b = content_stems(first), content_stems(second)
    return len(a & b) / len(a | b) if a | b else float(fold(first) == fold(second))
