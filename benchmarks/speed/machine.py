"""The machine's own speed, by which rates from different machines are compared."""

import os
import platform
import time

from .measuring import seconds

SIDE = 2048


def matrix_speed(precision: str = "float32") -> float:
    """Return the GFLOP/s of a matrix product on one thread, to which the process is then kept."""
    import torch

    torch.set_num_threads(1)
    matrix = torch.randn(SIDE, SIDE).to(getattr(torch, precision))
    return 2 * SIDE**3 / min(seconds(torch.mm, matrix, matrix, clock=time.process_time) for _ in range(6)) / 1e9


def has_bfloat16() -> bool:
    import torch

    from race4qg_hf.models.hardware import fastest_dtype

    return fastest_dtype(torch.device("cpu")) == torch.bfloat16


def describe() -> str:
    from race4qg_hf.models.hardware import best_device

    speeds = f"{matrix_speed():.0f} GFLOP/s in float32"
    if has_bfloat16():
        speeds += f" and {matrix_speed('bfloat16'):.0f} in bfloat16"
    cores = f"{os.cpu_count()} {platform.machine()} cores"
    return f"{cores}, each multiplying matrices at {speeds}; the product's device is {best_device().type}."
