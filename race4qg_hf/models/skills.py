"""Name the reading skill that a question asks for."""

import re

_AUTHOR = r"(?:author|writer|passage|text|article|story|notice|letter|advertisement)"
# The first pattern that matches decides.
PATTERNS = {
    "vocabulary": r"\b(?:words?|phrase|expression|term|underlined)\b.*\b(?:means?|meaning|refers?)\b|\bmeaning of\b"
    r"|[\"'”’] (?:\w+ )*(?:means?|refers?)\b",
    "main_idea": r"\b(?:title|headline|main (?:idea|topic|point|message)|mainly (?:about|tell|talk|discuss))",
    "purpose": rf"\bpurpose\b.*\b{_AUTHOR}\b|\b{_AUTHOR}'s (?:\w+ )?purpose|\bwhy (?:does|did) the {_AUTHOR} "
    r"(?:write|mention|give the example)|\b(?:written|intended) to\b",
    "cause": r"\b(?:why|because|reasons?|caused?|causes|in order to|result|purpose|led to|what (?:made|makes))\b",
    "inference": r"\b(?:infer\w*|impl(?:y|ies|ied)|conclu\w+|suggests? (?:about|that)|shows? (?:about|that)|attitude|"
    r"(?:learn|know|tell) (?:about|from)|probably|most likely|kind of (?:person|man|woman)|think of)\b"
    r"|\bhow\b.*\bfeel\b|^what (?:does|do|did) .* (?:show|suggest)\?",
}
_COMPILED = {skill: re.compile(pattern, re.IGNORECASE) for skill, pattern in PATTERNS.items()}
WHOLE_PASSAGE_SKILLS = ("main_idea", "purpose")


def question_skill(stem: str) -> str:
    return next((skill for skill, pattern in _COMPILED.items() if pattern.search(stem)), "detail")
