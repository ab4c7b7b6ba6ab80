"""The checks that need a model: evidence, the key, and the options. Each works on a batch of candidates."""

from collections.abc import Sequence

import numpy as np

from race4qg_hf.models.words import content_stems
from race4qg_hf.quiz.candidates import Candidate, standing
from race4qg_hf.quiz.evidence import find_evidence_for_rows, sentence_vectors
from race4qg_hf.quiz.options import most_varied, well_formed
from race4qg_hf.quiz.schema import Evidence, Item
from race4qg_hf.quiz.text import Text
from race4qg_hf.quiz.wording import likeness
from race4qg_hf.quiz.writers import Problem, Writer

DISTRACTORS = 3
SCREENED = 5
MOST_EVIDENCE = 3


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
        context = set().union(*text.stems[candidate.context.start : candidate.context.stop])
        best = content_stems(ranked[0]["text"])
        item.checks |= dict(
            ev_score=ranked[0]["score"],
            ev_n=len(item.evidence),
            key_ev=len(key & shown) / max(1, len(key)),
            key_best=len(key & best) / max(1, len(key)),
            stem_ctx=len(stem & context) / max(1, len(stem)),
            stem_best=len(stem & best) / max(1, len(stem)),
            stem_n=len(stem),
            key_n=len(key),
            ev_focus=float(
                candidate.focus.sentence is not None
                and " ".join(ranked[0]["text"].split()) == text.sentences[candidate.focus.sentence]
            ),
        )


def check_key(text: Text, writer: Writer, candidates: Sequence[Candidate]) -> None:
    problems = [Problem(text.join(one.context), one.item.question, [one.item.answer]) for one in candidates]
    for candidate, [support] in zip(candidates, writer.choose(problems), strict=True):
        candidate.require("support", support, 0.0, "the passage does not support the key")
    narrow = [Problem(_evidence(one.item), one.item.question, [one.item.answer]) for one in candidates]
    for candidate, [support] in zip(candidates, writer.choose(narrow), strict=True):
        candidate.require("ev_support", support, 0.0, "the passage does not support the key")
    for candidate, answer in zip(candidates, writer.answer(problems), strict=True):
        candidate.item.checks |= dict(trip=likeness(answer.text, candidate.item.answer), trip_score=answer.score)


def add_options(text: Text, writer: Writer, candidates: Sequence[Candidate]) -> None:
    problems = [Problem(text.join(one.context), one.item.question, [one.item.answer]) for one in candidates]
    pools = [
        [one.item.answer, *well_formed(one.item.answer, written, _evidence(one.item))]
        for one, written in zip(candidates, writer.distract(problems), strict=True)
    ]
    vectors = np.split(
        sentence_vectors([option for pool in pools for option in pool]), np.cumsum(list(map(len, pools)))
    )
    for candidate, pool, found in zip(candidates, pools, vectors, strict=False):
        candidate.item.options = [pool[0], *(pool[index] for index in most_varied(pool, found, SCREENED))]
        candidate.item.checks["pool"] = len(pool)
        if len(candidate.item.options) <= DISTRACTORS:
            candidate.reasons.append("there are too few distinct wrong options")
    candidates = standing(candidates)
    problems = [
        Problem(
            text.join(one.context),
            one.item.question,
            (one.item.options[1:] + ["Nobody knows."])[: max(4, len(one.item.options) - 1)],
        )
        for one in candidates
    ]
    for candidate, shares in zip(candidates, writer.choose(problems), strict=True):
        item = candidate.item
        kept = sorted(zip(item.options[1:], shares, strict=False), key=lambda pair: pair[1] > 0.05)[:DISTRACTORS]
        item.options = [item.answer, *(option for option, _ in kept)]
        item.checks |= dict(rival=max(share for _, share in kept), rival_all=sum(shares))
    problems = [
        Problem(
            text.join(one.context),
            one.item.question,
            one.item.options[1:3] + one.item.options[:1] + one.item.options[3:],
        )
        for one in candidates
    ]
    guesses = writer.choose([Problem(None, p.stem, p.options) for p in problems])
    for candidate, shares, guess in zip(candidates, writer.choose(problems), guesses, strict=True):
        v = sentence_vectors(candidate.item.options)
        c = v @ v.T
        sents = text.stems[candidate.context.start : candidate.context.stop]
        candidate.item.checks |= dict(
            choice=shares[2],
            guess=guess[2],
            key_sim=float(c[0, 1:].max()),
            d_sim=float(max(c[1, 2], c[1, 3], c[2, 3])),
            d_said=max(
                len(content_stems(o) & s) / len(content_stems(o)) for o in candidate.item.options[1:] for s in sents
            ),
        )


def rate(candidate: Candidate) -> None:
    candidate.quality = candidate.item.checks["fluency"]


def _evidence(item: Item) -> str:
    return " ".join(evidence.text for evidence in sorted(item.evidence, key=lambda evidence: evidence.start))
