"""Cutting text into passages and sentences."""

from __future__ import annotations

import re

# About the 256 tokens that the embedder reads.
PASSAGE_LENGTH = 1000
_BREAKS = ("\n\n", "\n", ". ", "。", " ")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!^\d\.)(?<!\n\d\.)\s+|(?<=[。！？])|\n+")


def passage_spans(text: str) -> list[tuple[int, int]]:
    """Start and stop of near-equal pieces that cover the text, cut at the largest break available."""
    spans, start = [], 0
    while (left := len(text) - start) > PASSAGE_LENGTH:
        even = left // -(-left // PASSAGE_LENGTH)
        low, high = start + even * 2 // 3, start + min(PASSAGE_LENGTH, even * 5 // 4)
        stop = next((at + len(mark) for mark in _BREAKS if (at := text.rfind(mark, low, high)) >= 0), high)
        spans.append((start, stop))
        start = stop
    return [*spans, (start, len(text))] if text[start:].strip() else spans


def sentences(text: str) -> list[str]:
    return [sentence for piece in _SENTENCE_END.split(text) if (sentence := piece.strip())]
