"""Turn an item into (prompt, target) pairs for each of the writer's tasks."""

import random
import re
from collections.abc import Iterator

from race4qg_hf.data.questions import is_cloze, question_kind
from race4qg_hf.models import writer_prompts as prompts
from race4qg_hf.models.words import content_stems
from race4qg_hf.models.writer_prompts import CLASSROOM, COMPLETION, EXAM, LEAD_IN, NARROW, SEPARATOR, WIDE
from race4qg_hf.training.writer_items import Lesson

Pair = tuple[str, str]
NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}")
TOLD_KIND = 0.75
NO_RIGHT_OPTION = 0.3
SHORT_CONTEXT = 0.6  # the share of plain items that are shown with only the sentence before theirs, which is quicker


def training_pairs(lesson: Lesson, chance: random.Random) -> Iterator[tuple[str, Pair]]:
    """Yield (task, pair). Each task is drawn a number of times that reflects what this item can teach it."""
    for task, times in _times(lesson).items():
        for _ in range(int(times + chance.random())):
            if pair := TASKS[task](lesson, chance):
                yield task, pair


def _times(lesson: Lesson) -> dict[str, float]:
    if lesson.plain:
        return {"write": 1, "distract": 2 * bool(lesson.distractors)}
    if lesson.style == CLASSROOM:
        return {"ask": 1, "write": 4, "answer": 2, "distract": 4, "choose": 7, "doubt": 3, "guess": 1}
    standard, model = not is_cloze(lesson.stem), lesson.style is not None
    specific = question_kind(lesson.stem) == "specific" and lesson.stem.endswith("?")
    times = {
        "ask": (1 if specific else 0.3) if lesson.converted else standard * (3 if specific else 1),
        "write": model * (1 if lesson.style == COMPLETION else 1.3),
        "answer": model * 0.7,
    }
    if lesson.distractors:
        times |= {"distract": 1 if model else 0.2, "choose": 2 if model else 1.2, "doubt": model * 0.3, "guess": 0.1}
    return times


def _context(lesson: Lesson, query: str, words: int) -> str:
    scores = prompts.match_scores(lesson.sentences, query)
    chosen = prompts.window(lesson.sentences, scores, words)
    return " ".join(lesson.sentences[index] for index in chosen)


def _around_evidence(
    lesson: Lesson, chance: random.Random, smallest: int = NARROW // 2, without: range = range(0)
) -> str:
    if lesson.evidence is None:
        return _context(lesson, f"{lesson.stem} {lesson.keys[0]}", WIDE)
    scores = (
        prompts.match_scores(lesson.sentences, lesson.stem)
        if lesson.style != CLASSROOM
        else [0.0] * len(lesson.sentences)
    )
    scores[lesson.evidence] = max(scores) + 1
    chosen = prompts.window(lesson.sentences, scores, min(NARROW, chance.randint(smallest, NARROW + 40)))
    return " ".join(lesson.sentences[index] for index in chosen if index not in without)


def _ask(lesson: Lesson, chance: random.Random) -> Pair:
    kind = question_kind(lesson.stem) if lesson.converted or chance.random() < TOLD_KIND else None
    context = _context(lesson, lesson.keys[0], chance.choice((NARROW, WIDE)))
    return prompts.ask(context, lesson.keys[0], kind), lesson.stem


def _write(lesson: Lesson, chance: random.Random) -> Pair | None:
    sentence = None if lesson.evidence is None else lesson.sentences[lesson.evidence]
    if lesson.plain and lesson.evidence is not None:
        context = _lead_in(lesson, lesson.evidence, chance)
    else:
        context = _around_evidence(lesson, chance)
    prompt = prompts.write(context, sentence, lesson.skill, lesson.style or EXAM)
    return (prompt, lesson.stem + SEPARATOR + lesson.keys[0]) if context else None


def _lead_in(lesson: Lesson, index: int, chance: random.Random) -> str:
    """Return a context that has all the passage's words that the item uses: without them it teaches making up names."""
    used = content_stems(f"{lesson.stem} {lesson.keys[0]}") & content_stems(" ".join(lesson.sentences))
    for words in (0, LEAD_IN) if chance.random() < SHORT_CONTEXT else (LEAD_IN,):
        context = " ".join(lesson.sentences[at] for at in prompts.lead_in(lesson.sentences, index, words))
        if used <= content_stems(context):
            return context
    return ""


def _answer(lesson: Lesson, chance: random.Random) -> Pair:
    return prompts.answer(_around_evidence(lesson, chance), lesson.stem), lesson.keys[0]


def _distract(lesson: Lesson, chance: random.Random) -> Pair:
    style = CLASSROOM if lesson.style == CLASSROOM else EXAM
    context = "" if lesson.plain else _around_evidence(lesson, chance, NARROW // 3)
    prompt = prompts.distract(context, lesson.stem, lesson.keys[0], style)
    return prompt, SEPARATOR.join(chance.sample(lesson.distractors, len(lesson.distractors)))


def _choice(context: str | None, stem: str, wrong: list[str], key: str | None, chance: random.Random) -> Pair:
    options = wrong if key is None else [*wrong, key]
    chance.shuffle(options)
    return prompts.choose(context, stem, options), prompts.NONE if key is None else prompts.LETTERS[options.index(key)]


def _choose(lesson: Lesson, chance: random.Random) -> Pair:
    key = None if chance.random() < NO_RIGHT_OPTION else chance.choice(lesson.keys)
    pool = [*lesson.distractors, *(lesson.other_keys if lesson.evidence is not None else ())]
    count = int(key is None) if chance.random() < 0.2 else chance.randint(3, min(len(pool), len(prompts.LETTERS) - 1))
    context = _around_evidence(lesson, chance, NARROW // 4 if lesson.style == CLASSROOM else NARROW // 2)
    return _choice(context, lesson.stem, chance.sample(pool, count), key, chance)


def _doubt(lesson: Lesson, chance: random.Random) -> Pair | None:
    """The key is offered, but the evidence is gone or the stem has changed, so nothing is right."""
    if lesson.evidence is None:
        return None
    options = [lesson.keys[0], *chance.sample(lesson.distractors, chance.choice((0, 3)))]
    context = _around_evidence(lesson, chance)
    names = sorted(set(NAME.findall(context)) - set(NAME.findall(f"{lesson.sentences[lesson.evidence]} {lesson.stem}")))
    if names and NAME.search(lesson.stem) and lesson.style == CLASSROOM and chance.random() < 0.3:
        return _choice(context, NAME.sub(chance.choice(names), lesson.stem, count=1), options, None, chance)
    context = _around_evidence(lesson, chance, without=range(lesson.evidence, lesson.evidence + 1))
    key_words = content_stems(lesson.keys[0]) - content_stems(lesson.stem)
    if not context or len(key_words & content_stems(context)) > len(key_words) / 2:
        return None  # the rest of the passage may still support the key
    return _choice(context, lesson.stem, options, None, chance)


def _guess(lesson: Lesson, chance: random.Random) -> Pair:
    return _choice(None, lesson.stem, list(lesson.distractors), lesson.keys[0], chance)


TASKS = {
    "ask": _ask,
    "write": _write,
    "answer": _answer,
    "distract": _distract,
    "choose": _choose,
    "doubt": _doubt,
    "guess": _guess,
}
