"""What the extractor looks for: a question and its answer as one statement."""

import re

from .words import WORD, fold

BLANK = re.compile(r"_+")


def final_answer(stem: str, answer: str) -> str:
    """Return the second paper's final answer: the stem with its blanks filled, or else the answer alone."""
    answer = " ".join(answer.split())
    pieces = BLANK.split(stem)
    if len(pieces) == 1 or (len(pieces) == 2 and pieces[0].rstrip().endswith("?")):
        return answer  # a blank after a whole question is only a place to write the letter
    fillings = [answer]
    for separator in ";,":
        if len(pieces) > 2 and len(parts := answer.split(separator)) == len(pieces) - 1:
            fillings = parts
            break
    filled = pieces[0]
    for index, piece in enumerate(pieces[1:]):
        filling = fillings[index].strip() if index < len(fillings) else "_"
        filled += f" {filling.removesuffix('.') if piece.strip() else filling} {piece}"
    return re.sub(r" (?=[.,;:?!](?:\s|$))", "", " ".join(filled.split()))


def statement(stem: str, answer: str) -> str:
    """Return the final answer, after its question where it does not hold that question already."""
    final = final_answer(stem, answer)
    return f"{BLANK.sub('', stem).strip()} {final}" if final == " ".join(answer.split()) else final


def plain_words(text: str) -> list[str]:
    """Return the folded words without punctuation, as the extractor's decoder writes them."""
    return WORD.findall(fold(text))
