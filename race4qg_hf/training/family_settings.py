"""Each family's own settings, with the checks that need no torch. The class that trains it inherits from these."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from race4qg_hf.bundled import model_source, parser_source
from race4qg_hf.errors import UserError
from race4qg_hf.saved_models import check_model_type
from race4qg_hf.training.settings import refuse_unknown
from race4qg_hf.training.shared_settings import Settings, TrainerSettings
from race4qg_hf.training.treebank import SPLITS, treebank_file

WRITER_TASKS = ("ask", "write", "answer", "distract", "choose", "doubt", "guess")


@dataclass(kw_only=True)
class ParsingSettings(TrainerSettings):
    """`parser` is compact, stanford or a parser's folder."""

    parser: str = "compact"

    def check_sources(self) -> None:
        super().check_sources()
        parser_source(self.parser)


@dataclass(kw_only=True)
class AoGatSettings(ParsingSettings):
    """
    Args:
        vectors: Where the embeddings and the tagger's vectors come from; see `word_vectors`.
        tag_words, tag_dimensions, tag_threshold: The tagger's vocabulary, vector width and cosine threshold. No
            cosine passes a threshold of 2, so that only exact matches are tagged.
        only_kind: Train and validate on the specific or the general questions alone.
        question_words: The words of `model.question_word_ids`.
        cloze_rows: Also train on RACE's cloze stems, as a kind of their own.
        converted_rows: Also train on the rows that the `extended` data set adds.
        kind_rate: The share of examples that are told their question's kind; the rest teach asking with none.
        model, processor, generation: Options of AoGatConfig, AoGatProcessor and GenerationConfig.
    """

    vectors: str = "sentence-transformers/all-MiniLM-L6-v2"
    tag_words: int = 45000
    tag_dimensions: int = 300
    tag_threshold: float | int = 0.5
    only_kind: Literal["specific", "general"] | None = None
    question_words: list[str] | None = None
    cloze_rows: bool = False
    converted_rows: bool = False
    kind_rate: float | int = 0.0
    model: dict[str, Any] = field(default_factory=dict)
    processor: dict[str, Any] = field(default_factory=dict)
    generation: dict[str, Any] = field(default_factory=dict)


@dataclass(kw_only=True)
class Gpt2Settings(AoGatSettings):
    """It reads AO-GAT's prepared data, so that both get the same windows and tags. `model.*` shapes only that data.

    Args:
        backbone: A GPT-2's folder or Hub id.
        dropout: In place of all three of the backbone's rates.
        validation_rows: Take the validation loss on about this many rows, evenly spread, instead of on all.
    """

    backbone: str = "openai-community/gpt2"
    dropout: float | int = 0.1
    validation_rows: int | None = None


@dataclass(kw_only=True)
class ExtractorSettings(ParsingSettings):
    """`model` holds options of ExtractorConfig."""

    model: dict[str, Any] = field(default_factory=dict)


@dataclass(kw_only=True)
class GeneratorSettings(ParsingSettings):
    """
    Args:
        extractor: What chooses the five sentences: a bundled name, a folder or a Hub id.
        subwords: Use cased subwords, which can spell any name, instead of the paper's lower-case words.
        max_source_length, max_question_length: In tokens; longer training texts are cut.
        model, generation: Options of MarianConfig and GenerationConfig.
    """

    extractor: str = "extractor"
    subwords: bool = False
    max_source_length: int = 200
    max_question_length: int = 30
    model: dict[str, Any] = field(default_factory=dict)
    generation: dict[str, Any] = field(default_factory=dict)

    def check_sources(self) -> None:
        super().check_sources()
        if self.start_from:
            check_model_type(model_source(self.start_from), "marian", "a sentences-to-question model", "generator-4")
        check_model_type(model_source(self.extractor), "evidence-extractor", "an evidence extractor", "extractor")


@dataclass(kw_only=True)
class WriterSettings(TrainerSettings):
    """
    Args:
        backbone, lora: Any T5, and options of peft's LoraConfig. `start_from` overrides both.
        tasks: The tasks to teach.
        one_in: Learn from only one in this many of RACE's passages, and of the classroom ones.
        plain_items: Learn from the plain items instead of those.
        summary_items: Learn from the summary items instead, and from a few of the plain ones again.
        drafting_rank: Leave `start_from` as it is, and train a second adapter of this rank on top of it, for drafting.
            If it has one of that rank, go on training that.
    """

    backbone: str
    lora: dict[str, Any] = field(default_factory=dict)
    tasks: list[str] = field(default_factory=lambda: list(WRITER_TASKS))
    one_in: int = 1
    plain_items: bool = False
    summary_items: bool = False
    drafting_rank: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        refuse_unknown(self.tasks, WRITER_TASKS, "tasks.")
        if self.drafting_rank is not None and not (self.start_from and self.drafting_rank > 0):
            raise UserError("drafting_rank must be 1 or more, and needs start_from=; set those, or set it to null.")
        if self.one_in < 1:
            raise UserError(f"one_in is {self.one_in}; give 1 or more.")


@dataclass(kw_only=True)
class CheckerSettings(TrainerSettings):
    """`model` holds options of CheckerConfig."""

    model: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.data or self.start_from:
            raise UserError("The checker learns from its own labelled drafts alone; leave out data and start_from.")


@dataclass(kw_only=True)
class ParserSettings(Settings):
    """`treebank` is a folder of CoNLL-U files; the other three hold options of the Stanza trainer of that name."""

    treebank: str | None = None
    tokenizer: dict[str, Any]
    tagger: dict[str, Any]
    parser: dict[str, Any]

    def check_resources(self) -> None:
        if not self.treebank:
            raise UserError("Set treebank= to a folder with UD English-EWT's CoNLL-U files.")
        for split in SPLITS:
            treebank_file(Path(self.treebank), split)
        if Path(self.output_dir, "parser.pt").exists() and not self.overwrite:
            raise UserError(
                f"{self.output_dir} holds a finished parser; set output_dir= to another folder, or overwrite=true."
            )
