"""Recipes for the AO-GAT paper's Transformer baseline: a pretrained GPT-2, fine-tuned whole."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

import torch
from transformers import GPT2LMHeadModel

from race4qg_hf.bundled import model_source
from race4qg_hf.errors import UserError
from race4qg_hf.models.gpt2_questions import Gpt2Prompts, Gpt2Questions, load_tokenizer
from race4qg_hf.training.ao_gat import AoGatRecipe, parse_pairs
from race4qg_hf.training.assembly import Job
from race4qg_hf.training.family_settings import Gpt2Settings


class Gpt2Recipe(AoGatRecipe, Gpt2Settings):
    read_after_preparing: ClassVar[tuple[str, ...]] = (*AoGatRecipe.read_after_preparing, "dropout", "validation_rows")

    def load(self, folder: Path) -> Job:
        source = model_source(self.start_from) if self.start_from else self.backbone
        rates = dict.fromkeys(("resid_pdrop", "embd_pdrop", "attn_pdrop"), float(self.dropout))
        try:  # gelu_pytorch_tanh is GPT-2's own function, as one operation
            model = GPT2LMHeadModel.from_pretrained(
                source, dtype=torch.float32, activation_function="gelu_pytorch_tanh", **rates
            )
        except OSError as error:
            raise UserError(f"{source} could not be loaded; set backbone= to a GPT-2's folder or Hub id.") from error
        processor, train, validation = self.read_prepared(folder)
        prompts = Gpt2Prompts(load_tokenizer(source), processor)
        model.accepts_loss_kwargs = True  # it divides by `num_items_in_batch` without declaring so
        if not self.start_from:
            search = dict(self.generation, pad_token_id=prompts.tokenizer.eos_token_id)
            search.setdefault("max_new_tokens", search.pop("max_length", None))  # which would count the prompt
            model.generation_config.update(**search)
        validation = validation[:: max(1, len(validation) // (self.validation_rows or len(validation)))]
        facts = {"parser": processor.parser.name, "backbone": self.backbone}
        return Job(model, prompts, train, validation, prompts.collate, list(map(processor.cost, train)), facts)

    def ask(self, pairs: Sequence[tuple[str, str]]) -> list[str]:
        writer = Gpt2Questions(self.output_dir)
        return [question for [(question, _)] in writer(parse_pairs(pairs, writer.prompts.processor.parser))]
