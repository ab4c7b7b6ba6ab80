"""Time the quiz and `generate` beside the fastest peer, in one run, with the models loaded.

    python benchmarks/speed.py RACE.tar.gz

The peer is flan-t5-base on CTranslate2 in int8, with beam 4, whole passages and all cores, in whichever of two thread
layouts is faster. Passages of 270 to 330 words are drawn afresh from RACE's validation split.
"""

import os
import random
import resource
import sys
import time
from collections.abc import Callable

import ctranslate2
from transformers import AutoTokenizer

from race4qg_hf import make_quiz
from race4qg_hf.bundled import cache_path
from race4qg_hf.data.race import read_race
from race4qg_hf.quiz.writers import load_asker

PEER = "google/flan-t5-base"
ROWS, QUIZZES = 48, 6


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def peer_rate(pairs: list[tuple[str, str]]) -> float:
    folder, cores = cache_path("benchmarks") / "peer", os.cpu_count() or 1
    if not folder.exists():
        ctranslate2.converters.TransformersConverter(PEER).convert(str(folder), quantization="int8")
    tokenizer = AutoTokenizer.from_pretrained(PEER)
    prompts = [f"{passage}\n\nWrite a question about the text whose answer is: {answer}" for passage, answer in pairs]
    tokens = [encoding.tokens for encoding in tokenizer(prompts).encodings]

    def rate(workers: int) -> float:
        peer = ctranslate2.Translator(str(folder), inter_threads=workers, intra_threads=cores // workers)
        peer.translate_batch(tokens[:2], max_batch_size=1, max_decoding_length=4)
        return len(pairs) / seconds(
            lambda: peer.translate_batch(tokens, max_batch_size=8, beam_size=4, max_decoding_length=48)
        )

    return max(rate(1), rate(cores))


def main(race: str) -> None:
    articles = [a for a in read_race(race)["validation"] if 270 <= len(a.passage.split()) <= 330 and a.questions]
    random.shuffle(articles)
    pairs = [(article.passage, article.questions[0].answer) for article in articles[:ROWS]]
    make_quiz(articles.pop().passage, 1)
    quiz = seconds(lambda: [make_quiz(article.passage, 5) for article in articles[-QUIZZES:]]) / QUIZZES
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    rates = {}
    for name in ("writer", "ao-gat"):
        asker = load_asker(name)
        asker.ask([("The sun rose over the quiet hills.", "the sun")], None, 1)
        rates[name] = ROWS / seconds(lambda asker=asker: asker.ask(pairs, "specific", 1))
    peer = peer_rate(pairs)
    print(f"peer: {peer:.1f} questions a second")
    for name, rate in rates.items():
        print(f"generate, {name}: {rate:.1f} a second, {rate / peer:.1f} times the peer")
    print(f"five-item quiz: {quiz:.1f} s, the peer's time for {quiz * peer:.0f} questions; peak memory {memory:.1f} GB")


if __name__ == "__main__":
    main(sys.argv[1])
