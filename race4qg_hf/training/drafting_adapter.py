"""A small second adapter, on top of a writer's own, which only drafting uses."""

import shutil
from pathlib import Path
from typing import Any

from peft import LoraConfig, PeftModel, get_peft_model

from race4qg_hf.quiz.t5_engine import ADAPTER_FILES, DRAFTING, adapter_file, correct_tying, has_drafting_adapter

SCALE = 32  # LoRA's alpha
FROZEN = r"encoder\.block\.[0-5]\..*"  # no gradient has to go back through these layers


def with_drafting_adapter(writer: PeftModel, start: str, rank: int) -> Any:
    """Freeze the writer from `start` into its backbone. Give that its drafting adapter of this rank, or a new one."""
    modules = writer.active_peft_config.target_modules
    correct_tying(writer)
    merged = writer.merge_and_unload()
    if has_drafting_adapter(start) and LoraConfig.from_pretrained(start, DRAFTING).r == rank:
        return PeftModel.from_pretrained(merged, start, subfolder=DRAFTING, is_trainable=True)
    config = LoraConfig(
        task_type="SEQ_2_SEQ_LM", r=rank, lora_alpha=SCALE, target_modules=modules, exclude_modules=FROZEN
    )
    return get_peft_model(merged, config)


def put_on_top(start: str, trained: Path) -> None:
    """Move the adapter in `trained` into a folder inside it, and put the adapter `start` in its place."""
    (trained / DRAFTING).mkdir(exist_ok=True)
    for name in ADAPTER_FILES:
        (trained / name).replace(trained / DRAFTING / name)
        shutil.copyfile(adapter_file(start, name), trained / name)
