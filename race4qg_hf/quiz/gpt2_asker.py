"""The GPT-2 baseline behind the quiz's `Asker` interface. It is not told a question's kind."""

from collections.abc import Sequence

from race4qg_hf.errors import UserError
from race4qg_hf.models.gpt2_questions import Gpt2Questions
from race4qg_hf.quiz.writers import Written
from race4qg_hf.saved_models import model_file


class Gpt2Asker:
    def __init__(self, source: str) -> None:
        if not model_file(source, "processor_config.json"):
            raise UserError(f"{source} was not tuned to ask questions; make one with `race4qg train transformer`.")
        self.questions = Gpt2Questions(source)

    def ask(self, pairs: Sequence[tuple[str, str]], kind: str | None, count: int) -> list[list[Written]]:
        examples = self.questions.prompts.processor.read([{"passage": p, "answer": answer} for p, answer in pairs])
        return [[Written(*question) for question in found] for found in self.questions(examples, count)]
