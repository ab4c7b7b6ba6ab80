"""AO-GAT: question generation with an answer-oriented graph attention network. Equation numbers are the paper's."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import GenerationMixin, PreTrainedModel
from transformers.utils import ModelOutput

from .answer_focus import QuestionWords
from .configuration_ao_gat import AoGatConfig
from .encoder_decoder import AoGatDecoder, AoGatEncoder, AoGatEncoderOutput, DecoderState
from .hardware import large_linear
from .layers import maxout_pointer, summed_pointer
from .remote_code import RemoteCodeModel

if TYPE_CHECKING:  # `save_pretrained` copies the files that this one names
    from .pipeline_ao_gat import QuestionGenerationPipeline  # noqa: F401

IGNORED = -100


@dataclass
class AoGatOutput(ModelOutput):
    loss: Tensor | None = None
    logits: Tensor | None = None  # log-probabilities [rows, steps, generated words + copy slots]
    cache: DecoderState | None = None
    cross_attentions: Tensor | None = None  # [rows, steps, words]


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
        gate_input = config.hidden_size + config.decoder_size + config.embedding_size
        self.gate = nn.Linear(gate_input, 3 if config.question_word_ids else 1)
        if config.question_word_ids:
            self.question_words = QuestionWords(config.decoder_size + 2 * config.hidden_size, config.question_word_ids)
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
        features: Tensor | None = None,
        **_: Any,
    ) -> AoGatOutput:
        """
        Args:
            input_ids, attention_mask, tag_ids, heads, copy_ids: [batch, words], padded on the right
            answer_ids, answer_mask: [batch, answer words]
            labels: [batch, steps], -100 at padding. In training mode only the loss is returned for them.
            decoder_input_ids: [batch * beams, steps]; made from `labels` if absent
            features: [batch, words, feature], if the configuration has a `feature_size`
        """
        if decoder_input_ids is None and labels is not None:
            start = self.config.decoder_start_token_id
            decoder_input_ids = functional.pad(labels[:, :-1].clamp(min=0), (1, 0), value=start)
        if attention_mask is None or copy_ids is None or decoder_input_ids is None:
            raise ValueError("AO-GAT needs all of AoGatProcessor's outputs, with labels or decoder_input_ids.")
        encoded: Any = encoder_outputs or self.encoder(
            input_ids, attention_mask, tag_ids, heads, answer_ids, answer_mask, features
        )
        rows, steps = decoder_input_ids.shape
        passages = torch.arange(rows, device=copy_ids.device) // (rows // len(copy_ids))
        copy_ids = copy_ids[passages]
        embedded = self._embed_outputs(decoder_input_ids, copy_ids, encoded.input_ids[passages])
        state = cache or self.decoder.start(encoded.answer_state[passages])
        attentional, contexts, scores, state = self.decoder(
            embedded, state, encoded.last_hidden_state, attention_mask.bool(), encoded.attention_keys
        )
        gate = self.gate(torch.cat([contexts, attentional, embedded], dim=-1))  # Eq. 16
        parts = [attentional, scores, copy_ids[:, None].expand(-1, steps, -1), gate]
        if self.config.question_word_ids:
            answer = encoded.tagged_state[passages, None].expand(-1, steps, -1)
            parts.append(torch.cat([attentional, contexts, answer], dim=-1))

        logits = loss = None
        if labels is not None and self.training:  # the vocabulary is wide, so skip the padded steps
            real = (labels != IGNORED).nonzero(as_tuple=True)
            smoothing, wanted = self.config.label_smoothing, labels[real]
            log_probabilities = self._log_probabilities(
                *(part[real] for part in parts), only=None if smoothing else wanted[:, None]
            )
            columns = wanted if smoothing else torch.zeros_like(wanted)
            loss = self._loss(log_probabilities, columns, smoothing, num_items_in_batch)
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

    def _log_probabilities(
        self,
        attentional: Tensor,
        scores: Tensor,
        copy_ids: Tensor,
        gate: Tensor,
        focus: Tensor | None = None,
        *,
        only: Tensor | None = None,
    ) -> Tensor:
        generated = self.config.decoder_vocab_size
        if self.config.share_output_embeddings:
            logits = large_linear(self.output(attentional), self.encoder.words.weight[:generated], self.output_bias)
        else:
            logits = large_linear(attentional, self.output.weight, self.output_bias)
        if focus is not None:
            logits, gate = self.question_words(focus, logits, gate)
        pointer = maxout_pointer if self.config.copying == "maxout" else summed_pointer
        return pointer(logits, scores, copy_ids, gate, generated + copy_ids.size(1), only)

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
