"""Tidy a passage, and refuse one that no model could ask about."""

import re
import unicodedata
from functools import cache
from typing import Any

from race4qg_hf.errors import UserError
from race4qg_hf.models.segmentation import BULLET, RULE, paragraph_spans
from race4qg_hf.models.words import STOP_WORDS, WORD, fold

MAX_WORDS = 200_000
MAX_CHARACTERS = 25 * MAX_WORDS  # for text with hardly any spaces

PAGE_BREAK = re.compile(r"[\r\n]{0,4}\f[\r\n\f]{0,4}")
LINE_ENDS = re.compile(r"\r{0,2}\n|[\r\v\u2028]")
BLANK_LINES = re.compile(r"\n\s*\n")
ODD_SPACE = re.compile(r"[^\S\n\t]")
# Controls, zero-width characters and direction marks. Joiners stay inside emoji and the scripts that need them.
INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1b\x7f-\x9f\u034f\u061c\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\ufeff\ufff9-\ufffc"
    r"\ufffe\uffff]|(?<![^\x00-\u05ff])[\u200c\u200d]|[\u200c\u200d](?![^\x00-\u05ff])|\xad(?![ \t]*\n)"
)
# Word's bullets are private-use characters of the Symbol and Wingdings fonts.
LEADING_BULLETS = re.compile(rf"^(?:{BULLET} |[•\uf0a7\uf0b7\uf0d8] ?)+")
MAIL_QUOTE = re.compile(r"^(?:> ?)+", re.MULTILINE)
SPLIT_WORD = re.compile(r"(?<![\w-])([^\W\d_]+)[-‐]\n(?=([^\W\d_]+))")
CLOSED_UP = re.compile(r"\xad\n|(?<=\w[-‐–—])\n(?!(?:and|or)\b)|(?<=\w--)\n|(?<=\w)\n(?=(?:—|--)\w)")

PLEASANTRIES = frozenset(
    {"ok", "okay", "yes", "yeah", "sure", "hi", "hello", "hey", "bye", "goodbye", "please", "thank", "thanks", "lot"}
)
LATIN_LETTER = re.compile(r"[a-zA-Z\xc0-\u024f\u1e00-\u1eff]")
OTHER_LETTERS = re.compile(r"[^\W\d_\x00-\u024f\u1e00-\u1eff]+")
LANGUAGE_SAMPLE = 2000
# Names and terse wording pull English towards other languages, so another language must win by far.
FOREIGN_ODDS = 50


def check_passage(text: str) -> None:
    """Raise UserError if the text is empty, too long, too short to ask about, or not English."""
    _check_length(text)
    words = WORD.findall(fold(text))
    if not words:
        raise UserError("The text is empty or has no words; give at least one English sentence.")
    # A Chinese character says about as much as three letters.
    other_script = 3 * sum(map(len, OTHER_LETTERS.findall(text))) > 2 * LATIN_LETTER.subn("", text)[1]
    if not other_script and _is_too_short(text, words):
        shown = " ".join(text.split())[:40]
        raise UserError(f"The text ({shown!r}) is too short to ask about; give at least one full sentence.")
    if other_script or _is_foreign(text):
        raise UserError("The text does not look like English, and the models read only English; translate it first.")


def clean_passage(text: str) -> str:
    """Return the text with one blank line between paragraphs, and no trace of how it was saved or wrapped.

    Raises UserError past the length limit, so that a huge text is refused before the work.
    """
    _check_length(text)
    # One repair can uncover another, such as an accent that meets its letter once a control character is gone.
    while (cleaned := _clean(text)) != text:
        text = cleaned
    return text


def clean_characters(text: str) -> str:
    """Repair and normalise the characters, leaving the lines of text as they are."""
    from ftfy import fix_text

    text = LINE_ENDS.sub("\n", PAGE_BREAK.sub("\n", text)).replace("\u2029", "\n\n")
    text = fix_text(BLANK_LINES.sub("\n\n", text), unescape_html=False, uncurl_quotes=False)
    return ODD_SPACE.sub(" ", INVISIBLE.sub("", text))


def has_more_words(text: str, limit: int) -> bool:
    return len(text.split(maxsplit=limit)) > limit


def _check_length(text: str) -> None:
    if has_more_words(text, MAX_WORDS) or len(text) > MAX_CHARACTERS:
        raise UserError(
            f"The text is over the limit of {MAX_WORDS:,} words ({MAX_CHARACTERS:,} characters); "
            "split it, for example into chapters."
        )


def _is_too_short(text: str, words: list[str]) -> bool:
    content = {word for word in words if word not in STOP_WORDS and word not in PLEASANTRIES}
    if all(word.isdigit() for word in content):
        return True
    # "Tom likes apples." is a sentence, and so is "It is on an island."; "The Great Volcano" is a title.
    fewest = 5 if len(content) == 1 else 3 if re.search(r"[.!?]", text) else 4
    return len(set(words)) < fewest


def _is_foreign(text: str) -> bool:
    """Let pieces from the start, middle and end vote, so that a quotation or a preface doesn't decide."""
    text = unicodedata.normalize("NFC", OTHER_LETTERS.sub(" ", text))
    size = min(LANGUAGE_SAMPLE, len(text))
    starts = {0, (len(text) - size) // 2, len(text) - size}
    votes = 0
    for start in starts:
        ranking = _language_identifier().rank(text[start : start + size])
        votes += ranking[0][1] > FOREIGN_ODDS * dict(ranking)["en"]
    return 2 * votes > len(starts)


@cache
def _language_identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


@cache
def english_dictionary() -> Any:
    from spellchecker import SpellChecker

    return SpellChecker()


def _clean(text: str) -> str:
    text = re.sub(r"(?<=\S) {2,}", " ", clean_characters(text))
    if "\n" in text.strip() and all(line.startswith(">") for line in text.split("\n") if line.strip()):
        text = MAIL_QUOTE.sub("", text)
    written = set(re.findall(r"\w+(?:-\w+)?", fold(text))) if re.search(r"[-‐]\s*\n", text) else set()
    paragraphs = (_unwrap(text[start:end], written) for start, end in paragraph_spans(text))
    return "\n\n".join(paragraph for paragraph in paragraphs if paragraph and not RULE.fullmatch(paragraph))


def _unwrap(paragraph: str, written: set[str]) -> str:
    paragraph = "\n".join(line.strip() for line in paragraph.split("\n"))
    paragraph = SPLIT_WORD.sub(
        lambda match: match[1] if _is_one_word(match[1], match[2], written) else match[0], paragraph
    )
    return LEADING_BULLETS.sub("", " ".join(CLOSED_UP.sub("", paragraph).replace("\xad", "").split()))


def _is_one_word(left: str, right: str, written: set[str]) -> bool:
    """Tell "exam-ple" from "well-known": by how the text writes it elsewhere, then by the dictionary."""
    if right.istitle() or right in ("and", "or"):
        return False
    left, right = left.lower(), right.lower()
    if f"{left}-{right}" in written:
        return False
    known = english_dictionary()
    return left + right in written or left + right in known or not (left in known and right in known)
