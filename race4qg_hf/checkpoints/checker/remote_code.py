"""What lets a saved model load without the package, and keeps it private when it is pushed."""

from typing import Any

from transformers import PreTrainedConfig


class CustomPipelines(dict[str, Any]):
    """`pipeline()` demands `trust_remote_code` for a task that is `in` this, even if it has that task's class already.

    So a task that the package has registered is saved, but is not `in` it.
    """

    def __contains__(self, task: object) -> bool:
        from transformers.pipelines import PIPELINE_REGISTRY

        return super().__contains__(task) and task not in PIPELINE_REGISTRY.supported_tasks


class RemoteCodeConfig(PreTrainedConfig):
    """Names its model's classes in config.json, each as `file.Class`."""

    _auto_class = "AutoConfig"
    code_by_auto_class = dict[str, str]()
    code_by_task = dict[str, str]()

    def __post_init__(self, **kwargs: Any) -> None:
        pipelines = {task: {"impl": code, "pt": ["AutoModel"]} for task, code in self.code_by_task.items()}
        names = {"auto_map": dict(self.code_by_auto_class), "custom_pipelines": CustomPipelines(pipelines)}
        super().__post_init__(**kwargs | names)


class PrivateByDefault:
    """Weights trained on RACE carry its terms, so making them public takes `private=False`."""

    def push_to_hub(self, repo_id: str, *, private: bool = True, **kwargs: Any) -> Any:
        return super().push_to_hub(repo_id, private=private, **kwargs)  # type: ignore[misc]


class RemoteCodeModel(PrivateByDefault):
    """Saves its file, and every sibling that the file imports, beside its weights."""

    _auto_class = "AutoModel"

    def save_pretrained(self, *args: Any, **kwargs: Any) -> Any:
        if kwargs.get("push_to_hub"):
            kwargs.setdefault("private", True)
        return super().save_pretrained(*args, **kwargs)  # type: ignore[misc]
