"""The `question-generation` pipeline."""

from typing import Any

from .pipelines import Row, RowPipeline


class QuestionGenerationPipeline(RowPipeline):
    """`{"passage": ..., "answer": ...}` gives `[{"question": ..., "score": ...}]`, best first.

    `kind` asks for a "specific" or a "general" question; a row's own `kind` and `question` are never read. Other
    options, such as `num_return_sequences`, go to `generate`. The score is the mean probability of a word.
    """

    required_fields = ("passage", "answer")

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        return {"kind": options.pop("kind")} if "kind" in options else {}, options, {}

    def preprocess(self, rows: list[Row], kind: str | None = None) -> dict[str, Any]:
        examples = self.processor.read([{"passage": r["passage"], "answer": r["answer"], "kind": kind} for r in rows])
        return {"examples": examples, "encodings": [self.processor.encode(example) for example in examples]}

    def _forward(self, batch: dict[str, Any], **options: Any) -> dict[str, Any]:
        inputs = dict(self.processor.pad(batch["encodings"]).to(self.device))
        inputs["encoder_outputs"] = self.model.get_encoder()(**inputs)  # for both the search and the scoring
        each = options.get("num_return_sequences", 1)
        if not options.get("do_sample"):
            options.setdefault("num_beams", max(each, self.model.generation_config.num_beams or 1))
        sequences = self.model.generate(**inputs, **options)
        # Scored again in one pass, since what `generate` reports depends on the search that it ran.
        written = sequences[:, 1:]
        ends = written == self.model.config.eos_token_id
        real = ends.cumsum(1) - ends.long() == 0
        log_probabilities = self.model(**inputs, decoder_input_ids=sequences[:, :-1]).logits.gather(
            2, written[..., None]
        )
        scores = ((log_probabilities[..., 0] * real).sum(1) / real.sum(1)).exp()
        rows = len(batch["examples"])
        written = written * real
        return batch | {
            "ids": written.view(rows, -1, written.size(1)).tolist(),
            "scores": scores.view(rows, -1).tolist(),
        }

    def postprocess(self, batch: dict[str, Any]) -> list[list[dict[str, Any]]]:
        return [
            [
                {"question": self.processor.decode(ids, example, encoding), "score": score}
                for ids, score in zip(sequences, scores, strict=True)
            ]
            for example, encoding, sequences, scores in zip(
                batch["examples"], batch["encodings"], batch["ids"], batch["scores"], strict=True
            )
        ]
