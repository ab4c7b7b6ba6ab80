"""Questions without an answer: one for each five-sentence group of an article."""

from itertools import pairwise
from typing import Any

import torch
from transformers import MarianMTModel, PreTrainedTokenizerFast

from race4qg_hf.bundled import checkpoint_path
from race4qg_hf.errors import UserError
from race4qg_hf.models.evidence_query import plain_words
from race4qg_hf.models.hardware import best_device
from race4qg_hf.models.parsing import Parser, Span
from race4qg_hf.models.pipeline_extractor import TOP_SENTENCES
from race4qg_hf.saved_models import check_model_type

MODEL_TYPE = "marian"
CANDIDATES = 8  # for each group, so that a question already asked can give way


class SqGenerator:
    """`source` is the folder or Hub id of a model that a generator recipe made."""

    def __init__(self, source: str) -> None:
        check_model_type(source, MODEL_TYPE, "a sentences-to-question model", "generator-small")
        self.tokenizer = PreTrainedTokenizerFast.from_pretrained(source)
        self.model = MarianMTModel.from_pretrained(source, dtype=torch.float32).to(best_device())
        self.parser = Parser(checkpoint_path("parser"))

    def ask_about(self, passage: str, count: int) -> list[dict[str, Any]]:
        """Return different questions in passage order, each with the `start` and `end` of the sentences behind it.

        There are fewer than `count` only if the passage has too few groups, or the model too few questions.
        """
        [sentences] = self.parser.sentence_spans([passage])
        if not sentences:
            raise UserError("The text is empty; give at least one English sentence.")
        asked: dict[tuple[str, ...], dict[str, Any]] = {}
        for group in sentence_groups(len(sentences), count):
            start, end = self._readable(passage, sentences[group.start : group.stop])
            for question in self._candidates(passage[start:end]):
                if (words := tuple(plain_words(question))) and words not in asked:
                    asked[words] = {"question": question, "start": start, "end": end}
                    break
        return list(asked.values())

    def _readable(self, passage: str, sentences: list[Span]) -> Span:
        """Drop sentences from the end until the rest fit the model's input, so that the offsets say what it read."""
        start = sentences[0][0]
        for _, end in reversed(sentences):
            if len(self.tokenizer(passage[start:end], verbose=False)["input_ids"]) <= self.tokenizer.model_max_length:
                break
        return start, end

    @torch.inference_mode()
    def _candidates(self, text: str) -> list[str]:
        inputs = self.tokenizer(text, truncation=True, return_tensors="pt").to(self.model.device)
        sequences = self.model.generate(**inputs, num_beams=CANDIDATES, num_return_sequences=CANDIDATES)
        # A question that reached the length limit is cut off, so it comes last.
        sequences = sorted(sequences.tolist(), key=lambda ids: self.tokenizer.eos_token_id not in ids)
        questions = (text.strip() for text in self.tokenizer.decode(sequences, skip_special_tokens=True))
        return [question[:1].upper() + question[1:] for question in questions]


def sentence_groups(sentences: int, count: int) -> list[range]:
    """Spread up to `count` different runs of five sentences evenly. They overlap only where the text is short."""
    size = min(TOP_SENTENCES, sentences)
    count = min(count, sentences - size + 1)
    if count * size > sentences and count > 1:
        starts = [index * (sentences - size) // (count - 1) for index in range(count)]
    else:  # the middle of each of `count` equal parts
        edges = [index * sentences // count for index in range(count + 1)] if count > 0 else []
        starts = [(first + end - size) // 2 for first, end in pairwise(edges)]
    return [range(start, start + size) for start in starts]
