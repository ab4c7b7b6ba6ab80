"""Three ways to a stem and its key: the writer's own choice, a question for a phrase, and a blank in a sentence."""

from collections.abc import Sequence

from race4qg_hf.models.skills import question_skill
from race4qg_hf.models.writer_prompts import LEAD_IN, lead_in
from race4qg_hf.quiz.candidates import Candidate
from race4qg_hf.quiz.cloze import cloze_draft
from race4qg_hf.quiz.feelings import reworded
from race4qg_hf.quiz.paragraphs import paragraph_stem
from race4qg_hf.quiz.phrases import Phrase, key_phrases
from race4qg_hf.quiz.planning import Focus
from race4qg_hf.quiz.schema import Item
from race4qg_hf.quiz.text import Text, bundled_parser
from race4qg_hf.quiz.writers import Asker, Brief, Writer

PHRASES_PER_SENTENCE = 2
QUESTIONS_PER_PHRASE = 4

Order = tuple[Focus, str]  # what to write about, and the item's type


def written_drafts(text: Text, writer: Writer, orders: Sequence[Order]) -> list[Candidate]:
    briefs = [
        Brief(
            text.part(focus.paragraph).gist if focus.sentence is None else text.join(_context(text, focus)),
            None if focus.sentence is None else focus.clause or text.sentences[focus.sentence],
            focus.skill,
            completion=type == "true_false",
        )
        for focus, type in orders
    ]
    candidates = [
        _candidate(text, order, draft.stem, reworded(draft.key, brief.context), draft.score)
        for order, brief, drafts in zip(orders, briefs, writer.draft(briefs), strict=True)
        for draft in drafts
    ]
    summaries = [one for one in candidates if one.focus.paragraph and one.item.skill == "main_idea"]
    points = {one.focus: one.item.answer for one in reversed(summaries)}
    for candidate in summaries:
        candidate.item.question = paragraph_stem(text, candidate.context)
        candidate.rivals = [key for focus, key in points.items() if focus != candidate.focus]
    return candidates


def asked_drafts(text: Text, asker: Asker, orders: Sequence[Order]) -> list[Candidate]:
    keys = [
        (order, phrase.text)
        for order, phrases in zip(orders, _phrases(text, orders), strict=True)
        for phrase in phrases[:PHRASES_PER_SENTENCE]
    ]
    pairs = [(text.join(_context(text, order[0])), key) for order, key in keys]
    return [
        _candidate(text, order, written.text, key[0].upper() + key[1:], written.score)
        for (order, key), questions in zip(keys, asker.ask(pairs, "specific", QUESTIONS_PER_PHRASE), strict=True)
        for written in questions
    ]


def cloze_drafts(text: Text, orders: Sequence[Order]) -> list[Candidate]:
    found = zip(orders, _phrases(text, orders), strict=True)
    return [draft for (focus, _), phrases in found if (draft := cloze_draft(text, focus, phrases))]


def _context(text: Text, focus: Focus) -> range:
    if focus.sentence is None:
        return focus.paragraph or range(len(text.sentences))
    return lead_in(text.sentences, focus.sentence, LEAD_IN)


def _candidate(text: Text, order: Order, stem: str, key: str, fluency: float) -> Candidate:
    item = Item(order[1], stem, key, skill=question_skill(stem), checks={"fluency": round(fluency, 3)})
    return Candidate(item, order[0], _context(text, order[0]))


def _phrases(text: Text, orders: Sequence[Order]) -> list[list[Phrase]]:
    """Return the key phrases of each order's sentence that suit its skill."""
    sentences = [text.sentences[focus.sentence or 0] for focus, _ in orders]
    found = map(key_phrases, sentences, bundled_parser().parse(sentences))
    return [
        [one for one in phrases if one.skill == focus.skill] for (focus, _), phrases in zip(orders, found, strict=True)
    ]
