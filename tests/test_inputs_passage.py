import json
import textwrap
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from race4qg_hf.data.race import read_race
from race4qg_hf.errors import UserError
from race4qg_hf.inputs.passage import MAX_WORDS, check_passage, clean_passage
from race4qg_hf.models.segmentation import paragraph_spans

PARAGRAPHS = [
    "The first ferry",
    "The ferry to North Haven leaves at dawn. Zoë, its well-known captain, has made the crossing for eleven years. "
    "Mr. Okafor sells Fizzo® in the café for €2½ a bottle. “It’s the finest drink afloat,” he tells the passengers.",
    "In winter the harbour sometimes freezes. Then the islanders walk across the ice, pulling their shopping on "
    "sledges. Nobody has fallen through since 1970. The council still puts up a warning every December.",
]
CLEAN = "\n\n".join(PARAGRAPHS)
SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "doubled cr": CLEAN.replace("\n", "\r\r\n").replace("has made", "has\r\r\nmade"),
    "bom and margins": "\ufeff\n  " + CLEAN.replace("\n\n", " \n \n\n\t") + "\n\x1a",
    "odd spaces": CLEAN.replace(" the ", "\xa0the\u2009 ").replace(". ", ".  \t"),
    "invisible": CLEAN.replace("ferry", "fer\xadr\u200by\u200e").replace("ice", "i\x00c\u200de"),
    "ligatures": CLEAN.replace("fi", "ﬁ"),
    "decomposed": unicodedata.normalize("NFD", CLEAN),
    "mojibake": CLEAN.replace("café", "cafÃ©"),
    "single newlines": "\n".join(PARAGRAPHS),
    "hyphenated": CLEAN.replace("crossing", "cross-\ning").replace("well-", "well-\n").replace("harb", "harb\xad\n"),
    "page break": CLEAN.replace("across the ice", "across\n\n\fthe ice"),
    "underlined title": CLEAN.replace("ferry\n\n", "ferry\n===============\n"),
    "quoted mail": textwrap.indent("\n\n".join(textwrap.fill(p, 60) for p in PARAGRAPHS), "> ", lambda line: True),
    "indented paragraphs": "\n".join(textwrap.fill(p, 72, initial_indent="    ") for p in PARAGRAPHS),
}


@pytest.mark.parametrize("form", SAVED)
def test_saved_and_pasted_text_cleans_to_the_same_string(form):
    assert clean_passage(SAVED[form]) == CLEAN


def test_wrapping_at_any_width_changes_nothing():
    for width in range(30, 121):
        assert clean_passage("\n\n".join(textwrap.fill(p, width) for p in PARAGRAPHS)) == CLEAN, width


@pytest.mark.parametrize(
    ("text", "paragraphs"),
    [
        ("The ferry to North\nHaven leaves at dawn.", ["The ferry to North Haven leaves at dawn."]),
        ("Sea ice\nSailors fear it more than storms.", ["Sea ice", "Sailors fear it more than storms."]),
        ("Dear Ana,\nWe arrive on Friday.", ["Dear Ana,", "We arrive on Friday."]),
        ("Place: the old town hall\nTime: 9 am", ["Place: the old town hall", "Time: 9 am"]),
        ("Bring:\n- a warm\n  coat\n• boots\n3. a map", ["Bring:", "a warm coat", "boots", "3. a map"]),
        ("We saw pre-\nand post-war Smith-\nJones maps.", ["We saw pre- and post-war Smith-Jones maps."]),
        ("The sign read </s> &amp; 👩‍🚀 渡船.", ["The sign read </s> &amp; 👩‍🚀 渡船."]),
    ],
)
def test_line_ends_are_told_apart(text, paragraphs):
    assert clean_passage(text).split("\n\n") == paragraphs


PIECES = [*"\n\n\n\r\f\t  -\xad\xa0\u200d\u0301\x00\x85•>.,Ã©", "the", "ferry", "North", "1. ", "- ", "exam", "ple"]
AWKWARD = st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.text()


@settings(max_examples=300)
@given(AWKWARD)
def test_cleaning_is_idempotent_and_leaves_one_line_a_paragraph(text):
    cleaned = clean_passage(text)
    assert clean_passage(cleaned) == cleaned
    assert "\n\n".join(cleaned[start:end] for start, end in paragraph_spans(cleaned)) == cleaned
    assert all(paragraph == " ".join(paragraph.split()) for paragraph in cleaned.split("\n\n"))


@given(AWKWARD)
def test_spans_cover_every_word_in_order(text):
    assert [word for start, end in paragraph_spans(text) for word in text[start:end].split()] == text.split()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "Tom likes apples.",
        "It is on an island.",
        "POOL CLOSED MONDAY. Repairs. Reopens Tuesday 9 am.",
        "Menu: pizza $5, pasta $4, cappuccino $2.",
        "The ferry (渡船) leaves the harbour (港口) at dawn (黎明).",
        "Zoë sold Fizzo® at the café for €2½.",
        "the tide came in " * 200,
    ],
    ids=lambda text: text[:20],
)
def test_english_passes(text):
    assert check_passage(text) is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        (" \n\u200b?!", "empty"),
        ("Volcano", "too short"),
        ("Okay, thanks.", "too short"),
        ("The Great Volcano", "too short"),
        ("12 14 16 18 20 22.", "too short"),
        ("Die Fähre legt im Morgengrauen ab, und die Kinder winken.", "only English"),
        ("Le bateau part à l'aube et les enfants le regardent.", "only English"),
        ("渡船在黎明时分离开港口。", "only English"),
        ("Паром отходит на рассвете из порта North Haven.", "only English"),
        ("word " * (MAX_WORDS + 1), "200,000 words"),
    ],
    ids=lambda text: text[:20],
)
def test_a_refusal_names_its_cause(text, message):
    with pytest.raises(UserError, match=message):
        check_passage(text)


def test_the_limit_itself_passes_and_more_is_refused_before_cleaning():
    text = "The tide came in slowly. " * (MAX_WORDS // 5)
    check_passage(text)
    with pytest.raises(UserError, match="200,000 words"):
        clean_passage(text + "Again.")


def test_fairytales_pass_and_keep_their_sentences_whole(real_data):
    with (real_data / "fairytaleqa-val.jsonl").open(encoding="utf-8") as file:
        passages = {json.loads(line)["passage"] for line in file}
    paragraphs = [paragraph for passage in passages for paragraph in clean_passage(passage).split("\n\n")]
    assert sum(paragraph[-1].isalpha() for paragraph in paragraphs) < len(paragraphs) / 100
    for passage in passages:
        check_passage(passage)


@pytest.mark.slow
def test_race_is_refused_only_where_it_has_no_sentence(real_data):
    race, refused = read_race(real_data / "RACE.tar.gz"), []
    for article in race["train"] + race["validation"]:
        try:
            check_passage(article.passage)
        except UserError:
            refused.append(article.passage)
    assert [len(passage.split()) for passage in sorted(refused)] == [2, 3]
