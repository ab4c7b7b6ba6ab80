"""Serve a web page on which to make, review and download quizzes."""

import argparse
import sys
from importlib.util import find_spec

from race4qg_hf.cli.options import add_model_argument, positive
from race4qg_hf.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=positive(65535), help="default: the first free one from 7860")
    parser.add_argument(
        "--host", default="127.0.0.1", help="0.0.0.0 lets your network in (default: this computer only)"
    )
    parser.add_argument("--share", action="store_true", help="also make a public link, which anyone can use")
    add_model_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    from race4qg_hf.quiz.request import make_request

    if find_spec("gradio") is None:
        raise UserError("The page needs an extra: in race4qg's folder, run `pip install '.[web]'`.")
    make_request(model=arguments.model)
    from race4qg_hf.web.app import start

    page = start(arguments.model, arguments.host, arguments.port, arguments.share)
    print(*filter(None, [page.local_url, page.share_url]), sep="\n", flush=True)
    print("Open that address in a browser. Ctrl+C stops the page.", file=sys.stderr)
    page.block_thread()
