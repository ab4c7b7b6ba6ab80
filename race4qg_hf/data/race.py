"""Read RACE (Lai et al. 2017) from its archive, its folder or the Hub."""

import hashlib
import json
import os
import re
import tarfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from race4qg_hf.bundled import HUB_ID
from race4qg_hf.errors import UserError

ON_THE_HUB = "ehovy/race"
SPLITS = {"train": "train", "dev": "validation", "test": "test"}
MEMBER = re.compile(r"(?:^|/)(train|dev|test)/(middle|high)/(\d+\.txt)$")
LETTERS = ("A", "B", "C", "D")


@dataclass(frozen=True)
class Question:
    stem: str
    options: tuple[str, ...]
    key: int

    @property
    def answer(self) -> str:
        return self.options[self.key]

    @property
    def distractors(self) -> tuple[str, ...]:
        return self.options[: self.key] + self.options[self.key + 1 :]


@dataclass
class Article:
    race_id: str  # such as "high132.txt"
    passage: str
    questions: list[Question] = field(default_factory=list)

    @property
    def level(self) -> str:
        return "high" if self.race_id.startswith("high") else "middle"


Race = dict[str, list[Article]]  # by split: train, validation, test


def read_race(source: str | os.PathLike[str] | None = None) -> Race:
    """Read every article, in the same order whatever the source.

    `source` is the archive, its folder or a Hub id. It defaults to the RACE4QG_RACE variable, then to the Hub.
    """
    source = os.fspath(source or os.environ.get("RACE4QG_RACE") or ON_THE_HUB)
    path = Path(source).expanduser()
    if path.is_dir():
        articles = _from_files(source, _folder_members(path))
    elif path.is_file():
        articles = _from_files(source, _archive_members(path))
    elif HUB_ID.fullmatch(source) and not source.endswith((".gz", ".tgz", ".tar")):
        articles = _from_hub(source)
    else:
        raise UserError(f"{source} does not exist; give RACE's archive, its folder or a Hub id such as {ON_THE_HUB}.")
    race: Race = {split: [] for split in SPLITS.values()}
    for split, article in articles:
        race[split].append(article)
    for split, found in race.items():
        if not found:
            raise UserError(
                f"{source} has no {split} articles; RACE's layout is {{train,dev,test}}/{{middle,high}}/N.txt."
            )
        found.sort(key=lambda article: article.race_id)
    return race


def race_fingerprint(race: Race) -> str:
    """Return a hash of the content, for cache keys."""
    digest = hashlib.sha256()
    for split, articles in race.items():
        for article in articles:
            digest.update(repr((split, article)).encode())
    return digest.hexdigest()[:16]


def _folder_members(folder: Path) -> Iterator[tuple[str, bytes]]:
    return ((path.as_posix(), path.read_bytes()) for path in folder.rglob("*.txt"))


def _archive_members(path: Path) -> Iterator[tuple[str, bytes]]:
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                if file := archive.extractfile(member):
                    yield member.name, file.read()
    except (tarfile.TarError, EOFError, zlib.error, OSError) as error:
        raise UserError(f"{path} is not a whole tar archive; download RACE again.") from error


def _from_files(source: str, members: Iterable[tuple[str, bytes]]) -> Iterator[tuple[str, Article]]:
    for name, content in members:
        if not (match := MEMBER.search(name)):
            continue
        try:
            record = json.loads(content)
            if not isinstance(record["article"], str):
                raise ValueError("the article is not text")
            rows = zip(record["questions"], record["options"], record["answers"], strict=True)
            article = Article(match[2] + match[3], record["article"], [_question(*row) for row in rows])
        except (ValueError, KeyError, TypeError) as error:
            raise UserError(f"{match[0].lstrip('/')} in {source} is damaged ({error!r}); restore it.") from error
        yield SPLITS[match[1]], article


def _from_hub(repo_id: str) -> Iterator[tuple[str, Article]]:
    from datasets import load_dataset

    try:
        dataset = load_dataset(repo_id, "all")
    except (OSError, ValueError, RuntimeError) as error:
        raise UserError(
            f"{repo_id} is no file or folder, and loading it from the Hub failed ({type(error).__name__}); "
            "give RACE's archive or folder with --race or the RACE4QG_RACE variable."
        ) from error
    for split in SPLITS.values():
        articles: dict[str, Article] = {}
        for number, row in enumerate(dataset.get(split, ()), 1):
            try:
                article = articles.setdefault(row["example_id"], Article(row["example_id"], row["article"]))
                article.questions.append(_question(row["question"], row["options"], row["answer"]))
            except (ValueError, KeyError, TypeError) as error:
                raise UserError(f"Row {number} of {repo_id}'s {split} split is not a RACE row ({error!r}).") from error
        yield from ((split, article) for article in articles.values())


def _question(stem: str, options: list[str], letter: str) -> Question:
    if len(options) != len(LETTERS) or letter not in LETTERS or not all(isinstance(x, str) for x in (stem, *options)):
        raise ValueError("a question needs a stem, four options and a key from A to D")
    return Question(stem, tuple(options), LETTERS.index(letter))
