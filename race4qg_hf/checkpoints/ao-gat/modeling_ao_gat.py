"""AO-GAT: question generation with an answer-oriented graph attention network. Equation numbers are the paper's."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import GenerationMixin, PreTrainedModel
from transformers.utils import ModelOutput

from .configuration_ao_gat import AoGatConfig
from .graph import GraphAttention
from .layers import BidirectionalGru, GatedSelfAttention, PassageAnswerUnion, attend, maxout_pointer
from .remote_code import RemoteCodeModel

if TYPE_CHECKING:  # `save_pretrained` copies the files that this one names
    from .pipeline_ao_gat import QuestionGenerationPipeline  # noqa: F401

IGNORED = -100
TAG_COUNT = 4  # answer word or not, in the key sentence or not


@dataclass
class AoGatEncoderOutput(ModelOutput):
    last_hidden_state: Tensor  # [batch, words, hidden]
    answer_state: Tensor | None = None  # [batch, hidden]
    graph_attentions: Tensor | None = None  # see GraphAttention
    input_ids: Tensor | None = None  # [batch, words]; the decoder embeds a copied word by these


@dataclass
class DecoderState:
    hidden: Tensor  # [rows, decoder]
    attentional: Tensor  # [rows, decoder]

    def reorder_cache(self, beams: Tensor) -> None:
        self.hidden, self.attentional = self.hidden[beams], self.attentional[beams]


@dataclass
class AoGatOutput(ModelOutput):
    loss: Tensor | None = None
    logits: Tensor | None = None  # log-probabilities [rows, steps, generated words + copy slots]
    cache: DecoderState | None = None
    cross_attentions: Tensor | None = None  # [rows, steps, words]


class AoGatEncoder(nn.Module):
    main_input_name = "input_ids"

    def __init__(self, config: AoGatConfig) -> None:
        super().__init__()
        self.words = nn.Embedding(config.vocab_size, config.embedding_size)
        self.tags = nn.Embedding(TAG_COUNT, config.tag_size)
        self.graph = GraphAttention(config.embedding_size, config.graph_heads, config.graph_head_size)
        input_size = config.embedding_size + config.tag_size + config.graph_heads * config.graph_head_size
        self.passage = BidirectionalGru(input_size, config.hidden_size, config.encoder_layers, config.dropout)
        self.self_attention = GatedSelfAttention(config.hidden_size)
        self.answer = BidirectionalGru(config.embedding_size, config.hidden_size, 1, config.dropout)
        self.union = PassageAnswerUnion(config.hidden_size)
        self.dropout = nn.Dropout(config.dropout)

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        tag_ids: Tensor,
        heads: Tensor,
        answer_ids: Tensor,
        answer_mask: Tensor,
        **_: Any,
    ) -> AoGatEncoderOutput:
        mask, answer_mask = attention_mask.bool(), answer_mask.bool()
        words = self.words(input_ids)
        graph, graph_attentions = self.graph(words, heads)
        states, _final = self.passage(torch.cat([words, self.tags(tag_ids), graph], dim=-1), mask)
        states = self.self_attention(self.dropout(states), mask)
        answer, answer_state = self.answer(self.words(answer_ids), answer_mask)
        return AoGatEncoderOutput(self.union(states, answer, answer_mask), answer_state, graph_attentions, input_ids)


class AoGatDecoder(nn.Module):
    """A GRU with Luong attention and input feeding (Eq. 12 to 15). One loop serves training and search."""

    def __init__(self, config: AoGatConfig) -> None:
        super().__init__()
        self.bridge = nn.Linear(config.hidden_size, config.decoder_size)
        self.cell = nn.GRUCell(config.embedding_size + config.decoder_size, config.decoder_size)
        self.query = nn.Linear(config.decoder_size, config.hidden_size, bias=False)
        self.combine = nn.Linear(config.decoder_size + config.hidden_size, config.decoder_size)
        self.dropout = nn.Dropout(config.dropout)

    def start(self, answer_state: Tensor) -> DecoderState:
        hidden = self.bridge(answer_state).tanh()
        return DecoderState(hidden, torch.zeros_like(hidden))

    def forward(
        self, embedded: Tensor, state: DecoderState, memory: Tensor, mask: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, DecoderState]:
        """Read embedded [rows, steps, embedding], where each passage of `memory` has the same number of rows (beams).

        Returns the attentional states, contexts and attention scores, each [rows, steps, ...], and the last state.
        """
        steps = []
        for word in self.dropout(embedded).unbind(1):
            hidden = self.cell(torch.cat([word, state.attentional], dim=-1), state.hidden)
            queries = self.query(hidden).view(len(memory), -1, memory.size(-1))
            context, scores = (result.flatten(0, 1) for result in attend(queries, memory, mask))
            state = DecoderState(hidden, self.dropout(self.combine(torch.cat([hidden, context], dim=-1)).tanh()))
            steps.append((state.attentional, context, scores))
        attentional, contexts, scores = (torch.stack(values, dim=1) for values in zip(*steps, strict=True))
        return attentional, contexts, scores, state


class AoGatForQuestionGeneration(RemoteCodeModel, PreTrainedModel, GenerationMixin):
    """Writes a question for a passage and an answer. `AoGatProcessor` makes its inputs and reads its outputs.

    Output ids from `decoder_vocab_size` up are copy slots: they name words of that row's own passage.
    """

    config: AoGatConfig
    config_class = AoGatConfig
    accepts_loss_kwargs = True

    def __init__(self, config: AoGatConfig) -> None:
        super().__init__(config)
        self.encoder = AoGatEncoder(config)
        self.decoder = AoGatDecoder(config)
        self.gate = nn.Linear(config.hidden_size + config.decoder_size + config.embedding_size, 1)
        output_size = config.embedding_size if config.share_output_embeddings else config.decoder_vocab_size
        self.output = nn.Linear(config.decoder_size, output_size, bias=False)
        self.output_bias = nn.Parameter(torch.empty(config.decoder_vocab_size))
        self.post_init()
        never_written = (config.pad_token_id, config.unk_token_id, config.decoder_start_token_id)
        self.generation_config.suppress_tokens = list(never_written)

    def _init_weights(self, module: nn.Module) -> None:
        for parameter in module.parameters(recurse=False):
            nn.init.uniform_(parameter, -self.config.init_range, self.config.init_range)

    def get_input_embeddings(self) -> nn.Embedding:
        return self.encoder.words

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        tag_ids: Tensor | None = None,
        heads: Tensor | None = None,
        copy_ids: Tensor | None = None,
        answer_ids: Tensor | None = None,
        answer_mask: Tensor | None = None,
        labels: Tensor | None = None,
        decoder_input_ids: Tensor | None = None,
        encoder_outputs: AoGatEncoderOutput | None = None,
        cache: DecoderState | None = None,
        use_cache: bool | None = None,
        output_attentions: bool | None = None,
        num_items_in_batch: Tensor | int | None = None,
        **_: Any,
    ) -> AoGatOutput:
        """
        Args:
            input_ids, attention_mask, tag_ids, heads, copy_ids: [batch, words], padded on the right
            answer_ids, answer_mask: [batch, answer words]
            labels: [batch, steps], -100 at padding. In training mode only the loss is returned for them.
            decoder_input_ids: [batch * beams, steps]; made from `labels` if absent
        """
        if decoder_input_ids is None and labels is not None:
            start = self.config.decoder_start_token_id
            decoder_input_ids = functional.pad(labels[:, :-1].clamp(min=0), (1, 0), value=start)
        if attention_mask is None or copy_ids is None or decoder_input_ids is None:
            raise ValueError("AO-GAT needs all of AoGatProcessor's outputs, with labels or decoder_input_ids.")
        encoded: Any = encoder_outputs or self.encoder(
            input_ids, attention_mask, tag_ids, heads, answer_ids, answer_mask
        )
        rows, steps = decoder_input_ids.shape
        passages = torch.arange(rows, device=copy_ids.device) // (rows // len(copy_ids))
        copy_ids = copy_ids[passages]
        embedded = self._embed_outputs(decoder_input_ids, copy_ids, encoded.input_ids[passages])
        state = cache or self.decoder.start(encoded.answer_state[passages])
        attentional, contexts, scores, state = self.decoder(
            embedded, state, encoded.last_hidden_state, attention_mask.bool()
        )
        gate = self.gate(torch.cat([contexts, attentional, embedded], dim=-1))  # Eq. 16
        parts = [attentional, scores, copy_ids[:, None].expand(-1, steps, -1), gate]

        logits = loss = None
        if labels is not None and self.training:  # the vocabulary is wide, so skip the padded steps
            real = (labels != IGNORED).nonzero(as_tuple=True)
            log_probabilities = self._log_probabilities(*(part[real] for part in parts))
            loss = self._loss(log_probabilities, labels[real], self.config.label_smoothing, num_items_in_batch)
        else:
            logits = self._log_probabilities(*(part.flatten(0, 1) for part in parts)).view(rows, steps, -1)
            if labels is not None:
                loss = self._loss(logits[labels != IGNORED], labels[labels != IGNORED], 0.0, num_items_in_batch)
        return AoGatOutput(
            loss, logits, state if use_cache else None, scores.softmax(-1) if output_attentions else None
        )

    def _embed_outputs(self, output_ids: Tensor, copy_ids: Tensor, input_ids: Tensor) -> Tensor:
        positions = (output_ids[:, :, None] == copy_ids[:, None]).byte().argmax(-1)
        copied = output_ids >= self.config.decoder_vocab_size
        return self.encoder.words(torch.where(copied, input_ids.gather(1, positions), output_ids))

    def _log_probabilities(self, attentional: Tensor, scores: Tensor, copy_ids: Tensor, gate: Tensor) -> Tensor:
        generated = self.config.decoder_vocab_size
        logits = self.output(attentional)
        if self.config.share_output_embeddings:
            logits = functional.linear(logits, self.encoder.words.weight[:generated])
        return maxout_pointer(logits + self.output_bias, scores, copy_ids, gate, generated + copy_ids.size(1))

    def _loss(self, log_probabilities: Tensor, labels: Tensor, smoothing: float, count: Tensor | int | None) -> Tensor:
        loss = functional.nll_loss(log_probabilities, labels, reduction="sum")
        if smoothing:
            uniform = -log_probabilities[:, : self.config.decoder_vocab_size].mean(-1).sum()
            loss = (1 - smoothing) * loss + smoothing * uniform
        return loss / (len(labels) if count is None else count)

    @classmethod
    def _supports_default_dynamic_cache(cls) -> bool:
        return False

    def _expand_inputs_for_generation(
        self, input_ids: Tensor, expand_size: int = 1, is_encoder_decoder: bool = True, **model_kwargs: Any
    ) -> tuple[Tensor, dict[str, Any]]:
        """Repeat only the decoder's input: all the beams of a passage attend over one copy of it."""
        return input_ids.repeat_interleave(expand_size, dim=0), model_kwargs
