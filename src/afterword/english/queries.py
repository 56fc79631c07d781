"""What a search's wording asks for, and whether a text gives it."""

from __future__ import annotations

import re

_ABOUT_ME = re.compile(r"\b(?:i|my)\b", re.IGNORECASE)
_ABOUT_THE_AGENT = re.compile(
    r"\bdid you\b|\byou (?:\w+ )?(?:\w+ed|said|told|gave|wrote)\b|summar|recap", re.IGNORECASE
)
gives_an_order = re.compile(
    r"(?i)(?:please,? )?(?:always|never|from now on|make sure|i prefer|i'd (?:prefer|rather))\b"
).match
narrates = re.compile(r"(?i)\b(?:let me|let's|now i|i'll|i will|i need to)\b").search
asks_when = re.compile(r"(?i)when|how long|(?:what|which) (?:year|month|day|date)").match
tells_when = re.compile(
    r"(?i)\b(?:yesterday|ago|last|next|today|tomorrow|recently|since|weekend|(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|weeks?|months?|years?|(?:19|20)\d\d|(?:jan|febr)uary|march|april|june|july|august|(?:septem|octo|novem|decem)ber)\b"
).search
asks_why = re.compile(r"(?i)\bwhy\b|reason|caus|what made|wrong").search
tells_why = re.compile(
    r"(?i)\b(?:because|since|so that|instead|rather than|the (?:issue|problem|reason|bug|fix)|root cause|that's why|caused"
    r"|due to|trade-?off)\b"
).search


def is_personal(query: str) -> bool:
    """It is about "I" or "my", and not about what the agent said."""
    return bool(_ABOUT_ME.search(query)) and not _ABOUT_THE_AGENT.search(query)
