"""What distilling, seeding and profiles give back, as plain text."""

from __future__ import annotations

from collections import Counter

from afterword.learn.results import Attribute, Distilled, Profile, Review, Seed
from afterword.llm import Usage
from afterword.projects import name_of
from afterword.records import Memory, short
from afterword.render.memories import memory_line, origin
from afterword.text.clean import clean
from afterword.text.sizes import count, one_line
from afterword.times import day


def usage_text(usage: Usage) -> str:
    today, ever = usage.today, usage.in_all
    return (
        f"LLM ({usage.provider}) today: {count(today.calls, 'call')}, {today.failures} failed, "
        f"{today.tokens:,} of {usage.daily_tokens:,} tokens. In all: {count(ever.calls, 'call')}, {ever.tokens:,} tokens."
    )


def distilled_text(done: Distilled) -> str:
    lines = [*map(memory_line, done.memories)]
    saved = f"Saved {count(len(done.memories), 'memory')}. `afterword undo {short(done.run)}` reverses this run."
    lines.append(saved if done.memories else "Nothing new is worth keeping.")
    if done.llm.provider != "none":
        rejected = f" Rejected {count(done.rejected, 'proposal')}." if done.rejected else ""
        lines += [f"The LLM read {count(done.conversations, 'conversation')}.{rejected}", usage_text(done.llm)]
    return "\n".join(lines)


def lesson_text(memory: Memory) -> str:
    """With all that is needed to judge it."""
    source = memory.source
    notes = [memory.kind, *([] if memory.project else ["for every project"])]
    notes += [f"came up {len(memory.repeats) + 1} times"] if memory.repeats else []
    quote = f": “{one_line(source.quote, 160)}”" if source.quote and source.quote != memory.text else ""
    where = f"{source.host} conversation {short(source.conversation or '')}, {day(memory.observed)}"
    return clean(f"[{short(memory.id)}] {one_line(memory.text, 600)}\n  {', '.join(notes)}; from {where}{quote}")


def review_text(found: Review) -> str:
    """For a pipe, where nothing can be asked."""
    lines = [*map(lesson_text, found.lessons)] or ["No new lessons."]
    lines += ["Run `afterword review` in a terminal to keep, edit or drop each."] if found.lessons else []
    if found.rules:
        lines += ["", found.rules.diff, "`afterword review --write-rules` makes this change."]
    return "\n".join(lines)


def seeds_text(seeds: list[Seed], *, dry_run: bool) -> str:
    if not seeds:
        return "The project has no files to learn from."
    lines = [
        f"{seed.outcome:<8} {one_line(seed.text or seed.name, 110)}" for seed in seeds if seed.outcome != "unchanged"
    ]
    totals = ", ".join(f"{number} {outcome}" for outcome, number in Counter(seed.outcome for seed in seeds).items())
    return "\n".join([*lines, f"{totals}.{' This was a dry run: nothing was saved.' if dry_run else ''}"])


def profile_text(profile: Profile) -> str:
    return "\n".join(map(_attribute_line, profile.attributes)) or f"Nothing is known yet about {profile.subject}."


def _attribute_line(attribute: Attribute) -> str:
    basis = origin(attribute.source) if attribute.source else "derived, not stated"
    where = ", ".join(map(name_of, attribute.projects)) or "global"
    evidence = " ".join(map(short, attribute.evidence[:5]))
    return f"{attribute.type:<10} {one_line(attribute.text, 300)} ({basis}; {where}) [{evidence}]"
