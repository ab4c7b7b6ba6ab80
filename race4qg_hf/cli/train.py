"""Train a model from a recipe."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recipe", metavar="RECIPE", help="a bundled recipe's name, such as compact, or a YAML file")
    parser.add_argument("settings", metavar="KEY=VALUE", nargs="*", help="such as training.max_steps=100")


def run(arguments: argparse.Namespace) -> None:
    from race4qg_hf.training.recipes import load_recipe

    recipe = load_recipe(arguments.recipe, arguments.settings)
    recipe.run()
