"""Write a model's card from the record of its run, and from the scores and notes beside it."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from race4qg_hf.bundled import CHECKPOINTS, HUB_ID
from race4qg_hf.data.loading import CARD_METADATA
from race4qg_hf.data.race import ON_THE_HUB
from race4qg_hf.evaluation.tables import HEADINGS, markdown_table
from race4qg_hf.files import write_whole

CARD_FILE = "README.md"
RECORD_FILE = "training.json"
SCORES_FILE = "scores.json"  # {test set's name: a result of evaluate_rows, or {measure: number}}
SAMPLES_FILE = "samples.json"  # [{column: text}]
NOTES_FILE = "notes.md"  # prose, placed under the title as it is
MARKUP = re.compile(r"[\\`*_\[\]<>|&~$]")
RACE_LICENCE = {name: value for name, value in CARD_METADATA.items() if name.startswith("license")}
RACE_TERMS = (
    "These weights derive from RACE (Lai et al. 2017), which is for non-commercial research only; "
    f"see [its terms]({RACE_LICENCE['license_link']})."
)
LIMITS = {
    "question-generation": "The model is for English. A question can be ungrammatical, unanswerable or wrong, so have "
    "a person read it before use. Overlap scores compare wording with one reference, and do not tell whether a "
    "question is good.",
    "evidence-extraction": "The model is for English. It ranks sentences even when none supports the answer, so a high "
    "rank does not show that the answer is right.",
    "item-checking": "The model is for English, and for drafts by race4qg's writer. Its labels are a language model's, "
    "and it passes some faulty items, so have a person read a quiz before use.",
}
TASKS = {"extractor": "evidence-extraction", "checker": "item-checking"}  # by family; the others generate questions
PIPELINE_ROWS = {
    "question-generation": '{"passage": passage, "answer": answer}',
    "evidence-extraction": '{"passage": passage, "question": question, "answer": answer}',
}


def write_card(folder: str | Path) -> str:
    """Write `README.md` in a folder that holds `training.json`, and return its text."""
    card = render_card(Path(folder))
    with write_whole(Path(folder, CARD_FILE)) as file:
        file.write(card.encode())
    return card


def render_card(folder: Path) -> str:
    record = json.loads((folder / RECORD_FILE).read_bytes())
    scores, samples, config = (_optional(folder / name) for name in (SCORES_FILE, SAMPLES_FILE, "config.json"))
    name, notes = folder.resolve().name, folder / NOTES_FILE
    metadata = yaml.safe_dump(_metadata(name, record, scores, is_adapter=not config), sort_keys=False)
    sections = {
        f"# {_text(name)}": notes.read_text(encoding="utf-8").strip() if notes.exists() else _summary(record),
        "## Use": _usage(record, config),
        "## Scores": "\n\n".join(f"### {_text(title)}\n\n{_scores(report)}" for title, report in scores.items()),
        "## Sample outputs": samples and _table([key.capitalize() for key in samples[0]], map(dict.values, samples)),
        "## Training": _training(record),
        "## Limits": LIMITS[_task(record)],
        "## Terms": _terms(record),
    }
    return f"---\n{metadata}---\n" + "".join(f"\n{title}\n\n{text}\n" for title, text in sections.items() if text)


def _optional(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else {}


def _task(record: Mapping[str, Any]) -> str:
    return TASKS.get(record["recipe"]["family"], "question-generation")


def _backbone(record: Mapping[str, Any]) -> str | None:
    return record.get("backbone") or record["recipe"].get("model", {}).get("sentence_encoder")


def _from_race(recipe: Mapping[str, Any]) -> bool:
    return not recipe["data"] or recipe["start_from"] in CHECKPOINTS


def _metadata(name: str, record: Mapping[str, Any], scores: Mapping[str, Any], is_adapter: bool) -> dict[str, Any]:
    recipe = record["recipe"]
    data, base = recipe["data"] or record.get("data", ON_THE_HUB), recipe["start_from"] or _backbone(record) or ""
    task = _task(record)
    results = [
        {
            "task": {"type": task},
            "dataset": {"name": title, "type": re.sub(r"\W+", "-", title.lower())},
            "metrics": [
                {"type": key, "name": HEADINGS.get(key, key), "value": round(value, 2)}
                for key, value in _headline(report).items()
            ],
        }
        for title, report in scores.items()
    ]
    metadata = {
        "language": ["en"],
        "library_name": "peft" if is_adapter else "transformers",
        **(RACE_LICENCE if _from_race(recipe) else {}),
        "base_model": HUB_ID.fullmatch(base) and base,
        "datasets": HUB_ID.fullmatch(data) and [data],
        "tags": ["race4qg", task],
        "model-index": results and [{"name": name, "results": results}],
    }
    return {key: value for key, value in metadata.items() if value}


def _headline(report: Mapping[str, Any]) -> Mapping[str, float]:
    if "systems" not in report:
        return report
    return {key: value for key, value in report["systems"]["model"]["all"].items() if key in HEADINGS}


def _scores(report: Mapping[str, Any]) -> str:
    if "systems" in report:
        return markdown_table(report)
    return _table(["Measure", "Value"], ((measure, f"{value:.2f}") for measure, value in report.items()))


def _summary(record: Mapping[str, Any]) -> str:
    return f"A model of race4qg's `{record['recipe']['family']}` family, for exam-style reading questions."


def _usage(record: Mapping[str, Any], config: Mapping[str, Any]) -> str:
    if record["recipe"]["family"] == "checker":
        return "```sh\nRACE4QG_CHECKER=FOLDER_OR_HUB_ID race4qg quiz passage.txt\n```"
    if not (task := next(iter(config.get("custom_pipelines", ())), None)):
        command = "quiz" if record["recipe"]["family"] == "writer" else "generate"
        return f"```sh\nrace4qg {command} passage.txt --model FOLDER_OR_HUB_ID\n```"
    return (
        "The folder holds its own code, which needs `transformers`, `torch` and `stanza`.\n\n"
        "```python\nfrom transformers import pipeline\n\n"
        f'run = pipeline("{task}", model=folder_or_hub_id, trust_remote_code=True)\nrun({PIPELINE_ROWS[task]})\n```'
    )


def _training(record: Mapping[str, Any]) -> str:
    recipe, examples, metrics = record["recipe"], record["examples"], record["metrics"]
    facts = {
        "Data": f"{recipe['data'] or record.get('data', 'RACE')}: {examples['train']:,} training examples, "
        f"{examples['validation']:,} for validation",
        "Started from": recipe["start_from"],
        "Backbone": _backbone(record),
        "Parser": record.get("parser"),
        "Trained parameters": f"{record['parameters']:,}",
        "Steps": f"{record['steps']:,} of {record['examples_per_step']:,} examples ({record['epochs']:.3g} epochs)",
        "Fitted to the data's size": ", ".join(f"{key} {value}" for key, value in record["fitted"].items()),
        "Hardware": f"{record['hardware']}, {record['processes']} process(es), {record['precision']}",
        "Training time": f"{record['seconds'] / 60:.1f} minutes",
        "Validation loss": f"{metrics['eval_loss']:.3f}" if "eval_loss" in metrics else None,
        "Libraries": ", ".join(f"{library} {version}" for library, version in record["versions"].items()),
    }
    return (
        f"    {' '.join(recipe['command'].split())}\n\n"
        f"{_table(['Fact', 'Value'], ((fact, value) for fact, value in facts.items() if value))}\n\n"
        f"`{RECORD_FILE}` holds every setting and the loss curve."
    )


def _terms(record: Mapping[str, Any]) -> str:
    recipe = record["recipe"]
    sources = [_text(source) for source in (recipe["data"], recipe["start_from"], _backbone(record)) if source]
    sentences = [
        _from_race(recipe) and RACE_TERMS,
        sources and f"The terms of {' and '.join(sources)} apply to the weights.",
        "The code is under Apache-2.0.",
    ]
    return " ".join(sentence for sentence in sentences if sentence)


def _table(header: Sequence[str], rows: Iterable[Iterable[Any]]) -> str:
    return "\n".join(f"| {' | '.join(map(_text, row))} |" for row in (header, ["---"] * len(header), *rows))


def _text(value: Any) -> str:
    """Keep a value from being read as Markdown or HTML."""
    return MARKUP.sub(r"\\\g<0>", " ".join(str(value).split()))
