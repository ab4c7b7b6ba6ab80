"""Score the writer's wrong options against RACE's.

    python benchmarks/distractors.py RACE.tar.gz

For every fifth standard, specific test question, the writer is given the passage, the stem and the key. Its first
three options that pass the quiz's form rules are each scored against all three of RACE's: corpus BLEU, and the mean
of each option's best ROUGE-L. A missing option counts as empty.
"""

import sys

from sacrebleu.metrics import BLEU

from race4qg_hf.data.questions import is_cloze, question_kind
from race4qg_hf.data.race import read_race
from race4qg_hf.evaluation.metric import QuestionMetric
from race4qg_hf.models.words import content_stems
from race4qg_hf.models.writer_prompts import NARROW
from race4qg_hf.quiz.options import DISTRACTORS, well_formed
from race4qg_hf.quiz.text import split_texts
from race4qg_hf.quiz.writers import Problem, load_asker


def main(race: str) -> None:
    pairs = [(article.passage, question) for article in read_race(race)["test"] for question in article.questions]
    pairs = [(passage, q) for passage, q in pairs if not is_cloze(q.stem) and question_kind(q.stem) == "specific"][::5]
    questions = [question for _, question in pairs]
    problems = [
        Problem(text.join(text.about(f"{question.stem} {question.answer}", NARROW)), question.stem, [question.answer])
        for text, question in zip(split_texts([passage for passage, _ in pairs]), questions, strict=True)
    ]
    written = [
        [
            *(well_formed(question.answer, [one.text for one in found], "") if content_stems(question.answer) else ()),
            *[""] * DISTRACTORS,
        ]
        for question, found in zip(questions, load_asker("writer").distract(problems), strict=True)
    ]
    references = list(zip(*(question.distractors for question in questions), strict=True))
    metric = QuestionMetric()

    def rouge(option: str, reference: str) -> float:
        return metric.compute(predictions=[option], references=[reference], with_meteor=False)["rouge_l"]

    print(f"{len(questions)} questions")
    for rank in range(DISTRACTORS):
        options = [found[rank] for found in written]
        bleu = [BLEU(lowercase=True, max_ngram_order=n).corpus_score(options, references).score for n in (1, 4)]
        best = [
            max(rouge(o, reference) for reference in q.distractors) for o, q in zip(options, questions, strict=True)
        ]
        print(f"option {rank + 1}: BLEU-1 {bleu[0]:.1f}, BLEU-4 {bleu[1]:.1f}, ROUGE-L {sum(best) / len(best):.1f}")


if __name__ == "__main__":
    main(sys.argv[1])
