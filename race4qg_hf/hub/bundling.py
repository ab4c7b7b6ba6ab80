"""Refresh the files of a checkout that are made from others: the bundled checkpoints' code, and the cards."""

import json
from pathlib import Path

from transformers import AutoConfig
from transformers.dynamic_module_utils import get_relative_import_files

from race4qg_hf.bundled import PACKAGE
from race4qg_hf.data.loading import CARD
from race4qg_hf.hub.cards import CARD_FILE, RECORD_FILE, render_card

BUNDLED = PACKAGE / "checkpoints"
MODEL_CARDS = PACKAGE.parent / "model_cards"


def remote_code(folder: Path) -> dict[Path, bytes]:
    """Return the Python files and the config.json that today's code would save in a model's folder."""
    config = AutoConfig.from_pretrained(folder)
    entries = (*config.code_by_auto_class.values(), *config.code_by_task.values())
    named = {PACKAGE / "models" / f"{code.partition('.')[0]}.py" for code in entries}
    sources = named | {Path(sibling) for source in named for sibling in get_relative_import_files(source)}
    settings = json.loads((folder / "config.json").read_bytes())
    settings |= {"auto_map": config.auto_map, "custom_pipelines": config.custom_pipelines}
    return {
        folder / "config.json": f"{json.dumps(settings, indent=2, sort_keys=True)}\n".encode(),
        **{folder / source.name: source.read_bytes() for source in sources},
    }


def refresh(checkpoints: Path, cards: Path) -> None:
    cards.mkdir(exist_ok=True)
    (cards / "race4qg.md").write_bytes(CARD.read_bytes())
    for folder in sorted(checkpoints.iterdir()):
        if (folder / "config.json").exists():
            files = remote_code(folder)
            for unused in set(folder.glob("*.py")) - set(files):
                unused.unlink()
            for path, content in files.items():
                path.write_bytes(content)
        if (folder / RECORD_FILE).exists():
            card = render_card(folder).encode()
            for path in (folder / CARD_FILE, cards / f"{folder.name}.md"):
                path.write_bytes(card)


if __name__ == "__main__":
    refresh(BUNDLED, MODEL_CARDS)
