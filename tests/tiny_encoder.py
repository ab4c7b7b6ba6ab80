"""A tiny random BERT that stands in for the sentence encoder, and a tiny extractor on it."""

import string

import torch
from tiny import PARSER, WORDS
from transformers import BertConfig, BertModel, BertTokenizer

from race4qg_hf import ExtractorConfig, ExtractorForEvidence, ExtractorProcessor
from race4qg_hf.models.vocabulary import Vocabulary

SENTENCE_SIZE = 12


def write_encoder(folder):
    characters = string.ascii_lowercase + string.digits + ".,?"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters, *(f"##{one}" for one in characters)]
    BertTokenizer(vocab={piece: index for index, piece in enumerate(pieces)}, model_max_length=512).save_pretrained(
        folder
    )
    torch.manual_seed(0)
    sizes = {"hidden_size": SENTENCE_SIZE, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 7}
    BertModel(BertConfig(vocab_size=len(pieces), **sizes)).save_pretrained(folder)
    return str(folder)


def tiny_extractor(encoder, **options):
    processor = ExtractorProcessor(Vocabulary(WORDS), PARSER, encoder)
    torch.manual_seed(0)
    sizes = {"sentence_size": SENTENCE_SIZE, "hidden_size": 10, "feed_forward_size": 7, "block_sentences": 3}
    config = ExtractorConfig(sentence_encoder=encoder, vocab_size=len(processor.vocabulary), **sizes | options)
    return ExtractorForEvidence(config).eval(), processor


def write_extractor(folder):
    """Save an extractor that goes by the answer's words."""
    for part in tiny_extractor(write_encoder(folder / "encoder"), prior_weights={"answer_overlap": 30}):
        part.save_pretrained(folder / "extractor")
    return str(folder / "extractor")
