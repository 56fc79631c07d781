"""Sync through real PostgreSQL: whether concurrent clients lose anything, what a sync costs as the server grows, and
how long a search of the server takes.

    python benchmarks/sync.py [--clients 20] [--events 100000] [--team-size 2]

Each client is a process with its own home and role, and each team shares one project. Clients run without an embedder,
and the server is given random vectors instead: an exact scan takes the same time whatever they hold. Exits 1 if an
event is lost, or if ten times the events make a small sync cost over twice the CPU time.
"""

import argparse
import json
import os
import random
import runpy
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import psycopg

from afterword import Afterword

SCRIPT = runpy.run_path(str(Path(__file__).parent.parent / "scripts/postgres.py"))
ROUNDS = 5
RUNS = 9
WORDS = [f"{a}{b}{c}" for a in ("ka", "lo", "mi", "nu", "po") for b in "bdfgklmnrstv" for c in ("an", "el", "ix", "or")]


def sentence(dice):
    return " ".join(dice.choices(WORDS, k=16)) + f" {dice.getrandbits(40):x}."


def opened(root, name, team, *, embedder=False):
    home, project = root / name, root / f"{name}-project"
    home.mkdir(exist_ok=True)
    (project / ".git").mkdir(parents=True, exist_ok=True)
    (project / ".git/config").write_text(f'[remote "origin"]\nurl = https://example.com/team{team}\n')
    (home / "config.toml").write_text("" if embedder else 'models.embedder = "none"\n')
    return Afterword(home), project


def write_and_sync(root, url, client, team, events):
    dice = random.Random(f"{client} {events}")
    memory, project = opened(root, f"client{client}", team)
    with memory:
        for _ in range(ROUNDS):
            rows = [{"afterword_export": 1}]
            for _ in range(events // ROUNDS):
                rows.append({"id": dice.randbytes(12).hex(), "text": sentence(dice), "privacy": "shared"})
                rows[-1] |= {"created": "2026-01-01T00:00:00Z", "project": f"example.com/team{team}"}
            path = root / f"client{client}.jsonl"
            path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
            memory.import_from(path, project=project)
            if problems := memory.sync(url, project=project).set_aside:
                raise RuntimeError(problems)


def final_state(root, url, client, team):
    memory, project = opened(root, f"client{client}", team)
    with memory:
        memory.sync(url, project=project)
        return memory.verify().ok, {found.id for found in memory.memories(project=project)}


def timed(work):
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return 1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - cpu)


def medians(timings):
    return [statistics.median(column) for column in zip(*timings, strict=True)]


def small_syncs(root, urls):
    """Wall and CPU milliseconds to send ten events, to receive them, and to find nothing new."""
    dice, timings = random.Random(), {"send 10": [], "receive 10": [], "nothing new": []}
    (one, here), (two, there) = opened(root, "client0", 0), opened(root, "client1", 0)
    with one, two:
        for _ in range(RUNS):
            one.sync(urls[0], project=here)
            two.sync(urls[1], project=there)
            for _ in range(10):
                one.remember(sentence(dice), project=here, share=True)
            timings["send 10"].append(timed(lambda: one.sync(urls[0], project=here)))
            timings["receive 10"].append(timed(lambda: two.sync(urls[1], project=there)))
            timings["nothing new"].append(timed(lambda: two.sync(urls[1], project=there)))
    return {name: medians(runs) for name, runs in timings.items()}


def team_recall(searcher, admin):
    """Wall milliseconds for the whole call, and for the server's scan alone."""
    admin.execute(
        """WITH pool AS MATERIALIZED (
            SELECT n, ARRAY(SELECT random() - 0.5 + 0 * n FROM generate_series(1, 384))::halfvec AS embedding
            FROM generate_series(0, 1023) n
        ) INSERT INTO afterword.vectors SELECT subject, (SELECT min(model) FROM afterword.vectors), embedding
        FROM afterword.words JOIN pool ON n = hashtext(subject) & 1023 ON CONFLICT DO NOTHING"""
    )
    admin.execute("VACUUM ANALYZE")
    dice = random.Random(0)
    whole = medians([timed(lambda: searcher.recall_team(sentence(dice))) for _ in range(RUNS)])[0]
    scan = """SELECT subject FROM afterword.vectors
        ORDER BY embedding <=> (SELECT embedding FROM afterword.vectors LIMIT 1) LIMIT 65"""
    return whole, medians([timed(lambda: admin.execute(scan).fetchall()) for _ in range(RUNS)])[0]


