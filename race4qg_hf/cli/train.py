"""Train a model from a recipe."""

import argparse
import os


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recipe", metavar="RECIPE", help="a bundled recipe's name, such as compact, or a YAML file")
    parser.add_argument("settings", metavar="KEY=VALUE", nargs="*", help="such as training.max_steps=100")


def run(arguments: argparse.Namespace) -> None:
    from race4qg_hf.training.recipes import load_recipe, read_settings

    if "RANK" not in os.environ:  # of several processes only the first needs the files, and it checks them in `run`
        read_settings(arguments.recipe, arguments.settings).check_resources()
    load_recipe(arguments.recipe, arguments.settings).run()
