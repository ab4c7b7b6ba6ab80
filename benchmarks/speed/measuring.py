"""Clocks, peak memory and processes."""

import json
import multiprocessing
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any, TypeVar

from joblib.externals.loky import get_reusable_executor

from race4qg_hf import cli

from .workload import Pair

Result = TypeVar("Result")
COMMAND = (sys.executable, "-m", "race4qg_hf")
RUSAGE_BYTES = 1 if sys.platform == "darwin" else 1024


def seconds(action: Callable[..., object], *arguments: Any, clock: Callable[[], float] = time.perf_counter) -> float:
    start = clock()
    action(*arguments)
    return clock() - start


def peak_memory(usage: resource.struct_rusage | None = None) -> float:
    """Return the most that a process has held so far, in GB; by default this one."""
    return (usage or resource.getrusage(resource.RUSAGE_SELF)).ru_maxrss * RUSAGE_BYTES / 1e9


def in_new_process(action: Callable[..., Result], *arguments: Any) -> Result:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_then_stop_workers, action, *arguments).result()


def _then_stop_workers(action: Callable[..., Result], *arguments: Any) -> Result:
    """The parser's idle workers would keep this process waiting for five minutes."""
    try:
        return action(*arguments)
    finally:
        get_reusable_executor(reuse=True).shutdown()


def time_program(*command: object, status: int = 0) -> tuple[float, float]:
    """Run a program to its end, which must be `status`; return its seconds and its peak memory."""
    with TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=errors)
        _, ending, usage = os.wait4(process.pid, 0)
        spent = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(ending)
        if process.returncode != status:
            errors.seek(0)
            raise RuntimeError(f"{command} ended with {process.returncode}: {errors.read().decode()[-500:]}")
    return spent, peak_memory(usage)


def time_generate(model: str, pairs: Iterable[Pair]) -> float:
    """Time the `generate` command, from file to file, in this process, which keeps its models between calls."""
    with scratch_folder() as folder:
        rows = write_rows(folder, pairs)
        start = time.perf_counter()
        if cli.main(["generate", str(rows), "--model", model, "--kind", "specific", "-o", str(folder / "out.jsonl")]):
            raise RuntimeError(f"generate failed with --model {model}")
        return time.perf_counter() - start


def write_rows(folder: Path, pairs: Iterable[Pair]) -> Path:
    with (folder / "rows.jsonl").open("w", encoding="utf-8") as file:
        file.writelines(f"{json.dumps({'passage': passage, 'answer': answer})}\n" for passage, answer in pairs)
    return folder / "rows.jsonl"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory() as name:
        yield Path(name)
