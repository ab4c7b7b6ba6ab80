"""AO-GAT's configuration. The defaults are the paper's model; other values give its baselines and ablations."""

from typing import Literal

from huggingface_hub.dataclasses import strict

from .remote_code import RemoteCodeConfig


@strict
class AoGatConfig(RemoteCodeConfig):
    """
    Args:
        vocab_size: Words with an embedding.
        decoder_vocab_size: The first this many words can be generated; any other word has to be copied.
        embedding_size: Width of a word embedding.
        tag_size: Width of an answer tag's embedding.
        graph_heads: Heads of the graph attention, which are concatenated.
        graph_head_size: Width of each of those heads.
        hidden_size: Width of the passage and answer encoders, both directions together.
        encoder_layers: Layers of the passage encoder.
        decoder_size: Width of the decoder.
        share_output_embeddings: Score output words with the input embeddings instead of a matrix of their own.
        label_smoothing: Applied in training, by the model: Trainer's own would smooth over unused copy slots.
        init_range: Weights start uniform within plus or minus this.
        cell: The recurrent cell of the encoders and the decoder.
        graph: One layer of graph attention, two of graph convolution of the same width, or none.
        self_attention: Apply gated self-attention to the passage.
        answer_fusion: How the answer's states meet the passage's: by attention, or position by position after zero
            padding. With none there is no answer encoder, and the answer is known only by its tags.
        copying: Whether a repeated word is copied by its largest attention score, or by its attention summed.
        question_word_ids: If any, these words have a distribution of their own, under a three-way gate.
        max_answer_distance: If above 0, attention also scores a word's distance to the nearest tagged one, up to this.
        feature_size: If above 0, the width of the frozen contextual features that the processor adds.
    """

    model_type = "ao-gat"
    keys_to_ignore_at_inference = ["cache", "cross_attentions"]
    code_by_auto_class = {
        "AutoConfig": "configuration_ao_gat.AoGatConfig",
        "AutoModel": "modeling_ao_gat.AoGatForQuestionGeneration",
        "AutoModelForSeq2SeqLM": "modeling_ao_gat.AoGatForQuestionGeneration",
        "AutoProcessor": "processing_ao_gat.AoGatProcessor",
    }
    code_by_task = {"question-generation": "pipeline_ao_gat.QuestionGenerationPipeline"}

    vocab_size: int = 45000
    decoder_vocab_size: int = 45000
    embedding_size: int = 300
    tag_size: int = 32
    graph_heads: int = 8
    graph_head_size: int = 75
    hidden_size: int = 600
    encoder_layers: int = 2
    decoder_size: int = 300
    share_output_embeddings: bool = False
    dropout: float | int = 0.3
    label_smoothing: float | int = 0.0
    init_range: float = 0.1
    cell: Literal["gru", "lstm"] = "gru"
    graph: Literal["gat", "gcn", "none"] = "gat"
    self_attention: bool = True
    answer_fusion: Literal["attention", "padded", "none"] = "attention"
    copying: Literal["maxout", "summed"] = "maxout"
    question_word_ids: list[int] | None = None
    max_answer_distance: int = 0
    feature_size: int = 0
    use_cache: bool = True
    is_encoder_decoder: bool = True
    pad_token_id: int = 0
    unk_token_id: int = 1
    decoder_start_token_id: int = 2
    eos_token_id: int = 3

    def __post_init__(self, **kwargs: object) -> None:
        self.decoder_vocab_size = min(self.decoder_vocab_size, self.vocab_size)
        if self.hidden_size % 2:
            raise ValueError(f"hidden_size must be even, as two directions share it; got {self.hidden_size}.")
        super().__post_init__(**kwargs)
