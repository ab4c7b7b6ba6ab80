"""Items on how someone felt. The writer names the feeling; its wording and its wrong options come from these lists."""

import random
import re

from race4qg_hf.models.words import content_stems, fold, stem

# Each group is one feeling in several words.
PLEASANT = (
    ("happy", "delighted", "pleased"),
    ("proud",),
    ("grateful", "thankful"),
    ("relieved",),
    ("excited", "thrilled"),
    ("hopeful", "optimistic"),
    ("amused",),
    ("calm", "relaxed"),
)
UNSETTLED = (
    ("curious", "interested"),
    ("surprised", "astonished", "amazed"),
    ("puzzled", "confused"),
    ("doubtful", "unconvinced"),
    ("sympathetic",),
)
UNPLEASANT = (
    ("worried", "anxious", "uneasy"),
    ("afraid", "frightened", "scared"),
    ("sad", "unhappy", "miserable"),
    ("disappointed",),
    ("lonely",),
    ("ashamed", "embarrassed"),
    ("angry", "annoyed"),
)
ALOOF = (("jealous", "envious"), ("bored",))  # seldom felt together with any of the others
GROUPS = {word: group for group in (*PLEASANT, *UNSETTLED, *UNPLEASANT, *ALOOF) for word in group}
OFFERED = 5

# Acts that show a feeling, and words that name one
SIGN = re.compile(
    r"\b(?:smil(?:ed|es|ing)|grinn\w+|laugh(?:ed|s|ing|ter)|cheered|hugged|kissed|thanked|cried|crying|wept|weeping|sobb\w+"
    r"|tears|sigh(?:ed|ing)|trembl\w+|shaking|screamed|gasped|stared|frowned|blushed|slammed|stamped|(?:turned|went|grew)"
    r" (?:red|pale|white)|(?:my|his|her) (?:heart|face|cheeks)|could(?:n't| not| hardly) (?:believe|sleep|wait))\b",
    re.IGNORECASE,
)
NAMED = re.compile(
    r"\b(?:felt|joy|rage|fury|furious|terrified|terror|alarmed|shocked|nervous\w*|glad|grie(?:f|ved)|sorrow\w*|upset|vexed"
    rf"|pity|pride|shame|fear(?:ed|ing)|dismay\w*|\w+ surprise|astonishment|{'|'.join(GROUPS)})(?:ly)?\b"
)


def is_feeling(key: str) -> bool:
    return _word(key) in GROUPS


def reworded(key: str, context: str) -> str:
    """Name a feeling by a word that the context lacks, if there is one, so that matching words won't find it."""
    said = content_stems(context)
    word = next((word for word in GROUPS.get(_word(key), ()) if stem(word) not in said), None)
    return f"{word.capitalize()}." if word else key


def other_feelings(key: str, question: str) -> list[str]:
    """Return some feelings that rule the key's out: the same ones for the same question."""
    own, chance = GROUPS[_word(key)], random.Random(question)
    if own in UNSETTLED:
        others = [*ALOOF, *(GROUPS[word] for word in ("proud", "relieved", "ashamed", "lonely", "angry"))]
    else:
        others = [*UNPLEASANT, GROUPS["puzzled"]] if own in PLEASANT else list(PLEASANT)
        others = [*chance.sample(others, OFFERED - 1), *(group for group in ALOOF if group != own)]
    return [chance.choice(group) for group in chance.sample(others, OFFERED)]


def _word(key: str) -> str:
    return fold(key).removesuffix(".")
