"""AO-GAT's layers other than the graph. Equation numbers are the paper's; a mask is True at real words."""

import torch
from torch import Tensor, nn
from torch.nn import functional

IMPOSSIBLE = -1e9  # a finite minus infinity, which keeps gradients defined


class BidirectionalGru(nn.Module):
    """A stacked BiGRU over right-padded rows (Eq. 2).

    Packed sequences make the backward pass several times slower on a CPU. Instead, the second direction reads each
    row reversed within its own length, so that padding comes last in both.
    """

    def __init__(self, input_size: int, hidden_size: int, num_layers: int, dropout: float) -> None:
        super().__init__()
        sizes = [input_size] + [hidden_size] * (num_layers - 1)
        self.rightward = nn.ModuleList(nn.GRU(size, hidden_size // 2) for size in sizes)
        self.leftward = nn.ModuleList(nn.GRU(size, hidden_size // 2) for size in sizes)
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


def attend(queries: Tensor, memory: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """Dot-product attention of queries [batch, queries, size] over memory [batch, words, size].

    Returns the contexts [batch, queries, size] and the scores before the softmax [batch, queries, words].
    """
    scores = (queries @ memory.transpose(1, 2)).masked_fill(~mask[:, None], -torch.inf)
    return scores.softmax(-1).to(memory.dtype) @ memory, scores


class GatedSelfAttention(nn.Module):
    """Eq. 6 to 10."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.query = nn.Linear(size, size, bias=False)
        self.fusion_and_gate = nn.Linear(2 * size, 2 * size)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """states: [batch, words, size]"""
        matched, _ = attend(self.query(states), states, mask)
        fusion, gate = self.fusion_and_gate(torch.cat([states, matched], dim=-1)).chunk(2, dim=-1)
        return states + gate.sigmoid() * (fusion.tanh() - states)


class PassageAnswerUnion(nn.Module):
    """Eq. 11, where each passage word first attends over the answer, since their lengths differ."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.union = nn.Linear(3 * size, size)

    def forward(self, passage: Tensor, answer: Tensor, answer_mask: Tensor) -> Tensor:
        """passage: [batch, words, size]; answer: [batch, answer words, size]"""
        aligned, _ = attend(passage * passage.size(-1) ** -0.5, answer, answer_mask)
        return self.union(torch.cat([passage, aligned, passage * aligned], dim=-1))


def maxout_pointer(vocabulary_logits: Tensor, scores: Tensor, copy_ids: Tensor, gate: Tensor, width: int) -> Tensor:
    """Mix generating with copying (Eq. 17 to 19) into log-probabilities [rows, width].

    A repeated word keeps its largest score, and the softmax runs over distinct words, so that the result sums to 1.

    Args:
        vocabulary_logits: [rows, vocabulary]
        scores: [rows, words], attention before the softmax; minus infinity at padding
        copy_ids: [rows, words], the output id of each passage word
        gate: [rows, 1], the logit of generating
    """
    gate, scores = gate.float(), scores.float().clamp(min=IMPOSSIBLE)
    generated = vocabulary_logits.float().log_softmax(-1) + functional.logsigmoid(gate)
    generated = functional.pad(generated, (0, width - generated.size(-1)), value=IMPOSSIBLE)
    best = scores.new_full((len(scores), width), IMPOSSIBLE).scatter_reduce(1, copy_ids, scores, "amax")
    return torch.logaddexp(generated, best.log_softmax(-1) + functional.logsigmoid(-gate))
