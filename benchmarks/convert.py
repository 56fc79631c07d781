"""Turn your own copy of a public benchmark into a corpus folder.

    uv run python benchmarks/convert.py locomo locomo10.json OUT
    uv run python benchmarks/convert.py beam BEAM/chats/100K OUT

LoCoMo: Maharana et al., ACL 2024. BEAM: Tavakoli et al., ICLR 2026. The labels are their authors'. Questions that cite no
turn of their conversation are left out.
"""

import argparse
import json
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path


def locomo(path):
    samples = json.loads(path.read_text(encoding="utf-8"))
    # The older release has a file for each conversation.
    for sample in samples if isinstance(samples, list) else [samples]:
        talk, turns = sample.get("conversation", sample), []
        for session in (name for name in talk if re.fullmatch(r"session_\d+", name)):
            time = datetime.strptime(talk[f"{session}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
            for turn in talk[session]:
                text = turn["text"] + (f" [{turn['blip_caption']}]" if turn.get("blip_caption") else "")
                said = {"role": "user", "speaker": turn["speaker"], "time": time.isoformat(), "text": text}
                turns.append({"conversation": session, "id": turn["dia_id"], **said})
        yield (
            sample.get("sample_id", path.stem),
            turns,
            [(qa["question"], re.findall(r"D\d+:\d+", " ".join(qa["evidence"]))) for qa in sample["qa"]],
        )


def leaves(value):
    if isinstance(value, list) or (isinstance(value, dict) and "content" not in value):
        for part in value.values() if isinstance(value, dict) else value:
            yield from leaves(part)
    else:
        yield value


def beam_turns(name, batch):
    """A batch has only a day, so its turns are set a minute apart from nine o'clock. `->->` starts the generator's own marks."""
    turns = list(leaves(batch["turns"]))
    anchor = next((one["time_anchor"] for one in (batch, *turns) if one.get("time_anchor")), None)
    start = anchor and datetime.strptime(anchor, "%B-%d-%Y").replace(hour=9, tzinfo=UTC)
    for minute, turn in enumerate(turns):
        said = {"role": turn["role"], "text": re.sub(r"\s*->->[^\n]*$", "", turn["content"])}
        when = {"time": (start + timedelta(minutes=minute)).isoformat()} if start else {}
        yield {"conversation": name, "id": str(turn["id"]), **said, **when}


def beam(folder):
    for chat in sorted(folder.glob("*/chat.json")):
        batches = enumerate(json.loads(chat.read_text(encoding="utf-8")))
        turns = [turn for number, batch in batches for turn in beam_turns(str(number), batch)]
        probes = json.loads(next(chat.parent.rglob("probing_questions.json")).read_text(encoding="utf-8"))
        asked = (probe for group in probes.values() for probe in group)
        yield (
            chat.parent.name,
            turns,
            [(one["question"], [*map(str, leaves(one.get("source_chat_ids", [])))]) for one in asked],
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=["locomo", "beam"])
    parser.add_argument("source", type=Path)
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    for name, turns, asked in {"locomo": locomo, "beam": beam}[options.name](options.source):
        ids = {turn["id"] for turn in turns}
        questions = [
            {"question": text, "evidence": sorted(ids & set(cited))} for text, cited in asked if ids & set(cited)
        ]
        for part, rows in (("turns", turns), ("questions", questions)):
            (options.out / f"{name}.{part}.jsonl").write_text(
                "".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8"
            )
        print(f"{name}: {len(turns)} turns, {len(questions)} questions")


if __name__ == "__main__":
    main()
