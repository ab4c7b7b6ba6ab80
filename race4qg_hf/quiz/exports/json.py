"""The whole quiz, exactly, in the form that `Quiz.load` reads."""

import json

from race4qg_hf.quiz.schema import Quiz


def render(quiz: Quiz, notes: list[str]) -> bytes:
    # A check's score may be a NumPy scalar. For half a surrogate pair, Python's escape is also JSON's.
    text = json.dumps(quiz.to_dict(), ensure_ascii=False, indent=2, default=float)
    return f"{text}\n".encode(errors="backslashreplace")
