"""What a project's files say about it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from afterword.learn.seed import summaries, tree
from afterword.text.sizes import one_line

LAYOUT = "layout"
_DOCUMENT = re.compile(
    r"(?:docs?/|\.github/)?(?:readme|architecture|contributing|changelog|development)(?:\.(?:md|rst|txt|adoc))?",
    re.IGNORECASE,
)
_INSTRUCTIONS = re.compile(
    r"(?:.+/)?(?:CLAUDE|AGENTS|GEMINI)\.md|\.(?:cursor|windsurf|cline)rules|\.cursor/rules/.+|\.claude/rules/.+\.md"
    r"|\.github/copilot-instructions\.md"
)
_PIPELINE = re.compile(
    r"(?:\.github/workflows/[^/]+|\.gitlab-ci|\.circleci/config|\.travis|azure-pipelines|bitbucket-pipelines)\.ya?ml|Jenkinsfile"
)
_ENTRY_POINT = re.compile(
    r"(?:__main__|main|manage|app|cli|server)\.(?:py|go|rs|[cm]?[jt]sx?|c|cpp|rb|swift)|index\.[cm]?[jt]sx?|Main\.\w+|Program\.cs"
)
_SAMPLES = {"test", "tests", "testdata", "fixtures", "examples", "example", "__tests__"}
_MOST_OF_A_KIND = 12


@dataclass(frozen=True, slots=True)
class Surveyed:
    name: str  # the same from one survey to the next
    text: str
    salience: float
    cues: tuple[str, ...] = ()
    file: str | None = None


def survey(root: Path, name: str, storable: Callable[[str], str]) -> list[Surveyed]:
    """`storable` sees each file before it is shortened, so that no cut can hide a secret's shape."""
    files = tree.files_of(root)
    if not files:
        return []
    own = [path for path in files if not _SAMPLES.intersection(path.parts)]

    def described(
        paths: list[PurePosixPath], label: str, salience: float, cue: str, summary: Callable[[PurePosixPath, str], str]
    ) -> Iterator[Surveyed]:
        for path in paths[:_MOST_OF_A_KIND]:
            if text := summary(path, storable(tree.head_of(root / path))):
                yield Surveyed(
                    str(path), f"{label} {one_line(str(path), 120)}: {text}", salience, (cue,) if cue else (), str(path)
                )

    def matching(pattern: re.Pattern[str]) -> list[PurePosixPath]:
        return [path for path in own if pattern.fullmatch(str(path))]

    manifests = [path for path in own if summaries.MANIFEST.fullmatch(path.name)]
    return [
        _layout(name, files),
        *described(matching(_DOCUMENT), "From", 0.85, "", lambda _, text: summaries.document(text)),
        *described(
            matching(_INSTRUCTIONS), "Agent instructions in", 0.85, "", lambda _, text: summaries.document(text)
        ),
        *_entry_points(name, own),
        *described(manifests, "Manifest", 0.7, "how to build it and what it depends on", summaries.manifest),
        *described(
            matching(_PIPELINE), "CI in", 0.6, "which checks must pass", lambda _, text: summaries.pipeline(text)
        ),
        *_components(files, manifests),
    ]


def _contents(files: Sequence[PurePosixPath], depth: int) -> str:
    """Without counts, which would change with every new file."""
    folders = sorted({f"{path.parts[depth]}/" for path in files if len(path.parts) > depth + 1})
    loose = sorted(path.name for path in files if len(path.parts) == depth + 1)
    suffixes = Counter(path.suffix for path in files if path.suffix)
    common = sorted(suffix for suffix, number in suffixes.items() if number >= 0.2 * len(files))
    parts = {"Folders": folders, "Files": loose, "Mostly": common if len(files) >= 5 else []}
    return " ".join(f"{title}: {one_line(', '.join(names), 700)}." for title, names in parts.items() if names)


def _layout(name: str, files: Sequence[PurePosixPath]) -> Surveyed:
    return Surveyed(LAYOUT, f"Layout of {name}. {_contents(files, 0)}", 0.9, ("where things are in this repository",))


def _entry_points(name: str, files: Sequence[PurePosixPath]) -> Iterator[Surveyed]:
    deepest = {"index": 2}  # below that, an index file only gathers exports
    found = [
        path for path in files if _ENTRY_POINT.fullmatch(path.name) and len(path.parts) <= deepest.get(path.stem, 4)
    ]
    if found:
        listed = one_line(", ".join(map(str, found[:_MOST_OF_A_KIND])), summaries.ROOM)
        yield Surveyed("entry points", f"Entry points of {name}: {listed}.", 0.75, ("where the program starts",))


def _components(files: Sequence[PurePosixPath], manifests: Sequence[PurePosixPath]) -> Iterator[Surveyed]:
    """Folders with a manifest of their own, else the top-level folders."""
    folders = {path.parent for path in manifests if path.parent.parts}
    folders = folders or {PurePosixPath(path.parts[0]) for path in files if len(path.parts) > 1}
    for folder in sorted(folder for folder in folders if not folder.name.startswith("."))[:_MOST_OF_A_KIND]:
        inside = [path for path in files if path.parts[: len(folder.parts)] == folder.parts]
        yield Surveyed(
            f"{folder}/", f"The folder {one_line(str(folder), 120)}/. {_contents(inside, len(folder.parts))}", 0.5
        )
