#!/usr/bin/env python3
"""A throwaway PostgreSQL server on a free port of 127.0.0.1.

    scripts/postgres.py            print its URL, and run until interrupted
    scripts/postgres.py install    fetch PostgreSQL and pgvector from conda-forge with micromamba, into .postgres
                                   (for root, /opt/afterword-postgres)

It takes the programs from POSTGRES_BIN, else that folder, else PATH, else where Debian keeps them.
"""

import contextlib
import os
import pwd
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# For root the server runs as `nobody`, who may be unable to enter the checkout.
INSTALLED = Path(__file__).resolve().parent.parent / ".postgres" if os.geteuid() else Path("/opt/afterword-postgres")
PASSWORD = "throwaway-password"


def find_programs():
    on_path = shutil.which("initdb")
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    places = [os.environ.get("POSTGRES_BIN"), INSTALLED / "bin", on_path and Path(on_path).resolve().parent, *debian]
    return next((Path(place) for place in places if place and Path(place, "initdb").exists()), None)


def as_ordinary_user(folder):
    """PostgreSQL refuses to run as root."""
    if os.geteuid():
        return {}
    nobody = pwd.getpwnam("nobody")
    os.chown(folder, nobody.pw_uid, nobody.pw_gid)
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def throwaway_server(programs, *, durable=False):
    """Gives its port. The superuser is `postgres`, and every login needs a password."""
    with tempfile.TemporaryDirectory(prefix="afterword-postgres-", dir="/tmp") as name:
        folder, port = Path(name), free_port()
        running = as_ordinary_user(folder) | {"cwd": folder, "env": {"LC_ALL": "C"}}
        (folder / "password").write_text(PASSWORD)
        (folder / "password").chmod(0o644)
        create = [
            "-D",
            "data",
            "-U",
            "postgres",
            "-E",
            "UTF8",
            "--auth=scram-sha-256",
            "--pwfile=password",
            "--no-sync",
        ]
        subprocess.run([programs / "initdb", *create], check=True, stdout=subprocess.DEVNULL, **running)
        settings = ["listen_addresses=127.0.0.1", f"port={port}", "unix_socket_directories=", f"fsync={durable}"]
        start = [programs / "postgres", "-D", "data", *(f"--{setting}" for setting in settings)]
        with (folder / "log").open("w") as log, subprocess.Popen(start, stderr=log, **running) as server:
            try:
                while subprocess.run(
                    [programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(port)], **running
                ).returncode:
                    if server.poll() is not None:
                        raise RuntimeError(f"PostgreSQL did not start:\n{(folder / 'log').read_text()}")
                    time.sleep(0.05)
                yield port
            finally:
                server.send_signal(signal.SIGQUIT)


def main():
    if sys.argv[1:] == ["install"]:
        if not (INSTALLED / "bin/initdb").exists():
            create = ["micromamba", "create", "--quiet", "--yes", "--prefix", INSTALLED, "--channel", "conda-forge"]
            subprocess.run([*create, "postgresql", "pgvector"], check=True)
        return
    programs = find_programs()
    if sys.argv[1:] or programs is None:
        sys.exit(__doc__)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt), throwaway_server(programs) as port:
        print(f"postgresql://postgres:{PASSWORD}@127.0.0.1:{port}/postgres", flush=True)
        signal.pause()


if __name__ == "__main__":
    main()
