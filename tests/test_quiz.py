"""What every quiz promises, whichever model writes it."""

import zlib
from collections import Counter
from dataclasses import replace
from itertools import permutations

import pytest
from fake_writer import WRONG, FakeChecker, FakeWriter, story, writing_with
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from race4qg_hf import make_quiz
from race4qg_hf.errors import UserError
from race4qg_hf.quiz.making import grow_quiz, item_for_answer, replacement_item
from race4qg_hf.quiz.request import make_request
from race4qg_hf.quiz.schema import BLANK, ITEM_TYPES, SKILLS, Quiz
from race4qg_hf.quiz.writers import Draft

STORY = story(16)
SEEDS = st.integers(0, 10**6)
few = settings(max_examples=5, phases=[Phase.generate])


@pytest.fixture(scope="module", autouse=True)
def fake_writer():
    with writing_with(FakeWriter()):
        yield


def parts(quiz, count):
    """Return which of `count` equal parts of the passage each item is about."""
    return [(one.evidence[0].start + one.evidence[0].end) * count // (2 * len(quiz.passage)) for one in quiz.items]


@settings(few, max_examples=10)
@given(SEEDS, st.integers(1, 12), st.integers(1, 7), st.lists(st.sampled_from(ITEM_TYPES), min_size=1, unique=True))
def test_any_quiz_is_valid_and_accounts_for_every_item_asked_for(seed, sentences, n, types):
    quiz = make_quiz(story(sentences, seed), n, types, seed=seed)
    assert Quiz.from_dict(quiz.to_dict()) == quiz
    assert 1 <= len(quiz.items) <= n == quiz.requested
    assert (quiz.shortfall is None) == (len(quiz.items) == n)
    for item in quiz.items:
        assert item.type in types
        assert item.skill in SKILLS
        assert item.checks
        assert item.evidence
        assert all(quiz.passage[one.start : one.end] == one.text for one in item.evidence)
        assert len(item.options) == (4 if item.type == "mcq" else 0)


def test_the_default_is_five_multiple_choice_items_in_the_order_of_the_text():
    items = make_quiz(STORY).items
    assert [item.type for item in items] == ["mcq"] * 5
    starts = [item.evidence[0].start for item in items if item.skill != "main_idea"]
    assert starts == sorted(starts)
    assert "main_idea" not in [item.skill for item in items[:-1]]


def test_the_same_seed_gives_the_same_quiz_and_another_gives_other_questions():
    first, again, other = (make_quiz(STORY, 4, "mixed", seed=seed) for seed in (3, 3, 4))
    assert first == again
    assert [item.question for item in first.items] != [item.question for item in other.items]


@few
@given(SEEDS, st.integers(4, 9))
def test_keys_fall_evenly_over_the_positions(seed, n):
    counts = Counter(item.options.index(item.answer) for item in make_quiz(STORY, n, seed=seed).items)
    assert set(counts) == {0, 1, 2, 3}
    assert max(counts.values()) - min(counts.values()) <= 1


@few
@given(SEEDS)
def test_a_statement_is_true_just_when_it_holds_the_key_and_half_of_them_are(seed):
    items = make_quiz(STORY, 4, "true_false", seed=seed).items
    assert Counter(item.answer for item in items) == {"True": 2, "False": 2}
    for item in items:
        last = item.question.removesuffix(".").split()[-1]
        assert last in item.evidence[0].text if item.answer == "True" else last.lower() in WRONG
        assert "_" not in item.question


def test_a_cloze_item_with_its_key_put_back_is_its_sentence():
    items = make_quiz(STORY, 4, "cloze").items
    assert len(items) == 4
    assert all(item.question.replace(BLANK, item.answer) == item.evidence[0].text for item in items)


def test_a_mixed_quiz_has_every_type():
    assert {item.type for item in make_quiz(STORY, 4, "mixed").items} == set(ITEM_TYPES)


@pytest.mark.parametrize("skill", SKILLS)
def test_only_the_skill_asked_for_is_tested(skill):
    assert {item.skill for item in make_quiz(STORY, 2, "open", skill).items} == {skill}


@few
@given(SEEDS)
def test_items_come_from_every_part_of_a_long_text_however_uneven_the_drafts(seed):
    def fluency(sentence):
        return 0.95 if zlib.crc32(f"{seed} {sentence}".encode()) % 3 else 0.01

    with writing_with(FakeWriter(fluency=fluency)):
        assert parts(make_quiz(story(75, seed), 3, "open", "detail", seed=seed), 3) == [0, 1, 2]


def test_a_weaker_part_of_a_long_text_still_gets_its_item():
    text = story(100)
    with writing_with(FakeWriter(fluency=lambda sentence: 0.3 if text.index(sentence) < len(text) / 2 else 0.99)):
        assert parts(make_quiz(text, 2, "open", "detail"), 2) == [0, 1]


def test_a_part_with_nothing_to_ask_leaves_its_item_to_another():
    text = story(100)
    with writing_with(FakeWriter(fluency=lambda sentence: 0.0 if text.index(sentence) < len(text) / 2 else 0.99)):
        assert parts(make_quiz(text, 2, "open", "detail"), 2) == [1, 1]


def test_a_part_whose_first_drafts_fail_is_tried_again():
    text = story(100)

    class SlowStarter(FakeWriter):
        def draft(self, briefs):
            first_round, drafts = not self.briefs, super().draft(briefs)
            early = (text.index(brief.sentence) < len(text) / 2 for brief in briefs)
            return [[] if first_round and fails else found for fails, found in zip(early, drafts, strict=True)]

    with writing_with(SlowStarter()):
        assert parts(make_quiz(text, 2, "open", "detail"), 2) == [0, 1]


@few
@given(SEEDS, st.sampled_from([("open",), ("mcq", "true_false"), ("true_false", "open")]))
def test_no_item_gives_away_another(seed, types):
    """Each sentence starts with the word that the one before it ends in, which is that one's key."""
    sentences = story(8, seed).removesuffix(".").split(". ")
    ends = ["Odo", *(sentence.split()[-1] for sentence in sentences)]
    text = " ".join(f"{end} {sentence.split(maxsplit=1)[1]}." for end, sentence in zip(ends, sentences, strict=False))
    items = make_quiz(text, 8, types, "detail", seed=seed).items
    assert len(items) >= 2
    for one, other in permutations(items, 2):
        assert one.evidence[0].text.removesuffix(".").split()[-1] not in other.question


@few
@given(SEEDS)
def test_a_true_statement_does_not_show_the_key_of_another_item(seed):
    text = "Ilse rowed her leaking boat to Tromvik. Odo drove nine hungry goats to Tromvik."
    assert len(make_quiz(text, 2, ["open", "true_false"], "detail", seed=seed).items) == 1


@pytest.mark.parametrize(
    ("stem", "key", "reason"),
    [
        ("What did Ilse row to the island?", "A walrus", "does not support"),
        ("What boat did Ilse row?", "A boat", "gives the key away"),
        ("What did she row?", "A boat", "pronoun"),
        ("Which of the following did Ilse row?", "A boat", "can't see"),
        ("Ilse rowed", "A boat", "not a whole question"),
        ("What did Ilse row row?", "A boat", "garbled"),
        ("What did Ilse row?", "A boat </s>", "garbled"),
        ("Where can people see Ilse row?", "In the picture below.", "garbled"),
        ("What did Ilse blorf?", "A boat", "made up"),
        ("What did Ilse row?", "A crappy tub", "unfit for a class"),
        ("What did Ilse give him?", "A boat", "pronoun"),
        ("What did Ilse go to?", "An island", "awkward"),
        ("What did Ilse row?", "This boat", "pronoun"),
        ("Why did Ilse row?", "A boat", "not asked for"),
    ],
)
def test_a_faulty_draft_is_no_filler_and_is_shown_with_its_reason_on_request(stem, key, reason):
    writer, text = FakeWriter(), "Ilse rowed her leaking boat to the island."
    writer.draft = lambda briefs: [[Draft(stem, key, 0.95)] for _ in briefs]
    with writing_with(writer):
        quiz = make_quiz(text, 1, skills="detail", show_rejected=True)
        assert make_quiz(text, 1, skills="detail") == replace(quiz, rejected=[])
    assert not quiz.items
    assert reason in quiz.shortfall
    assert [(one.item.question, reason in one.reasons[0]) for one in quiz.rejected] == [(stem, True)]


def test_a_key_that_can_be_guessed_is_rejected():
    class Guesser(FakeWriter):
        def guess(self, problems):
            return [[float(option.lower() not in WRONG) for option in problem.options] for problem in problems]

    with writing_with(Guesser()):
        quiz = make_quiz(STORY, 1)
    assert not quiz.items
    assert "guessed" in quiz.shortfall


def test_a_wrong_option_that_the_checker_believes_is_left_out():
    class Believer(FakeChecker):
        def belief(self, case, option):
            return 0.999 if option.lower() == WRONG[0] else super().belief(case, option)

    with writing_with(FakeWriter(), Believer()):
        items = make_quiz(STORY, 3).items
    assert len(items) == 3
    assert not any(option.lower() == WRONG[0] for item in items for option in item.options)


@pytest.mark.parametrize(("skill", "first", "read"), [("detail", 0.9, 1), ("detail", 0.4, 2), ("main_idea", 0.04, 2)])
def test_a_second_draft_is_read_only_when_the_first_leaves_doubt(skill, first, read):
    class Wordy(FakeWriter):
        def draft(self, briefs):
            return [[replace(draft, score=first), draft] for [draft] in super().draft(briefs)]

    writer, checker = Wordy(), FakeChecker()
    with writing_with(writer, checker):
        items = make_quiz(STORY, 1, "open", skill).items
    assert len(checker.cases) == read * len(writer.briefs)
    assert [item.checks["fluency"] for item in items] == [(first, 0.95)[read - 1]]


def test_drafts_that_were_passed_over_are_read_only_for_a_quiz_that_would_be_short():
    class Wordy(FakeWriter):
        def draft(self, briefs):
            return [[draft, replace(draft, score=0.9)] for [draft] in super().draft(briefs)]

    text = story(3)
    for n, read in ((1, 3), (3, 5)):
        checker = FakeChecker()
        with writing_with(Wordy(fluency=lambda sentence: 0.95 if text.startswith(sentence) else 0.04), checker):
            assert len(make_quiz(text, n, "open", "detail").items) == n
        assert len(checker.cases) == read


def test_of_equally_sound_items_the_deep_one_is_taken():
    text = story(3)

    class Discerning(FakeChecker):
        def judge_stems(self, cases):
            verdicts = zip(cases, super().judge_stems(cases), strict=True)
            return [one | {"usable": 0, "deep": one["usable"]} if c.sentence == deep else one for c, one in verdicts]

    for deep in range(3):
        with writing_with(FakeWriter(), Discerning()):
            assert parts(make_quiz(text, 1, "open", "detail"), 3) == [deep]


def test_a_quiz_grows_an_item_at_a_time_into_the_finished_one():
    stages = list(grow_quiz(STORY, make_request(3)))
    assert [len(stage.items) for stage in stages] == [1, 2, 3, 3]
    assert stages[-1].items == make_quiz(STORY, 3).items


@pytest.mark.parametrize("type", ITEM_TYPES)
def test_a_replacement_has_the_same_type_and_a_sentence_of_its_own(type):
    quiz = make_quiz(STORY, 3, type)
    item = replacement_item(quiz, 1)
    item.validate(quiz.passage)
    assert item.type == type
    assert item.evidence[0] not in [old.evidence[0] for old in quiz.items]


def test_replacements_go_on_until_the_text_is_used_up():
    quiz, seen = make_quiz(story(13), 1, "open"), []
    for _ in range(12):
        seen.append(replacement_item(quiz, 0, avoid=seen))
    assert len({item.evidence[0] for item in (*quiz.items, *seen)}) == 13
    with pytest.raises(UserError, match="No other item"):
        replacement_item(quiz, 0, avoid=seen)


@pytest.mark.parametrize(
    ("answer", "type", "expected"),
    [("Tromvik", "mcq", "mcq"), ("Tromvik", "open", "open"), ("Lisbon", "mcq", "mcq"), ("?!", "mcq", "open")],
)
def test_the_users_own_answer_gets_an_item_whose_offsets_index_the_passage_as_given(answer, type, expected):
    passage = "  Rain fell all   night.\r\n\r\nIlse rowed her boat\nto Tromvik."
    item = item_for_answer(passage, f" {answer}\n", type)
    item.validate(passage)
    assert (item.type, item.answer) == (expected, answer)
    assert item.evidence


def test_an_empty_answer_is_refused():
    with pytest.raises(UserError, match="answer is empty"):
        item_for_answer(STORY, " ")


def test_names_may_be_written_as_people_write_them():
    request = make_request(types=["True/False, MCQ", "true-false"], skills="Main idea,cause")
    assert (request.types, request.skills) == (("true_false", "mcq"), ("main_idea", "cause"))
    assert make_request(types="mixed", model="ao-gat").types == ("open", "cloze")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n": 0}, "not 0"),
        ({"n": 10**6}, "not 1000000"),
        ({"n": "5"}, "not '5'"),
        ({"types": "mqc"}, "no type 'mqc'"),
        ({"skills": ["detial"]}, "no skill 'detial'"),
        ({"types": "cloze", "skills": "cause"}, "Cloze items test"),
        ({"types": "mcq", "model": "ao-gat"}, "can't write mcq"),
        ({"model": "extractor"}, "can't write a quiz"),
        ({"model": "writter"}, "no model 'writter'"),
    ],
)
def test_a_mistake_in_the_request_is_named(options, message):
    with pytest.raises(UserError, match=message):
        make_quiz(STORY, **options)
