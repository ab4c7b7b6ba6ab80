"""The evidence extractor's configuration. The defaults are the paper's sizes."""

from dataclasses import field

from huggingface_hub.dataclasses import strict

from .evidence_priors import PRIORS
from .remote_code import RemoteCodeConfig


@strict
class ExtractorConfig(RemoteCodeConfig):
    """
    Args:
        sentence_encoder: The frozen BERT-family model that gives each sentence its vector.
        sentence_size: Width of those vectors.
        vocab_size: Words that the decoder can write.
        hidden_size: Width of the one encoder layer and the one decoder layer.
        feed_forward_size: Inner width of their feed-forward blocks.
        block_sentences: The encoder reads this many sentences at a time; the decoder attends over all of them.
        prior_weights: How much each named prior adds to the attention scores. The paper has none.
        prior_pull: Weight of a second loss that holds the sentence scores near the priors. Left to itself, the
            attention drifts to sentences that help to guess words, which are not the evidence.
    """

    model_type = "evidence-extractor"
    keys_to_ignore_at_inference = ["sentence_scores", "cross_attentions"]
    code_by_auto_class = {
        "AutoConfig": "configuration_extractor.ExtractorConfig",
        "AutoModel": "modeling_extractor.ExtractorForEvidence",
        "AutoProcessor": "processing_extractor.ExtractorProcessor",
    }
    code_by_task = {"evidence-extraction": "pipeline_extractor.EvidenceExtractionPipeline"}

    sentence_encoder: str = "google-bert/bert-base-uncased"
    sentence_size: int = 768
    vocab_size: int = 28379
    hidden_size: int = 1024
    feed_forward_size: int = 4096
    block_sentences: int = 40
    prior_weights: dict[str, float | int] = field(default_factory=dict)
    prior_pull: float | int = 0
    dropout: float | int = 0.1

    def __post_init__(self, **kwargs: object) -> None:
        if unknown := set(self.prior_weights) - set(PRIORS):
            raise ValueError(f"prior_weights has no {min(unknown)!r}; choose from {', '.join(PRIORS)}.")
        if self.hidden_size % 2:
            raise ValueError(f"hidden_size must be even, as sines and cosines share it; got {self.hidden_size}.")
        super().__post_init__(**kwargs)
