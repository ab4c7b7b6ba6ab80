import pytest
from hypothesis import given
from hypothesis import strategies as st

import race4qg_hf
from race4qg_hf.data import cloze
from race4qg_hf.data.cloze_clause import verb_lemma
from race4qg_hf.models.parsing import Parser

# Each line has a stem, its answer, the new question and the new answer.
CONVERTED = """
He left because _ . | he was tired | Why did he leave? | Because he was tired
The baker didn't open the shop because of _ . | the storm | Why didn't the baker open the shop? | Because of the storm
Nora was late mainly because she _ . | missed the ferry | Why was Nora late? | Because she missed the ferry
The sailors have sold the boat because _ | It leaks. | Why have the sailors sold the boat? | Because it leaks.
The farmer went to the village to _ . | sell eggs | Why did the farmer go to the village? | To sell eggs
The girl wants to _ . | build a raft | What does the girl want to do? | Build a raft
The aim of the project is to _ . | count owls | What is the aim of the project? | To count owls
If the alarm rings, you should _ . | close the gate | If the alarm rings, what should you do? | Close the gate
The ranger believes that _ . | owls are rare | What does the ranger believe? | Owls are rare
It can be inferred from the map that _ . | it is far | What can be inferred from the map? | It is far
We know from the text that the men left because _ . | it rained | Why did the men leave? | Because it rained
The bridge was built in _ . | 1931 | When was the bridge built? | In 1931
The twins met their teacher in the _ . | library | Where did the twins meet their teacher? | In the library
She paid the rent by _ . | selling jam | How did she pay the rent? | By selling jam
The harvest depends on _ . | the rain | What does the harvest depend on? | The rain
The word "brisk" means " _ ". | quick | What does the word "brisk" mean? | Quick
The pilot felt _ after the flight. | proud | How did the pilot feel after the flight? | Proud
The old man bought a _ . | ladder | What did the old man buy? | A ladder
There are _ boats in the harbor. | nine | How many boats are there in the harbor? | Nine
It takes her _ to get home. | two hours | How long does it take her to get home? | Two hours
_ found the key. | The nurse | Who found the key? | The nurse
When the bell rang, she _ . | opened the door | When the bell rang, what did she do? | Opened the door
If the ice melts, _ . | the river will rise | What will happen if the ice melts? | The river will rise
"""
LEFT_OUT = [
    ("The cook sat down and cried because _ .", "the soup burned"),  # "did" would leave "cried" in the past
    ("The boy smiled when he saw _ .", "the puppy"),  # the blank is inside a subordinate clause
    ("The guard should _ .", "be older"),  # a state is nothing to do
    ("This is because _ .", "the tide turns"),
    ("The lake is _ .", "deep"),
]
HOPELESS = [
    ("Who rang the bell?", "the guard"),
    ("The box holds _ and _ .", "nails; glue"),
    ("The shop sells all of these EXCEPT _ .", "bread"),
    ("She left because _ .", "both A and B"),
    ("She left because _ .", " "),
    ("_ .", "It rained"),
]


@pytest.fixture(scope="module")
def convert():
    parser = Parser(race4qg_hf.checkpoint_path("parser"))

    def convert(stem, answer):
        text = cloze.text_to_parse(stem, answer)
        return text and cloze.standard_question(stem, answer, parser.parse([text])[0])

    return convert


@pytest.mark.parametrize("line", CONVERTED.strip().splitlines())
def test_converts(convert, line):
    stem, answer, *expected = line.split(" | ")
    assert convert(stem, answer) == tuple(expected)


@pytest.mark.parametrize(("stem", "answer"), LEFT_OUT)
def test_leaves_out_what_it_cannot_ask_well(convert, stem, answer):
    assert cloze.text_to_parse(stem, answer)
    assert convert(stem, answer) is None


@pytest.mark.parametrize(("stem", "answer"), HOPELESS)
def test_hopeless_stems_need_no_parse(stem, answer):
    assert cloze.text_to_parse(stem, answer) is None


def test_text_to_parse_is_the_tidied_sentence():
    assert (
        cloze.text_to_parse(". at noon,he left because   __  .", "it rained.") == "At noon, he left because it rained."
    )


@pytest.mark.parametrize(("word", "lemma"), [("found", "find"), ("tries", "try"), ("put", "put"), ("sofa", None)])
def test_verb_lemma(word, lemma):
    assert verb_lemma(word) == lemma


PIECES = ["he", "The dog", "left", "is", "can't", "because", "to", "that", "in", "run", "1990", ",", '"', ".", "U.S."]
phrases = st.lists(st.sampled_from(PIECES), max_size=5).map(" ".join)


@given(before=phrases, answer=phrases, after=st.just("") | phrases)
def test_any_result_is_a_question_that_keeps_its_answer(convert, before, answer, after):
    for stem in (f"{before} _ {after}", f"He left {before} because _ {after}"):
        if converted := convert(stem, answer):
            assert converted[0].endswith("?")
            assert "_" not in converted[0]
            assert converted[1].lower().endswith(answer.lower())
