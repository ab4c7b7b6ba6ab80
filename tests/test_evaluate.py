import json
import shutil
import subprocess
import sys
from importlib.util import find_spec

import pytest

from race4qg_hf.cli import main
from race4qg_hf.data.race import Article, Question
from race4qg_hf.errors import UserError
from race4qg_hf.evaluation import meteor
from race4qg_hf.evaluation.baselines import nearest_questions
from race4qg_hf.evaluation.report import evaluate_rows, markdown_table

FERRY = "The ferry to Holm leaves the old harbour at nine every morning and comes back before dark."
BEES = "Nadia keeps three hives of bees behind the school and sells their honey at the autumn fair."
COMET = "A bright comet crossed the northern sky last winter while most of the town was asleep."
ROWS = [
    {"passage": FERRY, "answer": "At nine.", "question": "When does the ferry leave?", "prediction": "When is it?"},
    {"passage": COMET, "answer": "A comet.", "question": "What is the best title?", "prediction": "What crossed?"},
    {"passage": COMET, "answer": "Last winter.", "question": "When did the comet come?", "prediction": ""},
]


def question(stem, answer):
    return Question(stem, (answer, "b", "c", "d"), 0)


TRAINING = [
    Article("high1.txt", BEES, [question("What does Nadia sell?", "Honey.")]),
    Article(
        "high2.txt",
        FERRY,
        [
            question("The ferry leaves _ .", "at nine"),
            question("Where does the ferry go?", "To Holm."),
            question("When does the ferry leave?", "At nine."),
        ],
    ),
]


@pytest.fixture
def no_java(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))


def write_rows(folder, rows):
    path = folder / "predictions.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(path)


def slice_sizes(report):
    return {name: scores["rows"] for name, scores in report["systems"]["model"].items()}


def test_the_neighbour_matches_passage_then_answer_and_skips_cloze_questions():
    found = nearest_questions([FERRY, FERRY, "Bees make honey."] * 50, ["at nine", "Holm", ""] * 50, TRAINING)
    assert found == ["When does the ferry leave?", "Where does the ferry go?", "What does Nadia sell?"] * 50


def test_slices_are_derived_and_each_system_is_scored_on_its_own_output(no_java):
    report = evaluate_rows(ROWS, {"train": TRAINING})
    assert slice_sizes(report) == {"all": 3, "specific": 2, "general": 1, "seen": 1, "unseen": 2}
    seen = {system: slices["seen"]["rouge_l"] for system, slices in report["systems"].items()}
    assert seen == pytest.approx({"model": 38.61, "constant": 24.85, "nearest_neighbour": 100}, abs=0.01)
    assert json.loads(json.dumps(report, allow_nan=False)) == report


def test_labels_in_rows_win_and_empty_slices_are_omitted(no_java):
    rows = [
        row | {"kind": "general", "seen_in_train": seen} for row, seen in zip(ROWS, [False, "TRUE", 1], strict=True)
    ]
    assert slice_sizes(evaluate_rows(rows, {"train": TRAINING})) == {"all": 3, "general": 3, "seen": 2, "unseen": 1}


def test_rows_without_passages_are_scored_and_told_what_they_lack(no_java):
    report = evaluate_rows([{"question": "Who came?", "prediction": "Who came?"}], {"train": TRAINING})
    assert list(report["systems"]) == ["model", "constant"]
    assert sum("`passage`" in note for note in report["notes"]) == 2


def test_diversity_of_several_predictions(no_java):
    rows = [
        {"question": "a b", "predictions": ["a b", "A B", "a c"]},
        {"question": "a b", "predictions": ["a b", "c d"]},
        {"question": "a b", "prediction": "a b"},
    ]
    report = evaluate_rows(rows)
    assert report["systems"]["model"]["all"]["rouge_l"] == pytest.approx(100)
    assert report["diversity"] == {
        "rows": 2,
        "between_predictions": pytest.approx((4 / 9 + 1) / 2),
        "to_reference_by_rank": pytest.approx([0, 1 / 2, 2 / 3]),
    }
    assert "by rank: 0.000, 0.500, 0.667" in markdown_table(report)


