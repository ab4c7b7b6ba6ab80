import json
import shutil
from xml.etree import ElementTree

import pytest
from tiny import ROWS as EQG_ROWS
from tiny import tiny_settings

from race4qg_hf import AoGatProcessor
from race4qg_hf.cli import main
from race4qg_hf.evaluation.metric import QuestionMetric, paired_differences
from race4qg_hf.reproduce.results import Results, seed_margin
from race4qg_hf.reproduce.rows import FULL_MODEL, SCALES, plan
from race4qg_hf.reproduce.tables import all_tables
from race4qg_hf.training.ao_gat import AoGatRecipe
from race4qg_hf.training.recipes import read_recipe
from race4qg_hf.training.trainer import RecipeTrainer


@pytest.fixture(scope="module", autouse=True)
def no_java():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("race4qg_hf.evaluation.meteor.find_spec", lambda _: None)
        yield


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    race, vectors, _, *sizes = tiny_settings(folder)
    (folder / "eqg.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in EQG_ROWS))
    settings = [vectors, *sizes, "training.max_steps=4", "training.save_steps=2", "generation.max_length=6"]
    return [f"--{race}", f"--eqg-race={folder / 'eqg.jsonl'}", *(f"--set={setting}" for setting in settings)]


@pytest.fixture(scope="module")
def done(options, tmp_path_factory):
    output = tmp_path_factory.mktemp("done")
    assert main(["reproduce", FULL_MODEL, "--seeds", "1", "2", "-o", str(output), *options]) == 0
    assert main(["reproduce", "pointer-generator", "exact-tags", "specific-only", "-o", str(output), *options]) == 0
    return output


def test_the_results_hold_every_run_of_the_folder(done):
    results = Results.load(done / "results")
    names = ["gru-gat-seed1", "gru-gat-seed2", "pointer-generator-seed1", "exact-tags-seed1", "specific-only-seed1"]
    assert list(results.runs) == names
    for scores, rows in zip(results.test_sets.values(), (4, 3), strict=True):
        assert list(scores["systems"]) == [*names, "constant", "nearest_neighbour"]
        assert scores["systems"][names[0]]["all"]["rows"] == rows
        assert list(scores["differences"]) == ["pointer-generator", "exact-tags", "specific-only"]
    assert len(set(results.losses(FULL_MODEL))) == 2
    assert all(table in (done / "results/tables.md").read_text() for table in all_tables(results).values())
    assert "Pointer-generator" in "".join(ElementTree.parse(done / "results/plot.svg").getroot().itertext())


def test_a_runs_scores_are_those_that_evaluate_gives_its_predictions(done, capsys):
    assert main(["evaluate", str(done / "gru-gat-seed2/race4qg-test.jsonl"), "--format", "json"]) == 0
    expected = json.loads(capsys.readouterr().out)["systems"]["model"]["all"]
    found = Results.load(done / "results").test_sets["race4qg"]["systems"]["gru-gat-seed2"]["all"]
    assert found["rouge_l"] == pytest.approx([expected["rouge_l"], *expected["intervals"]["rouge_l"]], abs=1e-3)


def test_a_row_is_an_ordinary_checkpoint_that_writes_the_same_questions(done, capsys):
    folder = done / "pointer-generator-seed1"
    assert len(json.loads((folder / "config.json").read_text())["question_word_ids"]) == 1  # the tiny RACE has "what"
    assert main(["generate", str(folder / "race4qg-test.jsonl"), "--model", str(folder)]) == 0
    assert capsys.readouterr().out == (folder / "race4qg-test.jsonl").read_text()


def test_the_data_rows_change_the_tags_and_the_questions(done):
    full, exact = (AoGatProcessor.from_pretrained(done / f"{row}-seed1").tagger for row in (FULL_MODEL, "exact-tags"))
    for tagger in (full, exact):
        tagger._directions[:] = tagger._directions[0]  # makes all words alike
    assert (full(["kite", "rain"], ["kite"]), exact(["kite", "rain"], ["kite"])) == ([1, 1], [1, 0])
    records = (json.loads((done / f"{row}-seed1/training.json").read_text()) for row in (FULL_MODEL, "specific-only"))
    assert [record["examples"]["train"] for record in records] == [8, 4]


def test_finished_rows_are_skipped_and_other_settings_are_refused(done, options, monkeypatch, capsys):
    for step in ("run", "ask"):
        monkeypatch.setattr(AoGatRecipe, step, lambda *_: pytest.fail("A finished row ran again."))
    before = (done / "results/tables.md").read_text()
    assert main(["reproduce", FULL_MODEL, "-o", str(done), *options]) == 0
    assert capsys.readouterr().out == before
    assert main(["reproduce", "gru", FULL_MODEL, "-o", str(done), *options, "--set=training.max_steps=5"]) == 1
    assert "gru-gat-seed1 was trained with training.max_steps=4, not 5" in capsys.readouterr().err


def test_a_stopped_run_resumes_to_the_same_weights(done, options, tmp_path, monkeypatch, capsys):
    shutil.copytree(done / "prepared-data", tmp_path / "prepared-data")
    command, save = ["reproduce", FULL_MODEL, "-o", str(tmp_path), *options], RecipeTrainer._save_checkpoint

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(RecipeTrainer, "_save_checkpoint", save_and_stop)
        assert main(command) == 130
    assert main(command) == 0
    assert "Resuming from" in capsys.readouterr().err
    assert len({(folder / "gru-gat-seed1/model.safetensors").read_bytes() for folder in (done, tmp_path)}) == 1


@pytest.mark.parametrize("scale", SCALES)
def test_the_recurrent_rows_share_their_steps_sizes_and_decoding(scale):
    base = read_recipe(scale)
    for run in plan([], [1], scale):
        recipe = read_recipe(run.recipe[0], run.recipe[1:])
        assert (recipe["generation"], recipe["vectors"]) == (base["generation"], base["vectors"])
        assert recipe["processor"]["window"] == base["processor"]["window"]
        assert recipe.get("model", {}).items() >= base.get("model", {}).items()
        assert (recipe["training"] == base["training"] | {"seed": 1}) == (run.row != "transformer")


def test_paired_differences_are_between_the_means_of_seeds():
    references = ["who ran to the old mill ?", "what did ann buy there ?", "why was the boat so late ?"] * 4
    worse = ["who ran to the shop ?", *references[1:]]
    found = paired_differences({"a": [references], "b": [worse, references], "c": [references]}, "a", references)
    score = QuestionMetric(keep_in_memory=True).compute(predictions=worse, references=references, with_meteor=False)
    difference, low, high = found["b"]["bleu_4"]
    assert difference == pytest.approx((score["bleu_4"] - 100) / 2)
    assert low < difference < high == 0
    assert found["c"]["rouge_l"] == [0, 0, 0]


def test_the_seed_margin_is_a_prediction_interval():
    assert seed_margin([9.0, 10.0, 11.0]) == pytest.approx(4.303 * (4 / 3) ** 0.5, abs=1e-3)
    assert seed_margin([10.0]) is None


def test_a_difference_is_bold_only_past_both_kinds_of_noise(done):
    results = Results.load(done / "results")
    scores = results.test_sets["race4qg"]
    for name, score in zip(results.of_row(FULL_MODEL), (10.0, 10.1), strict=True):  # a margin of 1.1
        scores["systems"][name]["all"]["bleu_4"][0] = score
    for row, found in zip(scores["differences"], ([-2, -3, -1], [3, -1, 7], [1, 0.5, 1.5]), strict=True):
        scores["differences"][row]["bleu_4"] = found
    table = all_tables(results)["Differences from the full model"]
    assert all(
        f"| {cell} |" in table for cell in ("**-2.00** [-3.0, -1.0]", "+3.00 [-1.0, +7.0]", "+1.00 [+0.5, +1.5]")
    )
