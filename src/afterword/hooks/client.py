"""What a host starts at each event: it forwards its input to the worker unparsed and prints the reply.

Imports decide a hook's time, so this has none beyond `wire`. It runs under `python -I -S`, and always exits 0.
"""

import _thread
import sys
import time

from afterword import wire

if sys.platform == "win32":
    import nt as system
else:
    import posix as system

# After this the hook leaves silently, whatever it is waiting for.
_DEADLINE = 2.5
# The gate may consult a model for three seconds.
_STOP_DEADLINE = 4.5
_WORKER_TIMEOUT = 1.0
_LONGEST_INPUT = 16 << 20


def _leave_after(seconds: float) -> None:
    time.sleep(seconds)
    system._exit(0)


def _variable(name: str) -> str:
    if sys.platform == "win32":
        return system.environ.get(name, "").strip().lower()
    return system.environ.get(name.encode(), b"").decode("ascii", "replace").strip().lower()


def _read_input() -> bytes:
    parts, size = [], 0
    while part := system.read(0, 1 << 20):
        size += len(part)
        if size <= _LONGEST_INPUT:
            parts.append(part)
    return b"".join(parts) if size <= _LONGEST_INPUT else b""


def _answer(home: str, host: str, event: str) -> bytes:
    stopping = event in ("Stop", "AfterAgent")
    _thread.start_new_thread(_leave_after, (_STOP_DEADLINE if stopping else _DEADLINE,))
    payload = _read_input()
    # Our own LLM calls set this, so that they are neither recorded nor given memories.
    if not payload or _variable("AFTERWORD_INSIDE"):
        return b""
    off = [
        name for name in ("capture", "inject") if _variable(f"AFTERWORD_{name.upper()}") in ("off", "0", "false", "no")
    ]
    deaf = False
    if connection := wire.connect(home, _STOP_DEADLINE - 1 if stopping else _WORKER_TIMEOUT):
        try:
            reply = wire.exchange(connection, ["hook", host, event, ",".join(off)], payload)
            if reply[:1] == wire.ANSWERED:
                return reply[1:]
        except TimeoutError:
            deaf = True
    import site

    site.main()
    from afterword.hooks.alone import answer_alone

    return answer_alone(home, host, event, off, payload, deaf=deaf)


def main() -> None:
    """Arguments: the folder that holds this package, the home, the host and the event."""
    try:
        output = _answer(*sys.argv[2:5])
        while output:
            output = output[system.write(1, output) :]
    finally:
        system._exit(0)
