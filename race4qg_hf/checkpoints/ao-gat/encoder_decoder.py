"""AO-GAT's encoder and decoder, each with the parts that its configuration names. Equation numbers are the paper's."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers.utils import ModelOutput

from .answer_focus import AnswerDistance, tagged_mean
from .configuration_ao_gat import AoGatConfig
from .graph import GraphAttention, GraphConvolution
from .layers import BidirectionalRnn, GatedSelfAttention, PassageAnswerUnion, attend

TAG_COUNT = 4  # answer word or not, in the key sentence or not


@dataclass
class AoGatEncoderOutput(ModelOutput):
    last_hidden_state: Tensor  # [batch, words, hidden]
    answer_state: Tensor | None = None  # [batch, hidden]; the passage's final state if there is no answer encoder
    graph_attentions: Tensor | None = None  # see GraphAttention
    input_ids: Tensor | None = None  # [batch, words]; the decoder embeds a copied word by these
    attention_keys: Tensor | None = None  # [batch, words, hidden], where they differ from the states
    tagged_state: Tensor | None = None  # [batch, hidden], for the question-word distribution


@dataclass
class DecoderState:
    hidden: Tensor  # [rows, decoder]
    attentional: Tensor  # [rows, decoder]
    cell: Tensor | None = None  # an LSTM's [rows, decoder]

    def reorder_cache(self, beams: Tensor) -> None:
        self.hidden, self.attentional = self.hidden[beams], self.attentional[beams]
        self.cell = None if self.cell is None else self.cell[beams]


class AoGatEncoder(nn.Module):
    main_input_name = "input_ids"

    def __init__(self, config: AoGatConfig) -> None:
        super().__init__()
        self.config = config
        embedding, hidden = config.embedding_size, config.hidden_size
        self.words = nn.Embedding(config.vocab_size, embedding)
        self.tags = nn.Embedding(TAG_COUNT, config.tag_size)
        self.graph: nn.Module
        graph_size = 0 if config.graph == "none" else config.graph_heads * config.graph_head_size
        if config.graph == "gat":
            self.graph = GraphAttention(embedding, config.graph_heads, config.graph_head_size)
        elif config.graph == "gcn":
            self.graph = GraphConvolution(embedding, graph_size)
        if config.feature_size:
            self.features = nn.Linear(config.feature_size, embedding)
        input_size = embedding + config.tag_size + graph_size + (embedding if config.feature_size else 0)
        self.passage = BidirectionalRnn(config.cell, input_size, hidden, config.encoder_layers, config.dropout)
        if config.self_attention:
            self.self_attention = GatedSelfAttention(hidden)
        if config.answer_fusion != "none":
            self.answer = BidirectionalRnn(config.cell, embedding, hidden, 1, config.dropout)
            self.union = PassageAnswerUnion(hidden, padded=config.answer_fusion == "padded")
        if config.max_answer_distance:
            self.distance = AnswerDistance(config.max_answer_distance, hidden)
        self.dropout = nn.Dropout(config.dropout)

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        tag_ids: Tensor,
        heads: Tensor,
        answer_ids: Tensor,
        answer_mask: Tensor,
        features: Tensor | None = None,
        **_: Any,
    ) -> AoGatEncoderOutput:
        config, mask, answer_mask = self.config, attention_mask.bool(), answer_mask.bool()
        words = self.words(input_ids)
        inputs, graph_attentions = [words, self.tags(tag_ids)], None
        if config.graph != "none":
            graph, graph_attentions = self.graph(words, heads)
            inputs.append(graph)
        if config.feature_size:
            if features is None:
                raise ValueError("This model needs `features`; use the processor that was saved with it.")
            inputs.append(self.features(features.to(words.dtype)))
        states, final = self.passage(torch.cat(inputs, dim=-1), mask)
        states = self.dropout(states)
        if config.self_attention:
            states = self.self_attention(states, mask)
        if config.answer_fusion != "none":
            answer, final = self.answer(self.words(answer_ids), answer_mask)
            states = self.union(states, answer, answer_mask)
        tagged = tag_ids % 2 == 1
        keys = states + self.distance(tagged) if config.max_answer_distance else None
        tagged_state = tagged_mean(states, tagged) if config.question_word_ids else None
        return AoGatEncoderOutput(states, final, graph_attentions, input_ids, keys, tagged_state)


class AoGatDecoder(nn.Module):
    """A GRU or LSTM with Luong attention and input feeding (Eq. 12 to 15). One loop serves training and search."""

    def __init__(self, config: AoGatConfig) -> None:
        super().__init__()
        self.bridge = nn.Linear(config.hidden_size, config.decoder_size)
        cell = nn.LSTMCell if config.cell == "lstm" else nn.GRUCell
        self.cell = cell(config.embedding_size + config.decoder_size, config.decoder_size)
        self.query = nn.Linear(config.decoder_size, config.hidden_size, bias=False)
        self.combine = nn.Linear(config.decoder_size + config.hidden_size, config.decoder_size)
        self.dropout = nn.Dropout(config.dropout)

    def start(self, answer_state: Tensor) -> DecoderState:
        hidden = self.bridge(answer_state).tanh()
        zeros = torch.zeros_like(hidden)
        return DecoderState(hidden, zeros, zeros if isinstance(self.cell, nn.LSTMCell) else None)

    def forward(
        self, embedded: Tensor, state: DecoderState, memory: Tensor, mask: Tensor, keys: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor, DecoderState]:
        """Read embedded [rows, steps, embedding], where each passage of `memory` has the same number of rows (beams).

        Returns the attentional states, contexts and attention scores, each [rows, steps, ...], and the last state.
        """
        steps = []
        for word in self.dropout(embedded).unbind(1):
            fed = torch.cat([word, state.attentional], dim=-1)
            if state.cell is None:
                hidden, cell = self.cell(fed, state.hidden), None
            else:
                hidden, cell = self.cell(fed, (state.hidden, state.cell))
            queries = self.query(hidden).view(len(memory), -1, memory.size(-1))
            context, scores = (result.flatten(0, 1) for result in attend(queries, memory, mask, keys))
            state = DecoderState(hidden, self.dropout(self.combine(torch.cat([hidden, context], dim=-1)).tanh()), cell)
            steps.append((state.attentional, context, scores))
        attentional, contexts, scores = (torch.stack(values, dim=1) for values in zip(*steps, strict=True))
        return attentional, contexts, scores, state
