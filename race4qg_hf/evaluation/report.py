"""Score a system's rows, by slice and beside the two trivial baselines."""

import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, starmap, zip_longest
from statistics import fmean
from typing import Any

from race4qg_hf.data.leakage import seen_in_train
from race4qg_hf.data.questions import question_kind
from race4qg_hf.data.race import ON_THE_HUB, Article, Race, read_race
from race4qg_hf.evaluation.baselines import CONSTANT_QUESTION, nearest_questions
from race4qg_hf.evaluation.examples import KINDS, Example, checked_examples
from race4qg_hf.evaluation.meteor import MeteorUnavailable
from race4qg_hf.evaluation.overlap import jaccard_distance
from race4qg_hf.evaluation.tables import markdown_table
from race4qg_hf.evaluation.tokens import tokenise

__all__ = ["evaluate_rows", "evaluate_systems", "markdown_table"]

HOW_TO_GIVE_RACE = f"give RACE's archive, folder or Hub id ({ON_THE_HUB}) with --race or the RACE4QG_RACE variable"


def evaluate_rows(
    rows: Iterable[Mapping[str, Any]], race: Race | str | os.PathLike[str] | None = None
) -> dict[str, Any]:
    """Score each row's `prediction` against its `question`, and return a report that is ready for JSON.

    `race` is what `read_race` takes or returns, and defaults to the RACE4QG_RACE variable. It is never downloaded
    unasked. The report has `systems[system][slice]`, each a result of `QuestionMetric`; `diversity`, for rows with
    several `predictions`; and `notes`, which say what was left out and how to get it.
    """
    examples = checked_examples(rows)
    race = race or os.environ.get("RACE4QG_RACE")
    training = (race if isinstance(race, dict) else read_race(race))["train"] if race else []
    scores, notes = evaluate_systems({"model": [example.prediction for example in examples]}, examples, training)
    return {"rows": len(examples), "systems": scores, "diversity": _diversity(examples), "notes": notes}


def evaluate_systems(
    predictions: Mapping[str, list[str]], examples: Sequence[Example], training: Sequence[Article]
) -> tuple[dict[str, dict[str, Any]], list[str]]:
    """Score several systems' predictions for the same examples. Return the `systems` and `notes` of a report."""
    notes = []
    remedy = "give every row its `passage`" if training else HOW_TO_GIVE_RACE

    systems = {**predictions, "constant": [CONSTANT_QUESTION] * len(examples)}
    passages = [example.passage for example in examples]
    if training and all(passages):
        systems["nearest_neighbour"] = nearest_questions(passages, [example.answer for example in examples], training)
    else:
        notes.append(f"The nearest-neighbour baseline is left out: {remedy}.")

    kinds = [example.kind or question_kind(example.question) for example in examples]
    members = {"all": [True] * len(examples), **{name: [kind == name for kind in kinds] for name in KINDS}}
    if seen := _seen(examples, training):
        members |= {"seen": seen, "unseen": [not flag for flag in seen]}
    else:
        notes.append(f"The seen and unseen slices are left out: give every row `seen_in_train`, or {remedy}.")
    slices = {name: [row for row, flag in enumerate(flags) if flag] for name, flags in members.items() if any(flags)}

    references = [example.question for example in examples]
    try:
        scores = _score(systems, references, slices, with_meteor=True)
    except MeteorUnavailable as error:
        notes.append(str(error))
        scores = _score(systems, references, slices, with_meteor=False)
    return scores, notes


def _seen(examples: Sequence[Example], training: Sequence[Article]) -> list[bool] | None:
    """Tell which rows' passages have a near copy in training, or return None if that can't be told for all."""
    unknown = list({example.passage for example in examples if example.seen_in_train is None})
    if unknown and not (training and all(unknown)):
        return None
    found = seen_in_train(unknown, (article.passage for article in training)) if unknown else []
    derived = dict(zip(unknown, found, strict=True))
    return [derived[row.passage] if row.seen_in_train is None else row.seen_in_train for row in examples]


def _score(
    systems: Mapping[str, list[str]], references: list[str], slices: Mapping[str, list[int]], with_meteor: bool
) -> dict[str, dict[str, Any]]:
    from race4qg_hf.evaluation.metric import QuestionMetric  # `evaluate` imports torch

    # One call for all systems, because METEOR takes seconds to start.
    scores: Any = QuestionMetric(keep_in_memory=True).compute(
        predictions=[prediction for predictions in systems.values() for prediction in predictions],
        references=references * len(systems),
        with_meteor=with_meteor,
        groups={
            (system, name): [position * len(references) + row for row in rows]
            for position, system in enumerate(systems)
            for name, rows in slices.items()
        },
    )
    return {system: {name: scores[system, name] for name in slices} for system in systems}


def _diversity(examples: Sequence[Example]) -> dict[str, Any] | None:
    """Return the mean Jaccard distance among a row's predictions, and from each rank's prediction to the reference."""
    between, to_reference = [], []
    for example in examples:
        if len(example.predictions) > 1:
            reference, *beams = (set(tokenise(text)) for text in (example.question, *example.predictions))
            between.append(fmean(starmap(jaccard_distance, combinations(beams, 2))))
            to_reference.append([jaccard_distance(beam, reference) for beam in beams])
    if not between:
        return None
    return {
        "rows": len(between),
        "between_predictions": fmean(between),
        "to_reference_by_rank": [
            fmean(distance for distance in rank if distance is not None) for rank in zip_longest(*to_reference)
        ],
    }
