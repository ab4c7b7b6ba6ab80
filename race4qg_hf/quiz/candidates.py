"""An item on its way through writing and checking."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from race4qg_hf.quiz.planning import Focus
from race4qg_hf.quiz.schema import Item


@dataclass(eq=False)
class Candidate:
    item: Item  # for mcq and true_false, `options` grows to the key and then its distractors
    focus: Focus
    context: range  # the sentences that the model is shown
    reasons: list[str] = field(default_factory=list)  # why it is rejected; empty while it is not
    quality: float = 0.0  # roughly the chance that it is usable
    checked: bool = False
    rivals: Sequence[str] = ()  # keys of other drafts that make good wrong options

    def require(self, check: str, score: float, least: float, reason: str) -> None:
        """Record a check's score, and reject the candidate if it is too low."""
        self.item.checks[check] = round(score, 3)
        if score < least:
            self.reasons.append(reason)


def standing(candidates: Iterable[Candidate]) -> list[Candidate]:
    return [candidate for candidate in candidates if not candidate.reasons]
