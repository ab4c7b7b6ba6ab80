"""Read a recipe: a YAML file, the recipes that it extends, and KEY=VALUE settings on top."""

import re
from collections.abc import Sequence
from dataclasses import MISSING, fields
from importlib import import_module
from pathlib import Path
from typing import Any

import yaml
from huggingface_hub.dataclasses import type_validator

from race4qg_hf.bundled import PACKAGE
from race4qg_hf.errors import UserError
from race4qg_hf.training import family_settings
from race4qg_hf.training.settings import refuse_unknown
from race4qg_hf.training.shared_settings import Settings

RECIPES = PACKAGE / "recipes"
# Each family's settings, and the subclass that trains with them, which is named since it imports torch.
FAMILIES: dict[str, tuple[type[Settings], str]] = {
    "parser": (family_settings.ParserSettings, "parser.ParserRecipe"),
    "ao-gat": (family_settings.AoGatSettings, "ao_gat.AoGatRecipe"),
    "gpt2": (family_settings.Gpt2Settings, "gpt2.Gpt2Recipe"),
    "writer": (family_settings.WriterSettings, "writer.WriterRecipe"),
    "checker": (family_settings.CheckerSettings, "checker.CheckerRecipe"),
    "extractor": (family_settings.ExtractorSettings, "extractor.ExtractorRecipe"),
    "generator": (family_settings.GeneratorSettings, "generator.GeneratorRecipe"),
}


class _Loader(yaml.SafeLoader):
    """YAML 1.1 reads 1e-4 as text, and the `no` of `eval_strategy: no` as false."""

    yaml_implicit_resolvers = {
        first: [(tag, pattern) for tag, pattern in resolvers if first in tuple("tTfF") or not tag.endswith(":bool")]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


_Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"^-?\d+(\.\d*)?[eE]-?\d+$"), list("-0123456789"))


def load_recipe(name: str, settings: Sequence[str] = ()) -> Any:
    """Return the recipe, ready to `run`."""
    checked = read_settings(name, settings)
    module, class_name = FAMILIES[checked.family][1].split(".")
    return getattr(import_module(f"race4qg_hf.training.{module}"), class_name)(**vars(checked))


def read_settings(name: str, settings: Sequence[str] = ()) -> Settings:
    """Check a recipe as far as is possible without torch: all but the keys that go to another library or a model."""
    values = read_recipe(name, settings)
    declared = FAMILIES[values["family"]][0]
    refuse_unknown(values, [field.name for field in fields(declared)])
    for field in fields(declared):
        if field.name in values:
            _check_type(field.name, values[field.name], field.type)
        elif field.default is field.default_factory is MISSING:
            raise UserError(f"{name} does not set {field.name}; add it, or extend a recipe that does.")
    return declared(**values)


def read_recipe(name: str, settings: Sequence[str] = ()) -> dict[str, Any]:
    """Return a recipe's values, unchecked. The setting `extends=OTHER` replaces the recipe's parent."""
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
    if str(values.get("family")) not in FAMILIES:
        raise UserError(f"{name} needs `extends: RECIPE`, or a family from {', '.join(FAMILIES)}.")
    return values


def _check_type(name: str, value: Any, expected: Any) -> None:
    try:
        type_validator(name, value, expected)
    except TypeError as error:
        raise UserError(f"The setting {name} can't be {value!r}: {error}") from error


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
