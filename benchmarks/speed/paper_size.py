"""AO-GAT at its paper's size, untrained, on parsed RACE4QG examples, on one thread, in CPU time."""

import random
import time
from functools import partial
from typing import Any

from race4qg_hf import checkpoint_path

from .figures import Figure, Ratio
from .machine import has_bfloat16, matrix_speed
from .measuring import peak_memory, seconds
from .workload import Workload

REFERENCE_SPEED = 93  # GFLOP/s; rates are scaled to a core this fast
BEAMS, STEPS, SEARCH_BATCH = 10, 14, 8
GROUPED_BATCHES = 50  # the trainer sorts this many batches' examples by length


def search(workload: Workload) -> list[Figure]:
    model, processor = _untrained()
    examples = sorted(_examples(workload, processor, workload.size.rows), key=lambda found: len(found.passage.tokens))

    def write(examples: list[Any]) -> None:
        for first in range(0, len(examples), SEARCH_BATCH):
            inputs = processor.pad([processor.encode(example) for example in examples[first : first + SEARCH_BATCH]])
            del inputs["labels"]
            written = model.generate(**inputs, num_beams=BEAMS, max_new_tokens=STEPS)
            assert written.size(1) == 1 + STEPS, "an untrained model should never end a whole batch early"

    model.eval()
    speed = matrix_speed()
    write(examples[-2:])
    rate = len(examples) / seconds(write, examples, clock=time.process_time)
    return [_figure(f"Paper-size AO-GAT, beam {BEAMS}, {STEPS} steps", "questions", rate, speed, at_least=6)]


def training(workload: Workload) -> list[Figure]:
    import torch

    from race4qg_hf.training.trainer import LengthSampler, keep_freed_memory

    keep_freed_memory()  # as `race4qg train` does
    (model, processor), size = _untrained(), workload.size
    examples = _examples(workload, processor, GROUPED_BATCHES * size.batch)
    order = [examples[index] for index in LengthSampler(list(map(processor.cost, examples)), size.batch, seed=0)]
    batches = [order[first : first + size.batch] for first in range(0, len(order), size.batch)]
    batches.sort(key=lambda batch: sum(map(processor.cost, batch)))
    # The middle batch of each equal share, from the shortest to the longest, stands for an epoch.
    timed = [batches[len(batches) * (2 * share + 1) // (2 * size.timed_batches)] for share in range(size.timed_batches)]
    optimizer = torch.optim.SGD(model.train().parameters(), lr=0.01, momentum=0.8)

    def train(batches: list[list[Any]], precision: str) -> None:
        for batch in batches:
            with torch.autocast("cpu", torch.bfloat16, enabled=precision == "bfloat16"):
                loss = model(**processor.pad([processor.encode(example) for example in batch])).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 5.0)
            optimizer.step()
            optimizer.zero_grad()

    def figure(precision: str, **bound: float) -> Figure:
        rate = size.batch * len(timed) / seconds(partial(train, timed, precision), clock=time.process_time)
        return _figure(f"Paper-size training, {precision}", "examples", rate, speed, **bound)

    speed = matrix_speed()
    train(batches[-1:], "float32")  # warms up, and sets the peak memory
    return [figure("float32", at_least=4), *([figure("bfloat16")] if has_bfloat16() else [])]


def _untrained() -> tuple[Any, Any]:
    from race4qg_hf import AoGatConfig, AoGatForQuestionGeneration, AoGatProcessor

    config, bundled = AoGatConfig(), AoGatProcessor.from_pretrained(checkpoint_path("ao-gat"))
    processor = AoGatProcessor(bundled.vocabulary, bundled.tagger, bundled.parser, config.decoder_vocab_size)
    return AoGatForQuestionGeneration(config), processor


def _examples(workload: Workload, processor: Any, count: int) -> list[Any]:
    """Return the same examples in every run, so that their parses come from the cache."""
    from race4qg_hf.data.samples import parse_samples, race_samples

    return parse_samples(random.Random(0).sample(race_samples(workload.train), count), processor.parser)


def _figure(work: str, unit: str, rate: float, speed: float, **bound: float) -> Figure:
    scaled = Ratio(rate * REFERENCE_SPEED / speed, f"per {REFERENCE_SPEED} GFLOP/s", **bound)
    return Figure(work, f"{rate:.1f} {unit} a CPU-second at {speed:.0f} GFLOP/s", scaled, peak_memory())
