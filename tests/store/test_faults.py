"""Faults, with real processes: crashes, locks, full disks, damage and upgrades."""

import json
import os
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from people import AS_ORDINARY, COMMAND, eventually

import afterword
from afterword import Afterword, background
from afterword.models import files as model_files

EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUseFailure", "Stop", "PreCompact", "SessionEnd")
WRITER = """
import sys
from afterword import Afterword
with Afterword() as memory:
    for number in range(int(sys.argv[2])):
        print(memory.remember(f"Note {number} from writer {sys.argv[1]}").id, flush=True)
"""


def python(user, program, *arguments):
    return subprocess.Popen(
        [sys.executable, "-c", program, *map(str, arguments)], env=user.env, stdout=subprocess.PIPE, text=True
    )


def listing_imports(hook):
    at = hook.index("-I")
    return [*hook[:at], "-X", "importtime", *hook[at:]]


def kill_soon(process, chance, within):
    time.sleep(chance.uniform(0, within))
    process.kill()
    return process.communicate()[0]


def test_eight_writers_on_a_new_home_keep_every_save(user):
    user.configure('models.embedder = "none"')
    writers = [python(user, WRITER, number, 15) for number in range(8)]
    acknowledged = {line for writer in writers for line in writer.communicate()[0].split()}
    assert {found["id"] for found in user.ask("list")} == acknowledged
    assert (len(acknowledged), user.ask("verify")["ok"]) == (120, True)


def test_killing_a_writer_loses_nothing_acknowledged(user, plain):
    chance, acknowledged = random.Random(1), set()
    for number in range(5):
        writer = python(user, WRITER, number, 10**6)
        acknowledged |= {writer.stdout.readline().strip(), *kill_soon(writer, chance, 0.1).split()}
    assert {found.id for found in plain.memories()} >= {found for found in acknowledged if len(found) == 24}
    assert plain.verify().ok


@pytest.mark.parametrize("work", ["ingest(sys.argv[1])", "consolidate()", "sync(sys.argv[2])"])
def test_killing_long_work_leaves_it_to_be_finished(user, plain, work):
    for session in range(12):
        path = user.talk(
            *[("assistant", f"Turn {number} of talk {session}.") for number in range(150)], session=f"s{session}"
        )
        plain.remember(f"Service {session} has owner {session}.", share=True)
    (folder := user.root / "team").mkdir()
    program = f"import sys, afterword\nmemory = afterword.Afterword()\nprint(flush=True)\nmemory.{work}"
    chance = random.Random(2)
    for _ in range(4):
        process = python(user, program, path.parent, folder)
        process.stdout.readline()
        kill_soon(process, chance, 0.25)
        assert plain.verify().ok
    assert python(user, program, path.parent, folder).wait() == 0
    plain.ingest(path.parent)
    assert (plain.status().turns, len(plain.memories(kind="fact")), plain.verify().ok) == (1800, 12, True)


def test_killing_a_migration_leaves_a_store_that_opens(user):
    chance = random.Random(3)
    for number in range(6):
        process = python(
            user,
            "import sys\nfrom afterword import Afterword\nprint(flush=True)\nAfterword(sys.argv[1])",
            user.root / f"h{number}",
        )
        process.stdout.readline()
        kill_soon(process, chance, 0.02)
        with Afterword(user.root / f"h{number}") as memory:
            assert memory.verify().ok


def test_a_killed_worker_loses_nothing(user, connected):
    for session in range(10):
        user.talk(*[("assistant", f"Turn {number} of talk {session}.") for number in range(100)], session=f"s{session}")
    connected.setup(["claude"])
    eventually(lambda: connected.status().turns)
    os.kill(connected.status().worker, signal.SIGKILL)
    user.ask("worker", "wait")
    assert (connected.status().turns, connected.verify().ok) == (1000, True)


@pytest.mark.parametrize("worker", [True, False])
def test_hooks_answer_while_the_store_is_locked_and_their_writes_follow(user, connected, worker):
    connected.remember("Never force-push.", pin=True)
    user.talk(("user", "the walrus was here"))
    if not worker:
        user.ask("worker", "stop")
    with user.store_locked():
        outputs = [user.fire(event, prompt="hello") for event in EVENTS]
    assert "force-push" in outputs[0]
    user.ask("worker", "wait")
    assert (len(connected.why()), len(connected.recall("walrus"))) == (1, 1)


def test_hooks_exit_0_in_silence_on_any_input(user, connected):
    odd = {
        "cwd": str(user.folder),
        "session_id": 5,
        "prompt": ["x"],
        "tool_input": "y",
        "transcript_path": "\0",
        "error": {},
    }
    lone = b'{"cwd": "/no/such\\ud83d", "session_id": "\\ud83d", "prompt": "walrus \\ud83d"}'
    for payload in (b"", b"{", b"\xff\xfe\0", b"[]", b"[" * 100_000, json.dumps(odd).encode(), lone, b"x" * 20_000_000):
        for event in EVENTS:
            done = subprocess.run(user.hook(event), input=payload, env=user.env, capture_output=True, timeout=60)
            assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert not (user.store / "errors.log").exists()


