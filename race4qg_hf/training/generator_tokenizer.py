"""The generator's tokenizer: the paper's lower-case words, or cased subwords."""

from collections.abc import Sequence

from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers
from transformers import PreTrainedTokenizerFast

SPECIAL_TOKENS = {"pad_token": "<pad>", "unk_token": "<unk>", "bos_token": "<s>", "eos_token": "</s>"}
ALPHABET = 200  # characters


def train_tokenizer(texts: Sequence[str], size: int, subwords: bool, max_length: int) -> PreTrainedTokenizerFast:
    unknown, end, special = SPECIAL_TOKENS["unk_token"], SPECIAL_TOKENS["eos_token"], list(SPECIAL_TOKENS.values())
    steps = [
        normalizers.NFKC(),
        normalizers.Replace(Regex("[‘’]"), "'"),
        normalizers.Replace(Regex("[“”]"), '"'),
        normalizers.Replace(Regex(r"\s+"), " "),
        normalizers.Strip(),
    ]
    trainer: trainers.Trainer
    if subwords:
        tokenizer = Tokenizer(models.BPE(unk_token=unknown))
        tokenizer.normalizer = normalizers.Sequence(steps)
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.Metaspace(), pre_tokenizers.Punctuation()])
        tokenizer.decoder = decoders.Metaspace()
        trainer = trainers.BpeTrainer(
            vocab_size=size, special_tokens=special, limit_alphabet=ALPHABET, show_progress=False
        )
    else:
        tokenizer = Tokenizer(models.WordLevel(unk_token=unknown))
        tokenizer.normalizer = normalizers.Sequence([*steps, normalizers.Lowercase()])
        tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(r"'?\w+|\S"), "removed", invert=True)
        tokenizer.decoder = decoders.WordPiece()  # with no pieces to join, it only closes up punctuation and "'s"
        trainer = trainers.WordLevelTrainer(vocab_size=size, special_tokens=special, show_progress=False)
    tokenizer.train_from_iterator(texts, trainer)
    tokenizer.post_processor = processors.TemplateProcessing(
        single=f"$A {end}", special_tokens=[(end, tokenizer.token_to_id(end))]
    )
    return PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        model_max_length=max_length,
        model_input_names=["input_ids", "attention_mask"],
        split_special_tokens=True,
        **SPECIAL_TOKENS,
    )
