import json

import numpy as np
import pytest
from tiny import ROWS, tiny_settings

from race4qg_hf import AoGatForQuestionGeneration, AoGatProcessor, UserError
from race4qg_hf.cli import main
from race4qg_hf.data.vectors import word_vectors
from race4qg_hf.training.recipes import RECIPES, load_recipe
from race4qg_hf.training.settings import first_difference, identify
from race4qg_hf.training.trainer import halving_factor
from race4qg_hf.training.writer_tasks import TASKS


@pytest.mark.parametrize("name", sorted(path.stem for path in RECIPES.glob("*.yaml")))
def test_every_bundled_recipe_loads(name):
    assert load_recipe(name).output_dir == f"runs/{name}"


def test_a_file_extends_a_recipe_and_settings_go_on_top(tmp_path):
    (tmp_path / "mine.yaml").write_text("extends: compact\ntraining:\n  learning_rate: 1e-4\n")
    recipe = load_recipe(str(tmp_path / "mine.yaml"), ["model.hidden_size=64", "training.eval_strategy=no"])
    assert recipe.training["eval_strategy"] == "no"
    assert recipe.training["learning_rate"] == 0.0001
    assert (recipe.model["hidden_size"], recipe.model["decoder_size"]) == (64, 384)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("model.hiden_size=8", "did you mean model.hidden_size"),
        ("training.learning_rat=1", "did you mean training.learning_rate"),
        ("processor.windw=8", "did you mean processor.window"),
        ("vector=x", "did you mean vectors"),
        ("cloze_rows=often", "cloze_rows can't be 'often'"),
        ("model=3", "model can't be 3"),
        ("overwrite", "not KEY=VALUE"),
    ],
)
def test_a_wrong_setting_is_named(setting, message):
    with pytest.raises(UserError, match=message):
        load_recipe("compact", [setting])


@pytest.mark.parametrize(
    "setting", ["compact model.dropout=some", "checker model.stem_penalty=some", "extractor model.hidden_size=3"]
)
def test_a_wrong_value_for_a_model_is_refused(setting):
    name, *settings = setting.split()
    with pytest.raises(UserError, match=r"A model\.\* setting is wrong"):
        load_recipe(name, settings)


def test_the_writer_is_taught_every_task():
    assert load_recipe("writer").tasks == list(TASKS)


def test_the_papers_schedule():
    rates = [0.01 * halving_factor(epoch, first=9) for epoch in range(1, 18)]
    assert rates == pytest.approx([0.01] * 8 + [0.005] * 2 + [0.0025] * 2 + [0.00125] * 2 + [0.001] * 3)


def test_glove_files_are_read_as_published(tmp_path):
    path = tmp_path / "glove.txt"
    path.write_text("Sea 9 9\nsea 1 2\nSEA 8 8\nsea . . 7 7\nParis 3 4\n")
    assert np.array_equal(word_vectors(str(path), ["paris", "sea", "absent"]), [[3, 4], [1, 2], [0, 0]])
    path.write_text("sea 1 2\nparis 3\n")
    with pytest.raises(UserError, match="Line 2"):
        word_vectors(str(path), ["paris"])


@pytest.mark.parametrize("name", ["paper", "compact"])
def test_a_recipe_lowers_its_loss_and_saves_a_model_that_loads(name, tmp_path):
    assert (
        main(
            [
                "train",
                name,
                *tiny_settings(tmp_path),
                "training.num_train_epochs=4",
                "training.eval_steps=4",
                "score=false",
            ]
        )
        == 0
    )
    history = json.loads((tmp_path / "run/training.json").read_text())["history"]
    losses = [entry["eval_loss"] for entry in history if "eval_loss" in entry]
    assert losses[-1] < losses[0]
    model = AoGatForQuestionGeneration.from_pretrained(tmp_path / "run")
    assert model.generation_config.num_beams == 10
    assert model.dtype.itemsize == 4
    assert model(**AoGatProcessor.from_pretrained(tmp_path / "run").collate(ROWS)).loss.isfinite()


def test_a_run_from_before_a_switch_existed_resumes_while_the_switch_is_off():
    earlier = identify({"one_in": 1})
    assert first_difference(earlier, identify({"one_in": 1, "summary_items": False})) is None
    assert "summary_items" in first_difference(earlier, identify({"one_in": 1, "summary_items": True}))
