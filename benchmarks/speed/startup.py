"""Commands that need no model, beside the time that transformers takes to import one."""

import subprocess
import sys
from pathlib import Path
from statistics import median

from .figures import Figure, Ratio
from .measuring import COMMAND, scratch_folder, time_program
from .workload import Workload

ROOT = Path(__file__).parents[2]
SAVED_QUIZ = ROOT / "tests" / "fixtures" / "quiz_version_1.json"
PASSAGE = ROOT / "race4qg_hf" / "passages" / "lighthouse.txt"


def without_models(workload: Workload) -> list[Figure]:
    def usual_time(*command: object, status: int = 0) -> float:
        return median(time_program(*command, status=status)[0] for _ in range(workload.size.repeats))

    importing = usual_time(sys.executable, "-c", "from transformers import T5ForConditionalGeneration")
    figures = [Figure("Importing a model class of transformers", f"{importing:.2f} s")]
    with scratch_folder() as folder:
        commands = {  # the arguments, and the exit status that they should give
            "`--help`": (["--help"], 0),
            "`export --format moodle`": (["export", SAVED_QUIZ, "--format", "moodle", "-o", folder / "quiz.xml"], 0),
            "`export --format docx`": (["export", SAVED_QUIZ, "--format", "docx", "-o", folder / "quiz.docx"], 0),
            "Usage error: a missing file": (["quiz", folder / "missing.txt"], 1),
            "Usage error: an unknown model": (["generate", PASSAGE, "--answer", "a lamp", "--model", "unknown"], 1),
            "Usage error: an unknown recipe key": (["train", "compact", "unknown=1"], 1),
        }
        for work, (arguments, status) in commands.items():
            has_torch = _imports_torch(arguments)
            spent = usual_time(*COMMAND, *arguments, status=status)
            measured = f"{spent:.2f} s, {'with' if has_torch else 'without'} torch"
            figures.append(Figure(work, measured, Ratio(spent / importing, "of that import", at_most=0.1)))
    return figures


def _imports_torch(arguments: list[object]) -> bool:
    command = [COMMAND[0], "-X", "importtime", *COMMAND[1:], *map(str, arguments)]
    imports = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    return any(line.endswith(" torch") for line in imports.splitlines())
