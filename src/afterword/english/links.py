"""The words that link two things in a sentence."""

import re

# A few words, with no punctuation that would start another clause.
_SPACE = r"(?:[\s`*'\"’-]|\(\))+"
_GAP = rf"(?:{_SPACE}\w+){{0,%d}}?{_SPACE}"
_FIXED = "fix(?:ed|es)|resolve[ds]|solve[ds]"
# The relation, whether the second thing is its start, what must precede the first thing, and what joins the two
# with how many words may stand before and after it. The first that fits wins.
_WORDINGS = [
    (relation, backwards, re.compile(f"(?:{lead})\\W*$", re.I), re.compile(f"{_GAP % before}(?:{verb}){_GAP % after}", re.I))
    for relation, backwards, lead, verb, before, after in (
        ("caused", True, "", "(?:caused|triggered|raised|thrown) by|due to", 5, 3),
        ("caused", True, "", r"(?:fail|crash|break|broke|happen|occur)\w* because", 3, 3),
        ("resolved_by", False, "", f"(?:{_FIXED}) (?:by|in|with)", 6, 6),
        ("resolved_by", False, rf"\b(?:{_FIXED})(?: \w+){{0,2}}", "by", 3, 6),
        ("caused", False, "", "cause[ds]|causing|broke|breaks|(?:leads|led) to|result(?:s|ed) in|raises|throws", 3, 2),
        ("resolved_by", True, "", _FIXED, 4, 2),
        ("supersedes", True, "", "(?:replaced|superseded) (?:by|with)|renamed to", 2, 1),
        ("supersedes", True, r"\b(?:replaced|swapped)(?: the)?", "with|by|for", 1, 1),
        ("supersedes", True, r"\b(?:renamed|(?:moved|migrated|switched)(?: \w+){0,3} from)", "to", 1, 1),
        ("supersedes", False, "", "replace[ds]|supersede[ds]", 1, 1),
        ("imports", True, "", "imported (?:by|in)", 2, 1),
        ("imports", False, "", "imports|depends on", 1, 2),
        ("calls", True, "", "called (?:by|from)", 2, 1),
        ("calls", False, "", "calls|invokes", 1, 1),
        ("derived_from", False, "", "(?:generated|derived|built) from", 2, 1),
        ("debugged_with", False, r"\b(?:debugged|traced|diagnosed)(?: the)?", "with|using", 3, 1),
    )
]  # fmt: skip
_REMEDY = re.compile(
    rf"\b(?:(?:{_FIXED})\b.{{0,80}}?\bby|(?:fix|workaround|solution) (?:is|was)(?: to)?) ([^,(]{{8,}})", re.I
)
chooses = re.compile(
    r"(?i)(?<!not )(?<!n't )(?<!never )\b(?:use[sd]?|chose|picked|adopted|went with|(?:ed|ing) to)\W+$"
).search
places = re.compile(r"\W+(?:in|from|on|at)\W+").fullmatch


def link_in(before: str, between: str) -> tuple[str, bool] | None:
    """The relation, and whether the second thing is its start, from the words before the first and between the two."""
    fitting = (one for one in _WORDINGS if len(between) < 120 and one[3].fullmatch(between) and one[2].search(before))
    return next((one[:2] for one in fitting), None)


def remedy_in(sentence: str) -> str:
    return found[1].rstrip(" .!;\n") if (found := _REMEDY.search(sentence)) else ""
