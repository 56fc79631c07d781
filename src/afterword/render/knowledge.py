"""The graph, topics, the story and gaps as plain text, the same for people and for agents."""

from __future__ import annotations

from collections.abc import Sequence

from afterword.knowledge.records import Coverage, Edge, Entry, Gap, Graph, Story, Topic
from afterword.records import short
from afterword.text.sizes import count, one_line
from afterword.times import day, local

_MOST_EXAMPLES = 20
_EVIDENCE = {
    "stated": "stated {times}",
    "edits": "association: after {count} of {out_of} edits",
    "order": "association: in {count} of {out_of} conversations and memories",
    "pc": "association: in {count} of {out_of} hours, PC algorithm, r = {correlation}",
}


def _ids(sources: Sequence[str]) -> str:
    return "".join(f" [{short(source)}]" for source in sources[:2])


def _edge_line(edge: Edge) -> str:
    times = count(edge.count, "time")
    if edge.basis == "stated" or edge.out_of:
        evidence = _EVIDENCE[edge.basis].format(
            times=times, count=edge.count, out_of=edge.out_of, correlation=edge.correlation
        )
    else:
        evidence = f"association: seen {times}" if edge.basis == "edits" else times
    link = f"{edge.start} —{edge.relation.replace('_', ' ')}{'—' if edge.basis == 'together' else '→'} {edge.end}"
    return f"{link} ({evidence}; last {day(edge.last)}){_ids(edge.sources)}"


def graph_text(graph: Graph) -> str:
    nodes = {node.name: node for node in graph.nodes}
    lines = [
        f"{node.name} ({node.kind}, {count(node.mentions, 'mention')}){_ids(node.sources)}"
        for node in map(nodes.__getitem__, graph.focus)
    ]
    edges = graph.edges
    if not graph.focus and nodes:
        lines.append("Things: " + ", ".join(f"{kind} {number:,}" for kind, number in graph.totals.items()))
        lines += ["", "Most often named:"]
        # A drawing can hold more than a list that is meant to fit one screen.
        shown = max(10, len(nodes) * 2 // 5)
        lines += [f"  {node.name} ({node.kind}, {node.mentions:,})" for node in graph.nodes[:shown]]
        edges = edges[:shown]
        lines += ["", "Strongest links:"] if edges else []
    lines += [f"  {_edge_line(edge)}" for edge in edges]
    return "\n".join([*lines, *([graph.note] if graph.note else [])])


def causes_text(graph: Graph) -> str:
    """Each chain is indented under the step that it continues."""
    paths = {node.name: node.path for node in graph.nodes}
    if not graph.focus:
        sections = {"What tends to lead to what:": [f"  {_edge_line(edge)}" for edge in graph.edges]}
    else:
        order = {name: at for at, name in enumerate(paths)}
        sections = {f"After {graph.focus[0]}:": [], f"Before {graph.focus[0]}:": []}
        after, before = sections.values()
        steps = [(max(paths[edge.start], paths[edge.end], key=len), edge) for edge in graph.edges]
        for path, edge in sorted(steps, key=lambda step: [order[name] for name in step[0]]):
            (after if path[-1] == edge.end else before).append("  " * (len(path) - 1) + _edge_line(edge))
    blocks = ["\n".join([title, *lines]) for title, lines in sections.items() if lines]
    return "\n\n".join([*blocks, *([graph.note] if graph.note else [])])


def _entry_line(entry: Entry) -> str:
    return f"[{short(entry.id)}] {entry.text} ({entry.kind}, {day(entry.time)})"


def _sizes(conversations: int, memories: int) -> str:
    sizes = {"conversation": conversations, "memory": memories}
    return ", ".join(count(size, noun) for noun, size in sizes.items() if size)


def _heading(topic: Topic) -> str:
    return f"{topic.name} ({_sizes(len(topic.conversations), len(topic.memories))})"


def topics_text(topics: Sequence[Topic], *, opened: bool) -> str:
    if not topics:
        return 'No topics yet. Try `afterword ingest` or `afterword remember "…"`.'
    if not opened:
        lines = []
        for number, topic in enumerate(topics, 1):
            lines.append(f"{number:>3}. {_heading(topic)}")
            for entry in max(topic.memories, topic.conversations, key=len)[:1] if number <= _MOST_EXAMPLES else ():
                lines.append(f"     [{short(entry.id)}] {one_line(entry.text, 100)}")
        return "\n".join([*lines, "", "Open one with `afterword topics NUMBER`."])
    topic = topics[0]
    lines = [" > ".join([*topic.parents, _heading(topic)])]
    for part in topic.subtopics or [topic]:
        lines += ["", _heading(part)] if topic.subtopics else []
        lines += [f"  {_entry_line(entry)}" for entry in (*part.memories, *part.conversations)]
    return "\n".join(lines)


def story_text(story: Story) -> str:
    blocks = []
    for chapter in story.chapters:
        lines = [f"{chapter.title} ({_sizes(chapter.conversations, chapter.memories)})"]
        lines += [f"  About: {', '.join(chapter.things)}"] if chapter.things else []
        for entry in chapter.entries:
            when = "%H:%M " if chapter.title == day(entry.time) else "%Y-%m-%d "
            lines.append(
                f"  {local(entry.time).strftime(when) if entry.time else ''}{entry.kind}: {entry.text} [{short(entry.id)}]"
            )
        blocks.append("\n".join(lines + ([f"  … and {chapter.more:,} more."] if chapter.more else [])))
    if story.more:
        blocks.append(
            f"{count(story.more, 'more chapter')} left out. Raise --limit, or choose a period with --since and --until."
        )
    return "\n\n".join(blocks) or "Nothing is on record for that. Try a longer period, or `afterword ingest`."


def gaps_text(gaps: Sequence[Gap]) -> str:
    """Gaps of one kind stand together, above their suggestion."""
    kinds: dict[str, list[Gap]] = {}
    for gap in gaps:
        kinds.setdefault(gap.kind, []).append(gap)
    blocks = [
        "\n".join(
            [*(f"{gap.severity:.1f}  {gap.detail}{_ids(gap.sources)}" for gap in found), f"     {found[0].suggestion}"]
        )
        for found in kinds.values()
    ]
    return "\n\n".join(blocks) or "No gaps found. They show as conversations, memories and searches add up."


def coverage_text(coverage: Coverage) -> str:
    lines = [f"Coverage is {coverage.verdict} ({coverage.score:.2f}), from {count(len(coverage.matches), 'result')}."]
    lines += [f"Nothing is known of: {', '.join(coverage.unknown)}."] if coverage.unknown else []
    return "\n".join(lines + [f"  {_entry_line(entry)}" for entry in coverage.matches[:5]])
