"""Two systems that learn nothing. A model's score means little until it is read beside theirs."""

from collections.abc import Sequence

import numpy as np

from race4qg_hf.data.questions import is_cloze
from race4qg_hf.data.race import Article
from race4qg_hf.errors import UserError

CONSTANT_QUESTION = "Which of the following is true according to the passage?"
ANSWER_WEIGHT = 0.5  # a stronger baseline than 1 on RACE4QG's validation split
BATCH_SIZE = 128  # rows whose similarities to every training example are in memory at once


def nearest_questions(passages: Sequence[str], answers: Sequence[str], training: Sequence[Article]) -> list[str]:
    """Return for each row the question of the closest RACE4QG training example.

    Closeness is the TF-IDF cosine of the two passages plus half that of the two answers.
    """
    from sklearn.feature_extraction.text import TfidfVectorizer

    examples = [
        (index, question)
        for index, article in enumerate(training)
        for question in article.questions
        if not is_cloze(question.stem)
    ]
    if not examples:
        raise UserError("RACE's training split has no question without a blank; give the whole of RACE.")
    article_of_example = [index for index, _ in examples]
    vectoriser = TfidfVectorizer(sublinear_tf=True, dtype=np.float32)
    known_passages = vectoriser.fit_transform(article.passage for article in training).T.tocsr()
    known_answers = vectoriser.transform(question.answer for _, question in examples).T.tocsr()
    nearest = []
    for start in range(0, len(passages), BATCH_SIZE):
        batch = slice(start, start + BATCH_SIZE)
        by_passage = (vectoriser.transform(passages[batch]) @ known_passages).toarray()
        by_answer = ANSWER_WEIGHT * (vectoriser.transform(answers[batch]) @ known_answers).toarray()
        nearest += [examples[best][1].stem for best in (by_passage[:, article_of_example] + by_answer).argmax(axis=1)]
    return nearest
