"""Lay out a report of `evaluate_rows` for a terminal or a model card."""

from collections.abc import Mapping
from typing import Any

HEADINGS = {
    "bleu_1": "BLEU-1",
    "bleu_2": "BLEU-2",
    "bleu_3": "BLEU-3",
    "bleu_4": "BLEU-4",
    "rouge_l": "ROUGE-L",
    "meteor": "METEOR",
}
WITH_INTERVAL = ("bleu_4", "rouge_l", "meteor")  # all six would not fit a terminal's line
NAME_COLUMNS = 2


def text_table(report: Mapping[str, Any]) -> str:
    rows = _cells(report)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(
            cell.ljust(width) if column < NAME_COLUMNS else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        for row in rows
    ]
    return "\n".join([*lines, "", *_captions(report)])


def markdown_table(report: Mapping[str, Any]) -> str:
    """Return the report as a Markdown table with its caption."""
    header, *rows = _cells(report)
    rule = ["---"] * NAME_COLUMNS + ["---:"] * (len(header) - NAME_COLUMNS)
    lines = [f"| {' | '.join(row)} |" for row in (header, rule, *rows)]
    return "\n".join([*lines, "", *_captions(report)])


def _cells(report: Mapping[str, Any]) -> list[list[str]]:
    systems = report["systems"]
    slices = next(iter(systems.values()))
    names = [name for name in HEADINGS if name in slices["all"]]
    rows = [["Slice", "System", "Rows", *(HEADINGS[name] for name in names), "Distinct"]]
    for slice_name in slices:
        for system, results in systems.items():
            result = results[slice_name]
            scores = (_score(result, name) for name in names)
            rows.append(
                [slice_name, system.replace("_", " "), f"{result['rows']:,}", *scores, f"{result['distinct']:.1f}%"]
            )
    return rows


def _score(result: Mapping[str, Any], name: str) -> str:
    low, high = result["intervals"][name]
    return f"{result[name]:.2f}" + (f" [{low:.1f}, {high:.1f}]" if name in WITH_INTERVAL else "")


def _captions(report: Mapping[str, Any]) -> list[str]:
    captions = ["Brackets hold 95% bootstrap intervals."]
    if diversity := report["diversity"]:
        by_rank = ", ".join(f"{distance:.3f}" for distance in diversity["to_reference_by_rank"])
        captions += [
            f"Jaccard distance among a row's predictions: {diversity['between_predictions']:.3f} "
            f"(rows with several: {diversity['rows']:,}).",
            f"Jaccard distance to the reference, by rank: {by_rank}.",
        ]
    return captions
