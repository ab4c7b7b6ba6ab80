"""Push a model or a data set, with its card, to the Hub."""

import json
import sys
from fnmatch import fnmatch
from pathlib import Path

from huggingface_hub import HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils import httpx, validate_repo_id

from race4qg_hf.bundled import HUB_ID
from race4qg_hf.data.loading import card_metadata
from race4qg_hf.errors import UserError
from race4qg_hf.hub.cards import CARD_FILE
from race4qg_hf.saved_models import CONFIG_FILES

# A run's folder also holds its training data, its predictions and Trainer's pickles, none of which may go out.
MODEL_FILES = ("*.json", "*.md", "*.model", "*.py", "*.safetensors", "*.txt", "parser/*.pt")
WORKING_FILES = (".*", "*/.*", "prepared/*", "checkpoint-*/*", "runs/*", "wandb/*")
BACKBONE_KEYS = ("base_model_name_or_path", "sentence_encoder", "text_encoder", "feature_encoder")
PROCESSOR_FILE = "processor_config.json"
LOG_IN = "run `hf auth login`, or set HF_TOKEN, with a token that can write"
REFUSALS = {401: LOG_IN, 403: f"check the name before the slash, and {LOG_IN} there"}


def check_destination(repo_id: str) -> None:
    """Raise `UserError` if a push is sure to fail. It asks the Hub nothing."""
    try:
        validate_repo_id(repo_id)
    except ValueError as error:
        raise UserError(f"{repo_id!r} can't name a repository; write it as USER/NAME.") from error
    if not get_token():
        raise UserError(f"Pushing needs a Hugging Face token; {LOG_IN}.")


def push_folder(folder: str | Path, repo_id: str, public: bool = False) -> str:
    """Upload a model's or a data set's folder, and return the repository's address."""
    folder = Path(folder)
    repo_type, names = _contents(folder)
    check_destination(repo_id)
    api = HfApi()
    try:
        address = api.create_repo(repo_id, repo_type=repo_type, private=not public, exist_ok=True)
        private = api.repo_info(address.repo_id, repo_type=repo_type).private
        if not private and not public:
            raise UserError(f"{address.repo_id} exists and is public; push with --public, or to another name.")
        state = "private" if private else "public"
        print(f"Pushing {len(names)} files to the {state} {repo_type} {address.repo_id}.", file=sys.stderr)
        api.upload_folder(repo_id=address.repo_id, repo_type=repo_type, folder_path=folder, allow_patterns=names)
    except HfHubHTTPError as error:
        status = error.response.status_code
        fix = REFUSALS.get(status, "correct that, or try again later")
        raise UserError(f"The Hub refused {repo_id} ({status} {error.server_message or ''}); {fix}.") from error
    except (httpx.TransportError, ConnectionError) as error:
        raise UserError(f"{api.endpoint} can't be reached ({error}); check the network and HF_HUB_OFFLINE.") from error
    except ValueError as error:
        raise UserError(f"The Hub refused {folder / CARD_FILE}; correct it and push again: {error}") from error
    return str(address)


def _contents(folder: Path) -> tuple[str, list[str]]:
    """Return the kind of repository and the files that belong in it."""
    if configs := [folder / name for name in CONFIG_FILES if (folder / name).is_file()]:
        for config in (*configs, *folder.glob(PROCESSOR_FILE)):
            _check_backbone(config)
        found = (path.relative_to(folder).as_posix() for path in sorted(folder.rglob("*")) if path.is_file())
        return "model", [name for name in found if _matches(name, MODEL_FILES) and not _matches(name, WORKING_FILES)]
    metadata = card_metadata(folder / CARD_FILE) if (folder / CARD_FILE).is_file() else {}
    if not metadata.get("configs"):
        raise UserError(
            f"{folder} holds no model or data set; give a folder from `race4qg train` or `race4qg dataset`."
        )
    names = [file["path"] for config in metadata["configs"] for file in config["data_files"]]
    if missing := [name for name in names if not any(folder.glob(name))]:
        raise UserError(f"{folder / missing[0]} is missing; run `race4qg dataset` again.")
    return "dataset", [CARD_FILE, *names]


def _check_backbone(config: Path) -> None:
    """A model that names a folder on this machine would load nowhere else."""
    try:
        settings = json.loads(config.read_bytes())
    except ValueError as error:
        raise UserError(f"{config} is damaged; restore it or train the model again.") from error
    for key in BACKBONE_KEYS:
        backbone = settings.get(key) or settings.get("options", {}).get(key)
        if backbone and (Path(backbone).exists() or ("/" in backbone and not HUB_ID.fullmatch(backbone))):
            raise UserError(f"{config} names a local backbone; set its {key} to a Hub id.")


def _matches(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatch(name, pattern) for pattern in patterns)
