import json
import tarfile

import datasets
import pytest
from tiny import ROWS, tiny_processor, write_race

from race4qg_hf import UserError, load_race4qg
from race4qg_hf.cli import main
from race4qg_hf.data.leakage import seen_in_train
from race4qg_hf.data.questions import question_kind, without_source_phrase
from race4qg_hf.data.race import read_race
from race4qg_hf.data.samples import race_samples
from race4qg_hf.models.evidence_query import final_answer


@pytest.fixture
def race(tmp_path):
    return write_race(tmp_path)


def test_the_archive_reads_as_its_folder_does(race, tmp_path):
    with tarfile.open(tmp_path / "RACE.tar.gz", "w:gz") as archive:
        archive.add(race, "RACE")
    assert read_race(tmp_path / "RACE.tar.gz") == read_race(race) == read_race(tmp_path)
    (tmp_path / "cut.tar.gz").write_bytes((tmp_path / "RACE.tar.gz").read_bytes()[:-200])
    with pytest.raises(UserError, match="not a whole tar archive"):
        read_race(tmp_path / "cut.tar.gz")


@pytest.mark.parametrize(
    "content", ["", "[]", '{"article": "A.", "questions": ["Why?"], "options": [], "answers": []}']
)
def test_a_damaged_file_is_named(race, content):
    (race / "train/middle/1.txt").write_text(content)
    with pytest.raises(UserError, match=r"train/middle/1\.txt in .* is damaged"):
        read_race(race)


def test_rows_have_their_parse_tags_and_slices(race):
    data = load_race4qg(race=race)
    assert data.num_rows == {"train": 8, "validation": 2, "test": 4}
    row = data["train"][0]
    assert (row["race_id"], row["level"], row["question"]) == ("high0.txt", "high", "What did Ilse buy at the fair?")
    assert [token for token, tag in zip(row["tokens"], row["answer_tags"], strict=True) if tag] == ["kite", "kite"]
    assert row["tokens"][row["heads"][0]] == "lives"
    assert list(data["test"]["kind"]) == ["specific", "general"] * 2
    assert list(data["test"]["seen_in_train"]) == [True, True, False, False]


def test_a_stored_row_gives_the_inputs_that_its_raw_text_gives(race):
    row = load_race4qg(race=race, split="train")[0]
    stored, raw = (tiny_processor().collate([r]) for r in (row, {name: row[name] for name in [*ROWS[0], "kind"]}))
    assert {name: value.tolist() for name, value in stored.items()} == {name: raw[name].tolist() for name in raw}


def test_extended_adds_converted_rows_to_train_only(race):
    data = load_race4qg("extended", race=race)
    assert data.num_rows == {"train": 12, "validation": 2, "test": 4}
    assert (data["train"][8]["question"], data["train"][8]["converted"]) == ("Why did Ilse go home early?", True)


def test_the_literal_load_dataset_call_never_serves_stale_rows(race, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    for question in ("Who lives by the sea?", "Who bought a kite?"):
        record = json.loads((race / "train/high/0.txt").read_text())
        record["questions"][0] = question
        (race / "train/high/0.txt").write_text(json.dumps(record))
        assert main(["dataset", "--race", str(race), "--config", "default"]) == 0
        assert datasets.load_dataset("race4qg")["train"][0]["question"] == question
    assert len(list(tmp_path.glob("race4qg/default/*"))) == 3


def test_another_folders_readme_is_left_alone(race, tmp_path, capsys):
    (tmp_path / "README.md").write_text("Mine")
    assert main(["dataset", "--race", str(race), "-o", str(tmp_path)]) == 1
    assert "would be overwritten" in capsys.readouterr().err
    assert (tmp_path / "README.md").read_text() == "Mine"


@pytest.mark.parametrize(
    ("stem", "kind"),
    [
        ("Why did Odo sell the mill?", "specific"),
        ("According to the passage, who owns the mill?", "specific"),
        ("Which of the following is true of Odo?", "general"),
        ("What does the writer mainly want to tell us?", "general"),
    ],
)
def test_question_kinds(stem, kind):
    assert question_kind(stem) == kind
    assert "ccording" not in without_source_phrase(stem)


@pytest.mark.parametrize(
    ("stem", "answer", "expected"),
    [
        ("Odo left because  _  .", "he was tired.", "Odo left because he was tired."),
        ("Who left?  _", "Odo.", "Odo."),
        ("Who left?", "Odo", "Odo"),
        ("_ sold _ mills.", "Odo; two", "Odo sold two mills."),
        ("_ sold _ mills.", "Odo", "Odo sold _ mills."),
    ],
)
def test_final_answers(stem, answer, expected):
    assert final_answer(stem, answer) == expected


def test_real_race_gives_the_papers_counts(real_data):
    race = read_race(real_data / "RACE.tar.gz")
    assert [len(race_samples(articles)) for articles in race.values()] == [41791, 2312, 2294]
    assert sum(seen_in_train([a.passage for a in race["test"]], (a.passage for a in race["train"]))) == 300
