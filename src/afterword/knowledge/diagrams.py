"""A graph as Mermaid or DOT. Names are only ever labels, so none can become syntax."""

from __future__ import annotations

import re

from afterword.knowledge.records import Edge, Graph


def _label(edge: Edge) -> str:
    return edge.relation.replace("_", " ") + (f" ×{edge.count}" if edge.count > 1 else "")


def mermaid(graph: Graph) -> str:
    ids = {node.name: f"n{number}" for number, node in enumerate(graph.nodes)}
    lines = ["graph LR"]
    for name, identifier in ids.items():
        label = re.sub(r"[^\w ./@:,…-]", lambda match: f"#{ord(match[0])};", name)
        lines.append(f'  {identifier}["{label}"]')
    for edge in graph.edges:
        arrow = {"together": "---", "stated": "-->"}.get(edge.basis, "-.->")
        lines.append(f"  {ids[edge.start]} {arrow}|{_label(edge)}| {ids[edge.end]}")
    return "\n".join(lines)


def dot(graph: Graph) -> str:
    ids = {node.name: f"n{number}" for number, node in enumerate(graph.nodes)}
    lines = ["digraph afterword {", "  rankdir=LR;", "  node [shape=box];"]
    for name, identifier in ids.items():
        label = re.sub(r'["\\]', r"\\\g<0>", " ".join(name.split()))
        lines.append(f'  {identifier} [label="{label}"];')
    for edge in graph.edges:
        style = {"together": ", dir=none", "stated": ""}.get(edge.basis, ", style=dashed")
        lines.append(f'  {ids[edge.start]} -> {ids[edge.end]} [label="{_label(edge)}"{style}];')
    return "\n".join([*lines, "}"])
