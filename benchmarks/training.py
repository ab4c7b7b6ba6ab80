"""Time AO-GAT at its paper's size, in float32 on one thread, on real RACE4QG examples.

python benchmarks/training.py RACE.tar.gz
"""

import random
import resource
import sys
import time
from pathlib import Path

import torch

from race4qg_hf import AoGatConfig, AoGatForQuestionGeneration, AoGatProcessor, checkpoint_path
from race4qg_hf.data.race import read_race
from race4qg_hf.data.samples import parse_samples, race_samples
from race4qg_hf.training.trainer import LengthSampler, keep_freed_memory

BATCH, TIMED_BATCHES, POOL = 45, 8, 2250
REFERENCE_SPEED = 93  # GFLOP/s; rates are scaled to a core this fast


def matrix_speed() -> float:
    matrix, times = torch.randn(2048, 2048), []
    for _ in range(8):
        start = time.process_time()
        matrix @ matrix
        times.append(time.process_time() - start)
    return 2 * 2048**3 / min(times) / 1e9


def main(race: str) -> None:
    torch.set_num_threads(1)
    keep_freed_memory()  # as `race4qg train` does
    config, bundled = AoGatConfig(), AoGatProcessor.from_pretrained(Path(checkpoint_path("ao-gat")))
    processor = AoGatProcessor(bundled.vocabulary, bundled.tagger, bundled.parser, config.decoder_vocab_size)
    samples = random.Random(0).sample(race_samples(read_race(race)["train"]), POOL)
    examples = parse_samples(samples, processor.parser)
    order = list(LengthSampler([processor.cost(example) for example in examples], BATCH, seed=0))
    batches = [[examples[index] for index in order[first : first + BATCH]] for first in range(0, POOL, BATCH)]
    model = AoGatForQuestionGeneration(config).train()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.8)

    def step(batch: list) -> None:
        model(**processor.pad([processor.encode(example) for example in batch])).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 5.0)
        optimizer.step()
        optimizer.zero_grad()

    step(max(batches, key=lambda batch: sum(map(processor.cost, batch))))  # warms up, and sets the peak memory
    speed, start = matrix_speed(), time.process_time()
    for batch in batches[:TIMED_BATCHES]:
        step(batch)
    rate = BATCH * TIMED_BATCHES / (time.process_time() - start)
    print(f"matrix speed: {speed:.0f} GFLOP/s")
    print(f"examples a CPU-second: {rate:.2f}; per {REFERENCE_SPEED} GFLOP/s: {rate * REFERENCE_SPEED / speed:.2f}")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")


if __name__ == "__main__":
    main(sys.argv[1])
