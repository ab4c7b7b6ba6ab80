import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stanza.models.common.chuliu_edmonds import chuliu_edmonds_one_root
from tiny import PARSER

from race4qg_hf.bundled import PACKAGE
from race4qg_hf.data import parse_cache
from race4qg_hf.models import stanza_tokens, stanza_trees
from race4qg_hf.models.parsing import LONGEST_SENTENCE, PARSER_FILES
from race4qg_hf.training.treebank import FORM, HEAD, read_treebank


def sentences(text):
    return [text[start:end] for start, end in PARSER.sentence_spans([text])[0]]


def test_a_sentence_gets_its_tree():
    [parse] = PARSER.parse(["The old dog didn’t eat the bread."])
    assert parse.tokens == ["The", "old", "dog", "did", "n’t", "eat", "the", "bread", "."]
    assert parse.heads == [2, 2, 5, 5, 5, -1, 7, 5, 5]


@pytest.mark.parametrize(
    "expected",
    [
        ["The ferry to North\nHaven leaves at dawn.", "\nIt is never late."],
        ["Pack now.", " The ferry to North\nHaven leaves at dawn.", " It is never late, even in rough weather."],
        ["A day in Tromvik", "\nThe ferry leaves at dawn, and it is never late."],
        ["We met Mrs. Weeks at the gate.", "She was carrying a lamp."],
        ['"Are you ready?" she asked.', " Nobody answered."],
        ["A Quiet Night", "\n\nThe owl kept watch."],
    ],
)
def test_sentences_are_found_in_untidy_text(expected):
    assert sentences("".join(expected)) == [sentence.strip() for sentence in expected]


def test_text_with_no_full_stop_is_cut_into_sentences():
    [parse] = PARSER.parse(["the tide came in and " * 160])
    assert len(parse.tokens) == 800
    assert max(map(len, parse.sentences)) <= LONGEST_SENTENCE


@given(st.lists(st.sampled_from([*" \n\t.,?\"'-€½ë好", "</s>", "the ", "Tom", "can't", "\r\n", "\u00a0", "x" * 40])))
def test_tokens_cover_the_text_and_each_sentence_has_one_root(pieces):
    text = "".join(pieces)
    [parse] = PARSER.parse([text])
    assert "".join("".join(parse.tokens).split()) == "".join(text.split())
    assert all(text.startswith(token, start) for token, start in zip(parse.tokens, parse.starts, strict=True))
    for sentence in parse.sentences:
        assert [parse.heads[index] for index in sentence if parse.heads[index] not in sentence] == [-1]


@given(st.integers(2, 9), st.integers(0, 1000))
def test_the_shortcut_finds_the_tree_that_stanzas_search_finds(length, seed):
    scores = np.random.default_rng(seed).normal(size=(length, length)) + 2 * np.eye(length, k=-1)
    np.fill_diagonal(scores, -np.inf)
    expected = chuliu_edmonds_one_root(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))
    assert stanza_trees._best_tree(scores).tolist() == expected.tolist()


def test_the_direct_paths_give_what_stanzas_documents_give(monkeypatch):
    story = (PACKAGE / "passages" / "lighthouse.txt").read_text(encoding="utf-8")
    odd = (
        "Really?!?  Write to ann.lee@example.org,   or see www.example.org/a.b today.\x97It costs $4.50, café included."
    )
    texts = [story, " ".join(story.split()), odd, "\x97", "No"]
    assert len(texts[1]) > stanza_tokens.LONGEST_PIECE
    with monkeypatch.context() as patch:
        patch.delattr(stanza_tokens, "_split_documents")
        patch.delattr(stanza_trees, "_analyse_documents")
        direct = PARSER.parse(texts)
    monkeypatch.setitem(stanza_tokens.DIRECT_SETTINGS, "use_mwt", "never")
    monkeypatch.setitem(stanza_trees.DIRECT_SETTINGS["pos"], "pretrain", "never")
    assert direct == PARSER.parse(texts)


def test_only_the_sentences_asked_for_are_analysed():
    text = "The owl kept watch. The old dog slept by the door."
    [whole], [part] = PARSER.parse([text]), PARSER.split([text])
    PARSER.analyse([(part, part.sentences[1])])
    assert (part.heads, part.pos) == ([-1] * 5 + whole.heads[5:], [""] * 5 + whole.pos[5:])


def test_the_words_of_a_multiword_token_get_offsets():
    from types import SimpleNamespace as Token

    token = Token(text="don't", start_char=4, end_char=9, words=[Token(text="do"), Token(text="n't")])
    assert list(stanza_tokens._word_spans(token)) == [(4, 6), (6, 9)]


def test_the_cache_parses_each_text_once_and_resumes(monkeypatch):
    texts = ["One boat left.", "Two boats came back.", "One boat left."]
    expected = PARSER.parse(texts[:1])
    assert parse_cache.parse_all(PARSER, texts[:1]) == expected
    parsed, run = [], parse_cache._run
    monkeypatch.setattr(parse_cache, "_run", lambda *job: parsed.extend(job[2]) or run(*job))
    assert parse_cache.parse_all(PARSER, texts)[2:] == expected
    assert parsed == ["Two boats came back."]


def test_the_bundled_parser_is_small_and_accurate(real_data):
    from pathlib import Path

    assert sum(Path(PARSER.source, name).stat().st_size for name in PARSER_FILES) < 8e6
    gold = read_treebank(real_data / "ud-ewt", "test")
    trees = stanza_trees.analyse_sentences(PARSER._analyser, [[row[FORM] for row in sentence] for sentence in gold])
    heads = [head for tree in trees for head in tree.heads]
    assert np.mean(np.equal(heads, [int(row[HEAD]) for sentence in gold for row in sentence])) >= 0.87
