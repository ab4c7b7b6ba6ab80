"""Get the data sets: in memory, or as the folder that `load_dataset` reads."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from race4qg_hf.bundled import PACKAGE, cache_path, parser_source
from race4qg_hf.data.race import Race, read_race
from race4qg_hf.errors import UserError
from race4qg_hf.files import write_whole

if TYPE_CHECKING:
    from race4qg_hf.data.builder import Race4qg

CONFIGS = ("default", "extended", "sq_pairs")
CARD = PACKAGE / "data" / "card.md"
CARD_METADATA = {
    "pretty_name": "RACE4QG",
    "language": ["en"],
    "license": "other",
    "license_name": "race-non-commercial-research",
    "license_link": "https://www.cs.cmu.edu/~glai1/data/race/",
    "source_datasets": ["ehovy/race"],
    "task_categories": ["text-generation"],
    "tags": ["question-generation", "race4qg"],
}
Source = str | os.PathLike[str] | None


def load_race4qg(name: str = "default", split: str | None = None, race: Source = None, parser: str = "compact") -> Any:
    """Derive a configuration from RACE, or read it from the cache, as a `DatasetDict` or as one split's `Dataset`.

    Args:
        name: "default" (RACE4QG), "extended" or "sq_pairs".
        race: RACE's archive, its folder or a Hub id; else the RACE4QG_RACE variable; else `ehovy/race`.
        parser: "compact" (bundled), "stanford" (Stanza's pretrained models) or a parser's folder.
    """
    if name not in CONFIGS:
        raise UserError(f"There is no configuration {name!r}; choose from {', '.join(CONFIGS)}.")
    source = parser_source(parser)
    return _build(name, read_race(race), source).as_dataset(split=split)


def write_dataset(folder: Path, names: Sequence[str], race: Source = None, parser: str = "compact") -> dict[str, Any]:
    """Write configurations to `folder`, keeping any others that it holds; return the row counts."""
    readme = folder / "README.md"
    configs = _existing_configs(folder)
    source, articles = parser_source(parser), read_race(race)
    counts = {}
    for name in names:
        builder = _build(name, articles, source)
        (folder / name).mkdir(parents=True, exist_ok=True)
        # `load_dataset` caches by the README's metadata and not by the files, so their names carry the fingerprint.
        paths = {split: f"{name}/{split}-{builder.fingerprint}.parquet" for split in articles}
        outdated = {file["path"] for file in configs.get(name, {}).get("data_files", ())} - set(paths.values())
        configs[name] = {"config_name": name, "data_files": [{"split": s, "path": path} for s, path in paths.items()]}
        dataset = builder.as_dataset()
        for split, path in paths.items():
            with write_whole(folder / path) as file:
                dataset[split].to_parquet(file)
        metadata = yaml.safe_dump(CARD_METADATA | {"configs": list(configs.values())}, sort_keys=False)
        with write_whole(readme) as file:
            file.write(f"---\n{metadata}---\n\n{CARD.read_text(encoding='utf-8')}".encode())
        for stored in (folder / name).glob("*.parquet"):
            if f"{name}/{stored.name}" in outdated:
                stored.unlink()
        counts[name] = dataset.num_rows
    return counts


def card_metadata(card: Path) -> dict[str, Any]:
    from huggingface_hub import metadata_load

    try:
        return metadata_load(card) or {}
    except (ValueError, yaml.YAMLError) as error:
        raise UserError(f"{card} does not open with valid YAML metadata; mend it, or name another folder.") from error


def _existing_configs(folder: Path) -> dict[str, Any]:
    if folder.is_file():
        raise UserError(f"{folder} is a file; name a folder with -o.")
    readme = folder / "README.md"
    if not readme.exists():
        return {}
    metadata = card_metadata(readme)
    if metadata.get("pretty_name") != CARD_METADATA["pretty_name"]:
        raise UserError(f"{readme} is not a RACE4QG card, and would be overwritten; name another folder with -o.")
    return {config["config_name"]: config for config in metadata.get("configs", ())}


def _build(name: str, race: Race, parser: str) -> "Race4qg":
    from race4qg_hf.data.builder import Race4qg
    from race4qg_hf.models.parsing import Parser

    builder = Race4qg(name, race, Parser(parser), cache_dir=str(cache_path("datasets")))
    builder.download_and_prepare()
    return builder
