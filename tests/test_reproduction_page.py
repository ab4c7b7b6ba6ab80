from processes import ROOT

from race4qg_hf.reproduce.plot import plot
from race4qg_hf.reproduce.results import Results
from race4qg_hf.reproduce.rows import ROWS
from race4qg_hf.reproduce.tables import all_tables

PUBLISHED = ROOT / "docs/reproduction"


def test_the_page_shows_what_its_scores_give():
    results, page = Results.load(PUBLISHED), PUBLISHED.with_suffix(".md").read_text(encoding="utf-8")
    assert {run["row"] for run in results.runs.values()} == set(ROWS)
    for table in all_tables(results).values():
        assert f"\n\n{table}\n\n" in page
    assert (PUBLISHED / "plot.svg").read_text(encoding="utf-8") == plot(results)
