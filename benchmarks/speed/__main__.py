"""Time the product beside its peers, and print each target beside its figure as Markdown."""

import argparse
import sys
import time
from dataclasses import replace

from race4qg_hf.data.race import read_race
from race4qg_hf.errors import UserError

from . import cold, dataset, generate, growth, machine, page, paper_size, peers, quiz, startup
from .figures import markdown
from .measuring import in_new_process
from .workload import SIZES, Workload

# Each runs in a process of its own, so that its peak memory is its own.
SECTIONS = {
    "writer": generate.writer,
    "ao-gat": generate.ao_gat,
    "quiz": quiz.five_items,
    "page": page.in_browser,
    "cold": cold.first_results,
    "startup": startup.without_models,
    "writer-growth": growth.writer,
    "ao-gat-growth": growth.ao_gat,
    "paper-search": paper_size.search,
    "paper-training": paper_size.training,
    "dataset": dataset.building,
    "transformers": peers.on_transformers,
}
BESIDE_THE_PEER = {"writer", "ao-gat", "quiz", "page", "cold", "transformers"}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)} (default: all)")
    parser.add_argument("--race", help="RACE's archive, its folder or a Hub id (default: as for `race4qg dataset`)")
    parser.add_argument("--size", choices=SIZES, default="default", help="tiny only shows that the sections run")
    arguments = parser.parse_args()
    sections = arguments.sections or list(SECTIONS)
    if unknown := [name for name in sections if name not in SECTIONS]:
        parser.error(f"there is no section {unknown[0]!r}; choose from {', '.join(SECTIONS)}")
    try:
        workload = Workload.draw(read_race(arguments.race), SIZES[arguments.size])
    except UserError as error:
        parser.error(str(error))

    start, figures, failed = time.perf_counter(), [], []
    description = in_new_process(machine.describe)
    if BESIDE_THE_PEER.intersection(sections):
        print("Timing the peer", file=sys.stderr)
        peer, figures = in_new_process(peers.on_ctranslate2, workload)
        workload = replace(workload, peer=peer)
    for name in sections:
        print(f"Timing {name}, {time.perf_counter() - start:.0f} s in", file=sys.stderr)
        try:
            figures += in_new_process(SECTIONS[name], workload)
        except Exception as error:  # minutes of other figures are still worth printing
            failed.append(f"Section {name} failed: {error!r}")
    print(f"{description} Size {arguments.size}; the run took {time.perf_counter() - start:.0f} s.\n")
    print(markdown(figures))
    sys.exit("\n".join(failed) or None)


if __name__ == "__main__":
    main()
