"""Question generation with a stock GPT-2 (Lopez et al. 2021): the passage, a delimiter, then the question."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoTokenizer, GPT2LMHeadModel

from .hardware import best_device, fastest_dtype
from .processing_ao_gat import AoGatProcessor, Example
from .surface import NO_SPACE_AFTER, NO_SPACE_BEFORE

DELIMITER = "\nQuestion:"
IGNORED = -100
QUESTION_PIECES = 64  # kept free for the question among GPT-2's positions
ROWS_AT_ONCE = 32


class Gpt2Prompts:
    """Writes the window and the tags that AO-GAT would get as text, with each run of tagged words in brackets."""

    def __init__(self, tokenizer: Any, processor: AoGatProcessor) -> None:
        self.tokenizer, self.processor = tokenizer, processor

    @classmethod
    def from_pretrained(cls, source: str) -> Self:
        return cls(load_tokenizer(source), AoGatProcessor.from_pretrained(source))

    def save_pretrained(self, folder: Path) -> None:
        self.tokenizer.save_pretrained(folder)
        self.processor.save_pretrained(folder)

    def text(self, example: Example) -> str:
        encoding = self.processor.encode(example)
        tagged = zip(encoding.window, encoding.inputs["tag_ids"], strict=True)
        runs = [
            (odd, " ".join(example.passage.tokens[index] for index, _ in run))
            for odd, run in groupby(tagged, key=lambda pair: pair[1] % 2)
        ]
        return " ".join(f"[ {words} ]" if odd else words for odd, words in runs) + DELIMITER

    def prompt(self, example: Example) -> list[int]:
        """Only a window of very rare words outgrows GPT-2's positions, and it loses its start."""
        ids = self.tokenizer(self.text(example), verbose=False)["input_ids"]
        return ids[QUESTION_PIECES - self.tokenizer.model_max_length :]

    def pad(self, rows: Sequence[list[int]]) -> dict[str, Tensor]:
        """Pad on the left, so that every row ends in the last column."""
        ids = pad_sequence([torch.tensor(row) for row in rows], True, padding_value=-1, padding_side="left")
        mask = ids.ne(-1).long()
        return {
            "input_ids": ids.clamp(min=0),
            "attention_mask": mask,
            "position_ids": (mask.cumsum(1) - 1).clamp(min=0),
        }

    def collate(self, examples: Sequence[Example]) -> dict[str, Any]:
        """The loss is on the questions alone, so only their columns are projected onto the vocabulary."""
        texts = [" " + " ".join((e.question or ())[: self.processor.max_question_length]) for e in examples]
        questions = [
            [*ids[: QUESTION_PIECES - 1], self.tokenizer.eos_token_id] for ids in self.tokenizer(texts)["input_ids"]
        ]
        batch = self.pad([self.prompt(example) + ids for example, ids in zip(examples, questions, strict=True)])
        labels = pad_sequence([torch.tensor([IGNORED, *ids]) for ids in questions], True, IGNORED, "left")
        return batch | {"labels": labels, "logits_to_keep": labels.size(1)}


def load_tokenizer(source: str) -> Any:
    return AutoTokenizer.from_pretrained(source, split_special_tokens=True)


class Gpt2Questions:
    """`source` is the folder or Hub id of a model that a `transformer` recipe made."""

    def __init__(self, source: str) -> None:
        device = best_device()
        self.prompts = Gpt2Prompts.from_pretrained(source)
        self.model = GPT2LMHeadModel.from_pretrained(source, dtype=fastest_dtype(device)).to(device)

    def __call__(self, examples: Sequence[Example], count: int = 1) -> list[list[tuple[str, float]]]:
        """Return `count` questions for each example, best first, each with the mean probability of its pieces."""
        prompts = [self.prompts.prompt(example) for example in examples]
        order = sorted(range(len(prompts)), key=lambda row: len(prompts[row]))
        found: dict[int, list[tuple[str, float]]] = {}
        for first in range(0, len(order), ROWS_AT_ONCE):
            rows = order[first : first + ROWS_AT_ONCE]
            written = self._search([prompts[row] for row in rows], count)
            found |= {row: written[place * count : (place + 1) * count] for place, row in enumerate(rows)}
        return [found[row] for row in range(len(prompts))]

    @torch.inference_mode()
    def _search(self, prompts: list[list[int]], count: int) -> list[tuple[str, float]]:
        batch = {name: ids.to(self.model.device) for name, ids in self.prompts.pad(prompts).items()}
        beams = max(count, self.model.generation_config.num_beams or 1, 2)  # only a beam search reports its scores
        # `generate` would read each prompt once for every beam.
        cache = self.model.transformer(**{n: ids[:, :-1] for n, ids in batch.items()}, use_cache=True).cache
        cache.batch_repeat_interleave(beams)
        output = self.model.generate(
            batch["input_ids"],
            attention_mask=batch["attention_mask"],
            cache=cache,
            num_beams=beams,
            num_return_sequences=count,
            return_dict_in_generate=True,
            output_scores=True,
        )
        written = output.sequences[:, batch["input_ids"].size(1) :]
        texts = self.prompts.tokenizer.decode(written, skip_special_tokens=True)
        return list(zip(map(join_tokens, texts), output.sequences_scores.exp().tolist(), strict=True))


def join_tokens(text: str) -> str:
    """Close up the spaces that the training questions have between their tokens."""
    joined = ""
    for before, word in pairwise(["(", *text.split()]):
        joined += word if before in NO_SPACE_AFTER or NO_SPACE_BEFORE.fullmatch(word) else f" {word}"
    return joined
