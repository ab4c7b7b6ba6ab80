"""Exam-style reading questions and checked quizzes from English text."""

from importlib import import_module
from typing import Any

from race4qg_hf.bundled import checkpoint_path
from race4qg_hf.errors import UserError
from race4qg_hf.registration import register_when_imported

# Imported on first use, so that `import race4qg_hf` does not import torch.
_LAZY = {
    "AoGatConfig": "models.configuration_ao_gat",
    "AoGatForQuestionGeneration": "models.modeling_ao_gat",
    "AoGatProcessor": "models.processing_ao_gat",
    "ExtractorConfig": "models.configuration_extractor",
    "ExtractorForEvidence": "models.modeling_extractor",
    "ExtractorProcessor": "models.processing_extractor",
    "find_evidence": "quiz.evidence",
    "find_evidence_for_rows": "quiz.evidence",
    "load_race4qg": "data.loading",
    "make_quiz": "quiz.making",
}

__all__ = ["UserError", "checkpoint_path"]
__all__ += _LAZY

register_when_imported()


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
