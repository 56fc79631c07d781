"""The commits and pull requests that a tool call made, read from its command and its output."""

from __future__ import annotations

import contextlib
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass

from afterword.records import COMMIT, PULL_REQUEST
from afterword.text.shell import is_shell

_COMMITS = re.compile(r"(?:^|[\n;&|(])\s*(?:\w+=\S* +)*git(?: +-[cC] +\S+| +--[\w=-]+)* +commit\b")
_MADE = re.compile(r"^\[(?:[^\s\]]+|detached HEAD)(?: \(root-commit\))? ([0-9a-f]{7,40})\] (.*)", re.MULTILINE)
_OPENS = re.compile(r"(?:^|[\n;&|(])\s*(?:gh pr|glab mr) create\b")
_PULL_REQUEST = re.compile(r"(https?://[^\s\"']+?)(?:/-)?/(?:pull|merge_requests|pull-requests)/(\d+)")
_PUSHED = re.compile(r"^To (\S+)$", re.MULTILINE)
_HERE_DOCUMENT = re.compile(r"""<<-?\s*['"]?(\w+)['"]?[^\n]*\n(.*?)\n\s*\1\b""", re.DOTALL)
_TRAILER = re.compile(r"^(?:[A-Z][a-zA-Z]*(?:-[A-Za-z]+)+: .*|.{0,3}Generated with .*)\n?", re.MULTILINE)
_HEADING = re.compile(r"(?:Commit(?: ([0-9a-f]{7,40}))?|Pull request (\S+)): ?(.*)\s*((?s:.*))")
_LONGEST = 20_000


@dataclass(frozen=True, slots=True)
class Message:
    name: str  # a commit's hash, which a quiet commit does not show, or a pull request's address
    subject: str
    body: str


def commit_text(name: str, message: str) -> str:
    """A commit as the archive holds it. Trailers say nothing of the change."""
    subject, _, body = message.strip().partition("\n")
    return f"Commit{f' {name}' if name else ''}: {subject}\n{_TRAILER.sub('', body)}".strip()


def message_in(text: str) -> Message:
    """The parts of an archived commit or pull request."""
    found = _HEADING.match(text)
    return Message(found[1] or found[2] or "", found[3], found[4]) if found else Message("", "", text)


def made_by(tool: str, command: str, output: str, *, failed: bool) -> Iterator[tuple[str, str]]:
    """Roles and texts. A commit that git confirmed counts even if a later step of the command failed."""
    if "create_pull_request" in tool and not failed and (opened := _PULL_REQUEST.search(output[:_LONGEST])):
        yield PULL_REQUEST, f"Pull request {opened[0]}: {command}"
    if not is_shell(tool):
        return
    command = command[:_LONGEST]
    if "commit" in command and (starts := [found.end() for found in _COMMITS.finditer(command)]):
        messages = [_value(command[start:], "-m", "--message") for start in starts[:20]]
        made = _MADE.findall(output[:_LONGEST])
        for name, subject in made:
            whole = next((text for text in messages if text.lstrip().startswith(subject.strip()[:60])), subject)
            yield COMMIT, commit_text(name, whole)
        if not made and not failed and re.search(r" (?:-[a-z]*q|--quiet)", command):
            yield from ((COMMIT, commit_text("", text)) for text in messages if text)
    if "create" in command and (start := _OPENS.search(command)) and (opened := _PULL_REQUEST.search(output)):
        rest = command[start.end() :]
        title = _value(_HERE_DOCUMENT.sub("", rest), "--title", "-t")
        body = _TRAILER.sub("", _value(rest, "--body", "-b", "--description"))
        if not failed:
            yield PULL_REQUEST, f"Pull request {opened[0]}: {title}\n\n{body}".strip()


def pushed_to(command: str, output: str) -> str | None:
    found = _PUSHED.search(output[:_LONGEST]) if "git push" in command else None
    return found[1] if found else None


def repository_of(address: str) -> str:
    """The address itself, unless it is a pull request's."""
    return found[1] if (found := _PULL_REQUEST.match(address)) else address


def _value(arguments: str, *flags: str) -> str:
    """What the first command of a line is given under these flags, or in a here-document."""
    if "<<" in arguments.partition("\n")[0] and (found := _HERE_DOCUMENT.search(arguments)):
        return found[2]
    words, values, wanted = shlex.shlex(arguments, posix=True, punctuation_chars=";&|"), [], False
    words.whitespace_split, words.commenters = True, ""
    with contextlib.suppress(ValueError):
        for word in words:
            if wanted:
                values.append(word)
            elif word and not word.strip(";&|"):
                break
            elif word.partition("=")[0] in flags and "=" in word:
                values.append(word.partition("=")[2])
            wanted = not wanted and (word in flags or ("-m" in flags and bool(re.fullmatch(r"-[a-z]+m", word))))
    return "\n\n".join(values)