def test_a_hook_leaves_when_its_input_never_closes(user, connected):
    with subprocess.Popen(user.hook("UserPromptSubmit"), stdin=subprocess.PIPE, env=user.env) as hook:
        assert hook.wait(60) == 0


def test_a_hook_exits_0_when_the_package_is_gone_or_the_store_is_junk(user, connected):
    user.ask("worker", "stop")
    gone = [str(user.root) if part == str(Path(afterword.__file__).parents[1]) else part for part in user.hook("Stop")]
    done = subprocess.run(gone, input=b"{}", env=user.env, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    connected.close()
    (user.store / "memory.db").write_bytes(b"junk" * 5000)
    assert user.fire("UserPromptSubmit", prompt="hello there") == ""


def test_a_hook_imports_nothing_but_itself(user, connected):
    done = subprocess.run(listing_imports(user.hook("Stop")), input=b"{}", env=user.env, capture_output=True)
    imported = [line.split("|")[-1].strip() for line in done.stderr.decode().splitlines()]
    assert set(imported[imported.index("afterword") :]) <= {
        "afterword",
        "afterword.hooks",
        "afterword.hooks.client",
        "afterword.wire",
        "afterword.unix_socket",
        "_socket",
    }


def test_a_hook_with_no_worker_loads_no_model_and_no_judgement(user, connected):
    connected.remember("The walrus guards the gate.")

    def answered_alone():
        """On a busy machine, a hook may meet its deadline first."""
        user.ask("worker", "stop")
        payload = {"cwd": str(user.folder), "session_id": os.urandom(4).hex(), "prompt": "what does the walrus guard?"}
        command = listing_imports(user.hook("UserPromptSubmit"))
        done = subprocess.run(command, input=json.dumps(payload).encode(), env=user.env, capture_output=True)
        return done if b"guards the gate" in done.stdout else None

    done = next(filter(None, (answered_alone() for _ in range(8))))
    assert (b"onnxruntime" in done.stderr, b"afterword.judgement" in done.stderr) == (False, False)


def test_a_hung_worker_is_answered_for_and_replaced(user, connected):
    connected.remember("Never force-push.", pin=True)
    hung = connected.status().worker
    os.kill(hung, signal.SIGSTOP)
    eventually(lambda: "force-push" in user.fire("SessionStart", source="compact"))
    eventually(lambda: background.process_id(user.store) not in (hung, None, 0))


def test_many_hooks_at_once_start_one_worker_which_ends_when_idle(user, connected):
    user.ask("worker", "stop")
    payload = json.dumps({"cwd": str(user.folder), "session_id": "one"}).encode()
    hooks = [subprocess.Popen(user.hook("Stop"), stdin=subprocess.PIPE, env=user.env) for _ in range(6)]
    for hook in hooks:
        hook.communicate(payload)
    user.ask("worker", "wait")
    connected.remember("Something to back up.")

    def workers():
        listing = subprocess.run(["ps", "-eww", "-o", "args"], capture_output=True, text=True).stdout
        return listing.count(f"afterword.worker {user.store}")

    eventually(lambda: workers() == 1)
    connected.set_config("worker.idle_seconds", 3)
    eventually(lambda: workers() == 0)
    assert len(list((user.store / "backups").glob("daily-*.db"))) == 1


def test_an_old_worker_gives_way_after_an_upgrade(user, connected):
    connected.remember("Never force-push.", pin=True)
    old = connected.status().worker
    shutil.copytree(Path(afterword.__file__).parent, user.root / "new" / "afterword", copy_function=shutil.copyfile)
    hook = [
        str(user.root / "new") if part == str(Path(afterword.__file__).parents[1]) else part
        for part in user.hook("SessionStart")
    ]
    payload = json.dumps({"cwd": str(user.folder), "session_id": "one", "source": "compact"}).encode()
    eventually(lambda: b"force-push" in subprocess.run(hook, input=payload, env=user.env, capture_output=True).stdout)
    eventually(lambda: background.process_id(user.store) != old)


def test_a_full_disk_is_named_and_loses_nothing(user, plain):
    kept = plain.remember("Saved before.")
    plain.close()

    def little_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    done = subprocess.run(
        [COMMAND, "remember", "word " * 15_000], env=user.env, preexec_fn=little_room, capture_output=True, text=True
    )
    assert (done.returncode, "disk space" in done.stderr) == (1, True)
    assert ([found["id"] for found in user.ask("list")], user.ask("verify")["ok"]) == ([kept.id], True)


def test_a_read_only_home_is_named(user, plain):
    plain.close()
    for path in (user.store / "memory.db", user.store):
        path.chmod(0o500)
    done = subprocess.run(
        [*AS_ORDINARY, COMMAND, "remember", "Something."], env=user.env, capture_output=True, text=True
    )
    user.store.chmod(0o700)
    assert (done.returncode, "writable" in done.stderr, "Traceback" in done.stderr) == (1, True, False)


def test_a_clock_that_jumps_keeps_events_in_order(plain, clock):
    clock.advance(days=400)
    first = plain.remember("Written in the future.", key="k")
    clock.advance(days=-800)
    second = plain.remember("Written after it, in the past.", key="k")
    plain.rebuild()
    assert ([found.id for found in plain.memories(history=True)], plain.verify().ok) == ([second.id, first.id], True)
    assert [hit.id for hit in plain.recall("written")] == [second.id]


def test_a_damaged_model_falls_back_to_words_and_is_made_again(user, memory):
    memory.remember("The walrus guards the gate.")
    model = memory.status().embedder.name
    own = {"HF_ASSETS_CACHE": str(user.root / "assets")}
    copy = shutil.copytree(
        model_files.folder_of(model), user.root / "assets/afterword" / model_files.folder_of(model).name
    )
    (copy / "model.onnx").write_bytes(b"junk")
    assert user.ask("recall", "walrus", "--no-rerank", env=own)[0]["signals"]["vectors"] == 0
    assert user.ask("status", env=own)["search"] == "words only"
    assert user.ask("recall", "walrus", "--no-rerank", env=own)[0]["signals"]["vectors"] > 0


def test_a_store_from_a_newer_version_is_refused_untouched(user, plain):
    plain.close()
    with closing(sqlite3.connect(user.store / "memory.db")) as db:
        db.execute("PRAGMA user_version = 999")
    before = (user.store / "memory.db").read_bytes()
    for command in (["remember", "Something."], ["doctor", "--repair"]):
        assert "newer Afterword" in user.refused(*command, code=1)
    assert (user.store / "memory.db").read_bytes() == before


@pytest.mark.parametrize("damage", ["word index", "header", "ledger page", "cut in half", "everything"])
def test_repair_saves_what_it_can_and_keeps_the_original(user, plain, damage):
    saved = {plain.remember(f"Walrus number {number} guards gate {number}.").id for number in range(40)}
    plain.ingest(user.talk(("user", "The penguin was here.")))
    if damage in ("ledger page", "cut in half", "everything"):
        (user.store / "backups").mkdir()
        plain.backup(user.store / "backups" / "daily-2026-01-01.db")
    plain.close()
    store = user.store / "memory.db"
    with closing(sqlite3.connect(store, isolation_level=None)) as db:
        db.execute("UPDATE memory_words_data SET block = x'00ff00ff' WHERE id > 10 AND ?", [damage == "word index"])
    data = bytearray(store.read_bytes())
    page = data.index(b'{"memory":{"id"') // 4096 * 4096
    start, stop = {"header": (0, 100), "ledger page": (page, page + 4096), "everything": (0, len(data))}.get(
        damage, (0, 0)
    )
    data[start:stop] = b"\xaa" * (stop - start)
    store.write_bytes(data[: len(data) // 2] if damage == "cut in half" else data)

    assert "doctor --repair" in user.run("doctor").stdout
    assert "Salvaged" in user.run("doctor", "--repair").stdout
    assert {found["id"] for found in user.ask("list")} == saved
    assert (len(user.ask("recall", "penguin")), len(user.ask("recall", "walrus")), user.ask("verify")["ok"]) == (
        1,
        5,
        True,
    )
    assert len(list((user.store / "damaged").glob("*/memory.db"))) == 1


def test_a_huge_paste_does_not_grow_the_store(user, plain):
    log = "".join(f"{number} INFO request served\n" for number in range(400_000))
    plain.ingest(user.talk(("user", f"{log}the walrus line"), ("user", "image: " + "QUJD" * 500_000)))
    assert (plain.status().disk["store"] < 2_000_000, len(plain.recall("walrus", limit=1))) == (True, 1)
    assert user.files_holding("QUJDQUJD") == []


def test_background_work_that_keeps_failing_is_mentioned_once_and_by_doctor(user, connected):
    user.ask("worker", "stop")
    with closing(sqlite3.connect(user.store / "memory.db", isolation_level=None)) as db:
        due = int(time.time() + 600) * 1000
        db.execute("INSERT INTO jobs VALUES ('read', x'', 0, ?, 1, 0, 3, 'The disk is on fire.')", [due])
    user.ask("worker", "wait")
    assert ["systemMessage" in user.fire_raw("SessionStart", session=session) for session in "ab"] == [True, False]
    assert "The disk is on fire." in user.run("doctor").stdout
