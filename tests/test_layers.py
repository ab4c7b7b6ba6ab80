"""Each equation against a slow, plain version. Sizes are unequal and rows are padded on purpose."""

import math

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from race4qg_hf.models.graph import GraphAttention, answer_oriented_heads
from race4qg_hf.models.hardware import large_linear
from race4qg_hf.models.layers import (
    BidirectionalRnn,
    GatedSelfAttention,
    PassageAnswerUnion,
    maxout_pointer,
    summed_pointer,
)

LENGTHS = [7, 3, 5]
MASK = torch.arange(7) < torch.tensor(LENGTHS)[:, None]
HEADS = torch.tensor([[1, -1, 1, 2, 5, 1, -1], [2, 2, -1, -1, -1, -1, -1], [-1, 0, 0, 0, 3, -1, -1]])


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def randomised(layer):
    for weight in layer.parameters():
        nn.init.uniform_(weight, -0.7, 0.7)
    return layer.eval()


def test_graph_attention_equals_a_loop_over_neighbours():
    layer = randomised(GraphAttention(5, 3, 2))
    embeddings = torch.randn(3, 7, 5)
    output, _ = layer(embeddings, HEADS)
    for row, length in enumerate(LENGTHS):
        values = (embeddings[row] @ layer.transform.weight.T).view(7, 3, 2)
        for i in range(length):
            neighbours = [j for j in range(length) if j == i or HEADS[row, i] == j or HEADS[row, j] == i]
            expected = []
            for k in range(3):
                weight = torch.cat([layer.node_weight[k], layer.neighbour_weight[k]])
                scores = torch.stack([weight @ torch.cat([values[i, k], values[j, k]]) for j in neighbours])
                attention = torch.where(scores > 0, scores, layer.activation.weight * scores).softmax(0)
                expected.append(torch.sigmoid(attention @ values[neighbours, k]))
            assert_close(output[row, i], torch.cat(expected))


def test_a_node_changes_with_its_neighbours_only():
    layer = randomised(GraphAttention(5, 3, 2))
    embeddings = torch.randn(3, 7, 5)
    changed = embeddings.clone()
    changed[0, 2] += 1
    moved = (layer(embeddings, HEADS)[0] - layer(changed, HEADS)[0]).abs().sum(-1) > 0
    assert moved.nonzero().tolist() == [[0, 1], [0, 2], [0, 3]]


def test_only_adjacent_tagged_sentences_are_joined():
    heads = [1, -1, -1, 2, 5, -1, -1, 6, -1]
    sentences = [range(0, 2), range(2, 4), range(4, 6), range(6, 8), range(8, 9)]
    tags = [1, 0, 0, 1, 0, 0, 1, 0, 1]
    assert answer_oriented_heads(heads, sentences, tags) == [1, -1, 1, 2, 5, -1, -1, 6, 6]
    assert answer_oriented_heads(heads, sentences[1:], tags) == [-1, 0, 3, -1, -1, 4, 4]


def test_gru_equals_torchs_bidirectional_one_on_unpadded_rows():
    layer = randomised(BidirectionalRnn("gru", 5, 6, 2, dropout=0.3))
    plain = nn.GRU(5, 3, num_layers=2, bidirectional=True)
    plain.load_state_dict(
        {
            name.replace("l0", f"l{depth}") + suffix: weight
            for grus, suffix in ((layer.rightward, ""), (layer.leftward, "_reverse"))
            for depth, gru in enumerate(grus)
            for name, weight in gru.state_dict().items()
        }
    )
    inputs = torch.randn(3, 7, 5)
    states, final = layer(inputs, MASK)
    for row, length in enumerate(LENGTHS):
        expected, last = plain(inputs[row, :length])
        assert_close(states[row, :length], expected)
        assert_close(final[row], last[-2:].flatten())


