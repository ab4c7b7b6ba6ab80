"""Fill a quiz's places in rounds: draft many candidates, check the likeliest, and take the best that fit together."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, product

from race4qg_hf.models.skills import WHOLE_PASSAGE_SKILLS
from race4qg_hf.quiz.candidates import Candidate, standing
from race4qg_hf.quiz.conflicts import conflict
from race4qg_hf.quiz.drafting import Order
from race4qg_hf.quiz.planning import Focus, plan_zones, summary_focuses
from race4qg_hf.quiz.request import Request
from race4qg_hf.quiz.schema import Item
from race4qg_hf.quiz.text import Text
from race4qg_hf.quiz.workshop import Workshop

PLACES_AT_ONCE = 5
# Each round: new drafts for each open place, and the worth that a candidate needs to be taken.
ROUNDS = ((3, 0.83), (0, 0.78), (4, 0.66), (0, 0.0), (3, 0.0), (0, 0.0), (0, 0.0))
SECOND_LOOK = 5  # the round that first reads the drafts which were passed over
# What counts against a candidate for each item already in its zone, in a short text and in a long one
CROWDING, LONG_CROWDING, LONG_TEXT = 0.08, 0.5, 40  # sentences
VARIETY = 0.05  # what counts for the first item of a skill other than detail
DEPTH = 0.25  # what counts for an item that is surely deep
SUMMARIES, IN_EVERY = 2, 5  # the most items that sum up the text or a paragraph, unless nothing else was asked for


@dataclass(eq=False)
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
        self.focuses = [focus for zone in zones for focus in zone]
        is_long = len(text.sentences) > LONG_TEXT
        self.crowding = LONG_CROWDING if is_long else CROWDING
        # The most items in a zone: in a long text, none gets a second until the others have had all their rounds.
        self.limits = (1, request.n) if is_long else (request.n,)
        self.most_summaries = request.n * SUMMARIES // IN_EVERY if self.focuses else request.n
        type = next((name for name in request.types if name in ("mcq", "open")), None)
        focuses = summary_focuses(text, request.skills, self.most_summaries)
        self.summaries = [(focus, type) for focus in focuses if type]
        self.zone_of = {focus: place for place in self.places for focus in place.zone}
        by_sentence = {focus.sentence: place for focus, place in self.zone_of.items()}
        self.zone_of |= {
            focus: by_sentence[at] for focus in focuses for at in focus.paragraph or () if at in by_sentence
        }
        self.workshop, self.items = workshop, list(fixed)
        starts = {item.evidence[0].start for item in fixed if item.evidence and item.skill not in WHOLE_PASSAGE_SKILLS}
        self.used: dict[int | None, list[Focus]] = {  # by sentence
            index: [Focus(index, "detail")] for index, (start, _) in enumerate(text.spans) if start in starts
        }
        self.compared: dict[tuple[Candidate, bool], int] = {}  # with how many of `items`, before and after its check
        self.tried: set[Order] = set()
        self.candidates: list[Candidate] = []
        self.chosen: list[Candidate] = []

    def fill(self) -> Iterator[Candidate]:
        """Yield each candidate as it is chosen."""
        for first in range(0, len(self.places), PLACES_AT_ONCE):
            for limit, (number, (drafts, standard)) in product(self.limits, enumerate(ROUNDS)):
                places = [place for place in self.places[first : first + PLACES_AT_ONCE] if not place.filled]
                orders = [order for place in places for order in self._next_orders(place, drafts)]
                orders += [order for order in self.summaries if order not in self.tried]
                self.tried.update(orders)
                self.candidates += self.workshop.draft(orders) if orders else []
                self.candidates += self.workshop.look_again() if places and number == SECOND_LOOK else []
                for type, count in Counter(place.type for place in places).items():
                    shortlist = self._best(type, standard, limit, count + 2, checked_only=False)
                    self.workshop.check([candidate for candidate in shortlist if not candidate.checked])
                    best = self._best(type, standard, limit, count, checked_only=True)
                    self._take(best, [place for place in places if place.type == type])
                    yield from best

    def shortfall(self) -> str | None:
        if len(self.chosen) == len(self.places):
            return None
        opening = f"Only {len(self.chosen)} of the {len(self.places)} items could be made"
        if not self.tried:
            return f"{opening}: nothing in the text suits the types and skills asked for."
        sentences = len({focus.sentence for focus in self.focuses})
        if 0 < sentences < 2 * len(self.places):
            opening += f", as the text has only {sentences} different sentence{'s' * (sentences > 1)} to ask about"
        reasons = Counter(candidate.reasons[0] for candidate in self.candidates if candidate.reasons)
        if not reasons:
            return f"{opening}."
        return f"{opening}. Candidates rejected: {reasons.total()}, most often because {reasons.most_common(1)[0][0]}."

    def _take(self, candidates: Sequence[Candidate], places: Sequence[Place]) -> None:
        """Fill the candidates' own zones first, so that the next drafts come from the zones that have no item."""
        focuses = {candidate.focus for candidate in candidates}
        own = set(map(self.zone_of.get, focuses))
        for place in sorted(places, key=lambda place: place not in own)[: len(candidates)]:
            place.filled = True
        self.chosen += candidates
        self.items += [candidate.item for candidate in candidates]
        for focus in focuses:
            self.used.setdefault(focus.sentence, []).append(focus)

    def _is_used(self, focus: Focus) -> bool:
        return any(map(focus.overlaps, self.used.get(focus.sentence, ())))

    def _next_orders(self, place: Place, count: int) -> list[Order]:
        """Take untried focuses from the place's own zone, and then from the others."""
        orders: list[Order] = []
        for focus in (focus for zone in (place.zone, self.focuses) for focus in zone):
            if len(orders) == count:
                break
            suits = place.type != "cloze" or focus.skill == "detail"
            if suits and (focus, place.type) not in self.tried and not self._is_used(focus):
                self.tried.add((focus, place.type))
                orders.append((focus, place.type))
        return orders

    def _best(self, type: str, standard: float, limit: int, count: int, checked_only: bool) -> list[Candidate]:
        """Return up to `count` candidates that are good, spread out and varied, and clash with no other."""
        pool = [one for one in standing(self.candidates) if one.item.type == type and one not in self.chosen]
        pool = [one for one in pool if not self._is_used(one.focus)]
        for candidate in pool:
            others = self.items[self.compared.get((candidate, candidate.checked), 0) :]
            self.compared[candidate, candidate.checked] = len(self.items)
            if reason := next(filter(None, (conflict(candidate.item, other) for other in others)), None):
                candidate.reasons.append(reason)
        pool = [one for one in standing(pool) if _worth(one) >= standard and (one.checked or not checked_only)]
        taken = Counter(self.zone_of.get(other.focus) for other in self.chosen)
        pool = [one for one in pool if taken[self.zone_of.get(one.focus)] < limit]
        best: list[Candidate] = []
        while len(best) < count:
            zones = taken + Counter(self.zone_of.get(other.focus) for other in best)
            skills = {"detail", *(other.item.skill for other in (*self.chosen, *best))}
            if sum(other.focus.sentence is None for other in (*self.chosen, *best)) >= self.most_summaries:
                pool = [one for one in pool if one.focus.sentence is not None]
            merits = {
                one: _worth(one) - self.crowding * neighbours + VARIETY * (one.item.skill not in skills)
                for one in pool
                if (neighbours := zones[self.zone_of.get(one.focus)]) < limit or not checked_only
            }
            if not merits:
                break
            best.append(max(merits, key=merits.__getitem__))
            pool = [one for one in pool if one is not best[-1] and not _clash(one, best[-1])]
        return best


def _clash(one: Candidate, other: Candidate) -> bool:
    return one.focus.overlaps(other.focus) or bool(conflict(one.item, other.item))


def _worth(candidate: Candidate) -> float:
    return candidate.quality + DEPTH * candidate.item.checks.get("deep", 0)
