"""What a shell command is, and what its output says."""

from __future__ import annotations

import re

_OUR_COMMAND = re.compile(r"(?:^|[;&|]\s*|\brun )(?:\S*/)?afterword [a-z]")
_TEST_RUN = re.compile(
    r"(?:^|[\s;&|(/])(?:pytest|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|gotestsum|nextest"
    r"|(?:go|cargo|npm|pnpm|yarn|bun|deno|dotnet|swift|mix|mvn|gradlew?|make|just|mise|rake|rails|playwright|bazel|py)"
    r"(?: run| exec| -\S+)* test)\b"
)
_LOOKS_ONLY = re.compile(r"\s*(?:grep|rg|cat|ls|find|echo|git|gh|which|pip|head|tail|sed)\b[^;&]*$")
_FAILURE = re.compile(
    r"^(?:--- )?FAIL(?:ED|URES?)?\b|\b[1-9]\d* (?:failed|failing|failures?)\b|test result: FAILED", re.MULTILINE
)


def is_our_own(tool: str, command: str) -> bool:
    return "afterword" in tool or ("afterword " in command and bool(_OUR_COMMAND.search(command)))


def is_test_run(command: str) -> bool:
    return bool(_TEST_RUN.search(command)) and not _LOOKS_ONLY.match(command)


def shows_failure(output: str) -> bool:
    return bool(_FAILURE.search(output))
