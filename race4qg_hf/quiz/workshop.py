"""Write candidates for given focuses, and take them through the checks."""

import re
from collections.abc import Sequence

from race4qg_hf.models.skills import question_skill
from race4qg_hf.models.writer_prompts import NARROW, WIDE
from race4qg_hf.quiz.candidates import Candidate, standing
from race4qg_hf.quiz.checking import add_evidence, add_options, check_key, rate
from race4qg_hf.quiz.phrases import Phrase, key_phrases
from race4qg_hf.quiz.planning import LEANS_ON_CONTEXT, Focus
from race4qg_hf.quiz.schema import BLANK, Evidence, Item
from race4qg_hf.quiz.text import Text, bundled_parser
from race4qg_hf.quiz.wording import key_fault, stem_fault
from race4qg_hf.quiz.writers import Asker, Brief, Writer

PHRASES_PER_SENTENCE = 2
CLOZE_WORDS = range(7, 36)


class Workshop:
    def __init__(self, text: Text, model: Asker, skills: Sequence[str]) -> None:
        self.text, self.model, self.skills = text, model, skills

    def __call__(self, orders: Sequence[tuple[Focus, str]]) -> list[Candidate]:
        clozes = self._clozes([focus for focus, type in orders if type == "cloze"])
        orders = [order for order in orders if order[1] != "cloze"]
        candidates = self._drafts(self.model, orders) if isinstance(self.model, Writer) else self._asked(orders)
        best: dict[tuple[Focus, str], Candidate] = {}
        for candidate in candidates:
            item = candidate.item
            if fault := stem_fault(item.question, item.type == "true_false") or key_fault(item.question, item.answer):
                candidate.reasons.append(fault)
            elif item.skill not in self.skills:
                candidate.reasons.append(f"it tests {item.skill}, which was not asked for")
            else:
                best.setdefault((candidate.focus, item.type), candidate)
        self._check(list(best.values()))
        return [
            *clozes,
            *best.values(),
            *(candidate for candidate in candidates if candidate.reasons and candidate not in best.values()),
        ]

    def for_answer(self, answer: str, type: str) -> Item:
        context = self.text.about(answer, NARROW)
        [questions] = self.model.ask([(self.text.join(context), answer)], "specific", 4)
        written = min(questions, key=lambda one: bool(stem_fault(one.text) or key_fault(one.text, answer)))
        item = Item(type, written.text, answer, skill=question_skill(written.text))
        candidate = Candidate(item, Focus(None, "detail"), context)
        add_evidence(self.text, [candidate])
        if isinstance(self.model, Writer) and type == "mcq":
            add_options(self.text, self.model, [candidate])
        if len(item.options) < 4:
            item.type, item.options = "open", []
        return item

    def _check(self, candidates: list[Candidate]) -> None:
        add_evidence(self.text, candidates)
        if isinstance(self.model, Writer):
            check_key(self.text, self.model, standing(candidates))
            add_options(self.text, self.model, [one for one in standing(candidates) if one.item.type != "open"])
        for candidate in standing(candidates):
            rate(candidate)

    def _context(self, focus: Focus) -> range:
        return self.text.around(0, WIDE) if focus.sentence is None else self.text.around(focus.sentence, NARROW)

    def _candidate(self, focus: Focus, type: str, stem: str, key: str, fluency: float) -> Candidate:
        item = Item(type, stem, key, skill=question_skill(stem), checks={"fluency": round(fluency, 3)})
        return Candidate(item, focus, self._context(focus))

    def _drafts(self, writer: Writer, orders: Sequence[tuple[Focus, str]]) -> list[Candidate]:
        """Have the writer choose both stem and key."""
        briefs = [
            Brief(
                self.text.join(self._context(focus)),
                None if focus.sentence is None else self.text.sentences[focus.sentence],
                focus.skill,
                completion=type == "true_false",
            )
            for focus, type in orders
        ]
        return [
            self._candidate(focus, type, draft.stem, draft.key, draft.score)
            for (focus, type), drafts in zip(orders, writer.draft(briefs), strict=True)
            for draft in drafts
        ]

    def _asked(self, orders: Sequence[tuple[Focus, str]]) -> list[Candidate]:
        """Take keys from the parse, and ask for each; the likeliest questions come first."""
        keys = [
            (focus, phrase.text)
            for (focus, _), phrases in zip(orders, self._phrases([focus for focus, _ in orders]), strict=True)
            for phrase in [phrase for phrase in phrases if phrase.skill == focus.skill][:PHRASES_PER_SENTENCE]
        ]
        asked = self.model.ask([(self.text.join(self._context(focus)), key) for focus, key in keys], "specific", 3)
        candidates = [
            self._candidate(focus, "open", written.text, key[0].upper() + key[1:], written.score)
            for (focus, key), questions in zip(keys, asked, strict=True)
            for written in questions
        ]
        return sorted(candidates, key=lambda candidate: -candidate.item.checks["fluency"])

    def _phrases(self, focuses: Sequence[Focus]) -> list[list[Phrase]]:
        sentences = [self.text.sentences[focus.sentence or 0] for focus in focuses]
        return list(map(key_phrases, sentences, bundled_parser().parse(sentences)))

    def _clozes(self, focuses: Sequence[Focus]) -> list[Candidate]:
        """Blank out a number, a name or a noun that its sentence holds once."""
        candidates = []
        for focus, phrases in zip(focuses, self._phrases(focuses), strict=True):
            index = focus.sentence or 0
            sentence, (start, end) = self.text.sentences[index], self.text.spans[index]
            for phrase in (phrase for phrase in phrases if phrase.skill == "detail"):
                key = sentence[slice(*phrase.core)]
                if len(re.findall(rf"(?<!\w){re.escape(key)}", sentence, re.IGNORECASE)) > 1:
                    continue
                stem = sentence[: phrase.core[0]] + BLANK + sentence[phrase.core[1] :]
                evidence = [Evidence(self.text.passage[start:end], start, end)]
                candidate = Candidate(Item("cloze", stem, key, [], evidence, "detail"), focus, range(index, index + 1))
                whole = len(sentence.split()) in CLOZE_WORDS and "_" not in sentence and sentence.count('"') % 2 == 0
                alone = whole * (
                    0.5 if LEANS_ON_CONTEXT.match(sentence) or stem_fault(f"{sentence.split()[0]} _", True) else 1
                )
                candidate.require("stands_alone", alone, 0.5, "the sentence does not stand alone")
                candidate.quality = alone * min(phrase.promise, 1)
                candidates.append(candidate)
                break
        return candidates
