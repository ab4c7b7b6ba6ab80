"""Gather a Hugging Face Space in a new folder: python space/assemble.py FOLDER

A Space installs its requirements before it has its own files, so the package goes in as source, beside app.py.
"""

import argparse
import shutil
from configparser import ConfigParser
from pathlib import Path

ROOT = Path(__file__).parents[1]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
folder = parser.parse_args().folder
if folder.exists():
    parser.error(f"{folder} exists; name a new folder")

shutil.copytree(ROOT / "race4qg_hf", folder / "race4qg_hf", ignore=shutil.ignore_patterns("__pycache__"))
for name in ("space/app.py", "space/README.md", "LICENSE"):
    shutil.copy(ROOT / name, folder)
setup = ConfigParser()
setup.read(ROOT / "setup.cfg")
(folder / "requirements.txt").write_text(setup["options"]["install_requires"].strip() + "\n")
