"""From a new process to the first result, with the models on disk."""

import sys

from .figures import Figure, Ratio
from .measuring import COMMAND, in_new_process, scratch_folder, time_program, write_rows
from .workload import Workload


def first_results(workload: Workload) -> list[Figure]:
    in_new_process(_fetch_models)
    passage, answer = next(workload.pairs())
    peer, peer_memory = time_program(sys.executable, "-m", f"{__package__}.peers", passage, answer)
    figures = [Figure("Cold: the peer, one row", f"{peer:.1f} s", None, peer_memory)]
    with scratch_folder() as folder:
        rows, text = write_rows(folder, [(passage, answer)]), folder / "passage.txt"
        text.write_text(passage, encoding="utf-8")
        commands = {
            "`generate --model writer`, one row": ("generate", rows, "--model", "writer"),
            "`generate --model ao-gat`, one row": ("generate", rows, "--model", "ao-gat"),
            "`quiz`, five items": ("quiz", text),
        }
        for work, arguments in commands.items():
            spent, memory = time_program(*COMMAND, *arguments)
            figures.append(Figure(f"Cold: {work}", f"{spent:.1f} s", Ratio(spent / peer, "× the peer's time"), memory))
    return figures


def _fetch_models() -> None:
    """The first use ever downloads and converts the writer, which is not what is timed."""
    from race4qg_hf.quiz.writers import load_asker

    load_asker("writer")
