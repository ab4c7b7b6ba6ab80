"""The checks that need a model: evidence, the key, and the options. Each works on a batch of candidates."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from race4qg_hf.models.words import content_stems
from race4qg_hf.quiz.candidates import Candidate, standing
from race4qg_hf.quiz.checker import Case, Checker
from race4qg_hf.quiz.evidence import find_evidence_for_rows, sentence_vectors
from race4qg_hf.quiz.feelings import is_feeling, other_feelings
from race4qg_hf.quiz.options import best_set, cosines_between, most_varied, well_formed
from race4qg_hf.quiz.schema import Evidence
from race4qg_hf.quiz.text import Text
from race4qg_hf.quiz.wording import invented_word
from race4qg_hf.quiz.writers import Problem, Writer, Written

MOST_EVIDENCE = 3
READ_OPTIONS = 10
LEAST_SUPPORT = 0.6
LEAST_STEM = 0.5
LEAST_OPTIONS = 0.15
LEAST_NEED = 0.05  # one less the writer's belief in the key when it can't see the passage


def add_evidence(text: Text, candidates: Sequence[Candidate]) -> None:
    """Take the extractor's best sentence, and its next ones where they hold more of the key or the stem."""
    spans = [(text.spans[one.context[0]][0], text.spans[one.context[-1]][1]) for one in candidates]
    rows = [
        {"passage": text.passage[start:end], "question": one.item.question, "answer": one.item.answer}
        for one, (start, end) in zip(candidates, spans, strict=True)
    ]
    for candidate, (offset, _), ranked in zip(
        candidates, spans, find_evidence_for_rows(rows, MOST_EVIDENCE), strict=True
    ):
        item = candidate.item
        key, stem = content_stems(item.answer), content_stems(item.question)
        shown: set[str] = set()
        for sentence in ranked:
            new = content_stems(sentence["text"]) - shown
            if not item.evidence or candidate.focus.sentence is None or 2 * len(new & key) + len(new & stem) >= 2:
                item.evidence.append(Evidence(sentence["text"], offset + sentence["start"], offset + sentence["end"]))
                shown |= new


def check_stems(text: Text, checker: Checker, candidates: Sequence[Candidate]) -> None:
    verdicts = checker.judge_stems([_case(text, candidate) for candidate in candidates])
    for candidate, verdict in zip(candidates, verdicts, strict=True):
        candidate.quality = verdict["usable"] + verdict["deep"]
        candidate.item.checks["deep"] = round(verdict["deep"], 3)
        candidate.require("support", 1 - verdict["bad_key"], LEAST_SUPPORT, "the passage does not support the key")
        candidate.require("stem", candidate.quality, LEAST_STEM, "the stem and its key are doubtful")


def add_options(text: Text, writer: Writer, checker: Checker, candidates: Sequence[Candidate]) -> None:
    """Write many wrong options, have the checker read the most varied, and keep the best three."""
    offers = wrong_options(text, writer, candidates)
    cases = [_case(text, candidate, options) for candidate, (options, _) in zip(candidates, offers, strict=True)]
    judged = checker.judge_options(cases)
    for candidate, (options, cosines), verdicts in zip(candidates, offers, judged, strict=True):
        texts = [candidate.item.answer, *options]
        chances = {index: verdict["good"] for index, verdict in enumerate(verdicts, 1)}
        chance, chosen = best_set(texts, chances, cosines)
        # The first is the least likely to be right: a true/false item takes that one.
        ranked = sorted(chosen, key=lambda index: verdicts[index - 1]["right"])
        candidate.item.options = [texts[index] for index in (0, *ranked)]
        candidate.require(
            "options", chance, LEAST_OPTIONS, "there are too few options that are surely wrong and distinct"
        )


def wrong_options(text: Text, writer: Writer, candidates: Sequence[Candidate]) -> list[tuple[list[str], np.ndarray]]:
    """Return each one's most varied well-formed options, and the cosines among its key and them."""
    problems = [
        (candidate, Problem(context, candidate.item.question, [candidate.item.answer]))
        for candidate in candidates
        for context in _option_contexts(text, candidate)
    ]
    written: dict[Candidate, list[Written]] = {candidate: [] for candidate in candidates}
    for (candidate, _), found in zip(problems, writer.distract([problem for _, problem in problems]), strict=True):
        written[candidate] += found
    pools = []
    for candidate, found in written.items():
        key, likeliest = candidate.item.answer, [option.text for option in sorted(found, key=lambda one: -one.score)]
        likeliest = other_feelings(key, candidate.item.question) if is_feeling(key) else likeliest
        fit = [option for option in (*candidate.rivals, *likeliest) if not invented_word(option, text.words)]
        pools.append([key, *well_formed(key, fit, _sentence(text, candidate))])
    vectors = np.split(sentence_vectors(list(chain(*pools))), np.cumsum(list(map(len, pools)))[:-1])
    offers = []
    for pool, cosines in zip(pools, map(cosines_between, pools, vectors), strict=True):
        kept = [0, *most_varied(cosines, READ_OPTIONS)]
        offers.append(([pool[index] for index in kept[1:]], cosines[np.ix_(kept, kept)]))
    return offers


def check_guessing(writer: Writer, candidates: Sequence[Candidate]) -> None:
    candidates = standing(candidates)
    problems = [Problem("", one.item.question, sorted(one.item.options)) for one in candidates]
    for candidate, problem, shares in zip(candidates, problems, writer.guess(problems), strict=True):
        need = 1 - shares[problem.options.index(candidate.item.answer)]
        candidate.require("needs_passage", need, LEAST_NEED, "the key can be guessed without the passage")


def _option_contexts(text: Text, candidate: Candidate) -> list[str]:
    """With its context the writer borrows from the passage, and with the sentence alone from general knowledge."""
    if candidate.focus.sentence is None:
        return [""]  # whatever it borrowed for a main idea would be partly right
    if is_feeling(candidate.item.answer):
        return []
    return list(dict.fromkeys((text.join(candidate.context), _sentence(text, candidate))))


def _case(text: Text, candidate: Candidate, options: Sequence[str] = ()) -> Case:
    item = candidate.item
    focus = candidate.focus
    return Case(
        text.part(focus.paragraph), focus.sentence, item.question, item.answer, item.checks.get("fluency", 0), options
    )


def _sentence(text: Text, candidate: Candidate) -> str:
    index = candidate.focus.sentence
    return "" if index is None else text.join(range(index, index + 1))
