"""The wiki's results as plain text, the same for people and for agents."""

from __future__ import annotations

from afterword.text.sizes import count
from afterword.wiki.results import EMPTY, Answer, Compiled, Linted, totals, where


def compiled_text(compiled: Compiled) -> str:
    if not (compiled.articles or compiled.logs or compiled.removed):
        return EMPTY
    removed = f" and removed {len(compiled.removed):,}" if compiled.removed else ""
    nothing = "Wrote nothing, and left some work undone." if compiled.problems else "Nothing new."
    done = f"Wrote {count(len(compiled.written), 'page')}{removed}." if compiled.written or removed else nothing
    return f"{done} The wiki has {count(compiled.articles, 'article')} and {count(compiled.logs, 'daily log')}, in {compiled.path}"


def answer_text(answer: Answer) -> str:
    return answer.text + (f"\nFiled as {answer.filed}.md." if answer.filed else "")


def linted_text(linted: Linted, limit: int | None = None) -> str:
    if linted.report is None:
        return "This project has no wiki yet. `afterword wiki compile` writes it."
    lines = [f"{where(finding)}: {finding.severity}: {finding.message}" for finding in linted.findings[:limit]]
    lines += [f"Added backlinks to {count(len(linted.fixed), 'page')}."] if linted.fixed else []
    return "\n".join(
        [*lines, f"Checked {count(linted.pages, 'page')}: {totals(linted.findings)} Report: {linted.report}"]
    )
