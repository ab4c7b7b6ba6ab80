"""Run things as a user does, in a process of their own."""

import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def run(*command, cwd, **environment):
    """Return the standard output of a command that has to succeed."""
    options = {"cwd": cwd, "env": os.environ | {"OMP_NUM_THREADS": "1"} | environment, "stdin": subprocess.DEVNULL}
    finished = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert finished.returncode == 0, finished.stderr[-6000:]
    return finished.stdout


def run_python(code, cwd, without=(), **environment):
    """Run `code`, unable to import the modules in `without`, and return what it puts in the dictionary `found`."""
    start = f"import json, sys\nsys.modules.update(dict.fromkeys({without!r}))\nfound = {{}}\n"
    output = run(sys.executable, "-c", f"{start}{code}\nprint(json.dumps(found))", cwd=cwd, **environment)
    return json.loads(output.splitlines()[-1])
