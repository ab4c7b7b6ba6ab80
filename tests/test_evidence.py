import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny import PARSER, ROWS, write_race
from tiny_encoder import write_extractor

from race4qg_hf import UserError, checkpoint_path, find_evidence, find_evidence_for_rows, load_race4qg
from race4qg_hf.cli import main
from race4qg_hf.data.samples import Sample
from race4qg_hf.data.sq_pairs import sq_pairs
from race4qg_hf.evaluation.evidence import extractor_rankings, halves, hit_rates, is_hit, simple_rankings
from race4qg_hf.models.evidence_priors import EvidenceEncoder
from race4qg_hf.saved_models import load_extractor

HARBOUR = (
    "Tromvik is a small port in the north. Its harbour froze in the winter of 1921. The boats could not leave.\n\n"
    "A teacher named Ilse Brannock had an idea. She asked the children to pull sledges over the ice. "
    "They brought back forty sacks of flour. Nobody in the town went hungry."
)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return write_extractor(tmp_path_factory.mktemp("tiny"))


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(path)


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("When did the harbour freeze?", "1921", "Its harbour froze in the winter of 1921."),
        ("The children fetched _ .", "40 bags of flour", "They brought back forty sacks of flour."),
        ("What was Ilse's job?", "She taught.", "A teacher named Ilse Brannock had an idea."),
    ],
)
def test_the_bundled_extractor_finds_the_sentence(question, answer, expected):
    assert find_evidence(HARBOUR, question, answer)[0]["text"] == expected


def test_the_bundled_extractor_is_small():
    files = [path for path in Path(checkpoint_path("extractor")).rglob("*") if path.is_file()]
    assert 0 < sum(path.stat().st_size for path in files if path.suffix != ".pyc") <= 2_500_000


@settings(max_examples=25)
@given(st.text(min_size=1).filter(str.strip), st.text(max_size=20), st.integers(1, 6))
def test_any_text_gives_ranked_sentences_at_their_offsets(tiny, passage, answer, k):
    found = find_evidence(passage, "What?", answer, k, tiny)
    assert 1 <= len(found) <= k
    assert all(passage[one["start"] : one["end"]] == one["text"] for one in found)
    scores = [one["score"] for one in found]
    assert scores == sorted(scores, reverse=True)
    assert 0 < sum(scores) < 1.001


def test_a_passage_of_one_sentence_returns_that_sentence(tiny):
    [found] = find_evidence("  Zoë 🙂 sailed.", "Who sailed?", "Zoë", model=tiny)
    assert found == {"text": "Zoë 🙂 sailed.", "start": 2, "end": 15, "score": pytest.approx(1)}


def test_a_long_article_is_read_to_its_end():
    passage = " ".join(f"On day {day} the keeper lit the lamp." for day in range(130)) + " Then a whale hit the pier."
    found = find_evidence(passage, "What hit the pier?", "a whale", k=1000)
    assert (len(found), found[0]["text"]) == (131, "Then a whale hit the pier.")


def test_rows_keep_their_order_and_a_shared_passage_is_embedded_once(tiny, monkeypatch):
    seen, passages = [], EvidenceEncoder.passages
    monkeypatch.setattr(EvidenceEncoder, "passages", lambda self, texts: seen.extend(texts) or passages(self, texts))
    rows = [
        {"passage": f"Odo saw {n % 2} gulls. He drew a map. He lost a hat.", "question": "What?", "answer": answer}
        for n, answer in enumerate(["map", "hat", "gulls"] * 30)
    ]
    found = find_evidence_for_rows(rows, 1, tiny)
    assert all(row["answer"] in best["text"] for row, [best] in zip(rows, found, strict=True))
    assert len(seen) == 2


def test_the_command_returns_each_row_with_its_evidence(tiny, tmp_path, capsys):
    rows = [row | {"id": number} for number, row in enumerate(ROWS)]
    arguments = ["evidence", write_rows(tmp_path / "rows.jsonl", rows), "-k", "2", "--model", tiny]
    assert main(arguments) == 0
    printed = capsys.readouterr().out
    written = [json.loads(line) for line in printed.splitlines()]
    evidence = [row.pop("evidence") for row in written]
    assert written == rows
    assert ([len(found) for found in evidence], "boat" in evidence[0][0]["text"]) == ([2, 1, 2], True)
    assert main([*arguments, "-o", str(tmp_path / "out.jsonl")]) == 0
    assert len((tmp_path / "out.jsonl").read_text().splitlines()) == 3


