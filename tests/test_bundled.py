"""The bundled checkpoints' code and the cards are copies. `make checkpoints` refreshes them."""

import shutil

import pytest
from tiny import tiny_model, tiny_processor

from race4qg_hf.hub.bundling import BUNDLED, MODEL_CARDS, refresh

MEGABYTE = 10**6


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_refresh_gives_what_saving_gives(tmp_path):
    folder, processor = tmp_path / "checkpoints/tiny", tiny_processor()
    for part in (tiny_model(processor), processor):
        part.save_pretrained(folder)
    saved = contents(folder)
    (folder / "layers.py").rename(folder / "old_layers.py")
    (folder / "config.json").write_text((folder / "config.json").read_text().replace("pipeline_ao_gat", "old"))
    refresh(folder.parent, tmp_path / "cards")
    assert contents(folder) == saved


def test_the_bundled_code_and_cards_are_up_to_date(tmp_path):
    copies = {shutil.copytree(folder, tmp_path / folder.name): folder for folder in (BUNDLED, MODEL_CARDS)}
    refresh(*copies)
    for copy, folder in copies.items():
        stale = {str(path) for path, _ in contents(copy).items() ^ contents(folder).items()}
        assert not stale, "run `make checkpoints`"


@pytest.mark.parametrize("name", ["ao-gat", "extractor", "writer", "checker", "checker-base"])
def test_a_bundled_checkpoint_has_a_card_with_scores_and_terms(name):
    card = (MODEL_CARDS / f"{name}.md").read_text(encoding="utf-8")
    assert "model-index:" in card
    assert "non-commercial" in card


def test_the_bundled_checkpoints_stay_small():
    sizes = [len(content) for content in contents(BUNDLED).values()]
    assert max(sizes) <= 15 * MEGABYTE
    assert sum(sizes) <= 40 * MEGABYTE
