"""AO-GAT's layers other than the graph. Equation numbers are the paper's; a mask is True at real words."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .hardware import LargeLinear

IMPOSSIBLE = -1e9  # a finite minus infinity, which keeps gradients defined
UNLIKELY = 1e-20  # stands for a probability of 0, for the same reason


class BidirectionalRnn(nn.Module):
    """A stacked BiGRU or BiLSTM over right-padded rows (Eq. 2).

    Packed sequences make the backward pass several times slower on a CPU. Instead, the second direction reads each
    row reversed within its own length, so that padding comes last in both.
    """

    def __init__(self, cell: str, input_size: int, hidden_size: int, num_layers: int, dropout: float) -> None:
        super().__init__()
        sizes = [input_size] + [hidden_size] * (num_layers - 1)
        layer = nn.LSTM if cell == "lstm" else nn.GRU
        self.rightward = nn.ModuleList(layer(size, hidden_size // 2) for size in sizes)
        self.leftward = nn.ModuleList(layer(size, hidden_size // 2) for size in sizes)
        self.dropout = nn.Dropout(dropout)

    def forward(self, inputs: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Map inputs [batch, words, input] to states [batch, words, hidden] and the final state [batch, hidden]."""
        batch, length = mask.shape
        rows = torch.arange(batch, device=mask.device)
        last = mask.sum(1) - 1
        mirrored = (last - torch.arange(length, device=mask.device)[:, None]) % length
        order = (mirrored * batch + rows).flatten()

        def reverse(states: Tensor) -> Tensor:
            return states.flatten(0, 1).index_select(0, order).view(length, batch, -1)

        states = inputs.transpose(0, 1).contiguous()
        for rightward, leftward in zip(self.rightward, self.leftward, strict=True):
            states = self.dropout(states)
            right, left = rightward(states)[0], leftward(reverse(states))[0]
            states = torch.cat([right, reverse(left)], dim=-1)
        return states.transpose(0, 1).contiguous(), torch.cat([right[last, rows], left[last, rows]], dim=-1)


def attend(queries: Tensor, memory: Tensor, mask: Tensor, keys: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """Dot-product attention of queries [batch, queries, size] over memory [batch, words, size], or over its `keys`.

    Returns the contexts [batch, queries, size] and the scores before the softmax [batch, queries, words].
    """
    keys = memory if keys is None else keys
    scores = (queries @ keys.transpose(1, 2)).masked_fill(~mask[:, None], -torch.inf)
    return scores.softmax(-1).to(memory.dtype) @ memory, scores


class GatedSelfAttention(nn.Module):
    """Eq. 6 to 10."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.query = LargeLinear(size, size, bias=False)
        self.fusion_and_gate = LargeLinear(2 * size, 2 * size)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """states: [batch, words, size]"""
        matched, _ = attend(self.query(states), states, mask)
        fusion, gate = self.fusion_and_gate(torch.cat([states, matched], dim=-1)).chunk(2, dim=-1)
        return states + gate.sigmoid() * (fusion.tanh() - states)


class PassageAnswerUnion(nn.Module):
    """Eq. 11, where each passage word first attends over the answer, since their lengths differ.

    `padded` is AG-GCN's way instead: the answer is padded with zeros, or cut, to the passage's length.
    """

    def __init__(self, size: int, padded: bool = False) -> None:
        super().__init__()
        self.padded = padded
        self.union = LargeLinear(3 * size, size)

    def forward(self, passage: Tensor, answer: Tensor, answer_mask: Tensor) -> Tensor:
        """passage: [batch, words, size]; answer: [batch, answer words, size]"""
        if self.padded:
            aligned = functional.pad(answer * answer_mask[..., None], (0, 0, 0, passage.size(1) - answer.size(1)))
        else:
            aligned, _ = attend(passage * passage.size(-1) ** -0.5, answer, answer_mask)
        return self.union(torch.cat([passage, aligned, passage * aligned], dim=-1))


def maxout_pointer(
    vocabulary_logits: Tensor, scores: Tensor, copy_ids: Tensor, gate: Tensor, width: int, only: Tensor | None = None
) -> Tensor:
    """Mix generating with copying (Eq. 17 to 19) into log-probabilities [rows, width].

    A repeated word keeps its largest score, and the softmax runs over distinct words, so that the result sums to 1.

    Args:
        vocabulary_logits: [rows, vocabulary]
        scores: [rows, words], attention before the softmax; minus infinity at padding
        copy_ids: [rows, words], the output id of each passage word
        gate: [rows, 1], the logit of generating
        only: [rows, 1]; return just these ids' column, which is all that a plain loss needs
    """
    scores, places = scores.float().clamp(min=IMPOSSIBLE), _word_places(copy_ids, width)
    best = torch.full_like(scores, IMPOSSIBLE).scatter_reduce(1, places, scores, "amax")
    return _mix(vocabulary_logits, best.log_softmax(-1), copy_ids, places, gate, width, only)


def summed_pointer(
    vocabulary_logits: Tensor, scores: Tensor, copy_ids: Tensor, gate: Tensor, width: int, only: Tensor | None = None
) -> Tensor:
    """Like `maxout_pointer`, but a repeated word gets the sum of its attention (See et al. 2017)."""
    attention, places = scores.float().softmax(-1), _word_places(copy_ids, width)
    summed = torch.zeros_like(attention).scatter_add(1, places, attention)
    return _mix(vocabulary_logits, summed.clamp(min=UNLIKELY).log(), copy_ids, places, gate, width, only)


def _word_places(copy_ids: Tensor, width: int) -> Tensor:
    """Return, for each word [rows, words], the position of the one occurrence that stands for all of that word's."""
    positions = torch.arange(copy_ids.size(1), dtype=torch.int32, device=copy_ids.device).expand_as(copy_ids)
    return positions.new_empty(len(copy_ids), width).scatter_(1, copy_ids, positions).gather(1, copy_ids).long()


def _mix(
    logits: Tensor, copied: Tensor, copy_ids: Tensor, places: Tensor, gate: Tensor, width: int, only: Tensor | None
) -> Tensor:
    """`copied` [rows, words] holds each word's log-probability at its place. Only those few columns need mixing."""
    generated, size = logits.float().log_softmax(-1), logits.size(-1)
    generating, copying = functional.logsigmoid(gate.float()), functional.logsigmoid(-gate.float())

    def mixed(ids: Tensor, from_passage: Tensor) -> Tensor:
        from_vocabulary = generated.gather(1, ids.clamp(max=size - 1)).masked_fill(ids >= size, IMPOSSIBLE)
        return torch.logaddexp(from_vocabulary + generating, from_passage + copying)

    # A word's other occurrences go to a spare column, so that its gradient is counted once.
    columns = copy_ids.masked_fill(places != torch.arange(places.size(1), device=places.device), width)
    if only is not None:
        return mixed(only, copied.masked_fill(columns != only, IMPOSSIBLE).amax(1, keepdim=True))
    everything = torch.cat([generated, generated.new_full((len(generated), width + 1 - size), IMPOSSIBLE)], dim=1)
    return everything.add_(generating).scatter_(1, columns, mixed(copy_ids, copied))[:, :width]
