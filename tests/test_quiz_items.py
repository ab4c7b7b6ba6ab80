"""Items on feelings and on the whole passage, and the choice of a cloze item's blank."""

import re
from itertools import islice

import pytest
from fake_writer import FakeChecker, FakeWriter, story, writing_with
from hypothesis import given
from hypothesis import strategies as st

from race4qg_hf import make_quiz
from race4qg_hf.models.writer_prompts import WIDE
from race4qg_hf.quiz.conflicts import conflict, is_general
from race4qg_hf.quiz.feelings import GROUPS, PLEASANT, UNPLEASANT, other_feelings, reworded
from race4qg_hf.quiz.options import well_formed
from race4qg_hf.quiz.planning import clauses
from race4qg_hf.quiz.schema import Item
from race4qg_hf.quiz.text import split_texts
from race4qg_hf.quiz.writers import Draft

FEELINGS = st.sampled_from(sorted(GROUPS))


@given(FEELINGS, st.text(max_size=20))
def test_wrong_feelings_differ_from_the_key_and_each_other_and_do_not_share_its_tone(key, question):
    others = other_feelings(f"{key.title()}.", question)
    groups = [GROUPS[word] for word in others]
    assert len({*groups, GROUPS[key]}) == len(groups) + 1 > 3
    assert not any(GROUPS[key] in tone and group in tone for tone in (PLEASANT, UNPLEASANT) for group in groups)
    assert other_feelings(key, question) == others


@pytest.mark.parametrize(
    ("key", "context", "expected"),
    [
        ("Afraid.", "Ilse was afraid of the dark.", "Frightened."),
        ("Afraid.", "Ilse trembled.", "Afraid."),
        ("Proud.", "Ilse smiled proudly.", "Proud."),
        ("A boat.", "Ilse rowed a boat.", "A boat."),
    ],
)
def test_a_feeling_is_named_in_a_word_that_the_text_lacks_where_there_is_one(key, context, expected):
    assert reworded(key, context) == expected


def test_a_sentence_that_shows_a_feeling_gets_an_item_whose_options_are_feelings():
    class Feeler(FakeWriter):
        def _draft(self, brief):
            if brief.skill != "inference":
                return super()._draft(brief)
            return Draft("How did Ilse feel when the ferry sank?", "Sad.", 0.95)

    class Trusting(FakeChecker):
        def belief(self, case, option):
            return 0.999 if option == case.key else 0.001

    with writing_with(Feeler(), Trusting()):
        [item] = make_quiz(f"{story(6)} Ilse wept and was sad when the old ferry sank.", 1).items
    assert (item.skill, item.answer) == ("inference", "Unhappy.")
    assert all(option.lower().rstrip(".") in GROUPS for option in item.options)


@pytest.mark.parametrize("sentences", [5, 28, 90])
def test_a_gist_fits_a_model_and_keeps_the_order_and_both_ends(sentences):
    [text] = split_texts([story(sentences)])
    kept = [sentence for sentence in text.sentences if sentence in text.gist]
    assert " ".join(kept) == text.gist
    assert (kept[0], kept[-1]) == (text.sentences[0], text.sentences[-1])
    assert min(WIDE, 11 * sentences) <= len(text.gist.split()) < WIDE + 11


def test_a_main_ideas_wrong_options_are_written_without_the_passage():
    writer, contexts = FakeWriter(), []
    distract = writer.distract
    writer.distract = lambda problems: contexts.extend(one.context for one in problems) or distract(problems)
    with writing_with(writer):
        assert len(make_quiz(story(60), 1, skills="main_idea").items) == 1
    assert contexts == [""]


@pytest.mark.parametrize(
    ("sentence", "keys"),
    [
        ("At that time the old man kept a walrus in his house.", ["walrus"]),
        ("One day the old man rowed 40 miles for his friend.", ["40"]),
        ("One day the old man found a way to do the thing.", []),
    ],
)
def test_a_cloze_item_has_no_blank_that_fills_itself(sentence, keys):
    with writing_with(FakeWriter()):
        assert [item.answer for item in make_quiz(sentence, 1, "cloze").items] == keys


def in_paragraphs(*sizes):
    sentences = iter(re.findall(r"\S[^.]*\.", story(sum(sizes))))
    return "\n\n".join(" ".join(islice(sentences, size)) for size in sizes)


def test_a_paragraphs_item_names_it_and_takes_its_evidence_from_it():
    text = in_paragraphs(4, 1, 4, 4, 1)
    with writing_with(FakeWriter()):
        quiz = make_quiz(text, 5, "open", "main_idea")
    named = [item for item in quiz.items if "paragraph" in item.question]
    assert [item.question.split()[3] for item in named] == ["first", "third", "fourth"]
    for item, number in zip(named, (0, 2, 3), strict=True):
        assert all(part in text.split("\n\n")[number] for part in (item.answer, *(e.text for e in item.evidence)))


@pytest.mark.parametrize("title", ["Moving Day", "Who Moved the Ladder?", "Dear parents:"])
def test_after_a_title_a_paragraph_is_named_by_its_first_words(title):
    text = in_paragraphs(4, 4, 4)
    with writing_with(FakeWriter()):
        items = make_quiz(f"{title}\n\n{text}", 3, "open", "main_idea").items
    quoted = [found[1] for item in items if (found := re.search('begins "(.*)"', item.question))]
    assert len(quoted) >= 2
    assert all(any(part.startswith(words) for part in text.split("\n\n")) for words in quoted)


@pytest.mark.parametrize(("n", "summaries"), [(2, 0), (4, 1), (5, 2), (10, 4)])
def test_two_items_in_five_at_most_sum_up_and_one_on_the_whole_text_comes_last(n, summaries):
    with writing_with(FakeWriter(fluency=lambda sentence: 0.6 if sentence else 0.99)):
        items = make_quiz(in_paragraphs(*[4] * 8), n, "open").items
    assert (len(items), sum(item.skill == "main_idea" for item in items)) == (n, summaries)
    assert not any(map(is_general, items[:-1]))


def test_a_name_stands_among_names_and_is_given_away_by_any_part_of_it():
    assert well_formed("Morag Tennant.", ["a lighthouse keeper", "Ailsa Craig"], "") == ["Ailsa Craig."]
    who = Item("open", "Who kept the light?", "Morag Tennant.")
    assert "gives away" in conflict(who, Item("open", "When did Tennant retire?", "In 1999."))
    assert conflict(who, Item("open", "When did the ferry sink?", "In 1999.")) is None


def test_each_clause_of_a_long_sentence_may_have_an_item():
    parts = [part.removesuffix(".") for part in re.findall(r"\S[^.]*\.", story(4))]
    sentence = f"{parts[0]}; {parts[1]}, and {parts[2]}; and it rained, but {parts[3]}."
    assert clauses(sentence) == [f"{parts[0]}.", f"{parts[1]}.", f"{parts[2]}.", f"It rained, but {parts[3]}."]
    assert clauses(f"{parts[0]}; {parts[1]}.") == []
    with writing_with(FakeWriter()):
        items = make_quiz(sentence, 3, "open", "detail").items
    assert len({item.answer for item in items}) == 3
