"""Where the package's own files and its cache are."""

import os
import re
from pathlib import Path

from race4qg_hf.errors import UserError

PACKAGE = Path(__file__).parent
# The parser lives inside ao-gat, so that a copy of that folder is complete.
CHECKPOINTS = {"parser": "ao-gat/parser"} | {
    name: name for name in ("ao-gat", "extractor", "writer", "checker", "checker-base")
}
HUB_ID = re.compile(r"\w[\w.-]*/[\w.-]+")


def checkpoint_path(name: str) -> str:
    """Return the folder of a bundled checkpoint."""
    if name not in CHECKPOINTS:
        raise UserError(f"There is no bundled checkpoint {name!r}; choose from {', '.join(CHECKPOINTS)}.")
    return str(PACKAGE / "checkpoints" / CHECKPOINTS[name])


def model_source(model: str) -> str:
    """Turn a bundled name, a folder or a Hub id into what `from_pretrained` takes."""
    if model in CHECKPOINTS:
        return checkpoint_path(model)
    if Path(model).is_dir() or (HUB_ID.fullmatch(model) and not Path(model).parent.is_dir()):
        return model
    raise UserError(f"There is no model {model!r}; give ao-gat, extractor, writer, a folder or a Hub id (user/name).")


def parser_source(parser: str) -> str:
    """Turn "compact", "stanford" or a folder into what `Parser` takes."""
    if parser == "compact":
        return checkpoint_path("parser")
    if parser == "stanford" or Path(parser, "parser.pt").is_file():
        return parser
    raise UserError(f"There is no parser {parser!r}; give compact, stanford or a folder made by the parser recipe.")


def cache_path(*parts: str) -> Path:
    """Return a folder for derived files, under RACE4QG_CACHE or the user's cache folder."""
    from platformdirs import user_cache_path

    folder = Path(os.environ.get("RACE4QG_CACHE") or user_cache_path("race4qg"), *parts)
    folder.mkdir(parents=True, exist_ok=True)
    return folder
