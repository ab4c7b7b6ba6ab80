"""The checks that need a model: evidence, the key, and the options. Each works on a batch of candidates."""

from collections.abc import Sequence

import numpy as np

from race4qg_hf.models.words import content_stems
from race4qg_hf.models.writer_prompts import NARROW
from race4qg_hf.quiz.candidates import Candidate, standing
from race4qg_hf.quiz.evidence import find_evidence_for_rows, sentence_vectors
from race4qg_hf.quiz.options import best_set, cosines_between, most_varied, well_formed
from race4qg_hf.quiz.rating import option_chance
from race4qg_hf.quiz.schema import Evidence
from race4qg_hf.quiz.text import Text
from race4qg_hf.quiz.wording import invented_word
from race4qg_hf.quiz.writers import Problem, Writer

MOST_EVIDENCE = 3
READ_OPTIONS = 5
LEAST_SUPPORT = 0.8
LEAST_OPTIONS = 0.35
LEAST_NEED = 0.05  # one less the reader's belief in the key when it can't see the passage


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


def confirm_drafts(text: Text, writer: Writer, candidates: Sequence[Candidate]) -> None:
    """A quick first reading, of each draft's own sentence and the one before it."""
    focused = [(one, index) for one in candidates if (index := one.focus.sentence) is not None]
    problems = [
        Problem(text.join(range(max(0, index - 1), index + 1)), one.item.question, [one.item.answer])
        for one, index in focused
    ]
    for (candidate, _), belief in zip(focused, writer.confirm(problems), strict=True):
        candidate.item.checks["confirmed"] = round(belief, 3)


def check_key(text: Text, writer: Writer, candidates: Sequence[Candidate]) -> None:
    for candidate, [support] in zip(candidates, writer.choose(_keyed(text, candidates)), strict=True):
        candidate.require("support", support, LEAST_SUPPORT, "the passage does not support the key")


def add_options(text: Text, writer: Writer, candidates: Sequence[Candidate]) -> None:
    """Write many wrong options, have the reader try the most varied one by one, and keep the best three."""
    if not candidates:
        return
    pools, scores = [], []
    for candidate, written in zip(candidates, writer.distract(_keyed(text, candidates)), strict=True):
        key, evidence = candidate.item.answer, " ".join(one.text for one in candidate.item.evidence)
        options = well_formed(key, [one for one in written if not invented_word(one.text, text.words)], evidence)
        pools.append([key, *options])
        scores.append(options)
    vectors = np.split(
        sentence_vectors([option for pool in pools for option in pool]), np.cumsum([len(p) for p in pools])
    )
    cosines = list(map(cosines_between, pools, vectors))
    varied = [most_varied(matrix, READ_OPTIONS) for matrix in cosines]
    problems = [
        Problem(_close_context(text, candidate), candidate.item.question, [pool[index]])
        for candidate, pool, indices in zip(candidates, pools, varied, strict=True)
        for index in indices
    ]
    beliefs = iter(writer.choose(problems))
    for candidate, pool, score, indices, matrix in zip(candidates, pools, scores, varied, cosines, strict=True):
        rivalry = {index: next(beliefs)[0] for index in indices}
        chances = {index: option_chance(candidate, score[pool[index]], rivalry[index]) for index in indices}
        chance, chosen = best_set(pool, chances, matrix)
        # The first is the least likely to be right: a true/false item takes that one.
        candidate.item.options = [pool[0], *(pool[index] for index in sorted(chosen, key=rivalry.__getitem__))]
        candidate.require(
            "options", chance, LEAST_OPTIONS, "there are too few options that are surely wrong and distinct"
        )


def check_guessing(writer: Writer, candidates: Sequence[Candidate]) -> None:
    candidates = standing(candidates)
    problems = [Problem(None, one.item.question, sorted(one.item.options)) for one in candidates]
    for candidate, problem, shares in zip(candidates, problems, writer.choose(problems), strict=True):
        need = 1 - shares[problem.options.index(candidate.item.answer)]
        candidate.require("needs_passage", need, LEAST_NEED, "the key can be guessed without the passage")


def _keyed(text: Text, candidates: Sequence[Candidate]) -> list[Problem]:
    return [Problem(text.join(one.context), one.item.question, [one.item.answer]) for one in candidates]


def _close_context(text: Text, candidate: Candidate) -> str:
    sentence = candidate.focus.sentence
    return text.join(candidate.context if sentence is None else text.around(sentence, NARROW // 2))
