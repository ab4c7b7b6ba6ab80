"""Find the phrases of a sentence that make good keys. They are right by construction: the passage says them."""

from dataclasses import dataclass

from race4qg_hf.models.parsing import Parse, Span
from race4qg_hf.models.words import fold, is_content

LONGEST_PHRASE = 14  # tokens
REASONS = ("because", "since", "so", "to", "in")
# Dependents that a key can do without
LOOSE = ("punct", "acl:relcl", "appos", "parataxis", "cc")


@dataclass(frozen=True)
class Phrase:
    text: str
    skill: str
    promise: float
    core: Span  # the name, number or noun at its heart, as offsets into the sentence


def key_phrases(sentence: str, parse: Parse) -> list[Phrase]:
    """Return reasons, times, amounts, names and objects, the most promising first."""
    children: list[list[int]] = [[] for _ in parse.tokens]
    for index, head in enumerate(parse.heads):
        if head >= 0:
            children[head].append(index)

    def extent(index: int) -> list[int]:
        kept = (child for child in children[index] if parse.relations[child] not in LOOSE)
        return [index, *(token for child in kept for token in extent(child))]

    phrases = []
    for index, relation in enumerate(parse.relations):
        tokens = extent(index)
        span = range(min(tokens), max(tokens) + 1)
        if len(span) > LONGEST_PHRASE or not is_content(fold(parse.tokens[index])):
            continue
        text = sentence[slice(*parse.span(span))]
        if any(text.count(opening) != text.count(closing) for opening, closing in ("()", "“”")) or text.count('"') % 2:
            continue
        core = parse.span(_core(parse, index, children[index]))
        if relation == "advcl" and fold(parse.tokens[span.start]) in REASONS and len(span) > 2:
            phrases.append(Phrase(text, "cause", 1.2, core))
        elif relation.split(":")[0] in ("nsubj", "obj", "obl") and parse.pos[index].startswith(("NN", "CD")):
            tags = {parse.pos[token] for token in span}
            promise = 0.5 + 0.5 * ("CD" in tags) + 0.2 * ("NNP" in tags) - 0.3 * relation.startswith("nsubj")
            phrases.append(Phrase(text, "detail", promise + 0.1 * (1 < len(span) < 8), core))
    return sorted(phrases, key=lambda phrase: -phrase.promise)


def _core(parse: Parse, head: int, children: list[int]) -> range:
    numbers = [child for child in children if parse.relations[child] == "nummod" and parse.pos[head] != "NNP"]
    first = last = numbers[0] if numbers else head
    tag = parse.pos[first]

    def belongs(index: int, neighbour: int) -> bool:
        if not 0 <= index < len(parse.tokens):
            return False
        left, right = sorted((index, neighbour))
        touching = parse.span(range(left, right))[1] == parse.starts[right]
        hyphenated = touching and "-" in (parse.tokens[index], parse.tokens[neighbour])
        return hyphenated or (tag[:3] in ("NNP", "CD") and parse.pos[index][:3] == tag[:3])

    while belongs(first - 1, first):
        first -= 1
    while belongs(last + 1, last):
        last += 1
    return range(first, last + 1)
