"""AO-GAT behind the quiz's `Asker` interface."""

from collections.abc import Sequence

from race4qg_hf.models.hardware import best_device
from race4qg_hf.models.modeling_ao_gat import AoGatForQuestionGeneration
from race4qg_hf.models.pipeline_ao_gat import QuestionGenerationPipeline
from race4qg_hf.models.processing_ao_gat import AoGatProcessor
from race4qg_hf.quiz.writers import Written


class AoGatAsker:
    def __init__(self, source: str) -> None:
        self.pipeline = QuestionGenerationPipeline(
            AoGatForQuestionGeneration.from_pretrained(source),
            processor=AoGatProcessor.from_pretrained(source),
            device=best_device(),
        )

    def ask(self, pairs: Sequence[tuple[str, str]], kind: str | None, count: int) -> list[list[Written]]:
        rows = [{"passage": passage, "answer": answer} for passage, answer in pairs]
        results = self.pipeline(rows, kind=kind, num_return_sequences=count)
        return [[Written(found["question"], found["score"]) for found in result] for result in results]