def measure(root, port, options):
    clients, owner = range(options.clients), f"postgresql://postgres@127.0.0.1:{port}/postgres"
    teams, roots = [client // options.team_size for client in clients], [root] * options.clients
    urls = [f"postgresql://client{client}@127.0.0.1:{port}/postgres" for client in clients]
    with ProcessPoolExecutor(options.clients) as pool:
        pool.submit(int).result()  # starts the processes before anything is open that they could inherit
        searcher, project = opened(root, "searcher", "-search", embedder=True)
        with searcher, psycopg.connect(owner, autocommit=True) as admin:
            searcher.remember("This memory tells the server which embedder is in use.", project=project, share=True)
            searcher.sync(owner, project=project)
            for client in clients:
                admin.execute(
                    f"CREATE ROLE client{client} LOGIN PASSWORD '{SCRIPT['PASSWORD']}' IN ROLE afterword_member"
                )
            costs, each = [], options.events // options.clients
            for added in (each // 10, each - each // 10):
                start = time.perf_counter()
                list(pool.map(write_and_sync, roots, urls, clients, teams, [added] * options.clients))
                print(f"{added * options.clients:,} events written and synced in {time.perf_counter() - start:.0f} s")
                costs.append(small_syncs(root, urls))
                for name, (wall, cpu) in costs[-1].items():
                    print(f"  {name}: {wall:.0f} ms, {cpu:.1f} ms of the client's CPU")
                print(
                    "  team recall: {:.0f} ms, the scan alone {:.0f} ms".format(*team_recall(searcher, admin)),
                    flush=True,
                )
            size = admin.execute("SELECT pg_database_size(current_database())").fetchone()[0]
            held = "SELECT subject FROM afterword.events JOIN afterword.streams ON number = stream WHERE shelf = %s"
            on_server = {
                team: {row[0] for row in admin.execute(held, [f"example.com/team{team}"])} for team in set(teams)
            }
        states = list(pool.map(final_state, roots, urls, clients, teams))
    written, stored = each * options.clients + 2 * RUNS * 10, sum(map(len, on_server.values()))
    agreeing = sum(verified and ids == on_server[team] for (verified, ids), team in zip(states, teams, strict=True))
    ratio = max(costs[1][name][1] / costs[0][name][1] for name in costs[0])
    print(f"{stored:,} of {written:,} events on the server, in {size >> 20} MB")
    print(f"{agreeing} of {options.clients} clients verify and hold all of their project's memories")
    print(f"ten times the events: at most {ratio:.2f} times the CPU time")
    return stored == written and agreeing == options.clients and ratio <= 2


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--clients", type=int, default=20)
    parser.add_argument("--events", type=int, default=100_000)
    parser.add_argument("--team-size", type=int, default=2)
    options, programs = parser.parse_args(), SCRIPT["find_programs"]()
    if programs is None:
        sys.exit("Run `scripts/postgres.py install` first.")
    if min(options.clients, options.team_size) < 2 or options.events % (options.clients * 10 * ROUNDS):
        parser.error(f"give teams of at least 2, and events in multiples of {10 * ROUNDS} for each client")
    os.environ["PGPASSWORD"] = SCRIPT["PASSWORD"]
    with tempfile.TemporaryDirectory() as root, SCRIPT["throwaway_server"](programs, durable=True) as port:
        sys.exit(not measure(Path(root), port, options))


if __name__ == "__main__":
    main()
