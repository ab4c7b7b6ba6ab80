"""Write candidates and take them through the checks, the cheap ones first."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain

from race4qg_hf.models.skills import question_skill
from race4qg_hf.models.words import content_stems
from race4qg_hf.models.writer_prompts import NARROW
from race4qg_hf.quiz.candidates import Candidate, standing
from race4qg_hf.quiz.checker import Checker, load_checker
from race4qg_hf.quiz.checking import add_evidence, add_options, check_guessing, check_stems
from race4qg_hf.quiz.drafting import Order, asked_drafts, cloze_drafts, written_drafts
from race4qg_hf.quiz.options import DISTRACTORS
from race4qg_hf.quiz.planning import Focus
from race4qg_hf.quiz.schema import Item
from race4qg_hf.quiz.text import Text
from race4qg_hf.quiz.wording import item_fault
from race4qg_hf.quiz.writers import Asker, Writer

DOUBTFUL = (0.55, 0.75)  # after a better or a worse draft, the next is too like it to be worth reading
HOPELESS_SUMMARY = 0.15
LEAST_OVERALL = 0.15
USUAL_OPTIONS = 0.65  # the chance that a set of options is sound, when it is as good as most


class Workshop:
    def __init__(self, text: Text, model: Asker, skills: Sequence[str]) -> None:
        self.text, self.model, self.skills = text, model, skills
        self.unread: list[list[Candidate]] = []  # the writer's other drafts for the orders that have no good one

    @cached_property
    def checker(self) -> Checker:
        return load_checker()

    def draft(self, orders: Sequence[Order]) -> list[Candidate]:
        """Return the best draft for each key, with a first estimate of its quality, and the rejected ones."""
        clozes = cloze_drafts(self.text, [order for order in orders if order[1] == "cloze"])
        orders = [order for order in orders if order[1] != "cloze"]
        if isinstance(self.model, Writer):
            drafts = written_drafts(self.text, self.model, orders)
            self._read(self._screen(drafts))
        else:
            drafts = asked_drafts(self.text, self.model, orders)
            for candidate in self._screen(drafts):
                self._rate_unread(candidate)
        return [*clozes, *_best_and_rejected(drafts)]

    def look_again(self) -> list[Candidate]:
        """Have the checker read the drafts that were passed over. Few are good, so this is for a short quiz alone."""
        drafts, self.unread = list(chain(*self.unread)), []
        if drafts:
            check_stems(self.text, self.checker, drafts)
        return _best_and_rejected(drafts)

    def check(self, candidates: Sequence[Candidate]) -> None:
        """Give drafts their evidence and options, and check those."""
        add_evidence(self.text, candidates)
        with_options = [candidate for candidate in candidates if candidate.item.type != "open"]
        if with_options and isinstance(self.model, Writer):
            add_options(self.text, self.model, self.checker, with_options)
            check_guessing(self.model, with_options)
            for candidate in standing(with_options):
                overall = candidate.quality * candidate.item.checks["options"]
                candidate.require("overall", overall, LEAST_OVERALL, "the stem and options are both doubtful")
                # The checker is surer of stems than of options, so those count for less.
                candidate.quality *= (candidate.item.checks["options"] / USUAL_OPTIONS) ** 0.6
        for candidate in candidates:
            candidate.checked = True

    def for_answer(self, answer: str, type: str) -> Item:
        context = self.text.about(answer, NARROW)
        [questions] = self.model.ask([(self.text.join(context), answer)], "specific", 4)
        items = [Item(type, written.text, answer, skill=question_skill(written.text)) for written in questions]
        item = min(items, key=lambda item: bool(item_fault(item, self.text.words)))
        candidate = Candidate(item, Focus(self.text.about(answer, 0)[0], "detail"), context)
        add_evidence(self.text, [candidate])
        if isinstance(self.model, Writer) and type == "mcq" and content_stems(answer):
            add_options(self.text, self.model, self.checker, [candidate])
        if len(item.options) <= DISTRACTORS:
            item.type, item.options = "open", []
        return item

    def _screen(self, drafts: Sequence[Candidate]) -> list[Candidate]:
        """Reject drafts by their wording and skill, and return the rest."""
        for candidate in drafts:
            if fault := item_fault(candidate.item, self.text.words):
                candidate.reasons.append(fault)
            elif candidate.item.skill not in self.skills:
                candidate.reasons.append(f"it tests {candidate.item.skill}, which was not asked for")
        return standing(drafts)

    def _read(self, drafts: Sequence[Candidate]) -> None:
        """Have the checker read each order's first draft, and its next ones while the last leaves doubt."""
        by_order: dict[Order, list[Candidate]] = {}
        for candidate in drafts:
            by_order.setdefault((candidate.focus, candidate.item.type), []).append(candidate)
        queues = list(by_order.values())
        while queues:
            check_stems(self.text, self.checker, [queue[0] for queue in queues])
            self.unread += [rest for last, *rest in queues if last.reasons and not _leaves_doubt(last)]
            queues = [rest for last, *rest in queues if rest and _leaves_doubt(last)]

    def _rate_unread(self, candidate: Candidate) -> None:
        """With no checker, trust a question by how much of it comes from the sentence that holds its key."""
        stem, sentence = content_stems(candidate.item.question), self.text.stems[candidate.focus.sentence or 0]
        grounded = len(stem & sentence) / (len(stem) + 1)
        candidate.require("grounded", grounded, 0.4, "the stem is not about the sentence that holds its key")
        candidate.quality = (grounded + candidate.item.checks["fluency"]) / 2


def _best_and_rejected(drafts: Sequence[Candidate]) -> list[Candidate]:
    ranked = sorted((one for one in standing(drafts) if one.quality), key=lambda one: one.quality)
    best = {(one.focus, one.item.type, frozenset(content_stems(one.item.answer))): one for one in ranked}
    return [*best.values(), *(candidate for candidate in drafts if candidate.reasons)]


def _leaves_doubt(draft: Candidate) -> bool:
    """A sentence with a poor draft gives way to another sentence, but a text has few points to sum up."""
    return (HOPELESS_SUMMARY if draft.focus.sentence is None else DOUBTFUL[0]) < draft.quality < DOUBTFUL[1]
