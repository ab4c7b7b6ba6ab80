"""Read a recipe: a YAML file, the recipes that it extends, and KEY=VALUE settings on top."""

import difflib
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from importlib import import_module
from pathlib import Path
from typing import Any

import yaml

from race4qg_hf.bundled import PACKAGE
from race4qg_hf.errors import UserError

RECIPES = PACKAGE / "recipes"
FAMILIES = {
    "parser": "parser.ParserRecipe",
    "ao-gat": "ao_gat.AoGatRecipe",
    "gpt2": "gpt2.Gpt2Recipe",
    "writer": "writer.WriterRecipe",
    "checker": "checker.CheckerRecipe",
    "extractor": "extractor.ExtractorRecipe",
    "generator": "generator.GeneratorRecipe",
}


@dataclass(kw_only=True)
class Recipe:
    """A family's subclass declares its settings as fields; any other key is refused."""

    family: str
    command: str  # how the recipe was asked for
    output_dir: str
    overwrite: bool = False

    def run(self) -> None:
        raise NotImplementedError


class _Loader(yaml.SafeLoader):
    """YAML 1.1 reads 1e-4 as text, and the `no` of `eval_strategy: no` as false."""

    yaml_implicit_resolvers = {
        first: [(tag, pattern) for tag, pattern in resolvers if first in tuple("tTfF") or not tag.endswith(":bool")]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


_Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"^-?\d+(\.\d*)?[eE]-?\d+$"), list("-0123456789"))


def load_recipe(name: str, settings: Sequence[str] = ()) -> Recipe:
    values = read_recipe(name, settings)
    module, class_name = FAMILIES[values["family"]].split(".")
    recipe_class = getattr(import_module(f"race4qg_hf.training.{module}"), class_name)
    refuse_unknown(values, [field.name for field in fields(recipe_class)])
    for field in fields(recipe_class):
        _check_type(field.name, values, field.type)
    return recipe_class(**values)


def read_recipe(name: str, settings: Sequence[str] = ()) -> dict[str, Any]:
    """Return a recipe's values, importing no model. The setting `extends=OTHER` replaces the recipe's parent."""
    given: dict[str, Any] = {}
    for setting in settings:
        key, equals, text = setting.partition("=")
        if not equals:
            raise UserError(f"{setting!r} is not KEY=VALUE; write it like training.max_steps=100.")
        value = _parse(text, setting)
        for part in reversed(key.split(".")):
            value = {part: value}
        given = _merge(given, value)
    written = _read(name, Path(), parent=given.pop("extends", None))
    values = _merge({"output_dir": f"runs/{Path(name).stem}"} | written, given)
    values["command"] = " ".join(["race4qg", "train", name, *settings])
    if values.get("family") not in FAMILIES:
        raise UserError(f"{name} needs `extends: RECIPE`, or a family from {', '.join(FAMILIES)}.")
    return values


def refuse_unknown(values: Collection[str], known: Collection[str], section: str = "") -> None:
    """A misspelt key must not pass: it would train the wrong model under the right name."""
    for key in values:
        if key not in known:
            close = difflib.get_close_matches(str(key), known, n=1)
            fix = f"did you mean {section}{close[0]}?" if close else f"choose from {', '.join(sorted(known))}."
            raise UserError(f"The recipe has no setting {section}{key}; {fix}")


def _check_type(name: str, values: dict[str, Any], expected: Any) -> None:
    from huggingface_hub.dataclasses import type_validator

    if name in values:
        try:
            type_validator(name, values[name], expected)
        except TypeError as error:
            raise UserError(f"The setting {name} can't be {values[name]!r}: {error}") from error


def _read(name: str, beside: Path, children: tuple[Path, ...] = (), parent: Any = None) -> dict[str, Any]:
    bundled = {path.stem: path for path in RECIPES.glob("*.yaml")}
    path = bundled.get(name, beside / name).resolve()
    if not path.is_file():
        raise UserError(f"There is no recipe {name!r}; give a YAML file or one of {', '.join(sorted(bundled))}.")
    if path in children:
        raise UserError(f"{name} extends itself; remove that `extends`.")
    values = _parse(path.read_bytes(), name)
    if not isinstance(values, dict):
        raise UserError(f"{name} is not a recipe; it should hold lines of `key: value`.")
    written = values.pop("extends", None)
    parent, beside = (parent, beside) if parent else (written, path.parent)
    return _merge(_read(str(parent), beside, (*children, path)), values) if parent else values


def _parse(text: str | bytes, place: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        raise UserError(f"{place} is not valid YAML: {error}") from error


def _merge(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: _merge(base.get(key), value) for key, value in changes.items()}
