"""Live a history of Claude Code conversations again with Afterword installed and nobody tending it.

    uv run python benchmarks/replay.py FOLDER [--labels DIR] [--log FILE]

FOLDER holds one project's transcripts, such as a folder of `~/.claude/projects`. It is only read: everything happens in a
throwaway home, through the public library with the shipped defaults and no LLM. `--log` writes each prompt with what was
injected, which is the best way to judge it.

With no labels it reports what was given and at what cost. `same files` is the share of handed-over conversations that had changed
a file which the new conversation went on to change.

DIR may hold labels, by the first eight characters of ids:
  moments.jsonl  {turn, needs: [conversation], related: [conversation]}
  lessons.jsonl  {pattern: a regular expression that a statement of it matches, again: [turn at which it came back]}
"""

import argparse
import json
import re
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from histories import lines_of, read_labels, replaying

from afterword import BadInput

MOST_POINTED = 4
HOOKED = re.compile("Bash|Read|Edit|MultiEdit|Write|NotebookEdit")


def states(lesson, text):
    return bool(re.match(f".*?(?:{lesson['pattern']})", text[:600], re.IGNORECASE | re.DOTALL))


class Run:
    def __init__(self, replay, moments, lessons):
        self.replay, self.moments, self.lessons = replay, moments, lessons
        self.results, self.log, self.calls = defaultdict(list), [], {}
        self.told, self.pointed, self.characters = defaultdict(list), defaultdict(list), 0

    def origin(self, item):
        """The conversation that an item hands over, or None for a lesson."""
        try:
            found = self.replay.memory.show(re.findall(r"\[([0-9a-f-]{8,})\]", item)[0])
        except (IndexError, BadInput):
            return None
        return None if found.type == "memory" else found.source.conversation[:8]

    def fire(self, line, event, **fields):
        context = self.replay.fire(line, event, **fields)
        items = re.findall(r"^- (.*(?:\n  .*)*)", context, re.MULTILINE)
        self.characters += len(context)
        self.told[line.conversation] += items
        origins = [origin for origin in map(self.origin, items) if origin]
        self.pointed[line.conversation] += [
            origin for origin in origins if origin not in self.pointed[line.conversation]
        ]
        if items or event == "UserPromptSubmit":
            self.log.append(
                {"conversation": line.conversation, "event": event, "prompt": line.prompt[:300], "given": items}
            )
        return origins

    def step(self, line):
        if line.conversation not in self.told or line.record.get("isCompactSummary"):
            source = "compact" if line.conversation in self.told else "startup"
            self.told[line.conversation], self.pointed[line.conversation] = [], []
            self.replay.catch_up()
            self.fire(line, "SessionStart", source=source)
        if not any(block["type"] == "tool_use" for block in line.blocks):
            self.came_back(line, line.turn)
        if line.prompt:
            self.replay.catch_up()
            self.judge(line, self.fire(line, "UserPromptSubmit", prompt=line.prompt))
        for block in line.blocks:
            self.use_tool(line, block)

    def use_tool(self, line, block):
        if block["type"] == "tool_use":
            call = {"tool_name": block["name"], "tool_input": block.get("input") or {}}
            self.calls[block["id"]] = (line.turn, call)
            if HOOKED.fullmatch(block["name"]):
                self.fire(line, "PreToolUse", **call)
        elif block["type"] == "tool_result" and block.get("tool_use_id") in self.calls:
            turn, call = self.calls.pop(block["tool_use_id"])
            if block.get("is_error"):
                self.fire(line, "PostToolUseFailure", **call, error=str(block.get("content")))
            self.came_back(line, turn)

    def came_back(self, line, turn):
        for lesson in (lesson for lesson in self.lessons if turn in lesson["again"]):
            self.results["in time"].append(any(states(lesson, item) for item in self.told[line.conversation]))

    def judge(self, line, origins):
        self.results["prompts given earlier work"].append(bool(origins))
        if moment := self.moments.get(line.turn):
            good = [origin in moment["needs"] + moment["related"] for origin in origins]
            self.results["precision"] += good
            if moment["needs"]:
                self.results["found"].append(
                    bool(set(self.pointed[line.conversation][:MOST_POINTED]) & set(moment["needs"]))
                )
            else:
                self.results["silent"].append(all(good))

    def finish(self):
        self.replay.catch_up()
        memory, project = self.replay.memory, self.replay.project
        files = {
            one.id[:8]: set(memory.show(one.id).files) for one in memory.conversations(project=project, limit=None)
        }
        for conversation, origins in self.pointed.items():
            if own := files.get(conversation[:8]):
                self.results["same files"] += [bool(own & files.get(origin, set())) for origin in origins]
        kept = [found.text for found in memory.memories(project=project) if found.kind != "episode"]
        self.log.append({"memories": kept})
        self.results["learned"] = [any(states(lesson, text) for text in kept) for lesson in self.lessons]
        prompts = len(self.results["prompts given earlier work"])
        print(f"{prompts} prompts, {self.characters / 4 / max(1, prompts):.0f} tokens a prompt, {len(kept)} memories")
        for figure, values in self.results.items():
            if values:
                print(f"{figure}: {fmean(values):.2f} of {len(values)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--labels", type=Path)
    parser.add_argument("--log", type=Path)
    options = parser.parse_args()
    if not (lines := lines_of(options.folder)):
        parser.error(f"{options.folder} holds no Claude Code transcripts.")
    moments = {moment["turn"]: moment for moment in read_labels(options.labels, "moments")}
    with replaying(lines) as replay:
        run = Run(replay, moments, read_labels(options.labels, "lessons"))
        for line in map(replay.moved, lines):
            if line.is_message:
                run.step(line)
            replay.write(line)
        run.finish()
    if options.log:
        options.log.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in run.log), encoding="utf-8")


if __name__ == "__main__":
    main()
