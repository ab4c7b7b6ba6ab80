"""What AO-GAT saw and did while it wrote one question."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

from race4qg_hf.errors import UserError
from race4qg_hf.inputs.passage import check_passage, clean_passage
from race4qg_hf.quiz.writers import load_asker

if TYPE_CHECKING:
    from race4qg_hf.quiz.ao_gat_asker import AoGatAsker


@dataclass(frozen=True)
class Node:
    """A passage word. Its three attentions have one weight for each head of the graph layer."""

    text: str
    tagged: bool  # as like a word of the answer
    in_key_sentence: bool
    head: int  # an index into the nodes, or -1. A root's head is the root before it, if the graph joins them.
    relation: str
    to_itself: list[float]
    to_head: list[float]
    from_head: list[float]


@dataclass(frozen=True)
class Step:
    """A word of the question."""

    text: str
    copied: float  # the share of its probability that came from the pointer
    source: int | None  # the node with this word that the decoder attended to most


@dataclass(frozen=True)
class Explanation:
    question: str
    steps: list[Step]
    nodes: list[Node]
    sentences: list[range]  # of nodes
    passage_tokens: int  # more than the nodes, if the passage was narrowed to the model's window


def explain(passage: str, answer: str, kind: str = "specific") -> Explanation:
    """Have the bundled model write a question, and read its tags and attention off it."""
    passage = clean_passage(passage)
    check_passage(passage)
    if not answer.strip():
        raise UserError("The answer is empty; type the words that the question should ask for.")
    import torch

    pipeline = cast("AoGatAsker", load_asker("ao-gat")).pipeline
    network, processor = pipeline.model, pipeline.processor
    [example] = processor.read([{"passage": passage, "answer": answer, "kind": kind}])
    encoding = processor.encode(example)
    inputs = processor.pad([encoding]).to(network.device)
    with torch.inference_mode():
        sequence = network.generate(**inputs)
        attention = network.encoder(**inputs).graph_attentions[:, 0].transpose(0, 1).tolist()
        steps = [
            Step(word, copied, source)
            for output_id, copied, source in _pointer_use(network, inputs, sequence)
            for word in processor.output_words([output_id], encoding)
        ]
    parse, window = example.passage, encoding.window
    nodes = [
        Node(parse.tokens[index], tag % 2 == 1, tag >= 2, head, parse.relations[index], *weights)
        for index, tag, head, weights in zip(
            window, encoding.inputs["tag_ids"], encoding.inputs["heads"], attention, strict=True
        )
    ]
    sentences = [range(s.start - window.start, s.stop - window.start) for s in parse.sentences if s.start in window]
    return Explanation(processor.decode(sequence[0], example, encoding), steps, nodes, sentences, len(parse.tokens))


def _pointer_use(network: Any, inputs: Any, sequence: Any) -> list[tuple[int, float, int | None]]:
    """Run the decoder over its own output again, for each word's id, copied share and source."""
    import torch

    from race4qg_hf.models.layers import maxout_pointer

    gates = []
    with network.gate.register_forward_hook(lambda _module, _inputs, gate: gates.append(gate[0])):
        output = network(**inputs, decoder_input_ids=sequence[:, :-1], output_attentions=True)
    written, total, attention = sequence[0, 1:, None], output.logits[0], output.cross_attentions[0]
    copy_ids = inputs["copy_ids"].expand_as(attention)
    # With a vocabulary of only the padding id, the mixture gives every real word its pointer term alone.
    pointer = maxout_pointer(torch.zeros_like(gates[0]), attention.log(), copy_ids, gates[0], total.size(-1))
    shares = (pointer - total).gather(1, written).exp()[:, 0]
    weights, sources = attention.masked_fill(copy_ids != written, -1).max(1)
    return [
        (int(output_id), float(share), int(source) if weight >= 0 else None)
        for output_id, share, weight, source in zip(written, shares, weights, sources, strict=True)
    ]
