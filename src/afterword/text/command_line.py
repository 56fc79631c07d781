"""Reading a command line as a shell does: which commands it runs, and which of them must have succeeded first.

Nothing is expanded or looked up. A variable stays as it is written, and an alias or a script is one command.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

_BASH = Language(tree_sitter_bash.language())
_SHELLS = frozenset("sh bash zsh dash ksh".split())
# Commands that run another: their flags that take a value, and how many operands come before that other command.
_WRAPPERS = {
    name: (frozenset(valued.split()), operands)
    for names, valued, operands in (
        ("command,builtin,nohup,setsid,unbuffer,chronic,caffeinate,busybox,corepack", "", 0),
        ("sudo,doas", "-u -g -h -p -C -D -R -T -U --user --group --host --chdir", 0),
        ("env", "-u -C --unset --chdir", 0),
        ("exec", "-a", 0),
        ("time", "-f -o --format --output", 0),
        ("nice,ionice,watch", "-n -c --adjustment --interval", 0),
        ("stdbuf", "-i -o -e", 0),
        ("timeout,gtimeout", "-s -k --signal --kill-after", 1),
        ("flock", "-w -E --timeout", 1),
        ("direnv exec", "", 1),
        ("xargs", "-a -d -E -I -L -n -P -s --max-args --max-procs", 0),
        ("npx,bunx,pnpx,npm exec,pnpm exec,pnpm dlx,yarn exec,yarn dlx,bun x", "-p --package", 0),
        ("uvx,uv run", "-p --python --with --from --extra --group --project --directory --package --env-file", 0),
        ("poetry run,pipenv run,pdm run,hatch run,pipx run,bundle exec,mise exec,mise x,python -m", "", 0),
    )
    for name in names.split(",")
}
_JOINED = frozenset("program list pipeline redirected_statement heredoc_redirect subshell compound_statement".split())
_SIMPLE = frozenset({"command", "declaration_command", "unset_command"})
_OPERATORS = {"&&": "&&", "||": "||", "|": "|", "|&": "|", ";": ";", "&": "&"}
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_AFTER_OPENING = re.compile(rb"(<<-? ?['\"]?\w+['\"]?[^;\n]{0,200});(?= *\S)")
_PYTHON = re.compile(r"(python|pip)[\d.]+")
# These keep the work linear in the length of the line. No line that was written to be read comes near them.
_DEEPEST = 40
_MOST_NEEDED = 20


@dataclass(frozen=True, slots=True)
class Command:
    words: tuple[str, ...]  # the first is the program, without its folder
    variables: tuple[str, ...] = ()  # NAME=value
    needs: tuple[Command, ...] = field(default=(), compare=False, repr=False)  # it runs only if these have succeeded


@dataclass(frozen=True, slots=True)
class CommandLine:
    commands: tuple[Command, ...]  # a wrapper, such as `sudo`, and then also what it wraps
    proves: tuple[Command, ...]  # those that have succeeded if the line has


def read(line: str) -> CommandLine:
    """Of a line with a syntax error, whatever can be made out."""
    reader = _Reader()
    proves = reader.script(line, (), 0)
    return CommandLine(tuple(reader.found), proves)


def single(line: str) -> Command | None:
    """The command, if the line is one and nothing more: no chain, pipe, redirection or substitution."""
    root = _parse(line)
    if root.has_error or [child.type for child in root.children] not in ([kind] for kind in _SIMPLE):
        return None
    node = root.children[0]
    if any(part.type.endswith(("_redirect", "_substitution", "subshell")) for part in _below(node)):
        return None
    return _command(*_words(node), ())


@dataclass(slots=True)
class _Step:
    node: Node
    then: str = ";"  # the operator after it
    more: list[str] = field(default_factory=list)  # arguments that stand after a redirection
    given: str | None = None  # a here-document


class _Reader:
    """Each method notes the commands in a piece of syntax, and returns those that have succeeded if that piece has."""

    def __init__(self) -> None:
        self.found: list[Command] = []
        self._pipefail = False

    def script(self, text: str, needs: tuple[Command, ...], depth: int) -> tuple[Command, ...]:
        return self._sequence(_parse(text), needs, depth + 1)

    def _sequence(self, node: Node, needs: tuple[Command, ...], depth: int) -> tuple[Command, ...]:
        if depth > _DEEPEST:
            return ()
        steps, aside = _steps(node)
        for part in aside:
            self._within(part, needs, depth + 1)
        sure: tuple[Command, ...] = ()
        piped: tuple[Command, ...] = ()
        is_fallback = False
        for at, step in enumerate(steps):
            if step.then == "|" and at + 1 < len(steps) and step.given is not None:
                steps[at + 1].given = step.given
            proved = self._step(step, (*needs, *sure)[-_MOST_NEEDED:], depth + 1)
            if step.then == "|":
                piped = (*piped, *proved)[-_MOST_NEEDED:] if self._pipefail else ()
                continue
            sure = sure if is_fallback else (*sure, *piped, *proved)[-_MOST_NEEDED:]
            piped, is_fallback = (), step.then == "||"
            if step.then in ("||", "&") or (step.then == ";" and step is not steps[-1]):
                sure = ()
        return sure

    def _step(self, step: _Step, needs: tuple[Command, ...], depth: int) -> tuple[Command, ...]:
        node = step.node
        if node.type in _JOINED:
            return self._sequence(node, needs, depth)
        self._within(node, needs, depth)
        if node.type not in _SIMPLE:
            return ()
        words, variables = _words(node)
        strings = (part.named_children[-1:] for part in node.children if part.type == "herestring_redirect")
        given = next((_value(string[0]) for string in strings if string), step.given)
        return self._run([*words, *step.more], variables, given, needs, depth)

    def _within(self, node: Node, needs: tuple[Command, ...], depth: int) -> None:
        """Substitutions, and the bodies of loops, conditions and functions. Their success proves nothing."""
        waiting = node.children[::-1]
        while waiting:
            part = waiting.pop()
            if part.type in _JOINED or part.type in _SIMPLE:
                self._sequence(part, needs, depth)
            else:
                waiting += part.children[::-1]

    def _run(
        self, words: list[str], variables: list[str], given: str | None, needs: tuple[Command, ...], depth: int
    ) -> tuple[Command, ...]:
        command = _command(words, variables, needs)
        if command is None or depth > _DEEPEST:
            return ()
        self.found.append(command)
        program, *arguments = command.words
        self._pipefail |= "pipefail" in arguments and "+o" not in arguments and program in ("set", *_SHELLS)
        if (script := _script(program, arguments, given)) is not None:
            return command, *self.script(script, needs, depth)
        inner = _wrapped(program, arguments)
        while inner and _ASSIGNMENT.match(inner[0]):
            variables = [*variables, inner.pop(0)]
        return command, *self._run(inner, variables, given, needs, depth + 1)


def _parse(text: str) -> Node:
    """The grammar splits a word at a continued line, and cannot read a `;` after the opening of a here-document."""
    parser, source = Parser(_BASH), text.replace("\\\n", "").encode(errors="replace")
    root = parser.parse(source).root_node
    if root.has_error and (mended := _AFTER_OPENING.sub(rb"\1 ||", source)) != source:
        return parser.parse(mended).root_node
    return root


def _steps(node: Node) -> tuple[list[_Step], list[Node]]:
    """A chain in the order of its text, and its redirections.

    The tree cannot say what depends on what: it reads `a && b 2>&1 | c` as if `a` were part of the pipe.
    """
    steps: list[_Step] = []
    aside: list[Node] = []
    waiting = node.children[::-1] if node.type in _JOINED else [node]
    while waiting:
        part = waiting.pop()
        if part.type in _OPERATORS and steps:
            steps[-1].then = _OPERATORS[part.type]
        elif part.type == "heredoc_redirect" and steps:
            arguments = part.children_by_field_name("argument")
            steps[-1].more += map(_value, arguments)
            steps[-1].given = "".join(_text(body) for body in part.children if body.type == "heredoc_body")
            waiting += [child for child in part.children[::-1] if child not in arguments]
        elif part.type in ("list", "pipeline", "redirected_statement"):
            waiting += part.children[::-1]
        elif part.type.startswith("heredoc_") or part.type.endswith("_redirect"):
            aside.append(part)
            if steps:
                steps[-1].more += map(_value, part.children_by_field_name("destination")[1:])
        elif part.is_named and part.type != "comment":
            steps.append(_Step(part))
    return steps, aside


def _below(node: Node) -> Iterator[Node]:
    waiting = [node]
    while waiting:
        yield (part := waiting.pop())
        waiting += part.children


def _words(node: Node) -> tuple[list[str], list[str]]:
    words: list[str] = []
    variables: list[str] = []
    for part in node.children:
        if part.type == "variable_assignment" and not words:
            variables.append(_value(part))
        elif not part.type.endswith(("_redirect", "subshell", "comment")):
            words.append(_value(part))
    return words, variables


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _value(node: Node) -> str:
    """Without its quotes."""
    text = _text(node)
    if node.type in ("command_name", "concatenation", "variable_assignment"):
        return "".join(map(_value, node.children))
    if node.type == "string":
        return re.sub(r'\\([$`"\\])', r"\1", text[1:-1])
    if node.type in ("raw_string", "ansi_c_string"):
        return text.removeprefix("$")[1:-1]
    return re.sub(r"\\(.)", r"\1", text) if node.type == "word" else text


def _command(words: list[str], variables: list[str], needs: tuple[Command, ...]) -> Command | None:
    if not words or not (program := words[0].rpartition("/")[2].removesuffix(".exe")):
        return None
    versioned = _PYTHON.fullmatch(program)
    return Command((versioned[1] if versioned else program, *words[1:]), tuple(variables), needs)


def _script(program: str, arguments: list[str], given: str | None) -> str | None:
    """The text that a shell, or `eval`, is given to run."""
    if program == "eval":
        return " ".join(arguments)
    if program == "find":
        actions = re.findall(r"(?:^| )-(?:exec|execdir|ok) (.+?) (?:';'|\+)(?= |$)", shlex.join(arguments[:200]))
        return "; ".join([*actions, "true"]) if actions else None
    if program not in _SHELLS:
        return None
    for at, word in enumerate(arguments):
        if re.fullmatch(r"-[a-z]*c[a-z]*", word):
            return next((later for later in arguments[at + 1 :] if not later.startswith("-")), None)
    return given if "-s" in arguments or all(word.startswith("-") for word in arguments) else None


def _wrapped(program: str, arguments: list[str]) -> list[str]:
    if arguments and (both := f"{program} {arguments[0]}") in _WRAPPERS:
        program, arguments = both, arguments[1:]
    elif program in _SHELLS and arguments and not arguments[0].startswith("-"):
        return arguments
    if program not in _WRAPPERS or (program == "command" and arguments[:1] in (["-v"], ["-V"])):
        return []
    if program.startswith("mise") and "--" in arguments:
        return arguments[arguments.index("--") + 1 :]
    (valued, operands), at = _WRAPPERS[program], 0
    while at < len(arguments) and arguments[at].startswith("-"):
        at += 2 if arguments[at] in valued else 1
    return arguments[at + operands :]
