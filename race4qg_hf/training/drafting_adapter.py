"""Keep what a second stage of training changed as a small adapter of its own, which only drafting uses."""

import shutil
from dataclasses import replace
from pathlib import Path

import torch
from peft import LoraConfig
from safetensors.torch import load_file, save_file

from race4qg_hf.quiz.t5_engine import ADAPTER_FILES, DRAFTING, adapter_file

WEIGHTS = ADAPTER_FILES[1]


def split_off_change(start: str, trained: Path, rank: int) -> None:
    """Put the adapter `start` back into `trained`, with their difference, cut to `rank`, in a folder inside it."""
    before, after = load_file(adapter_file(start, WEIGHTS)), load_file(trained / WEIGHTS)
    change = {}
    for down, up in ((name, name.replace("lora_A", "lora_B")) for name in after if "lora_A" in name):
        # The difference is a product of two thin matrices, so its singular vectors come from a small one.
        basis, small = torch.linalg.qr(torch.cat([after[up], -before[up]], dim=1).float())
        left, values, right = torch.linalg.svd(small @ torch.cat([after[down], before[down]]).float(), False)
        roots = values[:rank].sqrt()
        change[up], change[down] = basis @ left[:, :rank] * roots, roots[:, None] * right[:rank]
    config = LoraConfig.from_pretrained(str(trained))
    replace(config, r=rank, lora_alpha=config.lora_alpha * rank / config.r).save_pretrained(str(trained / DRAFTING))
    save_file({name: weight.half().contiguous() for name, weight in change.items()}, trained / DRAFTING / WEIGHTS)
    shutil.copyfile(adapter_file(start, WEIGHTS), trained / WEIGHTS)
