"""Push a model or a data set, with its card, to the Hugging Face Hub."""

import argparse
from pathlib import Path

from race4qg_hf.bundled import CHECKPOINTS, checkpoint_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", help="from `race4qg train` or `race4qg dataset`, or a bundled name")
    parser.add_argument("repo_id", metavar="REPO_ID", help="the repository, as USER/NAME")
    parser.add_argument("--public", action="store_true", help="let everyone see it (default: private)")


def run(arguments: argparse.Namespace) -> None:
    from race4qg_hf.hub.publishing import push_folder

    bundled = arguments.folder in CHECKPOINTS and not Path(arguments.folder).is_dir()
    folder = checkpoint_path(arguments.folder) if bundled else arguments.folder
    print(push_folder(folder, arguments.repo_id, arguments.public))
