"""The fine-tuned T5 behind the quiz's `Writer` interface."""

import re
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any

from race4qg_hf.inputs.passage import english_dictionary
from race4qg_hf.models import writer_prompts as prompts
from race4qg_hf.models.words import STOP_WORDS, fold
from race4qg_hf.models.writer_prompts import CLASSROOM, COMPLETION
from race4qg_hf.quiz.spelling import Spelling, knows
from race4qg_hf.quiz.t5_engine import DRAFTING, T5Engine, has_drafting_adapter
from race4qg_hf.quiz.text import split_texts
from race4qg_hf.quiz.writers import Brief, Draft, Problem, Written

BAR = prompts.SEPARATOR.strip()
LONGEST_ANSWER = 100  # words
# Written as a list, the three repeat each other; many searches for the first option differ far more.
ONE_OPTION = {"end_token": [f"▁{BAR}", "</s>"], "max_decoding_length": 24}
OPTION_SEARCHES = (  # for a problem with a context, or without
    (True, {"beam_size": 10, "num_hypotheses": 10}),
    (False, {"beam_size": 8, "num_hypotheses": 8}),
    (False, {"beam_size": 1, "num_hypotheses": 4, "return_alternatives": True}),  # from four first words
)


class T5Writer:
    def __init__(self, adapter: str) -> None:
        self.adapter, self.engine = adapter, T5Engine(adapter)
        self._knows = cache(lambda character: knows(self.engine.tokenizer, character))

    @cached_property
    def drafter(self) -> T5Engine:
        return T5Engine(self.adapter, ("", DRAFTING)) if has_drafting_adapter(self.adapter) else self.engine

    def ask(self, pairs: Sequence[tuple[str, str]], kind: str | None, count: int) -> list[list[Written]]:
        passages = list(dict.fromkeys(passage for passage, _ in pairs))
        texts = dict(zip(passages, split_texts(passages), strict=True))
        tasks = []
        for passage, answer in pairs:
            context = texts[passage].join(texts[passage].about(answer, prompts.WIDE))
            tasks.append(prompts.ask(context, " ".join(answer.split()[:LONGEST_ANSWER]), kind))
        return self._generate(self.engine, tasks, beam_size=max(4, count), num_hypotheses=count, max_decoding_length=48)

    def draft(self, briefs: Sequence[Brief]) -> list[list[Draft]]:
        tasks = [
            prompts.write(b.context, b.sentence, b.skill, COMPLETION if b.completion else CLASSROOM) for b in briefs
        ]
        drafts = []
        for found in self._generate(self.drafter, tasks, beam_size=3, num_hypotheses=3, max_decoding_length=56):
            parts = [(written.text.split(BAR), written.score) for written in found]
            drafts.append([Draft(part[0].strip(), part[1].strip(), score) for part, score in parts if len(part) == 2])
        return drafts

    def distract(self, problems: Sequence[Problem]) -> list[list[Written]]:
        """The drafting adapter has learnt to write options for a key with no context."""
        written: list[list[Written]] = [[] for _ in problems]
        for has_context, search in OPTION_SEARCHES:
            numbers = [number for number, problem in enumerate(problems) if bool(problem.context) == has_context]
            tasks = [_distract_task(problems[number]) for number in numbers]
            found = self._generate(self.engine if has_context else self.drafter, tasks, **ONE_OPTION, **search)
            for number, options in zip(numbers, found, strict=True):
                written[number] += options
        return written

    def guess(self, problems: Sequence[Problem]) -> list[list[float]]:
        tasks = [Spelling(prompts.choose(None, p.stem, p.options), self._knows).plain for p in problems]
        return self.engine.first_word_probabilities(tasks, [prompts.LETTERS[: len(p.options)] for p in problems])

    def _generate(self, engine: T5Engine, tasks: Sequence[str], **options: Any) -> list[list[Written]]:
        spellings = [Spelling(task, self._knows) for task in tasks]
        results = engine.generate([spelling.plain for spelling in spellings], **options)
        return [
            [Written(spelling.restore(written.text), written.score) for written in found]
            for spelling, found in zip(spellings, results, strict=True)
        ]


def _distract_task(problem: Problem) -> str:
    key = _in_lower_case(problem) if problem.context else problem.options[0]
    return prompts.distract(problem.context, problem.stem, key, CLASSROOM)


def _in_lower_case(problem: Problem) -> str:
    """Return the key as it would stand inside a sentence, which its wrong options then do too.

    T5's vocabulary has few common words with a capital. An option that must start with one is spelt from pieces,
    and often comes out as nonsense.
    """
    key = problem.options[0].removesuffix(".")
    first, second, *_ = [*key.split(), "", ""]
    is_name = fold(first) not in STOP_WORDS and (
        re.search(rf"[\w,] {re.escape(first)}", problem.context)
        or second.istitle()
        or (first.isalpha() and fold(first) not in english_dictionary())
    )
    return key if is_name or first == "I" or first[1:] != first[1:].lower() else key[:1].lower() + key[1:]
