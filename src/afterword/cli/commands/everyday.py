"""Saving, finding and reading."""

from __future__ import annotations

import textwrap
from pathlib import Path
from typing import Any

import click

from afterword.cli.declare import EVERYDAY, Run, command, dim
from afterword.errors import BadInput
from afterword.records import KINDS, Hit
from afterword.render.conversations import misses_text, transcript_text
from afterword.render.details import details_text
from afterword.render.memories import hit_heading, memory_line, saved_text
from afterword.text.sizes import count


def typed_path(run: Run, path: str) -> str:
    """A path as typed: from the current folder, or from the project's root if only that has it or `--project` is given."""
    return str(Path(path).absolute()) if Path(path).exists() and not run.project else path


@command("remember", EVERYDAY)
@click.argument("text")
@click.option("--kind", default="fact", metavar="KIND", help=f"One of: {', '.join(KINDS)}.")
@click.option("--cue", "cues", multiple=True, help="A phrase for when it matters. Repeatable.")
@click.option("--tag", "tags", multiple=True, help="Repeatable.")
@click.option("--file", "files", multiple=True, metavar="PATH", help="A file that it is about. Repeatable.")
@click.option("--source", help="Who or what says so.")
@click.option("--locator", help="Where to check it, such as a URL.")
@click.option("--authority", type=float, default=0.5, help="How far the source is trusted, from 0 to 1.")
@click.option("--verified", is_flag=True, help="You have checked it yourself.")
@click.option("--confidence", type=float, help="From 0 to 1.")
@click.option("--salience", type=float, default=0.5, help="Its importance, from 0 to 1.")
@click.option("--claim", metavar="KEY=VALUE", help="Another value for this key is a conflict.")
@click.option("--supersedes", metavar="ID", help="The memory that this corrects.")
@click.option("--key", help="A name. Saving under it again replaces the memory.")
@click.option("--deadline", help="+48h, +3d, YYYY-MM-DD[THH:MM] in UTC, or epoch milliseconds.")
@click.option("--pin", is_flag=True, help="Put it in every briefing.")
@click.option("--global", "everywhere", is_flag=True, help="It applies in every project.")
@click.option("--share", is_flag=True, help="Let sync carry it to the team.")
@click.option("--sensitive", is_flag=True, help="Never inject or sync it.")
@click.option("--not-secret", is_flag=True, help="Save it although part of it looks like a secret.")
def remember(run: Run, text: str, claim: str | None, files: tuple[str, ...], **options: Any) -> None:
    """Save a memory.

    TEXT is one fact that stands alone, or `-` to read standard input.
    """
    if claim is not None and "=" not in claim:
        raise BadInput("A claim needs both a key and a value, as in --claim db.engine=postgres.")
    saved = run.memory.remember(
        run.read("-") if text == "-" else text,
        project=run.project,
        claim=claim.partition("=")[::2] if claim else None,
        files=[typed_path(run, file) for file in files],
        **options,
    )
    run.show(saved, saved_text(saved))


