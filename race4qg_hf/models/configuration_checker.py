"""The item checker's configuration."""

from huggingface_hub.dataclasses import strict

from .remote_code import RemoteCodeConfig

STEM_LABELS = ("usable", "deep", "bad_stem", "bad_key")
OPTION_LABELS = ("good", "right", "ill_formed", "repeat")


@strict
class CheckerConfig(RemoteCodeConfig):
    """
    Args:
        text_encoder: The FLAN-T5 whose frozen encoder reads each draft.
        hidden_size: Width of that encoder.
        stem_penalty, option_penalty: Weights of the two heads' L2 penalties.
    """

    model_type = "item-checker"
    code_by_auto_class = {
        "AutoConfig": "configuration_checker.CheckerConfig",
        "AutoModel": "modeling_checker.CheckerForItems",
    }

    text_encoder: str = "google/flan-t5-large"
    hidden_size: int = 1024
    stem_penalty: float | int = 0.5
    option_penalty: float | int = 0.15
