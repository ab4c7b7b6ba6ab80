"""Plot each run's BLEU-4, with its interval and the paper's figure, as SVG."""

import math
from collections.abc import Iterator

from race4qg_hf.reproduce.held_out import RACE4QG
from race4qg_hf.reproduce.results import TITLES, Line, Results

LABELS, PANEL, GAP, TOP, STEP, BOTTOM = 200, 230, 30, 34, 20, 54  # in pixels
TICK = 5  # BLEU points
OURS, PAPER, GRID = "#1f5fa8", "#c2571a", "#dddddd"


def plot(results: Results) -> str:
    labels = [line.label for line in results.lines(RACE4QG)]
    panels = [(f"{TITLES[name]} test", list(results.lines(name)), "all") for name in results.test_sets]
    if "unseen" in panels[0][1][0].slices:
        panels.insert(1, ("Its unseen passages", panels[0][1], "unseen"))
    width, bottom = LABELS + len(panels) * (PANEL + GAP), TOP + STEP * len(labels)
    heights = {label: TOP + STEP * place + STEP // 2 for place, label in enumerate(labels)}
    highest = max(
        max(line.slices[part]["bleu_4"][2], line.published[0] if line.published else TICK)
        for _, lines, part in panels
        for line in lines
    )
    shapes = [_text(LABELS - 10, height, label, "end") for label, height in heights.items()]
    for place, (title, lines, part) in enumerate(panels):
        left = LABELS + place * (PANEL + GAP)
        shapes.append(_text(left + PANEL / 2, TOP - 16, title))
        shapes += _panel(lines, part, heights, left, bottom, TICK * math.ceil(highest / TICK))
    key = bottom + BOTTOM - 14
    shapes += [_dot(LABELS, key), _text(LABELS + 10, key, "BLEU-4 here, with its 95% interval", "start")]
    shapes += [_ring(LABELS + PANEL + GAP, key), _text(LABELS + PANEL + GAP + 10, key, "in the paper", "start")]
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{bottom + BOTTOM}" '
        f'viewBox="0 0 {width} {bottom + BOTTOM}" font-family="sans-serif" font-size="12">'
    )
    return "\n".join([opening, '<rect width="100%" height="100%" fill="white"/>', *shapes, "</svg>\n"])


def _panel(lines: list[Line], part: str, heights: dict[str, int], left: int, bottom: int, most: int) -> Iterator[str]:
    def across(score: float) -> float:
        return left + PANEL * score / most

    for tick in range(0, most + 1, TICK):
        yield f'<path d="M{across(tick):.1f} {TOP}V{bottom}" stroke="{GRID}"/>'
        yield _text(across(tick), bottom + 12, str(tick))
    for line in lines:
        height = heights[line.label]
        score, low, high = map(across, line.slices[part]["bleu_4"])
        yield f'<path d="M{low:.1f} {height}H{high:.1f}" stroke="{OURS}" stroke-width="2"/>'
        yield _dot(score, height)
        if line.published and part == "all":
            yield _ring(across(line.published[0]), height)


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y + 4}" text-anchor="{anchor}">{text}</text>'


def _dot(x: float, y: float) -> str:
    return f'<circle cx="{x:.1f}" cy="{y}" r="3.5" fill="{OURS}"/>'


def _ring(x: float, y: float) -> str:
    return f'<circle cx="{x:.1f}" cy="{y}" r="4" fill="none" stroke="{PAPER}" stroke-width="1.5"/>'
