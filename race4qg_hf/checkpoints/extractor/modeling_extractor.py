"""The evidence extractor of Shan et al. (2019): a model that writes the final answer, read for its attention."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel
from transformers.utils import ModelOutput

from .configuration_extractor import ExtractorConfig
from .evidence_priors import PRIORS, TINY
from .remote_code import RemoteCodeModel
from .vocabulary import END, START

if TYPE_CHECKING:  # `save_pretrained` copies the files that this one names
    from .pipeline_extractor import EvidenceExtractionPipeline  # noqa: F401

IGNORED = -100


@dataclass
class ExtractorOutput(ModelOutput):
    loss: Tensor | None = None
    sentence_scores: Tensor | None = None  # [batch, sentences]; each row sums to 1
    cross_attentions: Tensor | None = None  # [batch, steps, sentences]


def with_positions(states: Tensor) -> Tensor:
    """Add sinusoidal positions to [batch, length, size]."""
    length, size = states.shape[1:]
    rates = 10000 ** -(torch.arange(0, size, 2, device=states.device) / size)
    angles = torch.arange(length, device=states.device)[:, None] * rates
    return states + torch.cat([angles.sin(), angles.cos()], dim=1).to(states.dtype)


class Attention(nn.Module):
    """One head, with its residual connection and normalisation."""

    def __init__(self, config: ExtractorConfig) -> None:
        super().__init__()
        self.query, self.key, self.value, self.output = (
            nn.Linear(config.hidden_size, config.hidden_size) for _ in range(4)
        )
        self.norm = nn.LayerNorm(config.hidden_size)
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, states: Tensor, memory: Tensor, bias: Tensor) -> tuple[Tensor, Tensor]:
        """Return the new states [batch, queries, size] and the weights [batch, queries, keys]."""
        scores = self.query(states) @ self.key(memory).mT / math.sqrt(states.size(-1))
        weights = (scores.float() + bias).softmax(-1)
        context = weights.to(memory.dtype) @ self.value(memory)
        return self.norm(states + self.dropout(self.output(context))), weights


class FeedForward(nn.Module):
    def __init__(self, config: ExtractorConfig) -> None:
        super().__init__()
        self.widen = nn.Linear(config.hidden_size, config.feed_forward_size)
        self.narrow = nn.Linear(config.feed_forward_size, config.hidden_size)
        self.norm = nn.LayerNorm(config.hidden_size)
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, states: Tensor) -> Tensor:
        return self.norm(states + self.dropout(self.narrow(self.widen(states).relu())))


class ExtractorEncoder(nn.Module):
    """Reads a long article block by block, so that it meets no untrained position and its cost stays linear."""

    def __init__(self, config: ExtractorConfig) -> None:
        super().__init__()
        self.block_sentences = config.block_sentences
        self.projection = nn.Linear(config.sentence_size, config.hidden_size)
        self.norm = nn.LayerNorm(config.hidden_size)  # encoders' vectors differ in scale
        self.attention = Attention(config)
        self.feed_forward = FeedForward(config)
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, vectors: Tensor, padding_bias: Tensor) -> Tensor:
        """Map [batch, sentences, sentence size] to [batch, sentences, hidden]."""
        blocks = self.norm(self.projection(vectors)).split(self.block_sentences, dim=1)
        encoded = []
        for block, bias in zip(blocks, padding_bias.split(self.block_sentences, dim=2), strict=True):
            block = self.dropout(with_positions(block))
            encoded.append(self.feed_forward(self.attention(block, block, bias)[0]))
        return torch.cat(encoded, dim=1)


class ExtractorDecoder(nn.Module):
    def __init__(self, config: ExtractorConfig) -> None:
        super().__init__()
        self.words = nn.Embedding(config.vocab_size, config.hidden_size)
        self.self_attention = Attention(config)
        self.cross_attention = Attention(config)
        self.feed_forward = FeedForward(config)
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, input_ids: Tensor, memory: Tensor, bias: Tensor) -> tuple[Tensor, Tensor]:
        states = self.dropout(with_positions(self.words(input_ids) * math.sqrt(self.words.embedding_dim)))
        causal = nn.Transformer.generate_square_subsequent_mask(input_ids.size(1), input_ids.device)
        states, _ = self.self_attention(states, states, causal)
        states, weights = self.cross_attention(states, memory, bias)
        return self.feed_forward(states), weights


class ExtractorForEvidence(RemoteCodeModel, PreTrainedModel):
    """Scores each sentence of a passage as evidence. `ExtractorProcessor` makes its inputs."""

    config: ExtractorConfig
    config_class = ExtractorConfig
    main_input_name = "sentence_vectors"
    accepts_loss_kwargs = True

    def __init__(self, config: ExtractorConfig) -> None:
        super().__init__(config)
        self.encoder = ExtractorEncoder(config)
        self.decoder = ExtractorDecoder(config)
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.Embedding):
            nn.init.normal_(module.weight, std=module.embedding_dim**-0.5)
        elif isinstance(module, nn.Linear):
            nn.init.xavier_uniform_(module.weight)
            nn.init.zeros_(module.bias)
        else:
            super()._init_weights(module)

    def get_input_embeddings(self) -> nn.Embedding:
        return self.decoder.words

    def forward(
        self,
        sentence_vectors: Tensor,
        sentence_mask: Tensor,
        priors: Tensor,
        labels: Tensor,
        return_loss: bool = True,
        num_items_in_batch: Tensor | int | None = None,
        **_: Any,
    ) -> ExtractorOutput:
        """
        Args:
            sentence_vectors: [batch, sentences, sentence size], or [1, ...] for rows that share their passage
            sentence_mask: [batch or 1, sentences], false at padding
            priors: [batch, sentences, PRIORS]
            labels: [batch, steps]: the final answer's words and the end mark, then -100
            return_loss: The scores alone need no pass over the vocabulary.
        """
        # Finite, so that a block of nothing but padding gives no NaN.
        padding_bias = torch.where(sentence_mask.bool(), 0.0, torch.finfo(torch.float32).min / 2)[:, None]
        weights = priors.new_tensor([self.config.prior_weights.get(name, 0) for name in PRIORS])
        memory = self.encoder(sentence_vectors.to(self.dtype), padding_bias)
        input_ids = functional.pad(labels[:, :-1].clamp(min=0), (1, 0), value=START)
        bias = padding_bias + (priors * weights).sum(-1)[:, None]
        states, attention = self.decoder(input_ids, memory, bias)

        real = labels != IGNORED
        counted = real & (labels != END)
        counted[:, 0] = True  # an answer with no word still needs a ranking
        scores = (attention * counted[..., None]).sum(1) / counted.sum(1, keepdim=True)
        loss = None
        if return_loss:
            logits = functional.linear(states[real], self.decoder.words.weight)
            loss = functional.cross_entropy(logits.float(), labels[real], reduction="sum")
            if self.config.prior_pull:
                drift = functional.kl_div((scores + TINY).log(), bias[:, 0].softmax(-1), reduction="none").sum(1)
                loss = loss + self.config.prior_pull * (drift * real.sum(1)).sum()
            loss = loss / (len(logits) if num_items_in_batch is None else num_items_in_batch)
        return ExtractorOutput(loss, scores, attention)
