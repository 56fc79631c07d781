"""The command line's start: help, other spellings, colour, paging, and commands that the worker runs."""

import contextlib
import os
import pty
import re
import signal
import subprocess
import sys
import termios

import pytest
from people import COMMAND

import afterword
from afterword.cli import every_command


def in_terminal(user, *arguments, **variables):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    streams, shown = dict.fromkeys(("stdin", "stdout", "stderr"), terminal), b""
    with subprocess.Popen([COMMAND, *arguments], env=user.env | {"TERM": "xterm"} | variables, **streams):
        os.close(terminal)
        with contextlib.suppress(OSError):
            while part := os.read(screen, 1 << 16):
                shown += part
    os.close(screen)
    return shown.decode()


def imports(user, *arguments):
    command = [sys.executable, "-X", "importtime", "-m", "afterword", *arguments]
    return {
        line.split("|")[-1].strip()
        for line in subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    }


def test_help_fits_one_screen_and_help_all_has_every_command(user):
    lines, whole = user.run("--help").stdout.splitlines(), user.run("--help-all").stdout
    assert (len(lines) < 24, max(map(len, lines)) <= 80) == (True, True)
    commands = every_command().commands
    assert {line.split()[0] for line in lines[4:] if line.startswith("  ")} < set(commands)
    assert [name for name in commands if f"\n  {name} " not in whole] == []


def test_other_names_and_spellings_work(user, plain):
    promise = plain.remember("Send the walrus report.", kind="commitment")
    assert user.ask("search", "walrus")[0]["id"] == promise.id
    assert user.ask("show", promise.id, "--neighbors=1")["text"] == "Send the walrus report."
    user.ask("fulfill", promise.id)
    assert plain.commitments() == []
    assert user.run("help", "distill").stdout == user.run("distil", "--help").stdout != ""
    assert user.run("help", "wiki", "ask").stdout.startswith("Usage: afterword wiki ask")
    assert "No such command" in user.refused("help", "nothing")


def test_the_worker_runs_everyday_commands_with_the_same_result(user, plain):
    (below := user.folder / "src").mkdir()
    (below / "gate.py").touch()
    plain.remember("The walrus 🎉 guards the gate.", files=["src/gate.py"])
    plain.remember("The blog has a walrus too.", project=user.project("blog"))
    commands = [
        ["recall", "walrus", "--file", "gate.py"],
        ["list", "--json", "--project", "../../blog"],
        ["list", "--project", "nowhere"],
        ["recall", "--limit", "many"],
        ["remember", "Checked.", "--verified"],
    ]

    def results():
        runs = [user.run(*command, cwd=below, env={"CLAUDECODE": "1"}) for command in commands]
        return [(done.returncode, done.stdout, done.stderr) for done in runs]

    alone = results()
    assert [code for code, *_ in alone] == [0, 0, 2, 2, 2]
    assert ("guards the gate" in alone[0][1], "blog has" in alone[1][1]) == (True, True)
    user.ask("worker", "wait")
    assert results() == alone
    for command in (["recall", "walrus"], ["remember", "Something."], ["status"]):
        assert {"click", "afterword.api", "afterword.wire"} & imports(user, *command) == {"afterword.wire"}


@pytest.mark.parametrize("worker", [True, False])
def test_a_terminal_gets_colour_and_a_pager_and_nothing_else_does(user, plain, worker):
    for number in range(12):
        plain.remember(f"Walrus {number} guards gate {number}.")
    if worker:
        user.ask("worker", "wait")
    short, long, pager = ["recall", "walrus", "--limit=1"], ["recall", "walrus", "--limit=12"], "sed s/^/paged:/"
    shown = in_terminal(user, *short, PAGER=pager)
    assert ("\x1b[36m" in shown, "paged:" in shown) == (True, False)
    shown = in_terminal(user, *long, PAGER=pager, NO_COLOR="1")
    assert ("\x1b" in shown, "paged:" in shown) == (False, True)
    for shown in (
        in_terminal(user, *long, PAGER=pager, CLAUDECODE="1", TERM="dumb"),
        user.run(*long, env={"PAGER": pager}).stdout,
    ):
        assert ("\x1b" in shown, "paged:" in shown, shown.count("guards gate")) == (False, False, 12)


def test_ctrl_c_and_a_closed_pipe_end_a_command_that_the_worker_runs(user, plain):
    plain.remember("The walrus guards the gate.")
    user.ask("worker", "wait")
    closed, output = os.pipe()
    os.close(closed)
    done = subprocess.run([COMMAND, "list"], stdout=output, stderr=subprocess.PIPE)
    os.close(output)
    assert (done.returncode, done.stderr) == (1, b"")
    # It says when it is about to connect, and the lock then keeps it waiting.
    telling = (
        "import signal, sys, afterword.cli;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"  # a suite that runs in the background ignores it
        "sys.addaudithook(lambda event, _: event == 'socket.connect' and print(flush=True))"
    )
    command, pipe = [sys.executable, "-c", f"{telling}; afterword.cli.main()", "remember", "Later."], subprocess.PIPE
    with user.store_locked(), subprocess.Popen(command, stdout=pipe, stderr=pipe) as waiting:
        waiting.stdout.readline()
        waiting.send_signal(signal.SIGINT)
        assert (waiting.wait(60), waiting.stderr.read()) == (1, b"\nAborted!\n")


def test_the_type_of_every_result_is_exported():
    methods = [
        member for name in dir(afterword.Afterword) if name[0] != "_" and (member := getattr(afterword.Afterword, name))
    ]
    named = {word for method in methods for word in re.findall(r"\b[A-Z]\w+", method.__annotations__["return"])}
    assert named - {"None", "Any", "Path", *afterword.__all__} == set()
    assert all(getattr(afterword, name).__name__ == name for name in afterword.__all__)
