"""The web page, in a real browser: from pressing the button to a finished five-item quiz."""

import shutil
import socket
import subprocess
import time
from itertools import islice
from typing import Any

from .figures import Figure
from .measuring import COMMAND, seconds
from .quiz import in_peer_questions
from .workload import Workload

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
PATIENCE = 300_000  # milliseconds


def in_browser(workload: Workload) -> list[Figure]:
    chromium = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not chromium:
        return [Figure("The page", "not measured: there is no Chromium on the PATH")]
    from playwright.sync_api import sync_playwright

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    start = time.perf_counter()
    with subprocess.Popen([*COMMAND, "serve", "--port", str(port)], stdout=subprocess.PIPE, text=True) as server:
        try:
            address, started = server.stdout.readline().strip(), time.perf_counter() - start
            with sync_playwright() as playwright:
                page = playwright.chromium.launch(executable_path=chromium).new_page()
                page.set_default_timeout(PATIENCE)
                page.goto(address)
                # The warm quiz is on the passage that `make_quiz` is timed on first.
                warm, cold = (passage for passage, _ in islice(workload.pairs(), 2))
                times = {"Cold: the page, five items": _time_quiz(page, cold)}
                times["The page, five items"] = _time_quiz(page, warm)
        finally:
            server.terminate()
    return [
        Figure("Cold: `serve`, until it listens", f"{started:.1f} s"),
        *(Figure(work, f"{spent:.1f} s", in_peer_questions(spent, workload)) for work, spent in times.items()),
    ]


def _time_quiz(page: Any, passage: str) -> float:
    make, stop = (page.get_by_role("button", name=name, exact=True) for name in ("Make the quiz", "Stop"))
    page.get_by_label("Your text").fill(passage)
    spent = seconds(lambda: (make.click(), stop.wait_for(), make.wait_for()))
    page.locator("#review").get_by_label("Question").first.wait_for(timeout=5000)  # an error also ends the wait
    return spent
