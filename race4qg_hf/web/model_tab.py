"""The researcher's tab: one generation by AO-GAT, drawn as HTML and SVG."""

from html import escape
from itertools import accumulate
from statistics import mean

import gradio as gr

from race4qg_hf.errors import UserError
from race4qg_hf.quiz import explaining
from race4qg_hf.quiz.explaining import Explanation, Node
from race4qg_hf.web.actions import MODELS
from race4qg_hf.web.parts import example_passage, notice

MOSTLY = 0.5  # a word counts as copied if the pointer gave it more than this share
LETTER, GAP, LEVEL, THICKEST = 8, 22, 20, 9  # pixels


def add_model_tab() -> None:
    with gr.Row():
        passage = gr.Textbox(example_passage(), label="Passage", lines=8, max_lines=8, autoscroll=False, scale=2)
        with gr.Column():
            answer = gr.Textbox("Seawater had flooded the cellar.", label="Answer", max_lines=1)
            kind = gr.Radio(["specific", "general"], value="specific", label="Kind of question")
            show = gr.Button("Write a question and show how", variant="primary")
    drawing = gr.HTML(elem_id="explanation", min_height=120)
    gr.on([show.click, answer.submit], _explain, [passage, answer, kind], drawing, api_visibility="private")


def _explain(passage: str, answer: str, kind: str) -> str:
    try:
        with MODELS:
            return draw(explaining.explain(passage, answer, kind))
    except UserError as error:
        return notice(error)


def draw(found: Explanation) -> str:
    steps = "".join(
        f'<span class="step{" copied" * (step.copied > MOSTLY)}">{escape(step.text)}'
        f"<small>{step.copied:.0%}</small></span>"
        for step in found.steps
    )
    sources = {step.source for step in found.steps if step.copied > MOSTLY}
    words = " ".join(
        f'<span class="{_classes(node)}{" copied" * (index in sources)}">{escape(node.text)}</span>'
        for index, node in enumerate(found.nodes)
    )
    graphs = "".join(
        f"<details{' open' * any(found.nodes[index].in_key_sentence for index in sentence)}>"
        f"<summary>{escape(' '.join(found.nodes[index].text for index in sentence))}</summary>"
        f'<div class="graph">{_graph(found.nodes, sentence)}</div></details>'
        for sentence in found.sentences
    )
    return (
        f"<h2>{escape(found.question)}</h2>"
        "<h3>Copied words</h3><p>Under each word is the share of its probability that came from the pointer.</p>"
        f"<div>{steps}</div>"
        f"<h3>Answer tags</h3><p>The model read {len(found.nodes):,} of the passage's {found.passage_tokens:,} tokens: "
        '<span class="tagged">tagged as like the answer</span>, <span class="key">in the key sentence</span>, '
        '<span class="copied">copied</span>.</p>'
        f'<div class="words">{words}</div>'
        "<h3>Dependency graph and its attention</h3><p>Each half of an arc is as thick as the attention that the word "
        "at its foot pays to the word at the other end, and the number under a word is its attention to itself. "
        f"Both are means over the attention heads; point at one for each head's weight.</p>{graphs}"
    )


def _classes(node: Node) -> str:
    return "key" * node.in_key_sentence + " tagged" * node.tagged


def _graph(nodes: list[Node], sentence: range) -> str:
    widths = [max(len(nodes[index].text), 4) * LETTER + GAP for index in sentence]
    centres = {index: end - width / 2 for index, width, end in zip(sentence, widths, accumulate(widths), strict=True)}
    levels = _levels({index: nodes[index].head for index in sentence if nodes[index].head in sentence})
    floor = (max(levels.values(), default=0) + 2) * LEVEL
    shapes = []
    for index in sentence:
        node, x = nodes[index], centres[index]
        if index in levels:
            other, top = centres[node.head], floor - levels[index] * LEVEL
            middle = (x + other) / 2
            shapes += [
                _stroke(f"M{x} {floor}Q{x} {top} {middle} {top}", node, nodes[node.head], node.to_head),
                _stroke(f"M{other} {floor}Q{other} {top} {middle} {top}", nodes[node.head], node, node.from_head),
                f'<text class="small" x="{middle}" y="{top - 5}">{escape(node.relation)}</text>',
            ]
        elif node.head >= 0:
            shapes += [
                _stroke(f"M{x} {floor}V{LEVEL}", node, nodes[node.head], node.to_head),
                f'<text class="small" x="{x}" y="{LEVEL - 6}">to the root above</text>',
            ]
        shapes += [
            f'<text class="{_classes(node)}" x="{x}" y="{floor + 18}">{escape(node.text)}</text>',
            f'<text class="small" x="{x}" y="{floor + 34}">{mean(node.to_itself):.2f}'
            f"{_tooltip(node, node, node.to_itself)}</text>",
        ]
    return f'<svg role="img" width="{sum(widths)}" height="{floor + 42}">{"".join(shapes)}</svg>'


def _levels(heads: dict[int, int]) -> dict[int, int]:
    """Put each arc one level above the highest that it spans."""
    levels: dict[int, int] = {}
    for word in sorted(heads, key=lambda word: abs(word - heads[word])):
        left, right = sorted((word, heads[word]))
        inside = (level for other, level in levels.items() if left <= other <= right and left <= heads[other] <= right)
        levels[word] = 1 + max(inside, default=0)
    return levels


def _stroke(path: str, node: Node, neighbour: Node, weights: list[float]) -> str:
    width = max(THICKEST * mean(weights), 0.8)
    return f'<path d="{path}" stroke-width="{width:.2f}">{_tooltip(node, neighbour, weights)}</path>'


def _tooltip(node: Node, neighbour: Node, weights: list[float]) -> str:
    return f"<title>{escape(node.text)} → {escape(neighbour.text)}: {' '.join(f'{w:.2f}' for w in weights)}</title>"
