"""The two parts that make Sun et al.'s (2018) pointer-generator answer-focused and position-aware."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn


class AnswerDistance(nn.Module):
    """Embeds each word's distance to the nearest tagged word. With none tagged, every word is at the limit."""

    def __init__(self, limit: int, size: int) -> None:
        super().__init__()
        self.limit = limit
        self.embedding = nn.Embedding(limit + 1, size)

    def distances(self, tagged: Tensor) -> Tensor:
        """tagged: [batch, words]"""
        places = torch.arange(tagged.size(1), device=tagged.device)

        def since_last(marks: Tensor) -> Tensor:
            return places - torch.where(marks, places, -self.limit).cummax(1).values

        return torch.minimum(since_last(tagged), since_last(tagged.flip(1)).flip(1)).clamp(max=self.limit)

    def forward(self, tagged: Tensor) -> Tensor:
        return self.embedding(self.distances(tagged))


def tagged_mean(states: Tensor, tagged: Tensor) -> Tensor:
    """Stand for the answer by its tagged words' states [batch, words, size], since it has no one starting place."""
    return (states * tagged[..., None]).sum(1) / tagged.sum(1, keepdim=True).clamp(min=1)


class QuestionWords(nn.Module):
    """A distribution over the question words alone, which a three-way gate mixes with generating and copying."""

    def __init__(self, input_size: int, word_ids: Sequence[int]) -> None:
        super().__init__()
        self.word_ids = list(word_ids)
        self.output = nn.Linear(input_size, len(word_ids))

    def forward(self, inputs: Tensor, vocabulary_logits: Tensor, gate: Tensor) -> tuple[Tensor, Tensor]:
        """Fold the question words into the vocabulary, which leaves the two-way choice that the pointers take.

        Args:
            inputs: [rows, input]
            vocabulary_logits: [rows, vocabulary]
            gate: [rows, 3], the logits of the vocabulary, a question word and copying

        Returns:
            The logits of generating each word [rows, vocabulary], and that of generating at all [rows, 1].
        """
        vocabulary, question_word, copying = gate.float().split(1, dim=-1)
        ids = torch.tensor(self.word_ids, device=gate.device)
        logits = vocabulary_logits.float().log_softmax(-1) + vocabulary
        both = torch.logaddexp(logits[:, ids], self.output(inputs).float().log_softmax(-1) + question_word)
        return logits.index_copy(1, ids, both), torch.logaddexp(vocabulary, question_word) - copying
