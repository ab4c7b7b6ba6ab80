"""Fill a quiz's places in rounds: draft many candidates, check the likeliest, and take the best that fit together."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle

from race4qg_hf.quiz.candidates import Candidate, standing
from race4qg_hf.quiz.drafting import Order
from race4qg_hf.quiz.planning import Focus, plan_zones, whole_passage_focuses
from race4qg_hf.quiz.request import Request
from race4qg_hf.quiz.schema import Item
from race4qg_hf.quiz.text import Text
from race4qg_hf.quiz.wording import conflict
from race4qg_hf.quiz.workshop import Workshop

PLACES_AT_ONCE = 5
# Each round: new drafts for each open place, and the quality that a candidate needs to be taken.
ROUNDS = ((5, 0.7), (2, 0.58), (1, 0.45), (2, 0.0), (0, 0.0))
CHECKED_PER_PLACE = 2
# What counts against a candidate for each item already in its zone, in a short text and in a long one
CROWDING, LONG_CROWDING, LONG_TEXT = 0.12, 0.5, 40  # sentences
VARIETY = 0.1  # what counts for the first item of a skill other than detail
ITEMS_PER_GENERAL = 5


@dataclass
class Place:
    """Room for one item. Its zone is where its drafts come from."""

    type: str
    zone: list[Focus]
    filled: bool = False


class Selection:
    def __init__(self, text: Text, request: Request, workshop: Workshop, fixed: Sequence[Item] = ()) -> None:
        """`fixed` are items that the quiz already has."""
        zones = plan_zones(text, request.n, request.skills, random.Random(request.seed))
        self.places = list(map(Place, cycle(request.types), zones))
        self.zone_of = {focus: number for number, zone in enumerate(zones) for focus in zone}
        self.crowding = LONG_CROWDING if len(text.sentences) > LONG_TEXT else CROWDING
        # A question on the whole passage is one item in five at most, unless nothing else was asked for.
        wanted = request.n >= ITEMS_PER_GENERAL or not self.zone_of
        type = next((name for name in request.types if name in ("mcq", "open")), None)
        self.general = [(focus, type) for focus in whole_passage_focuses(text, request.skills) if wanted and type]
        self.workshop, self.fixed = workshop, fixed
        self.tried: set[Order] = set()
        self.candidates: list[Candidate] = []
        self.chosen: list[Candidate] = []

    def fill(self) -> Iterator[Candidate]:
        """Yield each candidate as it is chosen."""
        for first in range(0, len(self.places), PLACES_AT_ONCE):
            for drafts, standard in ROUNDS:
                places = [place for place in self.places[first : first + PLACES_AT_ONCE] if not place.filled]
                orders = [order for place in places for order in self._next_orders(place, drafts)]
                orders += [order for order in self.general if order not in self.tried]
                self.tried.update(orders)
                self.candidates += self.workshop.draft(orders) if orders else []
                for type, count in Counter(place.type for place in places).items():
                    open_places = [place for place in places if place.type == type]
                    shortlist = self._best(type, standard, CHECKED_PER_PLACE * count + 1, checked_only=False)
                    self.workshop.check([candidate for candidate in shortlist if not candidate.checked], standard)
                    for place, candidate in zip(open_places, self._best(type, standard, count, True), strict=False):
                        place.filled = True
                        self.chosen.append(candidate)
                        yield candidate

    def shortfall(self) -> str | None:
        if len(self.chosen) == len(self.places):
            return None
        opening = f"Only {len(self.chosen)} of the {len(self.places)} items could be made"
        if not self.tried:
            return f"{opening}: nothing in the text suits the types and skills asked for."
        sentences = len({focus.sentence for focus in self.zone_of})
        if 0 < sentences < 2 * len(self.places):
            opening += f", as the text has only {sentences} different sentence{'s' * (sentences > 1)} to ask about"
        reasons = Counter(candidate.reasons[0] for candidate in self.candidates if candidate.reasons)
        if not reasons:
            return f"{opening}."
        return f"{opening}. Candidates rejected: {reasons.total()}, most often because {reasons.most_common(1)[0][0]}."

    def _next_orders(self, place: Place, count: int) -> list[Order]:
        """Take untried focuses from the place's own zone, and then from the others."""
        used = {candidate.focus.sentence for candidate in self.chosen}
        orders: list[Order] = []
        for focus in (focus for zone in (place.zone, self.zone_of) for focus in zone):
            if len(orders) == count:
                break
            suits = place.type != "cloze" or focus.skill == "detail"
            if suits and (focus, place.type) not in self.tried and focus.sentence not in used:
                self.tried.add((focus, place.type))
                orders.append((focus, place.type))
        return orders

    def _best(self, type: str, standard: float, count: int, checked_only: bool) -> list[Candidate]:
        """Return up to `count` candidates that are good, spread out and varied, and clash with no other."""
        pool = [one for one in standing(self.candidates) if one.item.type == type and one not in self.chosen]
        for candidate in pool:
            others = (*self.fixed, *(other.item for other in self.chosen))
            if reason := next(filter(None, (conflict(candidate.item, other) for other in others)), None):
                candidate.reasons.append(reason)
        pool = [one for one in standing(pool) if one.quality >= standard and (one.checked or not checked_only)]
        best: list[Candidate] = []
        while pool and len(best) < count:
            best.append(max(pool, key=lambda candidate: self._merit(candidate, [*self.chosen, *best])))
            pool = [one for one in pool if one is not best[-1] and not conflict(one.item, best[-1].item)]
        return best

    def _merit(self, candidate: Candidate, beside: Sequence[Candidate]) -> float:
        zone = self.zone_of.get(candidate.focus)
        neighbours = sum(self.zone_of.get(other.focus) == zone for other in beside)
        new_skill = candidate.item.skill not in ("detail", *(other.item.skill for other in beside))
        return candidate.quality - self.crowding * neighbours + VARIETY * new_skill