def test_gated_self_attention_equals_its_equations():
    layer = randomised(GatedSelfAttention(5))
    states = torch.randn(3, 7, 5)
    output = layer(states, MASK)
    for row, length in enumerate(LENGTHS):
        passage = states[row, :length]
        for t, word in enumerate(passage):
            matched = (passage @ layer.query.weight @ word).softmax(0) @ passage
            both = layer.fusion_and_gate(torch.cat([word, matched]))
            fusion, gate = both[:5].tanh(), both[5:].sigmoid()
            assert_close(output[row, t], gate * fusion + (1 - gate) * word)


def test_union_equals_its_equation():
    layer = randomised(PassageAnswerUnion(5))
    passage, answer = torch.randn(3, 4, 5), torch.randn(3, 7, 5)
    output = layer(passage, answer, MASK)
    for row, length in enumerate(LENGTHS):
        for t, word in enumerate(passage[row]):
            aligned = (answer[row, :length] @ word / math.sqrt(5)).softmax(0) @ answer[row, :length]
            assert_close(output[row, t], layer.union(torch.cat([word, aligned, word * aligned])))


def test_maxout_pointer_equals_its_equations_and_sums_to_one():
    logits, gate = torch.randn(3, 5), torch.randn(3, 1)
    scores = torch.randn(3, 7).masked_fill(~MASK, -torch.inf)
    copy_ids = torch.tensor([[4, 5, 4, 6, 5, 5, 1], [2, 2, 5, 0, 0, 0, 0], [5, 6, 7, 3, 7, 0, 0]])
    probabilities = maxout_pointer(logits, scores, copy_ids, gate, width=9).exp()
    assert_close(probabilities.sum(-1), torch.ones(3))
    for row, length in enumerate(LENGTHS):
        words = copy_ids[row, :length].unique()
        best = torch.stack([scores[row, :length][copy_ids[row, :length] == word].max() for word in words])
        expected = torch.zeros(9)
        expected[:5] = gate[row].sigmoid() * logits[row].softmax(0)
        expected[words] += (1 - gate[row].sigmoid()) * best.softmax(0)
        assert_close(probabilities[row], expected)


@pytest.mark.parametrize(("pointer", "reduce"), [(maxout_pointer, torch.amax), (summed_pointer, torch.logsumexp)])
@pytest.mark.parametrize("whole", [True, False])
def test_a_pointers_gradient_counts_a_repeated_word_once(pointer, reduce, whole):
    inputs = logits, scores, gate = [torch.randn(3, size, requires_grad=True) for size in (5, 7, 1)]
    copy_ids = torch.tensor([[4, 5, 4, 6, 5, 5, 1], [2, 2, 5, 0, 0, 0, 0], [5, 6, 7, 3, 7, 0, 0]])
    wanted = torch.tensor([[5], [2], [1]])  # only copied, both, and only generated
    arguments = logits, scores.masked_fill(~MASK, -torch.inf), copy_ids, gate, 9
    found = pointer(*arguments).gather(1, wanted) if whole else pointer(*arguments, only=wanted)
    pooled = reduce(
        torch.where((copy_ids[:, None] == torch.arange(9)[:, None]) & MASK[:, None], scores[:, None], -99), 2
    )
    mixed = gate.sigmoid() * nn.functional.pad(logits.softmax(1), (0, 4)) + (-gate).sigmoid() * pooled.softmax(1)
    expected = mixed.gather(1, wanted).log()
    assert_close(found, expected)
    assert_close(torch.autograd.grad(found.sum(), inputs), torch.autograd.grad(expected.sum(), inputs))


def test_the_large_linear_layer_equals_the_plain_one_and_follows_autocast():
    inputs = states, weight, bias = [torch.randn(shape, requires_grad=True) for shape in ((7, 3, 5), (9, 5), (9,))]
    found, expected = (f(states.transpose(0, 1), weight, bias).sin() for f in (large_linear, nn.functional.linear))
    assert_close(found, expected)
    assert_close(torch.autograd.grad(found.sum(), inputs), torch.autograd.grad(expected.sum(), inputs))
    with torch.autocast("cpu", torch.bfloat16):
        assert large_linear(*inputs).dtype == torch.bfloat16
