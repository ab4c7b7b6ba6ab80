import math
import shutil
from importlib.util import find_spec

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from race4qg_hf.errors import UserError
from race4qg_hf.evaluation.meteor import meteor, meteor_counts
from race4qg_hf.evaluation.metric import QuestionMetric
from race4qg_hf.evaluation.overlap import bleu, bleu_counts, rouge_l
from race4qg_hf.evaluation.tokens import tokenise

needs_coco = pytest.mark.skipif(not find_spec("pycocoevalcap"), reason="needs the meteor extra")
needs_java = pytest.mark.skipif(not shutil.which("java"), reason="needs Java")
sentences = st.lists(st.sampled_from(["why", "did", "ann", "?"]), min_size=4, max_size=9)

PAIRS = [
    ("Why did the big dog run?", "Why do large dogs run fast?"),
    ("Where is the café?", "Where is the café?"),
    ("Who found the key?", "What did Ann find under the mat?"),
    ("How many boats sank in the storm?", "In the storm, how many ships went down?"),
]


def compute(predictions, references, **options):
    metric = QuestionMetric(keep_in_memory=True)
    return metric.compute(predictions=predictions, references=references, with_meteor=False, **options)


def as_coco(texts):
    return {number: [" ".join(tokens)] for number, tokens in enumerate(texts)}


@pytest.mark.parametrize(
    ("raw", "tokens"),
    [
        ("Why couldn't Ann’s son come?", "why could n't ann 's son come ?"),
        ("They can't, won't and cannot.", "they ca n't , wo n't and can not ."),
        ("Did Mr. Li pay $1,200.50 at 9:30 in the U.S.?", "did mr. li pay $ 1,200.50 at 9:30 in the u.s. ?"),
        ("What is a “well-known” boys' game (Para. 2)?", 'what is a " well-known " boys \' game ( para . 2 ) ?'),
        ("Is it ``five o'clock'' -LRB- or not -RRB-...", 'is it " five o\'clock " ( or not ) ...'),
        ("Who is Mr . Li?", "who is mr. li ?"),
        ("Who doesn't/don't go?", "who does n't / do n't go ?"),
    ],
)
def test_raw_and_tokenised_text_give_the_same_treebank_tokens(raw, tokens):
    assert tokenise(raw) == tokenise(tokens) == tokens.split()


@given(st.lists(st.sampled_from([*" \n\r.,:'\"`-/|?(é1a", "n't", "'s", "Mr", "U.S", "|||"])).map("".join))
def test_tokenising_twice_changes_nothing_and_leaves_no_separator(text):
    tokens = tokenise(text)
    assert tokenise(" ".join(tokens)) == tokens
    assert not any("|||" in token or token.split() != [token] for token in tokens)


def test_scores_of_a_worked_example():
    scores = compute(["Why did Ann leave?"], ["Why did Ann leave home?"])
    brevity, precision, recall = math.exp(1 - 6 / 5), 1, 5 / 6
    assert scores["bleu_1"] == pytest.approx(100 * brevity)
    assert scores["bleu_4"] == pytest.approx(100 * brevity * (5 / 5 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25)
    assert scores["rouge_l"] == pytest.approx(100 * 2.44 * precision * recall / (recall + 1.44 * precision))


@needs_coco
@given(st.lists(st.tuples(sentences, sentences), min_size=1, max_size=6))
def test_bleu_and_rouge_equal_coco_caption(pairs):
    from pycocoevalcap.bleu.bleu import Bleu
    from pycocoevalcap.rouge.rouge import Rouge

    predictions, references = map(as_coco, zip(*pairs, strict=True))
    ours = bleu(np.sum([bleu_counts(*pair) for pair in pairs], axis=0, keepdims=True))[0]
    assert ours == pytest.approx(Bleu().compute_score(references, predictions, verbose=0)[0], abs=2e-4)
    assert np.mean([rouge_l(*pair) for pair in pairs]) == pytest.approx(
        Rouge().compute_score(references, predictions)[0]
    )


@needs_coco
@needs_java
def test_meteor_equals_coco_caption_even_on_odd_text():
    from pycocoevalcap.meteor.meteor import Meteor

    pairs = [*PAIRS, ("", "Who?"), ("Who ||| is\nit\r?", "Who\n|||\nwas it?"), ("\x00", "谁？")]
    predictions, references = ([tokenise(text) for text in side] for side in zip(*pairs, strict=True))
    counts = meteor_counts(predictions, references)
    corpus, by_row = Meteor().compute_score(as_coco(references), as_coco(predictions))
    assert meteor(counts) == pytest.approx(by_row)
    assert meteor(counts.sum(axis=0, keepdims=True)) == pytest.approx([corpus])


def test_empty_predictions_score_zero():
    scores = compute(["", " \n"], ["Who came?", "Who left?"])
    assert scores["bleu_1"] == scores["bleu_4"] == scores["rouge_l"] == 0
    assert scores["intervals"]["bleu_4"] == [0, 0]


def test_intervals_are_seeded_and_as_wide_as_theory_says():
    predictions, references = ["yes", "no"] * 200, ["yes"] * 400
    scores = compute(predictions, references)
    margin = 100 * 1.96 * math.sqrt(0.25 / 400)
    assert scores["intervals"]["rouge_l"] == pytest.approx([50 - margin, 50 + margin], abs=0.6)
    assert scores == compute(predictions, references)


def test_a_group_scores_as_its_rows_would_alone():
    predictions, references = map(list, zip(*PAIRS, strict=True))
    grouped = compute(predictions, references, groups={"odd": [1, 3]})
    assert grouped == {"odd": compute(predictions[1::2], references[1::2])}
    with pytest.raises(UserError, match="nothing to score"):
        compute(predictions, references, groups={"none": []})


def test_distinct_ignores_case_and_spacing():
    assert compute(["Who came?", "who came ?", "Who left?", "Why?"], ["Who?"] * 4)["distinct"] == 75
