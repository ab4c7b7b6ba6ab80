"""Read a saved model from a folder or the Hub. Torch is imported only once the model is known to be the right kind."""

import json
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from race4qg_hf.bundled import model_source
from race4qg_hf.errors import UserError

if TYPE_CHECKING:
    from race4qg_hf.models.pipeline_extractor import EvidenceExtractionPipeline

CONFIG_FILES = ("adapter_config.json", "config.json")


def model_family(model: str) -> str:
    """Return "writer" for an adapter and otherwise the configuration's `model_type`, loading nothing else."""
    source = model_source(model)
    for name in CONFIG_FILES:
        if path := model_file(source, name):
            try:
                return "writer" if name == CONFIG_FILES[0] else json.loads(path.read_bytes())["model_type"]
            except (ValueError, KeyError, TypeError) as error:
                raise UserError(f"{path} is damaged; restore it or train the model again.") from error
    raise UserError(f"{model} has no config.json; give the folder that `race4qg train` finished in.")


def model_file(source: str, name: str) -> Path | None:
    """Return a file of a model's folder or Hub repository, if it has one of that name."""
    if Path(source).is_dir():
        return Path(source, name) if Path(source, name).is_file() else None
    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(source, name, local_files_only=is_out_of_reach(source)))
    except errors.RemoteEntryNotFoundError:
        return None
    except errors.RepositoryNotFoundError as error:
        raise UserError(f"There is no folder or Hub model {source}; check the name, or run `hf auth login`.") from error
    except errors.LocalEntryNotFoundError as error:
        if not name.endswith(CONFIG_FILES[0]):  # offline, a missing adapter file says nothing yet
            raise UserError(f"{source} is no folder, and the Hub can't be reached; connect and try again.") from error
        return None


def is_out_of_reach(source: str) -> bool:
    """Ask the Hub once. A download that finds no network tries for half a minute, with a warning each time."""
    from huggingface_hub import errors, get_hf_file_metadata, hf_hub_url
    from huggingface_hub.utils import httpx

    if Path(source).is_dir():
        return True
    try:
        with suppress(errors.HfHubHTTPError):  # a refusal is an answer too
            get_hf_file_metadata(hf_hub_url(source, "config.json"))
    except (httpx.TransportError, ConnectionError, errors.HFValidationError):
        return True
    return False


def check_model_type(source: str, model_type: str, meaning: str, recipe: str) -> None:
    if model_family(source) != model_type:
        raise UserError(f"{source} is not {meaning}; give a model made by `race4qg train {recipe}`.")


def load_extractor(source: str) -> "EvidenceExtractionPipeline":
    """Load a folder or a Hub id with the package's own classes, so that none of its code runs."""
    check_model_type(source, "evidence-extractor", "an evidence extractor", "extractor")
    from race4qg_hf.models.modeling_extractor import ExtractorForEvidence
    from race4qg_hf.models.pipeline_extractor import EvidenceExtractionPipeline
    from race4qg_hf.models.processing_extractor import ExtractorProcessor

    model = ExtractorForEvidence.from_pretrained(source)
    return EvidenceExtractionPipeline(model, processor=ExtractorProcessor.from_pretrained(source))
