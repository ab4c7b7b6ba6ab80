"""Print the table of docs/evidence.md: how often each method finds a marked evidence sentence."""

import argparse

from race4qg_hf.bundled import model_source
from race4qg_hf.evaluation.evidence import extractor_rankings, halves, hit_rates, simple_rankings
from race4qg_hf.inputs.rows import read_rows
from race4qg_hf.saved_models import load_extractor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", help="JSON Lines with passage, question, answer and perhaps gold_evidence")
    parser.add_argument("models", nargs="*", help="extractors to measure beside the bundled one")
    parser.add_argument(
        "--keys", action="store_true", help="mark each answer that its passage holds exactly once, and skip other rows"
    )
    arguments = parser.parse_args()
    rows = list(read_rows(arguments.rows, ("passage", "question", "answer")))
    if arguments.keys:
        rows = [row | {"gold_evidence": [row["answer"]]} for row in rows if row["passage"].count(row["answer"]) == 1]
    parts = {"All": list(range(len(rows)))}
    if not arguments.keys:
        parts["Tuning half"], parts["Other half"] = halves(rows)

    extractors = {name: load_extractor(model_source(name)) for name in ("extractor", *arguments.models)}
    rankings = simple_rankings(extractors["extractor"], rows)
    rankings |= {name: extractor_rankings(extractor, rows) for name, extractor in extractors.items()}
    print("| Top 1 / top 5 |", " | ".join(f"{name} ({len(part)})" for name, part in parts.items()), "|")
    print("|---" * (len(parts) + 1) + "|")
    for name, ranked in rankings.items():
        rates = (hit_rates([ranked[i] for i in part], [rows[i] for i in part]) for part in parts.values())
        print(f"| {name} |", " | ".join(f"{first:.1f} / {five:.1f}" for first, five in rates), "|")


if __name__ == "__main__":
    main()
