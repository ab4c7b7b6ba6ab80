"""Derive RACE4QG from RACE with the package's `datasets` builder, and write it where `load_dataset` finds it.

    python dataset_scripts/build_race4qg.py --race RACE.tar.gz

This takes the options of `race4qg dataset`. It is run, not loaded: `datasets` refuses loading scripts.
"""

import sys

from race4qg_hf.cli import main

if __name__ == "__main__":
    sys.exit(main(["dataset", *sys.argv[1:]]))
