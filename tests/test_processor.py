from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny import PARSER, ROWS, tiny_processor

from race4qg_hf.models.surface import write_question
from race4qg_hf.models.tagging import AnswerTagger
from race4qg_hf.models.vocabulary import UNKNOWN, Vocabulary
from race4qg_hf.models.words import best_window, fold

STORY = "Bread was cheap in Tromvik. Zoë O’Hara sold well-known Fizzo® for €2½ at The Anchor. Her dog can’t swim."


def encoded(processor, **row):
    [example] = processor.read([row])
    return example, processor.encode(example)


def test_exact_and_similar_words_are_tagged_but_never_stop_words():
    tagger = AnswerTagger(["boat", "ship", "the", "tree"], np.array([[1, 0], [0.8, 0.6], [1, 0], [0.4, 0.9]]), 0.5)
    assert tagger(["the", "ship", "tree", "tromvik", ","], ["the", "boat", ",", "tromvik"]) == [0, 1, 0, 1, 0]
    assert tagger(["the", "ship"], []) == [0, 0]


def test_a_long_passage_is_windowed_around_the_answer():
    filler = "Nothing much happened that day. " * 200
    example, encoding = encoded(
        tiny_processor(window=30), passage=f"{filler}Ilse bought a boat. {filler}", answer="a boat"
    )
    assert len(encoding.window) <= 30
    assert "boat" in example.passage.tokens[encoding.window.start : encoding.window.stop]
    assert max(encoding.inputs["heads"]) < len(encoding.window)


def test_parsing_only_the_windows_gives_the_inputs_that_a_whole_parse_gives():
    processor, filler = tiny_processor(window=20), "Nothing much happened that day. " * 12
    passage = f"Ilse bought a boat. {filler}Odo sold the bread."
    examples = processor.read([{"passage": passage, "answer": answer} for answer in ("a boat", "the bread")])
    [whole] = PARSER.parse([passage])
    assert "" in examples[0].passage.pos
    for example in examples:
        assert processor.encode(example) == processor.encode(replace(example, passage=whole))


def test_a_name_keeps_its_capital_in_a_sentence_that_was_not_parsed():
    [parse] = PARSER.split(["Rain fell. Tromvik was flooded."])
    assert write_question(["where", "is", "tromvik"], parse, Vocabulary(["is"])) == "Where is Tromvik?"


def test_the_key_sentence_is_tagged_on_request():
    _, encoding = encoded(
        tiny_processor(tag_key_sentence=True), passage="Rain fell. Odo bought a ship.", answer="a boat"
    )
    assert encoding.inputs["tag_ids"] == [0, 0, 0, 2, 2, 2, 3, 2]


def test_labels_copy_what_the_passage_has_and_decode_back():
    processor = tiny_processor()
    batch = processor(ROWS[0]["passage"], ROWS[0]["answer"], "Who went to the red market with Ilse and Odo?")
    assert batch["labels"][0].tolist().count(UNKNOWN) == 2  # with, Odo
    assert processor.batch_decode(batch["labels"], ROWS[:1]) == ["Who went to the red market Ilse and?"]


def test_control_tokens_in_the_text_are_only_text():
    _, encoding = encoded(tiny_processor(), passage="The sign read < end > and </s>.", answer="< pad >")
    assert not {0, 2, 3} & {*encoding.inputs["input_ids"], *encoding.inputs["answer_ids"]}


@pytest.mark.parametrize(
    ("options", "message"),
    [({"passage": " "}, "empty"), ({"kind": "hard"}, "'hard'"), ({"answer": ["a", "b"]}, "same number")],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        tiny_processor()(**{"passage": "Rain fell.", "answer": "rain"} | options)


@pytest.mark.parametrize(
    "question",
    [
        "Why was bread cheap in Tromvik?",
        "What did Zoë O’Hara sell for €2½ at The Anchor?",
        "Why is Fizzo® well-known?",
        "Why can’t her dog swim, in the English writer's view?",
        'What does "cheap" mean (in the story)?',
    ],
)
def test_words_are_written_back_as_english(question):
    [parse], [tokens] = PARSER.parse([STORY]), PARSER.tokenize([question])
    vocabulary = Vocabulary(["bread", "English", "her", "the"])
    assert write_question([fold(token) for token in tokens[:-1]], parse, vocabulary) == question


@given(st.lists(st.tuples(st.integers(1, 40), st.floats(0, 9)), min_size=1), st.integers(1, 200))
def test_a_window_holds_the_best_sentence_and_is_as_full_as_it_can_be(sentences, budget):
    lengths, scores = zip(*sentences, strict=True)
    window = best_window(lengths, scores, budget)
    used = sum(lengths[window.start : window.stop])
    assert scores.index(max(scores)) in window
    assert used <= budget or len(window) == 1
    assert all(used + lengths[side] > budget for side in (window.start - 1, window.stop) if 0 <= side < len(lengths))
