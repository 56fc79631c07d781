"""An archive of any size, for the scale benchmark: copies of a real history, and beyond those invented conversations.

Each copy has its own ids, branches and year, and shares the first one's vectors. An invented conversation has 100 turns of 25
words drawn by Zipf's law. Embedding a million would take hours, so such a turn's vector is the sum of its words' real vectors.
"""

import json
import re
import uuid
import zlib
from collections import Counter
from datetime import UTC, datetime, timedelta

import numpy as np

from afterword.search import embedding
from afterword.store import index

MOST_REAL = 100_000
_REAL_WORDS, _WORDS = 3000, 50_000
_TURNS, _EXCHANGE = 100, 10


def slim(line, root):
    """As if written in `root`, and without what the archive does not keep of a tool's result."""
    text = json.dumps({name: value for name, value in line.record.items() if name != "toolUseResult"})
    record = json.loads(text.replace(line.record.get("cwd") or str(root), str(root)))
    for block in record["message"]["content"]:
        if isinstance(block, dict) and block.get("type") == "tool_result" and not block.get("is_error"):
            block["content"] = str(block.get("content"))[:300]
    return json.dumps(record | {"sessionId": line.conversation}) + "\n"


def copy_of(text, number):
    text = re.sub(r"\b[0-9a-f]{8}(?=-[0-9a-f]{4}-)", lambda id: f"{zlib.crc32(id[0].encode(), number):08x}", text)
    text = re.sub(r'(?<="timestamp": ")\d{4}', lambda year: str(int(year[0]) - 4 * number), text)
    text = re.sub(r'(?<="gitBranch": ")(?!main"|master")', f"{number}-", text)
    return text.replace('"toolu_', f'"toolu_{number}_')


class Grower:
    def __init__(self, lines, root):
        self.root, self._lines = root, [line for line in lines if line.is_message]
        said = Counter(word for line in self._lines for word in re.findall(r"[a-z]{4,}", line.prompt))
        self._real = [word for word, _ in said.most_common(_REAL_WORDS)]
        self._words = np.array([*self._real, *(f"{self._real[at % len(self._real)]}x{at}" for at in range(_WORDS))])

    def grow(self, memory, turns):
        """Until the archive has about that many."""
        folder = self.root / "transcripts"
        folder.mkdir(exist_ok=True)
        texts = {}
        for line in self._lines:
            texts.setdefault(line.conversation, []).append(slim(line, self.root))
        while (held := memory.status().turns) < min(turns, MOST_REAL):
            number = 1 + memory.status().conversations // len(texts)
            for name, records in texts.items():
                (folder / copy_of(f"{name}.jsonl", number)).write_text(copy_of("".join(records), number))
            self._read(memory, folder)
        if turns > max(held, MOST_REAL):
            for number in range(held // _TURNS, -(-turns // _TURNS)):
                self._invent(folder, number)
            memory.set_config("models.embedder", "none")
            self._read(memory, folder)
            memory.set_config("models.embedder", "english")
            self._sum_vectors(memory._home)

    def _read(self, memory, folder):
        memory.ingest(folder, project=self.root)
        for path in folder.iterdir():
            path.unlink()

    def _invent(self, folder, number):
        odds = 1 / np.arange(10, len(self._words) + 10)
        drawn = self._words[np.random.default_rng(number).choice(len(odds), (_TURNS, 25), p=odds / odds.sum())]
        name, began = str(uuid.uuid4()), datetime(2020, 1, 1, tzinfo=UTC) + timedelta(hours=number)
        with (folder / f"{name}.jsonl").open("w") as file:
            for at, words in enumerate(drawn.tolist()):
                content = [{"type": "text", "text": " ".join(words)}]
                if at % _EXCHANGE == 1:
                    edited = {"file_path": f"{self.root}/src/{words[0]}.py"}
                    content.append({"type": "tool_use", "id": str(uuid.uuid4()), "name": "Edit", "input": edited})
                record = {
                    "type": "assistant" if at % _EXCHANGE else "user",
                    "uuid": str(uuid.uuid4()),
                    "timestamp": (began + timedelta(seconds=at)).isoformat(),
                    "cwd": str(self.root),
                    "gitBranch": f"work-{number // 3}",
                    "message": {"content": content},
                }
                file.write(json.dumps(record) + "\n")

    def _sum_vectors(self, home):
        real = home.embedder().embed(self._real)
        real, embedder = real - real.mean(0), embedding.embedder_number(home)
        place = {word: at % len(real) for at, word in enumerate(self._words.tolist())}
        for tier in index.TIERS[1:]:
            while rows := index.unembedded(home.db, tier, embedder, 10_000):
                with home.db.write():
                    embedding.keep(home, {text: real[[*map(place.get, text.split())]].sum(0) for _, text in rows})
                    index.note_embedded(home.db, tier, embedder, rows[-1][0])
