import random

import pytest
import torch
from tiny import ROWS, tiny_model, tiny_processor
from torch.testing import assert_close
from transformers import Seq2SeqTrainer, Seq2SeqTrainingArguments

from race4qg_hf import AoGatConfig, AoGatForQuestionGeneration, AoGatProcessor
from race4qg_hf.models.parsing import Parse
from race4qg_hf.models.pipeline_ao_gat import QuestionGenerationPipeline
from race4qg_hf.models.processing_ao_gat import Example


@pytest.fixture(scope="module")
def processor():
    return tiny_processor()


@pytest.fixture(params=[False, True], ids=["own output matrix", "shared embeddings"])
def model(processor, request):
    return tiny_model(processor, share_output_embeddings=request.param)


@pytest.fixture
def batch(processor):
    return processor.collate(ROWS)


def inputs_of(batch):
    return {name: value for name, value in batch.items() if name != "labels"}


def test_the_default_sizes_are_the_papers():
    with torch.device("meta"):
        model = AoGatForQuestionGeneration(AoGatConfig())
    assert model.encoder.words.weight.shape == (45000, 300)
    assert [(gru.input_size, gru.hidden_size) for gru in model.encoder.passage.leftward] == [(932, 300), (600, 300)]
    assert (model.encoder.graph.num_heads, model.decoder.cell.hidden_size) == (8, 300)


def test_probabilities_sum_to_one(model, batch):
    totals = model(**batch).logits.exp().sum(-1)
    assert_close(totals, torch.ones_like(totals))


def test_the_decoder_equals_its_equations(model, processor):
    batch = processor.collate(ROWS[:1])
    encoded = model.encoder(**batch)
    memory, decoder, words = encoded.last_hidden_state[0], model.decoder, [2, 10, 13]
    logits = model(**inputs_of(batch), decoder_input_ids=torch.tensor([words])).logits[0]
    output = model.output.weight
    if model.config.share_output_embeddings:
        output = model.encoder.words.weight[:18] @ output
    hidden, attentional = decoder.bridge(encoded.answer_state[0]).tanh(), torch.zeros(16)
    for step, word in enumerate(model.encoder.words.weight[words]):
        hidden = decoder.cell(torch.cat([word, attentional]), hidden)
        context = (memory @ decoder.query.weight @ hidden).softmax(0) @ memory
        attentional = decoder.combine(torch.cat([hidden, context])).tanh()
        generating = model.gate(torch.cat([context, attentional, word])).sigmoid()
        expected = generating * (output @ attentional + model.output_bias).softmax(0)
        absent = [index for index in range(18) if index not in batch["copy_ids"]]
        assert_close(logits[step, absent].exp(), expected[absent])


def test_padding_and_batch_order_change_nothing(model, processor):
    for rows in (ROWS, ROWS[::-1]):
        together = model(**processor.collate(rows)).logits
        for row, logits in zip(rows, together, strict=True):
            alone = model(**processor.collate([row])).logits[0]
            assert_close(logits[: len(alone), : alone.size(1)].exp(), alone.exp())


def test_step_decoding_equals_teacher_forcing(model, batch):
    inputs = inputs_of(batch)
    ids = torch.cat([torch.full((3, 1), 2), batch["labels"][:, :4]], dim=1)
    forced = model(**inputs, decoder_input_ids=ids).logits
    state = None
    for step in range(ids.size(1)):
        output = model(**inputs, decoder_input_ids=ids[:, step : step + 1], cache=state, use_cache=True)
        state = output.cache
        assert_close(output.logits[:, 0].exp(), forced[:, step].exp())


@pytest.mark.parametrize("beams", [1, 10])
def test_search_is_the_same_without_the_cache_and_row_by_row(model, processor, batch, beams):
    options = {"num_beams": beams, "max_length": 8, "min_length": 8}
    found = model.generate(**inputs_of(batch), **options)
    assert torch.equal(found, model.generate(**inputs_of(batch), **options, use_cache=False))
    assert torch.equal(found[1:2], model.generate(**inputs_of(processor.collate(ROWS[1:2])), **options))
    assert 1 not in found


def test_the_training_loss_is_the_evaluation_loss_and_respects_accumulation(model, batch):
    loss = model(**batch).loss
    assert_close(model.train()(**batch).loss, loss)
    assert_close(model(**batch, num_items_in_batch=2 * (batch["labels"] != -100).sum()).loss, loss / 2)


def test_every_weight_gets_a_finite_gradient(model, batch):
    model.config.label_smoothing = 0.1
    with torch.autocast("cpu", torch.bfloat16):
        loss = model.train()(**batch).loss
    loss.backward()
    assert [name for name, weight in model.named_parameters() if not 0 < weight.grad.abs().sum() < torch.inf] == []


def test_saving_and_loading_changes_nothing(model, processor, batch, tmp_path):
    model.save_pretrained(tmp_path)
    processor.save_pretrained(tmp_path)
    loaded = AoGatProcessor.from_pretrained(tmp_path)
    assert loaded.parser.name == processor.parser.name
    assert_close(
        AoGatForQuestionGeneration.from_pretrained(tmp_path)(**loaded.collate(ROWS)).logits, model(**batch).logits
    )


def test_a_tiny_model_learns_to_copy_an_unknown_word_under_the_stock_trainer(processor, tmp_path):
    def example(name):
        tokens = [name, "went", "to", "the", "market", "."]
        starts = [sum(len(token) + 1 for token in tokens[:index]) for index in range(6)]
        parse = Parse(tokens, starts, [1, -1, 4, 4, 1, 1], [], ["NNP"] * 6, [0])
        return Example(parse, ["market"], question=["where", "did", name, "?"])

    def collate(examples):
        return processor.pad([processor.encode(example) for example in examples])

    model = tiny_model(processor, init_range=0.2)
    names = ["".join(random.Random(seed).choices("bcdfg", k=6)) for seed in range(8)]
    arguments = Seq2SeqTrainingArguments(
        tmp_path, max_steps=60, learning_rate=0.03, remove_unused_columns=False, save_strategy="no", use_cpu=True
    )
    Seq2SeqTrainer(
        model, arguments, collate, train_dataset=list(map(example, names)), processing_class=processor
    ).train()
    ask = QuestionGenerationPipeline(model.eval(), processor=processor)
    [best] = ask({"passage": "McZoë went to the market.", "answer": "market"}, num_beams=10, max_length=9)
    assert best["question"] == "Where did McZoë?"
    assert 0.8 < best["score"] <= 1
