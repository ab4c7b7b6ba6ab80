"""The answer-oriented graph and the layers over it (section 3.2.2 of the AO-GAT paper)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional


def answer_oriented_heads(
    heads: Sequence[int], sentences: Sequence[range], tags: Sequence[int], tagged_trees_only: bool = False
) -> list[int]:
    """Join the trees of adjacent sentences that both hold a tagged word, and index from the first sentence.

    The later root takes the earlier root as its head, so the whole graph stays one head per word. With
    `tagged_trees_only`, the words of other sentences have no edges.
    """
    offset = sentences[0].start
    joined: list[int] = []
    earlier_root = -1
    for sentence in sentences:
        tagged = any(tags[sentence.start : sentence.stop])
        tree = heads[sentence.start : sentence.stop] if tagged or not tagged_trees_only else [-1] * len(sentence)
        joined += [head - offset if head >= 0 else earlier_root if tagged else -1 for head in tree]
        earlier_root = sentence.start + tree.index(-1) - offset if tagged else -1
    return joined


def _edges(heads: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Number a batch's words. Return them, their heads, and which have none and so stand as their own."""
    words = torch.arange(heads.numel(), device=heads.device)
    headless = heads.flatten() < 0
    return words, torch.where(headless, words, words - words % heads.size(1) + heads.flatten()), headless


class GraphAttention(nn.Module):
    """Multi-head attention over each word's neighbours and itself (Eq. 3 and 5, heads concatenated)."""

    def __init__(self, input_size: int, num_heads: int, head_size: int) -> None:
        super().__init__()
        self.num_heads = num_heads
        self.transform = nn.Linear(input_size, num_heads * head_size, bias=False)
        self.node_weight = nn.Parameter(torch.empty(num_heads, head_size))
        self.neighbour_weight = nn.Parameter(torch.empty(num_heads, head_size))
        self.activation = nn.PReLU()

    def forward(self, embeddings: Tensor, heads: Tensor) -> tuple[Tensor, Tensor]:
        """
        Args:
            embeddings: [batch, words, input]
            heads: [batch, words], -1 for none

        Returns:
            The graph embeddings [batch, words, heads * head], and the attention [3, batch, words, heads] that each
            word pays to itself, pays to its head, and gets from its head.
        """
        batch, length = heads.shape
        values = self.transform(embeddings).view(batch * length, self.num_heads, -1)
        words, governors, headless = _edges(heads)
        nodes, neighbours = torch.cat([words, words, governors]), torch.cat([words, governors, words])
        absent = torch.cat([torch.zeros_like(headless), headless, headless])

        as_node, as_neighbour = ((values * weight).sum(-1) for weight in (self.node_weight, self.neighbour_weight))
        scores = self.activation(as_node.index_select(0, nodes) + as_neighbour.index_select(0, neighbours)).float()
        scores = scores.masked_fill(absent[:, None], -torch.inf)
        empty = scores.new_zeros(len(words), self.num_heads)
        largest = empty.scatter_reduce(0, nodes[:, None].expand_as(scores), scores.detach(), "amax", include_self=False)
        weights = (scores - largest[nodes]).exp()
        attention = weights / empty.index_add(0, nodes, weights).index_select(0, nodes)

        own, upward, downward = attention.to(values.dtype).view(3, -1, self.num_heads, 1)
        mixed = (own * values + upward * values.index_select(0, governors)).index_add(0, governors, downward * values)
        return mixed.sigmoid().view(batch, length, -1), attention.view(3, batch, length, -1)


class GraphConvolution(nn.Module):
    """Two layers, each the ReLU of a linear map's mean over a word and its neighbours (Zhang et al. 2018).

    The mean is normalised first. Without that, a high learning rate leaves most units at zero for every word.
    """

    def __init__(self, input_size: int, size: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList([nn.Linear(input_size, size), nn.Linear(size, size)])

    def forward(self, embeddings: Tensor, heads: Tensor) -> tuple[Tensor, None]:
        """Take and return what `GraphAttention` does, with no attention."""
        _, governors, headless = _edges(heads)
        linked = (~headless)[:, None].float()
        degrees = (1 + linked).index_add(0, governors, linked)
        states = embeddings.flatten(0, 1)
        for layer in self.layers:
            values = layer(states).float()
            summed = (values + linked * values.index_select(0, governors)).index_add(0, governors, linked * values)
            states = functional.layer_norm(summed / degrees, summed.shape[1:]).relu()
        return states.view(*heads.shape, -1), None
