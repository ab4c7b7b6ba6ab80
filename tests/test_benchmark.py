import sys

import pytest
from processes import ROOT

from race4qg_hf.data.race import Article, Question

sys.path.append(str(ROOT))
from benchmarks.speed import __main__ as command
from benchmarks.speed.figures import markdown
from benchmarks.speed.growth import by_length
from benchmarks.speed.measuring import time_program
from benchmarks.speed.workload import SIZES, Workload


@pytest.fixture
def workload():
    def articles(split):
        question = Question("What is counted?", ("sheep", "goats"), 0)
        return [Article(f"{split}{n}", f"{split}{n} " * (200 + 10 * n), [question]) for n in range(20)]

    return Workload.draw({split: articles(split) for split in ("validation", "train")}, SIZES["default"])


def test_no_row_is_timed_twice_and_texts_have_the_length_asked_for(workload):
    passages = [passage for passage, _ in workload.pairs()]
    assert len(passages) == len(set(passages)) > 7
    assert {len(passage.split()) for passage in passages} == set(range(270, 331, 10))
    assert [len(text.split()) for words in (100, 20_000) for text, _ in workload.texts(words, 1)] == [100, 20_000]


@pytest.mark.parametrize(("power", "verdict"), [(1, "yes"), (2, "**no**")])
def test_the_report_tells_linear_growth_from_quadratic(workload, power, verdict):
    targets, others = markdown(by_length("Work", lambda words: words**power, workload)).split("\n\n")
    assert [row.split(" | ")[-1] for row in targets.splitlines()[2:]] == [f"{verdict} |"] * 3
    assert "Work, 100 words" in others


def test_a_program_that_fails_is_not_timed():
    with pytest.raises(RuntimeError, match="ended with 1: no such thing"):
        time_program(sys.executable, "-c", "raise SystemExit('no such thing')")


def test_the_manual_lists_every_section():
    manual = (ROOT / "docs" / "speed.md").read_text(encoding="utf-8")
    assert [name for name in command.SECTIONS if f"`{name}`" not in manual] == []
