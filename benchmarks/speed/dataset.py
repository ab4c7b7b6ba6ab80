"""Building RACE4QG from a sample of articles, with an empty cache, beside plain Stanza on the same passages."""

import os

from race4qg_hf import checkpoint_path

from .figures import Figure, Ratio
from .measuring import scratch_folder, seconds
from .workload import Workload


def building(workload: Workload) -> list[Figure]:
    """The build's time also has its workers' start, the questions, the answer tags and the Arrow files in it."""
    from race4qg_hf.data.builder import Race4qg
    from race4qg_hf.data.samples import race_samples
    from race4qg_hf.models.parsing import Parser

    articles, parser = workload.validation[: workload.size.articles], checkpoint_path("parser")
    passages = list(dict.fromkeys(sample.passage for sample in race_samples(articles)))
    with scratch_folder() as folder:
        os.environ["RACE4QG_CACHE"] = str(folder)
        builder = Race4qg("default", {"train": articles}, Parser(parser), cache_dir=str(folder / "datasets"))
        ours = len(passages) / seconds(builder.download_and_prepare)
    plain = _plain_stanza(parser, passages[: 2 * workload.size.rows])
    ratio = Ratio(ours / plain, "× plain Stanza's rate", at_least=2)
    return [
        Figure(f"Building RACE4QG, {len(passages)} passages", f"{ours:.1f} passages a second", ratio),
        Figure("Plain Stanza `bulk_process`, one process", f"{plain:.1f} passages a second"),
    ]


def _plain_stanza(folder: str, passages: list[str]) -> float:
    import stanza

    pipeline = stanza.Pipeline(
        "en",
        dir=folder,
        package=None,
        processors={"lemma": "identity"},
        tokenize_model_path=f"{folder}/tokenizer.pt",
        pos_model_path=f"{folder}/tagger.pt",
        depparse_model_path=f"{folder}/parser.pt",
        tokenize_max_seqlen=1000,
        download_method=None,
        verbose=False,
    )
    pipeline.bulk_process(["The first call is slower."])
    return len(passages) / seconds(pipeline.bulk_process, passages)
