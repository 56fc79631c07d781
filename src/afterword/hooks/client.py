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


def _print(output: bytes) -> None:
    while output:
        output = output[system.write(1, output) :]


def _answer(package: str, home: str, host: str, event: str) -> None:
    stopping = event in ("Stop", "AfterAgent")
    allowed = _STOP_DEADLINE if stopping else _DEADLINE
    deadline = time.monotonic() + allowed
    _thread.start_new_thread(_leave_after, (allowed,))
    payload = _read_input()
    # Our own LLM calls set this, so that they are neither recorded nor given memories.
    if not payload or _variable("AFTERWORD_INSIDE"):
        return
    off = [
        name for name in ("capture", "inject") if _variable(f"AFTERWORD_{name.upper()}") in ("off", "0", "false", "no")
    ]
    # `claude -p` shows a notice to no one, and its payload does not say so.
    if host == "claude" and _variable("CLAUDE_CODE_ENTRYPOINT").startswith(("sdk-", "claude-code-github")):
        off.append("notices")
    request, timeout = wire.new_request(), _STOP_DEADLINE - 1 if stopping else _WORKER_TIMEOUT
    try:
        reply = wire.ask(home, ["hook", str(request), host, event, ",".join(off)], payload, timeout)
    except TimeoutError:
        reply = b""
    if reply[:1] == wire.ANSWERED:
        if output := reply[1:]:
            _print(output)
            # Only now does it count as shown. Waiting for the reply makes sure that the next hook knows.
            wire.ask(home, ["delivered", str(request)], b"", _WORKER_TIMEOUT)
        return
    import site

    site.main()
    from afterword import system as calls

    calls.exit_after(max(0.001, deadline - time.monotonic()))
    from afterword.hooks.without_worker import answer_without_worker

    answer_without_worker(home, host, event, off, payload, request, _print, from_plugin=not package)


def main() -> None:
    """Arguments: the folder that holds this package (a plugin gives none), the home, the host and the event."""
    try:
        _answer(*sys.argv[1:5])
    finally:
        system._exit(0)
