"""METEOR 1.5 (Denkowski and Lavie 2014), English, with coco-caption's options.

The Java program aligns each pair and reports counts. The score is computed here from their sums, so that slices and
resamples need no more Java. pycocoevalcap supplies the jar, but its wrapper waits for ever if Java stops answering.
"""

import shutil
import subprocess
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from race4qg_hf.errors import UserError
from race4qg_hf.evaluation.overlap import Tokens

ALPHA, BETA, GAMMA, DELTA = 0.85, 0.2, 0.6, 0.75
STAGE_WEIGHTS = np.array([1.0, 0.6, 0.8, 0.6])  # exact, stem, synonym, paraphrase
# The program's counts. Each pair of columns is (prediction, reference).
LENGTHS, FUNCTION_WORDS, STAGE_MATCHES, CHUNKS, MATCHED_WORDS = slice(2), slice(2, 4), slice(4, 20), 20, slice(21, 23)
COLUMNS = 23


class MeteorUnavailable(UserError):
    """The extra or Java is missing, or Java failed."""


def meteor_counts(predictions: Sequence[Tokens], references: Sequence[Tokens]) -> np.ndarray:
    """Align the output of `tokenise`, in which no token holds a line break or the program's separator, `|||`."""
    requests = "".join(
        f"SCORE ||| {' '.join(reference)} ||| {' '.join(prediction)}\n"
        for prediction, reference in zip(predictions, references, strict=True)
    )
    java = subprocess.run(_command(), input=requests.encode(), capture_output=True, check=False)
    # A Java that is told to log, or that warns about its container, does so among the replies.
    replies = [line.split() for line in java.stdout.splitlines() if line[:1].isdigit()]
    if java.returncode or [len(reply) for reply in replies] != [COLUMNS] * len(predictions):
        reason = (java.stderr or java.stdout).decode(errors="replace").strip().partition("\n")[0]
        raise MeteorUnavailable(
            f"METEOR's Java program failed ({reason}); it needs a working `java` and 2 GB of memory."
        )
    counts = np.array(replies, dtype=float)
    # As in the program's own sums, a pair that matches whole and in order adds no fragmentation.
    counts[(counts[:, MATCHED_WORDS] == counts[:, LENGTHS]).all(axis=1) & (counts[:, CHUNKS] == 1), CHUNKS] = 0
    return counts


def meteor(totals: np.ndarray) -> np.ndarray:
    """Turn summed `meteor_counts`, of shape (corpora, 23), into scores, of shape (corpora,)."""
    matches = totals[:, STAGE_MATCHES].reshape(-1, len(STAGE_WEIGHTS), 2, 2)  # corpus, stage, content or function, side
    matched = np.einsum("cswx,s,w->cx", matches, STAGE_WEIGHTS, [DELTA, 1 - DELTA])
    lengths = DELTA * (totals[:, LENGTHS] - totals[:, FUNCTION_WORDS]) + (1 - DELTA) * totals[:, FUNCTION_WORDS]
    with np.errstate(invalid="ignore"):  # 0 / 0 where nothing matches, which scores 0
        precision, recall = (matched / lengths).T
        mean = precision * recall / (ALPHA * precision + (1 - ALPHA) * recall)
        fragmentation = totals[:, CHUNKS] / totals[:, MATCHED_WORDS].mean(axis=1)
    return np.nan_to_num(mean * (1 - GAMMA * fragmentation**BETA))


def _command() -> list[str]:
    package, java = find_spec("pycocoevalcap"), shutil.which("java")
    if package is None or not package.submodule_search_locations:
        raise MeteorUnavailable("METEOR needs Java and an extra: run `pip install '.[meteor]'` in race4qg's folder.")
    if java is None:
        raise MeteorUnavailable("METEOR needs `java` on the PATH: `apt install default-jre-headless`, for example.")
    jar = Path(next(iter(package.submodule_search_locations)), "meteor", "meteor-1.5.jar")
    return [java, "-Xmx2G", "-Dfile.encoding=UTF-8", "-jar", str(jar), "-", "-", "-stdio", "-l", "en", "-norm"]
