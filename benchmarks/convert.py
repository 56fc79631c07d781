"""Turn your own copy of a public benchmark into a corpus folder.

    uv run python benchmarks/convert.py locomo locomo10.json OUT
    uv run python benchmarks/convert.py beam BEAM/chats/100K OUT

LoCoMo: Maharana et al., ACL 2024. BEAM: Tavakoli et al., ICLR 2026. The labels are their authors'. Questions that cite no
turn of their conversation are left out.
"""

import argparse
import json
import re
from datetime import UTC, datetime
from pathlib import Path


def locomo(path):
    for sample in json.loads(path.read_text(encoding="utf-8")):
        talk, turns = sample["conversation"], []
        for session in (name for name in talk if re.fullmatch(r"session_\d+", name)):
            time = datetime.strptime(talk[f"{session}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
            for turn in talk[session]:
                text = turn["text"] + (f" [{turn['blip_caption']}]" if turn.get("blip_caption") else "")
                said = {"role": "user", "speaker": turn["speaker"], "time": time.isoformat(), "text": text}
                turns.append({"conversation": session, "id": turn["dia_id"], **said})
        yield (
            sample["sample_id"],
            turns,
            [(qa["question"], re.findall(r"D\d+:\d+", " ".join(qa["evidence"]))) for qa in sample["qa"]],
        )


def leaves(value):
    if isinstance(value, list) or (isinstance(value, dict) and "content" not in value):
        for part in value.values() if isinstance(value, dict) else value:
            yield from leaves(part)
    else:
        yield value


def beam(folder):
    for chat in sorted(folder.glob("*/chat.json")):
        turns = [
            {"conversation": str(number), "id": str(turn["id"]), "role": turn["role"], "text": turn["content"]}
            for number, batch in enumerate(json.loads(chat.read_text(encoding="utf-8")))
            for turn in leaves(batch["turns"])
        ]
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