@command("recall", EVERYDAY)
@click.argument("query", nargs=-1)
@click.option("--limit", type=int, default=5, show_default=True)
@click.option("--all-projects", is_flag=True, help="Search every project.")
@click.option("--history", is_flag=True, help="Include superseded memories and predictions.")
@click.option("--day", help="A date, today or yesterday.")
@click.option("--since", help="A date, yesterday, or an age such as 7d.")
@click.option("--until", help="A date, yesterday, or an age such as 7d.")
@click.option("--as-of", help="Search what was held true at that time.")
@click.option("--type", type=click.Choice(["memory", "turn"]), help="Only memories, or only conversations.")
@click.option("--kind", help="Only memories of this kind.")
@click.option("--tag", help="Only memories with this tag.")
@click.option("--file", metavar="PATH", help="Only what is about this file or folder, or touched it.")
@click.option("--branch", help="Only what was said on this git branch.")
@click.option("--host", help="Only what was said in this program, such as claude.")
@click.option(
    "--using",
    multiple=True,
    metavar="SIGNAL",
    help="Add pagerank, spreading, hopfield, roles, working-set, time or navigation. Repeatable.",
)
@click.option("--team", is_flag=True, help="Search every project's shared memories on the team's server.")
@click.option("--rerank/--no-rerank", default=None, help="Always or never use the slower reranker.")
@click.option("--explain", is_flag=True, help="Show each signal's share of the score.")
def recall(run: Run, query: tuple[str, ...], explain: bool, team: bool, file: str | None, **options: Any) -> None:
    """Search memories and past conversations.

    With a filter and no QUERY, it shows the latest that passes the filter.
    """
    text = run.read("-") if query == ("-",) else " ".join(query)
    if not team:
        hits = run.memory.recall(text, project=run.project, file=file and typed_path(run, file), **options)
    elif file or any(value for name, value in options.items() if name != "limit"):
        raise BadInput("--team takes no filter but --limit. Leave the others out.")
    else:
        hits = run.memory.recall_team(text, limit=options["limit"])
    blocks = [_hit_text(hit, explain=explain, with_project=team or options["all_projects"]) for hit in hits]
    if all(hit.weak for hit in hits):
        blocks.insert(0, misses_text(hits, run.memory.status(project=run.project)))
    run.show(hits, "\n\n".join(blocks))


def _hit_text(hit: Hit, *, explain: bool, with_project: bool) -> str:
    lines = [click.style(hit_heading(hit, with_project=with_project), fg="cyan"), textwrap.indent(hit.text, "  ")]
    if explain:
        shares = sorted(hit.signals.items(), key=lambda pair: -abs(pair[1]))
        # An associative signal explains in its name why it gave nothing.
        listed = ", ".join(f"{name} {share:+.3f}" for name, share in shares if round(share, 3) or " " in name)
        lines.append(
            dim(textwrap.fill(f"score {hit.score:.3f} = {listed}", 110, initial_indent="  ", subsequent_indent="    "))
        )
    return "\n".join(lines)


@command("list", EVERYDAY)
@click.option("--history", is_flag=True, help="Include superseded, fulfilled and forgotten memories.")
@click.option("--all-projects", is_flag=True, help="List every project's.")
@click.option("--kind")
@click.option("--tag")
@click.option("--limit", type=int)
def list_memories(run: Run, **options: Any) -> None:
    """List memories, newest first."""
    found = run.memory.memories(project=run.project, **options)
    run.show(found, lambda: "\n".join(map(memory_line, found)) or 'No memories here yet. Try `afterword remember "…"`.')


@command("show", EVERYDAY)
@click.argument("id")
@click.option("--neighbours", type=click.IntRange(0), default=2, help="Turns to show on each side of a turn.")
@click.option("--read", is_flag=True, help="Read the whole conversation, turn by turn.")
def show(run: Run, id: str, neighbours: int, read: bool) -> None:
    """Show a memory with its source, a turn with its neighbours, or a conversation."""
    if read:
        whole = run.memory.transcript(id, limit=2**31 - 2, offset=0)
        run.show(whole, transcript_text(whole, ""))
        return
    found = run.memory.show(id, project=run.project, neighbours=neighbours)
    run.show(found, details_text(found))


@command("ingest", EVERYDAY)
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--no-wait", is_flag=True, help="Return once words find it; the worker does the rest.")
def ingest(run: Run, paths: tuple[str, ...], no_wait: bool) -> None:
    """Read conversations into the archive.

    With no PATH, it reads those of every installed agent program.
    """
    with run.progress() as progress:
        read = run.memory.ingest(paths, project=run.project, wait=not no_wait, progress=progress)
    for problem in read.problems[:20]:
        run.warn(problem)
    added = f"Added {count(read.turns, 'turn')} from {count(read.files, 'file')}." if read.files else "Nothing new."
    run.show(read, added + (f" Skipped {count(read.skipped_lines, 'line')}." if read.skipped_lines else ""))