@pytest.mark.parametrize(
    ("second", "options", "message"),
    [
        ({"passage": "Rain fell.", "answer": "rain"}, [], 'Line 2 of rows.jsonl has no "question"'),
        (ROWS[0] | {"passage": " "}, [], "Line 2 of rows.jsonl has an empty passage"),
        (ROWS[0] | {"answer": "far " * 400}, [], "Line 2 of rows.jsonl has over 300 words"),
        (ROWS[0] | {"passage": "far " * 200_001}, [], "over the limit of 200,000 words"),
        (ROWS[0], ["-k", "0"], "at least 1"),
        (ROWS[0], ["-o", "rows.jsonl"], "would overwrite the input"),
        (ROWS[0], ["--model", "absent"], "no model 'absent'"),
        (ROWS[0], ["--model", "ao-gat"], "is not an evidence extractor"),
    ],
)
def test_a_mistake_is_one_line_before_torch_loads(second, options, message, tmp_path):
    write_rows(tmp_path / "rows.jsonl", [ROWS[0], second])
    script = "import sys; from race4qg_hf.cli import main; print(main(sys.argv[1:]), 'torch' in sys.modules)"
    command = [sys.executable, "-c", script, "evidence", "rows.jsonl", *options]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout == "1 False\n"
    [line] = result.stderr.splitlines()
    assert message in line


def test_another_kind_of_model_is_refused(tiny):
    with pytest.raises(UserError, match="is not an evidence extractor"):
        find_evidence(**ROWS[0], model=str(Path(tiny).parent / "encoder"))


def test_pairs_hold_the_top_five_in_passage_order(tiny):
    samples = [Sample(HARBOUR, "hungry", "Nobody went _ ."), Sample("Rain fell.", "Rain.", "What fell?")]
    long, short = sq_pairs(samples, PARSER, tiny)
    best = find_evidence(HARBOUR, samples[0].question, samples[0].answer, model=tiny)
    assert long["sentences"] == [found["text"] for found in sorted(best, key=lambda found: found["start"])]
    assert (long["final_answer"], long["in_paper_limits"]) == ("Nobody went hungry.", True)
    assert (short["final_answer"], short["sentences"], short["in_paper_limits"]) == ("Rain.", ["Rain fell."], False)


def test_the_data_set_has_both_question_styles(tmp_path):
    data = load_race4qg("sq_pairs", race=write_race(tmp_path))
    assert data.num_rows == {"train": 12, "validation": 3, "test": 6}
    cloze = data["train"][1]
    assert cloze["question"] == "Ilse went home early because  _  ."
    assert cloze["final_answer"] == "Ilse went home early because the rain was heavy."
    assert cloze["final_answer"] in cloze["sentences"]
    assert (len(cloze["sentences"]), cloze["extractor"]) == (5, "extractor")
    assert all(map(cloze["passage"].startswith, cloze["sentences"], cloze["sentence_offsets"]))


def test_a_hit_overlaps_half_of_the_shorter_sentence():
    row = {"passage": "0123456789abcdefghij", "gold_evidence": ["456789ab"]}
    spans = [(0, 20), (8, 20), (9, 20), (11, 13), (12, 14)]
    assert [is_hit(span, row) for span in spans] == [True, True, False, True, False]
    assert hit_rates([spans, spans[2:], [(12, 14)] * 5 + spans, spans[4:]], [row] * 4) == (25, 50)


def test_the_halves_share_no_passage():
    assert halves([{"passage": passage} for passage in "aabcbd"]) == ([0, 1, 3], [2, 4, 5])


def test_the_bundled_extractor_beats_the_simple_methods_on_marked_evidence(real_data):
    rows = [json.loads(line) for line in (real_data / "race-evidence-dev.jsonl").read_text().splitlines()]
    extractor = load_extractor(checkpoint_path("extractor"))
    first, five = hit_rates(extractor_rankings(extractor, rows), rows)
    assert first >= 83
    assert five >= 98
    simple = simple_rankings(extractor, rows)
    for name in ("IDF-weighted word overlap", "Cosine of sentence vectors"):
        assert 70 < hit_rates(simple[name], rows)[0] < first


def test_no_network_and_no_cached_encoder_gives_one_line(monkeypatch, tmp_path):
    from race4qg_hf.quiz import evidence

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(evidence, "is_out_of_reach", lambda name: True)
    evidence._extractor.cache_clear()
    with pytest.raises(UserError, match="all-MiniLM-L6-v2, which is not cached"):
        evidence.find_evidence("The harbour froze in 1921.", "When did it freeze?", "In 1921")
