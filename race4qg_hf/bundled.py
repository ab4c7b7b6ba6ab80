"""Where the package's own files and its cache are."""

import os
from pathlib import Path

from race4qg_hf.errors import UserError

PACKAGE = Path(__file__).parent
# The parser lives inside ao-gat, so that a copy of that folder is complete.
CHECKPOINTS = {"ao-gat": "ao-gat", "parser": "ao-gat/parser", "extractor": "extractor", "writer": "writer"}


def checkpoint_path(name: str) -> str:
    """Return the folder of a bundled checkpoint."""
    if name not in CHECKPOINTS:
        raise UserError(f"There is no bundled checkpoint {name!r}; choose from {', '.join(CHECKPOINTS)}.")
    return str(PACKAGE / "checkpoints" / CHECKPOINTS[name])


def cache_path(*parts: str) -> Path:
    """Return a folder for derived files, under RACE4QG_CACHE or the user's cache folder."""
    from platformdirs import user_cache_path

    folder = Path(os.environ.get("RACE4QG_CACHE") or user_cache_path("race4qg"), *parts)
    folder.mkdir(parents=True, exist_ok=True)
    return folder
