"""Lower-cased Treebank tokens, the same for raw text and for text that another tool has already tokenised."""

import re

from race4qg_hf.models.words import PLAIN_CHARACTERS

_BRACKETS = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}"}
_ESCAPED_BRACKET = re.compile("|".join(_BRACKETS))
_CLITIC = r"(?:n't|'(?:s|re|ve|ll|d|m))(?=(?:n't)*\b)"
# Tokenisers disagree on "mr." and "mr .".
_ABBREVIATION = re.compile(r"(?<!\S)(mrs?|ms|dr|prof|st|[a-z](?:\.[a-z])+) \.(?!\S)")
_TOKEN = re.compile(
    rf"""
      {_CLITIC}
    | can(?=not\b)
    | (?=\w)(?:(?!{_CLITIC})(?:\w|(?<=\w)[-/'.](?=\w)|(?<=\d)[,:](?=\d)))+(?<=\w)
    | \.{{2,}} | --
    | \S
    """,
    re.VERBOSE,
)


def tokenise(text: str) -> list[str]:
    """Split off punctuation and clitics ("ca n't", "tom 's"). Every kind of double quote becomes `"`.

    The usual Treebank scripts split their own output further on a second pass, and respell its quotes, which would
    give a tokenised prediction and its raw twin different scores.
    """
    text = text.translate(PLAIN_CHARACTERS).lower().replace("''", '"')
    text = _ESCAPED_BRACKET.sub(lambda match: _BRACKETS[match[0]], text)
    return _ABBREVIATION.sub(r"\1.", " ".join(_TOKEN.findall(text))).split()
