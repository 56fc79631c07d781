"""What a repository's history says became of a conversation's work. Where it cannot tell, it says nothing."""

from __future__ import annotations

import re
from collections import defaultdict

from afterword.ingest.git import Commit
from afterword.records import GIT, Conversation, Digest
from afterword.text.references import SHORT_HASH, TRUNKS, tickets_in
from afterword.times import day

_REVERTS = re.compile(r"^This reverts commit ([0-9a-f]{7})|^Revert \"(.+)\"", re.MULTILINE)
_PULL_REQUEST = re.compile(r"\s*\(#\d+\)$")


class Fates:
    def __init__(self, trunk: str, on_trunk: list[Commit], on_branch: list[Commit], *, is_whole: bool) -> None:
        """Newest first. `is_whole` says that the history goes back to its start."""
        self._trunk, self._on_trunk, self._is_whole = trunk, on_trunk, is_whole
        self._merged = {name for commit in on_trunk for name in _names(commit)}
        self._reverts: dict[str, Commit] = {}
        self._changes: dict[str, list[Commit]] = defaultdict(list)
        for commit in (*on_branch, *on_trunk):
            self._reverts |= {name or subject: commit for name, subject in _REVERTS.findall(commit.message)}
            for file in commit.files:
                self._changes[file].append(commit)

    def of(self, conversation: Conversation, digest: Digest) -> str:
        if not conversation.started or not conversation.updated or not (digest.files or digest.commits):
            return ""
        names = {name for commit in digest.commits for name in (commit.hash[:SHORT_HASH], commit.subject) if name}
        for revert in (self._reverts[name] for name in names if name in self._reverts):
            is_undone = revert.hash[:SHORT_HASH] in self._reverts
            if revert.landed >= conversation.started.replace(microsecond=0) and not is_undone:
                return f"reverted on {day(revert.landed)} by {revert.hash[:SHORT_HASH]}"
        later = {
            file: [one for one in self._changes[file] if one.time > conversation.updated and not names & _names(one)]
            for file in digest.files
        }
        is_on_a_branch = conversation.host == GIT or (digest.branch and digest.branch not in (*TRUNKS, self._trunk))
        if is_on_a_branch and digest.commits and self._is_unmerged(conversation, digest, names):
            return f"not merged into {self._trunk}"
        # Work that was not committed in the conversation lands in the next commit, which is no later change.
        changed = [file for file, commits in later.items() if len(commits) > (0 if digest.commits else 1)]
        return "its files have changed since" if changed and 2 * len(changed) >= len(later) else ""

    def _is_unmerged(self, conversation: Conversation, digest: Digest, names: set[str]) -> bool:
        since = [one for one in self._on_trunk if conversation.started and one.landed >= conversation.started]
        if not self._on_trunk or names & self._merged or (len(since) == len(self._on_trunk) and not self._is_whole):
            return False
        # A squash keeps neither hash nor subject, but names the pull request, or changes the same files at once.
        wanted = {*digest.tickets, *tickets_in(" ".join(digest.pull_requests))}
        return not any(
            wanted.intersection(tickets_in(one.subject)) or _squashes(one, set(digest.files)) for one in since
        )


def _squashes(commit: Commit, files: set[str]) -> bool:
    is_telling = len(files) > 1 or (files and _PULL_REQUEST.search(commit.subject))
    return bool(is_telling) and len(files.intersection(commit.files)) >= 0.8 * len(files)


def _names(commit: Commit) -> set[str]:
    """Its hash, its subject, and the subjects that a squash lists."""
    listed = re.findall(r"^(?:\* |    )(\S.*)", commit.message, re.MULTILINE)
    return {commit.hash[:SHORT_HASH], commit.subject, _PULL_REQUEST.sub("", commit.subject), *listed}
