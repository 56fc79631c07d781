"""The tickets, pull requests and commits that a text or a branch's name refers to."""

from __future__ import annotations

import re

_TICKET = re.compile(r"(?<![\w-])([A-Za-z]{2,10})-(\d{1,6})(?![\d.]\d|\w)")
_TICKET_IN_BRANCH = re.compile(r"(?:^|[/_-])([A-Za-z]{2,10})-(\d{1,6})(?=$|[/_-])")
_STANDARDS = frozenset("utf sha iso gpt rfc aes md es ipv base crc top step phase part level version v bash".split())
_NUMBERED = re.compile(
    r"\b(?:PR|MR|pull request|issue)s? ?[#!-]?(\d{1,6})\b|/(?:pull|issues|merge_requests)/(\d+)|(?<![\w&])#(\d{2,6})\b"
    r"|\bgh (?:pr|issue) [a-z]+ (\d+)",
    re.IGNORECASE,
)
_NUMBER_IN_BRANCH = re.compile(r"(?:^|/)(?:(?:issue|pr|gh)-?)?(\d{1,5})(?=$|[_-][a-z])", re.IGNORECASE)
_HASH = re.compile(r"\b(?=[a-f]*\d)[0-9a-f]{7,40}\b(?!-)")
SHORT_HASH = 7
TRUNKS = frozenset({"main", "master", "trunk", "develop", "dev", "HEAD"})


def tickets_in(text: str) -> list[str]:
    """As `ENT-108`, or as `#42` for a numbered issue or pull request. In running text a ticket has capitals."""
    named = (
        f"{key}-{number}" for key, number in _TICKET.findall(text) if key.isupper() and key.lower() not in _STANDARDS
    )
    numbered = (f"#{''.join(found)}" for found in _NUMBERED.findall(text))
    return list(dict.fromkeys([*named, *numbered]))


def tickets_in_branch(branch: str) -> list[str]:
    numbered = [f"#{number}" for number in _NUMBER_IN_BRANCH.findall(branch)]
    named = (
        f"{key.upper()}-{number}" for key, number in _TICKET_IN_BRANCH.findall(branch) if key.lower() not in _STANDARDS
    )
    return numbered or list(named)[:1]


def hashes_in(text: str) -> list[str]:
    return list(dict.fromkeys(found[:SHORT_HASH] for found in _HASH.findall(text)))
