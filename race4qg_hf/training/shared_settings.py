"""The settings that recipes share, with the checks that need no torch, so that a mistake is answered at once."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from race4qg_hf.bundled import HUB_ID, model_source
from race4qg_hf.errors import UserError
from race4qg_hf.hub.publishing import check_destination
from race4qg_hf.training.own_data import file_rows, is_data_set
from race4qg_hf.training.run_folder import RunFolder, read_record


@dataclass(kw_only=True)
class Settings:
    """A family's subclass declares its settings as fields; any other key is refused."""

    family: str
    command: str  # how the recipe was asked for
    output_dir: str
    overwrite: bool = False

    def check_resources(self) -> None:
        """Refuse files, folders and models that the run can't use. It changes nothing."""
        raise NotImplementedError


@dataclass(kw_only=True)
class TrainerSettings(Settings):
    """
    Args:
        race: RACE's archive, its folder or a Hub id.
        data: The user's own rows, to train on instead of RACE.
        start_from: A checkpoint to fine-tune: a bundled name, a folder or a Hub id.
        fit_to_data: With few rows in `data`, shrink the batch, the learning rate and the warm-up to suit them.
        prepare_only: Stop once `output_dir/prepared` is written. Training needs only that folder, so it can move to
            a machine without the data or the parser.
        score: Score the saved model on the validation rows, if it asks questions for answers.
        half_precision: Store the final weights as float16. They still load as float32.
        halve_from_epoch: The AO-GAT paper's schedule: halve the rate at this epoch and every second one after it,
            down to a tenth.
        training: `Seq2SeqTrainingArguments`. `bf16: auto` means where the hardware has it.
    """

    race: str | None = None
    data: str | None = None
    start_from: str | None = None
    fit_to_data: bool = True
    prepare_only: bool = False
    score: bool = True
    half_precision: bool = False
    halve_from_epoch: int | None = None
    training: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if "hub_token" in self.training:
            raise UserError("training.hub_token would be written into the run's record; set HF_TOKEN instead.")
        if self.training.get("push_to_hub") and not self.training.get("hub_model_id"):
            raise UserError("training.push_to_hub needs training.hub_model_id=USER/NAME.")

    def check_resources(self) -> None:
        folder = RunFolder(self.output_dir)
        folder.claim(self.overwrite, self.start_from)
        record = read_record(Path(model_source(self.start_from))) if self.start_from else {}
        if record and (family := record["recipe"]["family"]) != self.family:
            raise UserError(f"start_from={self.start_from} is a model of the {family} family; use a recipe of that.")
        if self.training.get("push_to_hub"):
            check_destination(self.training["hub_model_id"])
        if self.overwrite or not folder.is_prepared:
            self.check_sources()

    def check_sources(self) -> None:
        """Check what the data is prepared from, which a machine that only trains need not have."""
        if self.data:
            if not is_data_set(self.data):
                file_rows(self.data)
        elif self.race and not (Path(self.race).expanduser().exists() or HUB_ID.fullmatch(self.race)):
            raise UserError(f"race={self.race} does not exist; give RACE's archive, its folder or a Hub id.")
