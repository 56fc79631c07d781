"""What a sentence says about a person."""

import re

# What follows the subject, for each type of attribute.
_SAYS = {
    "role": r"works? as |(?:is|am) (?=an? (?:[\w-]+ ){0,3}(?:\w+(?:er|ist|or|ant|ect|ent)|dev|lead)\b)",
    "trait": r"(?:is|am) (?:\w+ )?(?:new to|familiar with|fluent in|based in|good at|bad at|comfortable|experienced)",
    "interest": r"(?:really |much |strongly )?(?:prefers?|likes?|loves?|enjoys?|dislikes?|hates?) ",
    "habit": r"(?:always|usually|never|often|normally) (?!\w+ed\b|said|had|got|saw|meant|thought)",
    "goal": r"(?:wants?|hopes?|am trying|is trying) to (?=learn|become|get better)",
}
# In a conversation these are mostly about the task at hand. Somebody who saves one means it.
_ONLY_SAVED = {"opinion": r"(?:thinks?|believes?) ", "goal": r"wants? to ", "trait": r"(?:is|am) (?!\w+ing\b)"}
is_about_the_task = re.compile(
    r"(?i)^i (?:really )?\w+ (?:the|your|option|how|what|#?\d|[abc])\b|\b(?:this|that|here|now)\b"
).search


def type_of(sentence: str, who: str, *, saved: bool) -> str | None:
    spelled = re.sub(r"(?i)^i'm ", "I am ", sentence)
    kinds = [*_SAYS.items(), *(_ONLY_SAVED.items() if saved else ())]
    return next((kind for kind, says in kinds if re.match(f"(?i)(?:{who}) (?:{says})", spelled)), None)


def is_about_another(sentence: str) -> bool:
    return bool(re.match(rf"(?!I |We |User )[A-Z][a-z]+ (?=\w+s )(?:{_SAYS['interest']})", sentence))
