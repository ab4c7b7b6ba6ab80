"""Fill a quiz's places in rounds: write candidates for the open ones, and take the best that fit together."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle

from race4qg_hf.quiz.candidates import Candidate, standing
from race4qg_hf.quiz.planning import Focus, plan_zones
from race4qg_hf.quiz.request import Request
from race4qg_hf.quiz.schema import Item
from race4qg_hf.quiz.text import Text
from race4qg_hf.quiz.wording import conflict

PLACES_AT_ONCE = 5
FOCUSES_PER_ROUND = 3
# The quality that a candidate needs to be taken in each round. After the last, any that passed its checks will do.
ROUND_STANDARDS = (0.75, 0.6, 0.0)

Workshop = Callable[[Sequence[tuple[Focus, str]]], list[Candidate]]  # (focus, item type) pairs to checked candidates


@dataclass
class Place:
    """Room for one item, in one zone of the text."""

    type: str
    zone: list[Focus]
    filled: bool = False


class Selection:
    def __init__(self, text: Text, request: Request, workshop: Workshop, fixed: Sequence[Item] = ()) -> None:
        """`fixed` are items that the quiz already has."""
        zones = plan_zones(text, request.n, request.skills, random.Random(request.seed))
        self.places = list(map(Place, cycle(request.types), zones))
        self.workshop, self.fixed = workshop, fixed
        self.tried: set[tuple[Focus, str]] = set()
        self.candidates: list[Candidate] = []
        self.chosen: list[Candidate] = []

    def fill(self) -> Iterator[Candidate]:
        """Yield each candidate as it is chosen."""
        for first in range(0, len(self.places), PLACES_AT_ONCE):
            group = self.places[first : first + PLACES_AT_ONCE]
            for standard in ROUND_STANDARDS:
                orders = [order for place in group if not place.filled for order in self._next_orders(place)]
                self.candidates += self.workshop(orders) if orders else []
                yield from self._take(group, standard, own_zone=True)
                if standard < ROUND_STANDARDS[0]:
                    yield from self._take(group, standard, own_zone=False)
        yield from self._take(self.places, 0.0, own_zone=False)

    def shortfall(self) -> str | None:
        if len(self.chosen) == len(self.places):
            return None
        opening = f"Only {len(self.chosen)} of the {len(self.places)} items could be made"
        if not self.tried:
            return f"{opening}: the text has no sentence that can carry such a question."
        reasons = Counter(candidate.reasons[0] for candidate in self.candidates if candidate.reasons)
        if all((focus, place.type) in self.tried for place in self.places for focus in place.zone if not place.filled):
            sentences = len({focus.sentence for focus, _ in self.tried})
            opening += f" from the {sentences} different sentence{'s' * (sentences > 1)} that can be asked about"
        if not reasons:
            return f"{opening}."
        return (
            f"{opening}. {reasons.total()} candidates were rejected, most often because {reasons.most_common(1)[0][0]}."
        )

    def _next_orders(self, place: Place) -> list[tuple[Focus, str]]:
        """Take untried focuses from the place's own zone, and then from the others."""
        used = {candidate.focus.sentence for candidate in self.chosen} - {None}
        orders: list[tuple[Focus, str]] = []
        for focus in (focus for zone in (place.zone, *(other.zone for other in self.places)) for focus in zone):
            order = (focus, place.type)
            if (
                order not in self.tried
                and focus.sentence not in used
                and (place.type != "cloze" or focus.skill == "detail")
            ):
                self.tried.add(order)
                orders.append(order)
                if len(orders) == FOCUSES_PER_ROUND:
                    break
        return orders

    def _take(self, places: Sequence[Place], standard: float, own_zone: bool) -> Iterator[Candidate]:
        for candidate in sorted(standing(self.candidates), key=lambda candidate: -candidate.quality):
            if candidate in self.chosen or candidate.quality < standard:
                continue
            for item in (*self.fixed, *(other.item for other in self.chosen)):
                if reason := conflict(candidate.item, item):
                    candidate.reasons.append(reason)
                    break
            else:
                for place in places:
                    if (
                        not place.filled
                        and place.type == candidate.item.type
                        and (not own_zone or candidate.focus in place.zone)
                    ):
                        place.filled = True
                        self.chosen.append(candidate)
                        yield candidate
                        break
