"""What a shell command is, and what its output says."""

from __future__ import annotations

import itertools
import re

_OUR_COMMAND = re.compile(r"(?:^|[;&|]\s{0,20}|\brun )(?:[^\s;&|]{0,300}/)?afterword [a-z]")
_TEST_RUN = re.compile(
    r"(?:^|[\s;&|(/])(?:pytest|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|gotestsum|nextest"
    r"|(?:go|cargo|npm|pnpm|yarn|bun|deno|dotnet|swift|mix|mvn|gradlew?|make|just|mise|rake|rails|playwright|bazel|py)"
    r"(?: run| exec| -\S+)* test)\b"
)
_FAILURE = re.compile(
    r"^(?:--- )?FAIL(?:ED|URES?)?\b|\b[1-9]\d* (?:failed|failing|failures?)\b|test result: FAILED", re.MULTILINE
)


def is_our_own(tool: str, command: str) -> bool:
    return "afterword" in tool or ("afterword " in command and bool(_OUR_COMMAND.search(command)))


def is_test_run(command: str) -> bool:
    return bool(_TEST_RUN.search(command)) and not (_NAMES_THINGS.match(command) and not re.search("[;&]", command))


def shows_failure(output: str) -> bool:
    return bool(_FAILURE.search(output))


_NOISE = re.compile(r"^\s*(?:cd \S+ *(?:&&|;) *)+|\s*2>&1|\s*2> ?/dev/null|\s*\| *(?:tail|head)(?: -\S+| \d+)*\s*$")
_VOLATILE = re.compile(
    r"\b(?=[a-f-]*\d)[0-9a-f]{7,}(?:-[0-9a-f]{4,})*\b|\b0x[0-9a-f]+|(?<![a-z])\d+(?:\.\d+)*[a-z]{0,2}\b"
)
_PATH = re.compile(r"(?<![\w@.~/\\-])(?:[a-z]:)?[\w.~@-]*+(?:[/\\][\w.@+-]++)++|\b[\w-]++\.[a-z]{1,4}(?=[:(]\d)")
_ERROR_LINE = re.compile(
    r"error|exception|fatal|panic|denied|refused|not found|no such|cannot|can't|could not|couldn't|unable to|undefined"
    r"|timed out|invalid|unknown|missing|\bERR\b|ERR_|(?-i:\bE[A-Z]{5,}\b)|violat|already (?:in use|exists)|locked",
    re.IGNORECASE,
)
_BOILERPLATE = re.compile(
    r"exit (?:code|status):? \d+$|traceback|file \"|at \S+ \(|raise |\W*$|warning|ok\b|(?:\S+ )?\(?pass", re.IGNORECASE
)
_LOCATED = re.compile(r"\S+\.\w+[:(]\d+")
_ONLY_LOOKS = re.compile(
    r"(?:cat|ls|grep|rg|find|head|tail|sed -n|echo|pwd|which|wc|sleep|git (?:status|diff|log|show|branch))\b"
)
# They may name a test runner without running it.
_NAMES_THINGS = re.compile(rf"\s*(?:{_ONLY_LOOKS.pattern}|(?:git|gh|pip|sed)\b)")
_GIVES_NEWS = re.compile(r"(?:for|test|diff|gh (?:pr checks|run)|.*git (?:merge|rebase|stash pop|cherry-pick))\b")
_EDGE = 400


def is_shell(tool: str) -> bool:
    return any(word in tool.lower() for word in ("bash", "shell", "exec", "terminal"))


def without_noise(command: str) -> str:
    """Without a leading `cd` and the trimming of its output."""
    return _NOISE.sub("", command).strip()


def command_shape(command: str) -> str:
    """The same for runs that differ only in ids, numbers, a leading `cd` or how their output is trimmed."""
    return " ".join(_VOLATILE.sub("#", _NOISE.sub("", command[:200]).lower()).split())


def error_lines(output: str, count: int = 3, *, only_errors: bool = False) -> list[str]:
    """The lines of a failure that say what went wrong, the last of them being the most telling."""
    lines = (
        line.strip()[:300]
        for line in (output if len(output) < 8000 else f"{output[:4000]}\n{output[-4000:]}").splitlines()
    )
    telling = [line for line in lines if not _BOILERPLATE.match(line) and line != "[…]"]
    return list(
        dict.fromkeys([line for line in telling if _ERROR_LINE.search(line)] or ([] if only_errors else telling))
    )[-count:]


def failure_excerpt(output: str) -> str:
    """The start and the end of a long failure, and the first lines between them that say what went wrong."""
    if len(output) <= 3 * _EDGE:
        return output
    head, tail = max(output.rfind("\n", 0, _EDGE), _EDGE // 2), output.find("\n", -_EDGE, -_EDGE // 2) + 1 or -_EDGE
    telling = (_within(line.rstrip()) for line in output[head:tail].splitlines() if _tells(line.strip()[:300]))
    middle = list(itertools.islice(dict.fromkeys(telling), 8))
    return "\n".join([output[:head], "[…]", *middle, *(["[…]"] if middle else []), output[tail:]])


def _within(line: str) -> str:
    """A linter names its rule at the end."""
    return line if len(line) <= 240 else f"{line[:200]}…{line[-39:]}"


def _tells(line: str) -> bool:
    return not _BOILERPLATE.match(line) and (is_error_line(line) or bool(_LOCATED.match(line)))


def is_error_line(line: str) -> bool:
    return bool(_ERROR_LINE.search(line) or _FAILURE.search(line))


def without_volatile(text: str) -> str:
    """Without the numbers and ids that differ each time."""
    return _VOLATILE.sub(" ", text.lower())


def only_looks(command: str) -> bool:
    """It changes nothing, and fails merely for finding nothing."""
    return bool(_ONLY_LOOKS.match(command_shape(command)))


def gives_news(command: str) -> bool:
    """It fails in order to report something, and not because it was run wrongly."""
    shape = command_shape(command)
    return bool(_GIVES_NEWS.match(shape)) or (only_looks(command) and not shape.startswith("git "))


def error_shape(line: str) -> str:
    """Without the paths, line numbers and ids that differ each time."""
    return _VOLATILE.sub(" ", _PATH.sub(" ", line.lower()))


def paths_in(text: str) -> list[str]:
    """What looks like a file's path or name."""
    words = (word.strip("@.,:;()[]{}'\"`").partition(":")[0] for word in text[:4000].split())
    return list(
        dict.fromkeys(word for word in words if len(word) < 300 and re.search(r"\w\.[A-Za-z]\w{0,7}$|\w/\w", word))
    )[:20]
