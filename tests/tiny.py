"""Tiny models and a tiny RACE, shared by the tests. All of this text is invented."""

import json

import numpy as np
import torch

from race4qg_hf import AoGatConfig, AoGatForQuestionGeneration, AoGatProcessor, checkpoint_path
from race4qg_hf.models.parsing import Parser
from race4qg_hf.models.tagging import AnswerTagger
from race4qg_hf.models.vocabulary import Vocabulary

PARSER = Parser(checkpoint_path("parser"))
WORDS = ["?", ".", "who", "what", "where", "did", "the", "a", "to", "is", "went", "market", "bought", "boat", "ship"]
SIZES = {"embedding_size": 12, "tag_size": 3, "graph_heads": 2, "graph_head_size": 5, "hidden_size": 14}
ROWS = [
    {
        "passage": "Ilse went to the market. She bought a boat. The boat was red, and it leaked.",
        "answer": "a boat",
        "question": "What did Ilse buy?",
    },
    {"passage": "The ship sailed to Tromvik.", "answer": "To Tromvik, far away", "question": "Where did the ship go?"},
    {"passage": "Rain fell. Odo stayed in.", "answer": "", "question": "Who stayed in when the rain fell?"},
]
NAMES = ["Ilse", "Odo", "Brannock", "Teodora", "Wystan", "Maren"]
THINGS = ["kite", "ladder", "violin", "lantern", "saddle", "compass"]


def tiny_processor(**options):
    tagger = AnswerTagger(["boat", "ship", "market"], np.array([[1, 0], [0.9, 0.1], [0, 1]]), 0.5)
    return AoGatProcessor(Vocabulary(WORDS), tagger, PARSER, decoder_vocab_size=18, **options)


def tiny_model(processor, **options):
    torch.manual_seed(0)
    sizes = SIZES | {"decoder_size": 16, "dropout": 0.0, "init_range": 0.5} | options
    config = AoGatConfig(vocab_size=len(processor.vocabulary), decoder_vocab_size=processor.decoder_vocab_size, **sizes)
    return AoGatForQuestionGeneration(config).eval()


def race_record(name, thing):
    return {
        "article": f"{name} lives by the sea. Last spring {name} bought a {thing} at the fair.It cost nine coins.\n"
        f"{name} went home early because the rain was heavy. The {thing} stayed dry under a coat. "
        "Everyone in the village came to see it.",
        "questions": [
            f"What did {name} buy at the fair?",
            f"{name} went home early because  _  .",
            "What is the best title?",
        ],
        "options": [
            [f"A {thing}.", "A goat.", "A hat.", "A drum."],
            ["it was dark", "the rain was heavy", "the fair closed", "a friend called"],
            ["The Sea", "A Long Walk", "A Day at the Fair", "Nine Coats"],
        ],
        "answers": ["A", "B", "C"],
    }


def write_race(folder):
    """Write RACE's layout: four training articles, one for validation, and two for test, one a copy from train."""
    records = [race_record(name, thing) for name, thing in zip(NAMES, THINGS, strict=True)]
    records[5]["article"] = "Maren keeps bees on a hill. She sold honey, and so she could afford a compass."
    splits = {"train": records[:4], "dev": records[4:5], "test": [records[0], records[5]]}
    for split, found in splits.items():
        for number, record in enumerate(found):
            path = folder / "RACE" / split / ("high", "middle")[number % 2] / f"{number}.txt"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(record))
    return folder / "RACE"


def write_glove(path, size=12):
    chance = np.random.default_rng(0)
    words = [*THINGS, "sea", "fair", "rain", "coat", "village", "the", "what", "did"]
    path.write_text("".join(f"{word} {' '.join(map(str, chance.normal(size=size).round(3)))}\n" for word in words))
    return path


def tiny_settings(folder):
    """Settings that shrink an AO-GAT recipe to a few steps on the tiny RACE."""
    sizes = SIZES | {"decoder_size": 16, "vocab_size": 60, "decoder_vocab_size": 30}
    return [
        f"race={write_race(folder)}",
        f"vectors={write_glove(folder / 'glove.txt')}",
        f"output_dir={folder / 'run'}",
        *(f"model.{name}={size}" for name, size in sizes.items()),
        "training.per_device_train_batch_size=4",
        "training.num_train_epochs=2",
        "training.warmup_steps=0",
        "training.bf16=false",
    ]
