"""What kind of quiz is wanted, checked before any model loads."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from race4qg_hf.errors import UserError
from race4qg_hf.quiz.schema import ITEM_TYPES, SKILLS
from race4qg_hf.saved_models import model_family

MOST_ITEMS = 200
CHECKER_CHOICE = "RACE4QG_CHECKER"
USUAL_SKILLS = ("detail", "cause", "inference", "main_idea")
# What can be made with a model that only asks for a given answer
ASKER_TYPES, ASKER_SKILLS = ("open", "cloze"), ("detail", "cause")

Names = str | Sequence[str] | None


@dataclass(frozen=True)
class Request:
    n: int
    types: tuple[str, ...]
    skills: tuple[str, ...]
    model: str
    seed: int


def make_request(
    n: int = 5, types: Names = None, skills: Names = None, model: str = "writer", seed: int = 0
) -> Request:
    """Fill in the defaults, or raise UserError. Names may be a list or comma-separated; the type "mixed" is all."""
    if not isinstance(n, int) or not 1 <= n <= MOST_ITEMS:
        raise UserError(f"Ask for 1 to {MOST_ITEMS} items, not {n!r}.")
    family = model_family(model)
    if family not in ("writer", "ao-gat"):
        raise UserError(f"{model} is a model of type {family}, which can't write a quiz; use writer or ao-gat.")
    chosen_checker()
    possible_types, possible_skills = (ITEM_TYPES, SKILLS) if family == "writer" else (ASKER_TYPES, ASKER_SKILLS)
    asked_types = _names(types, "type", (*ITEM_TYPES, "mixed"))
    asked_types = possible_types if "mixed" in asked_types else asked_types or possible_types[:1]
    asked_skills = _names(skills, "skill", SKILLS) or tuple(name for name in USUAL_SKILLS if name in possible_skills)
    for name in (*asked_types, *asked_skills):
        if name not in (*possible_types, *possible_skills):
            raise UserError(f"{model} can't write {name} items; use the model writer.")
    if "cloze" in asked_types and "detail" not in asked_skills:
        if asked_types == ("cloze",):
            raise UserError("Cloze items test the skill detail; ask for that skill, or for another type.")
        asked_types = tuple(name for name in asked_types if name != "cloze")
    return Request(n, asked_types, asked_skills, model, seed)


def chosen_checker() -> str:
    """The choice suits a machine, not a quiz, so it is made in the environment."""
    name = os.environ.get(CHECKER_CHOICE) or "checker"
    if model_family(name) != "item-checker":
        raise UserError(f"{CHECKER_CHOICE} is {name}, which checks no items; use checker or checker-base, or unset it.")
    return name


def _names(given: Names, what: str, known: Sequence[str]) -> tuple[str, ...]:
    parts = ",".join([given] if isinstance(given, str) else given or ()).split(",")
    names = ["_".join(part.lower().replace("-", " ").replace("/", " ").split()) for part in parts if part.strip()]
    for name in names:
        if name not in known:
            raise UserError(f"There is no {what} {name!r}; choose from {', '.join(known)}.")
    return tuple(dict.fromkeys(names))
