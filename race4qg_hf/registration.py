"""Register the models with transformers' Auto classes and pipelines, so that they need no `trust_remote_code`.

Registering takes torch, which `import race4qg_hf` must not load. So each step waits for the part of transformers that
it concerns to be imported, whether that happens before the package's import or after it.
"""

import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

CONFIGS = (
    "configuration_ao_gat.AoGatConfig",
    "configuration_extractor.ExtractorConfig",
    "configuration_checker.CheckerConfig",
)


def model_class(code: str) -> Any:
    """Return the class that a configuration names as `file.Class`."""
    module, name = code.split(".")
    return getattr(import_module(f"race4qg_hf.models.{module}"), name)


def _register_config(library: ModuleType, config: Any) -> None:
    library.AutoConfig.register(config.model_type, config, exist_ok=True)


def _register_classes(library: ModuleType, config: Any) -> None:
    for name, code in config.code_by_auto_class.items():
        if name != "AutoConfig" and name in library.__all__:
            getattr(library, name).register(config, model_class(code), exist_ok=True)


def _register_pipelines(library: ModuleType, config: Any) -> None:
    for task, code in config.code_by_task.items():
        library.PIPELINE_REGISTRY.register_pipeline(task, model_class(code), library.AutoModel, type="text")


class _Registrar:
    """An import hook that changes no import. It runs the steps that are due whenever an import has finished."""

    def __init__(self) -> None:
        self.steps: dict[str, Callable[[ModuleType, Any], None]] = {
            "transformers.models.auto.configuration_auto": _register_config,
            "transformers.models.auto.modeling_auto": _register_classes,
            "transformers.models.auto.processing_auto": _register_classes,
            "transformers.pipelines": _register_pipelines,
        }
        self.unfinished = 0  # a step could import a module that is still halfway through, so it waits for all of them

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if not self.steps or not name.startswith(("transformers.", "race4qg_hf.models.")):
            return None
        spec = PathFinder.find_spec(name, path, target)
        if spec and isinstance(spec.loader, SourceFileLoader):
            execute = spec.loader.exec_module
            spec.loader.exec_module = lambda module: self.then_register(lambda: execute(module))  # type: ignore[method-assign]
        return spec

    def then_register(self, action: Callable[[], None]) -> None:
        self.unfinished += 1
        try:
            action()
            while self.unfinished == 1 and (name := next((name for name in self.steps if name in sys.modules), None)):
                step = self.steps.pop(name)
                for config in CONFIGS:
                    step(sys.modules[name], model_class(config))
        finally:
            self.unfinished -= 1


def register_when_imported() -> None:
    registrar = _Registrar()
    sys.meta_path.insert(0, registrar)
    registrar.then_register(lambda: None)