def test_markdown_has_a_line_for_each_slice_and_system(no_java):
    lines = markdown_table(evaluate_rows([{"question": "Who rang the bell?", "prediction": "Who rang the bell?"}]))
    header, rule, first, *others = lines.partition("\n\n")[0].splitlines()
    assert header == "| Slice | System | Rows | BLEU-1 | BLEU-2 | BLEU-3 | BLEU-4 | ROUGE-L | Distinct |"
    assert first.startswith("| all | model | 1 | 100.00 | 100.00 | 100.00 | 100.00 [100.0, 100.0] |")
    assert [line.count("|") for line in (rule, first, *others)] == [header.count("|")] * 5


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"prediction": None}, "`prediction` is missing"),
        ({"prediction": ["Who?"]}, "not text"),
        ({"prediction": "why " * 501}, "2,004 characters"),
        ({"question": " "}, "`question` is empty"),
        ({"predictions": "Who?"}, "JSON list"),
        ({"predictions": ["Who?"] * 101}, "at most 100"),
        ({"predictions": ["Who?", 3]}, "`predictions` is missing or is not text"),
        ({"kind": "easy"}, "specific or general"),
        ({"seen_in_train": "perhaps"}, "true or false"),
    ],
)
def test_a_bad_row_is_named(change, message):
    with pytest.raises(UserError, match=f"Row 2: .*{message}"):
        evaluate_rows([ROWS[0], ROWS[1] | change])


def test_without_the_extra_or_race_the_rest_prints_with_the_remedies(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(meteor, "find_spec", lambda name: None)
    assert main(["evaluate", write_rows(tmp_path, ROWS)]) == 0
    table, notes = capsys.readouterr()
    assert "ROUGE-L" in table and "constant" in table
    assert "METEOR" not in table and "neighbour" not in table
    assert "pip install '.[meteor]'" in notes and "--race" in notes


@pytest.mark.skipif(not find_spec("pycocoevalcap") or sys.platform == "win32", reason="needs the extra and a shell")
def test_a_java_that_fails_costs_only_meteor(no_java, tmp_path):
    (tmp_path / "java").write_text("#!/bin/sh\necho 'No Java runtime present' >&2\nexit 1\n")
    (tmp_path / "java").chmod(0o755)
    report = evaluate_rows(ROWS)
    assert "No Java runtime present" in report["notes"][-1]
    assert report["systems"]["model"]["all"]["rouge_l"] > 0


def test_the_command_finds_race_through_the_variable_and_reads_csv(no_java, tmp_path, capsys, monkeypatch):
    record = {"article": FERRY, "questions": ["Who sails?"], "options": [list("abcd")], "answers": ["A"]}
    for split in ("train", "dev", "test"):
        (tmp_path / split / "high").mkdir(parents=True)
        (tmp_path / split / "high" / "1.txt").write_text(json.dumps(record))
    (tmp_path / "rows.csv").write_text(f"passage,question,prediction\n{FERRY},Who sails?,\n")
    monkeypatch.setenv("RACE4QG_RACE", str(tmp_path))
    assert main(["evaluate", str(tmp_path / "rows.csv"), "--format", "json"]) == 0
    systems = json.loads(capsys.readouterr().out)["systems"]
    assert systems["nearest_neighbour"]["seen"]["rouge_l"] == pytest.approx(100)
    assert systems["model"]["seen"]["rouge_l"] == 0


def test_a_spreadsheets_columns_may_have_capitals(no_java, tmp_path, capsys):
    (tmp_path / "rows.csv").write_text("Question,Prediction\nWho rowed?,Who rowed home?\n")
    assert main(["evaluate", str(tmp_path / "rows.csv"), "--format", "json"]) == 0
    expected = evaluate_rows([{"question": "Who rowed?", "prediction": "Who rowed home?"}])
    assert json.loads(capsys.readouterr().out) == json.loads(json.dumps(expected))


def test_a_mistake_gives_one_line_before_torch_is_imported(tmp_path):
    script = "import sys; from race4qg_hf.cli import main; print(main(sys.argv[1:]), 'torch' in sys.modules)"
    path = write_rows(tmp_path, [{"question": "Who came?"}])
    done = subprocess.run([sys.executable, "-c", script, "evaluate", path], capture_output=True, text=True, check=True)
    assert done.stdout == "1 False\n"
    assert done.stderr.startswith("race4qg: Row 1: `prediction` is missing") and done.stderr.count("\n") == 1


def test_published_bart_scores_on_eqg_race(real_data):
    rows = map(json.loads, (real_data / "eqg-race-test.jsonl").read_text(encoding="utf-8").splitlines())
    systems = evaluate_rows(row | {"prediction": row["bart_base_prediction"]} for row in rows)["systems"]
    names = ["bleu_4", "rouge_l"] + ["meteor"] * bool(find_spec("pycocoevalcap") and shutil.which("java"))
    for system, expected in {"model": [20.18, 47.23, 22.58], "constant": [0, 20.90, 6.44]}.items():
        assert [systems[system]["all"][name] for name in names] == pytest.approx(expected[: len(names)], abs=0.3)
    assert systems["model"]["unseen"]["rows"] == 776
