"""Guards, from the command that makes one to the hook that holds a call back."""

import json
import subprocess
from pathlib import Path

import pytest

from afterword import Afterword, BadInput, Moment
from afterword.session.hook import answer

PAYLOADS = json.loads((Path(__file__).parents[1] / "samples/hook-payloads.json").read_text())
AGENT = {"CLAUDECODE": "1"}


def reply(memory, user, tool="Bash", *, session="one", cwd=None, off=(), **given):
    transcript = user.home / ".claude/projects/p" / f"{session}.jsonl"
    payload = {"session_id": session, "cwd": str(cwd or user.folder), "transcript_path": str(transcript)}
    payload |= {"tool_name": tool, "tool_input": given}
    output = answer(memory._home, "claude", "PreToolUse", list(off), json.dumps(payload).encode())
    return json.loads(output or "{}").get("hookSpecificOutput", {})


def refusal(memory, user, tool="Bash", **given):
    found = reply(memory, user, tool, **given)
    return found["permissionDecisionReason"] if found.get("permissionDecision") == "deny" else ""


def ran(command, output="", failed=False):
    return "Bash", {"command": command}, output, failed


def edited(file, failed=False):
    return "Edit", {"file_path": str(file)}, "", failed


def test_the_installed_hook_refuses_with_the_reason_with_or_without_a_worker(user, connected):
    added = user.ask("guard", "add", "git push --force", "git push -f", "--say", "Others build on this branch.")
    call = {"tool_name": "Bash", "tool_input": {"command": "git push -f"}}
    replies = [user.fire_raw("PreToolUse", **call), user.fire_raw("PreToolUse", agent_id="a1", **call)]
    user.ask("worker", "stop")
    replies.append(user.fire_raw("PreToolUse", env={"AFTERWORD_INJECT": "off"}, **call))

    for output in (one["hookSpecificOutput"] for one in replies):
        assert output["permissionDecision"] == "deny" and "Others build" in output["permissionDecisionReason"]
    assert user.fire_raw("PreToolUse", cwd=user.project("blog"), session="two", **call) == {}
    logged = connected.why()
    assert [(one.id, one.reason) for one in logged] == [(added["id"], "a guard refused the call")] * 3
    assert logged[0].text.startswith("git push -f\n")


LINES = r"""
git push --force
make test && git push origin main --force
git push --force-with-lease
git push -f
git status; git push; echo --force
false || git push --force &
echo 'git push --force' "git push --force" git push --force # git push --force
GIT_TRACE=1 env -u X A=b timeout 5 nice -n 1 git push --force
git -C . -c a=b --no-pager push "--for"ce
git --no-pager stash push --force
git commit -m push --force
git push -- --force
\git pu\sh \⏎  --force
git push >/dev/null --force 2>&1 | cat
echo "$(git push --force)"
echo '$(git push --force)'
x=`git push --force`
cat <(git push --force)
(cd . && { git push --force; })
if true; then git push --force; fi
for n in 1; do git push --force; done
case a in a) git push --force;; esac
! git push --force
time git push --force
bash -ec 'true; git push --force'
sh -c "echo git push --force"
eval "git push --force"
echo origin | xargs -n 1 git push --force
find . -maxdepth 0 -exec git push --force {} \;
command -v git push --force
cat <<EOF⏎git push --force⏎EOF
cat <<EOF⏎$(git push --force)⏎EOF
cat <<'EOF'⏎$(git push --force)⏎EOF
cat <<EOF && git push --force⏎text⏎EOF
cat <<EOF >/dev/null⏎text⏎EOF⏎git push --force
cat <<EOF >/dev/null; git push --force⏎text⏎EOF
git commit -m "$(cat <<'EOF'⏎Don't (ever)⏎git push --force⏎EOF⏎)"
git commit -m "$(cat <<'EOF'⏎Don't⏎EOF⏎)" && git push --force
bash <<EOF⏎git push --force⏎EOF
cat <<EOF | sh⏎git push --force⏎EOF
bash <<< "git push --force"
git push⏎echo --force
true | git push --force⏎echo "unclosed
"""
# It says whether it was asked for a forced push, as git would read its arguments.
FAKE_GIT = """#!/bin/sh
while [ "${1#-}" != "$1" ]; do case $1 in -C|-c) shift;; esac; shift; done
[ "$1" = push ] || exit 0
for word; do case $word in --) exit 0;; --force) : >"$FORCED";; esac; done
"""


def test_a_line_is_refused_exactly_if_bash_would_run_the_command(user, plain):
    plain.add_guard("git push --force")
    tools = user.root / "bin"
    tools.mkdir()
    for name, script in (("git", FAKE_GIT), ("make", "#!/bin/sh\n")):
        (tools / name).write_text(script)
        (tools / name).chmod(0o755)
    forced, wrong = user.root / "forced", []
    env = {"PATH": f"{tools}:{user.env['PATH']}", "FORCED": str(forced)}
    for line in LINES.strip().splitlines():
        forced.unlink(missing_ok=True)
        line = line.replace("⏎", "\n")
        subprocess.run(["bash", "-c", line], env=env, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        wrong += [line] if bool(refusal(plain, user, command=line)) != forced.exists() else []
    assert wrong == []


@pytest.mark.parametrize(
    ("pattern", "refused", "passed"),
    [
        ("rm -rf", ["rm -fr a", "sudo -u x /bin/rm -r a -f"], ["rm -r a", "rmdir -rf"]),
        ("rm -r build", ["rm -rf a ./build/"], ["rm -r build2"]),
        ("git commit -n", ["git commit -anm x"], ["git commit -m -n", "git log -n 1"]),
        ("git push origin main", ["git push -u origin main"], ["git push origin main2", "git push main origin"]),
        ("kubectl delete -n prod", ["kubectl -n prod delete pod a"], ["kubectl get -n prod", "kubectl delete -n a"]),
        ("deploy --env=prod", ["deploy --env prod"], ["deploy --env=dev"]),
        ("pip install", ["python3.12 -m pip install a", "pip3 -q install a"], ["uv pip install a", "pip show install"]),
        ("prisma migrate reset", ["npx -y prisma migrate reset"], ["npx prisma migrate dev"]),
        ("make deploy", ["make build deploy"], ["make deploy-docs"]),
        ("sudo", ["ls | sudo tee a"], ["echo sudo"]),
        ("HUSKY=0 git commit", ["env HUSKY=0 git commit"], ["git commit"]),
        ("find -delete", ["find . -delete"], ["find . -depth -ls"]),
    ],
)
def test_words_match_whole_and_flags_in_any_order(user, plain, pattern, refused, passed):
    plain.add_guard(pattern)
    assert [line for line in refused + passed if refusal(plain, user, command=line)] == refused


def test_a_huge_or_deep_line_is_still_read(user, plain):
    plain.add_guard("git push")
    for start in ("a && " * 3000, "$(" * 3000 + "a" + ")" * 3000 + "; ", "sudo " * 3000 + "a; ", "echo \ud83d\0; "):
        assert refusal(plain, user, command=f"{start}git push")


def test_a_path_is_guarded_by_any_name_and_only_against_edits(user, plain):
    plain.add_guard(paths=["gen/*", "**/*.lock", "*sho*"])
    (user.folder / "gen").mkdir()
    (user.folder / "link").symlink_to("gen")
    user.git("commit", "--allow-empty", "-m", "first")
    user.git("worktree", "add", "trees/other")
    guarded = ["gen/a/b.py", "src/../gen/a.py", "link/a.py", "uv.lock", "a/b.lock", "trees/other/gen/a.py"]
    files = [*guarded, "general.py", "src/gen.py", str(user.root / "shop2" / "gen" / "a.py")]
    assert [file for file in files if refusal(plain, user, "Write", file_path=str(user.folder / file))] == guarded
    assert refusal(plain, user, "Edit", cwd=user.root, session="two", file_path="shop/gen/a.py")
    assert not refusal(plain, user, "Read", file_path=str(user.folder / "gen/a.py"))


def test_a_conversation_keeps_its_guards_in_another_folder_and_a_global_one_is_everywhere(user, plain):
    plain.add_guard("git push")
    plain.add_guard("npm", everywhere=True)
    assert not refusal(plain, user, command="ls")
    assert refusal(plain, user, cwd=user.root, command="git -C shop push")
    assert refusal(plain, user, cwd=user.root, session="two", command="npm i")


@pytest.mark.parametrize(
    ("calls", "line", "told"),
    [
        ([], "git commit", "not been run"),
        ([ran("make test", "", True)], "git commit", "failed"),
        ([ran("cd a && make -j4 test")], "git commit", ""),
        ([ran("make test"), "edit"], "git commit", "not been run"),
        ([ran("make test"), "failed edit", "plan"], "git commit", ""),
        ([ran("make test"), ran("make test", "", True)], "git commit", "failed"),
        ([ran("make test 2>&1 | tail", "1 failed, 3 passed")], "git commit", "failed"),
        ([ran("make test 2>&1 | tail", "4 passed")], "git commit", ""),
        ([ran("make test && make lint 2>&1 | tail")], "git commit", ""),
        ([ran("set -o pipefail; make test | tail")], "git commit", ""),
        ([ran("make test || true")], "git commit", "not known"),
        ([ran("make test", "Command running in background with ID: b1")], "git commit", "not known"),
        ([ran("echo make test"), ran("make test --dry-run")], "git commit", "not been run"),
        ([], "make test && git add . && git commit", ""),
        ([], "make test; git commit", "not been run"),
        ([], "make test | tail && git commit", "not been run"),
        ([], "make test || git commit", "not been run"),
        ([], "true || make test && git commit", "not been run"),
        ([], "git commit && make test", "not been run"),
    ],
)
def test_a_guard_waits_for_a_success_since_the_last_edit(user, plain, calls, line, told):
    plain.add_guard("git commit", after="make test")
    edits = {"edit": edited(user.folder / "a.py"), "failed edit": edited(user.folder / "a.py", True)}
    edits["plan"] = edited(user.home / ".claude/plans/a.md")
    user.talk(("user", "Fix it"), edits["edit"], *(edits[call] if isinstance(call, str) else call for call in calls))
    reason = refusal(plain, user, command=line)
    assert told in reason and bool(reason) == bool(told)


def test_a_subagents_edits_and_runs_count(user, plain):
    plain.add_guard("git commit", after="make test")
    user.talk(("user", "Fix it"), ran("make test"))
    user.talk(edited(user.folder / "a.py"), session="one/subagents/agent-a", day="2026-06-02")
    assert refusal(plain, user, command="git commit")
    user.talk(ran("make test"), session="one/subagents/agent-a", day="2026-06-02")
    assert not refusal(plain, user, command="git commit")


def test_each_host_is_answered_in_its_own_terms(user, plain):
    def fire(host, event, name, **changes):
        payload = PAYLOADS[host][name] | {"cwd": str(user.folder)} | changes
        return json.loads(answer(plain._home, host, event, [], json.dumps(payload).encode()) or "{}")

    plain.add_guard("git push", ask=True, say="I like to look first.")
    plain.add_guard("git push --force", paths="money.py")
    plain.remember("Prices are in cents.", files=["price.py"])
    push = {"tool_input": {"command": "git push"}}

    assert reply(plain, user, command="git push")["permissionDecision"] == "ask"
    assert reply(plain, user, command="git push --force")["permissionDecision"] == "deny"
    codex = fire("codex", "PreToolUse", "PreToolUse.Bash", **push)["hookSpecificOutput"]
    assert codex["permissionDecision"] == "deny" and "cannot ask" in codex["permissionDecisionReason"]
    assert fire("codex", "PreToolUse", "PreToolUse.apply_patch")["hookSpecificOutput"]["permissionDecision"] == "deny"
    gemini = fire("gemini", "BeforeTool", "AfterTool.run_shell_command", **push)
    assert gemini["decision"] == "deny" and "look first" in gemini["reason"]
    assert fire("gemini", "BeforeTool", "AfterTool.replace")["decision"] == "deny"
    # Gemini CLI's model hears nothing before a tool, so a note must not be spent there.
    price = {"tool_input": {"file_path": "price.py"}}
    assert fire("gemini", "BeforeTool", "AfterTool.replace", **price) == {}
    assert "in cents" in str(fire("gemini", "AfterTool", "AfterTool.replace", **price))


@pytest.mark.parametrize(
    "given",
    [
        {},
        *(
            {"commands": text}
            for text in ("", " ", "*", "git *", "--force", "$X", "A=1", "git 'push", "a && b", "a > b")
        ),
        *({"paths": text} for text in ("", "*", "**", "**/*", "*.*", ".", "..", "/", "/*", "gen/[")),
        {"commands": "git commit", "after": ""},
        {"commands": "make", "after": "make test"},
    ],
    ids=str,
)
def test_a_pattern_that_is_empty_unreadable_or_fits_everything_is_refused(plain, given):
    with pytest.raises(BadInput, match=r"as in|such as"):
        plain.add_guard(**given)
    assert plain.log() == []


def test_the_commands_add_switch_and_remove(user, plain):
    assert 'guard add "git push --force"' in user.refused("guard", "add", "")
    assert 'guard add "git push"' in user.refused("guard", "add", "git", "push")
    assert "afterword setup" in user.run("guard", "add", "git push").stderr
    plain.add_guard("git push", say="Ask me.")
    user.ask("guard", "turn", "git push", "off")
    assert "refuse `git push` (off): Ask me." in user.run("guard", "list").stdout
    assert not refusal(plain, user, command="git push")
    plain.enable_guard(plain.guards()[0].id[:8])
    user.ask("guard", "remove", "git push")
    assert not refusal(plain, user, command="git push")
    plain.undo(plain.log()[0].id)
    assert refusal(plain, user, command="git push")


def test_a_refusal_is_logged_without_secrets_and_without_the_command_if_capture_is_off(user, plain):
    plain.add_guard("curl")
    token = "ghp_" + "a1B2c3D4e5" * 4
    assert refusal(plain, user, command=f"curl -u {token} walrus")
    assert refusal(plain, user, session="two", off=["capture"], command="curl pelican")
    assert ["walrus" in one.text for one in plain.why()] == [False, True]
    assert user.files_holding(token) == user.files_holding("pelican") == []


def test_an_agent_can_only_propose(user, plain):
    own = plain.add_guard("git push", say="Mine.")
    assert user.ask("guard", "add", "git push", "--ask", "--yes", env=AGENT)["say"] == "Mine."
    proposal = user.ask("guard", "add", "rm -rf", "--yes", env=AGENT)
    for command in (["remove", own.id], ["turn", own.id, "off"], ["accept", proposal["id"]]):
        assert "Only a person" in user.refused("guard", *command, "--yes", env=AGENT)
    with user.mcp("--tools", "all") as client:
        assert "not in force" in client.call("guard", action="propose", paths=["gen/*"])
        assert "Only the user" in client.call("guard", action="remove", fails=True)
        assert "Only a person" in client.call("undo", event=plain.log()[-1].id, fails=True)

    assert plain.guards() == [own] and len(plain.proposed_guards()) == 2
    assert not refusal(plain, user, command="rm -rf a")
    user.ask("guard", "accept", proposal["id"])
    assert refusal(plain, user, command="rm -rf a")


def test_an_import_can_only_propose_and_brings_nothing_unreadable(user, plain):
    plain.add_guard("git push")
    plain.add_rule("tag != draft")
    file = user.root / "export.jsonl"
    plain.export(file)
    file.write_text(file.read_text().replace("tag != draft", "nonsense"))
    with Afterword(user.root / "other") as other:
        result = other.import_from(file)
        assert (result.imported, "nonsense" in result.problems[0]) == (1, True)
        assert [guard.proposed_by for guard in other.proposed_guards()] == ["import"]
        assert not refusal(other, user, command="git push")


def test_a_lesson_that_keeps_being_broken_is_proposed_with_what_it_would_have_stopped(user, plain):
    lessons = [
        "Never run `git push --force`, since others build on it.",
        "Run make test before committing.",
        "Do not edit gen/ by hand.",
        "Use pnpm, not npm.",
        "Do not git stash unless I ask.",
        "Never run `git rebase`.",
        "Never use floats for money.",
    ]
    for lesson in lessons:
        plain.remember(lesson, kind="constraint")
    slips = [edited(user.folder / "gen/a.py"), ran("git commit -m a"), ran("npm i && git stash")]
    slips += [ran("make test"), ran("git commit -m b"), ran("git push origin --force")]
    plain.ingest(user.talk(("user", "Go on"), *slips, ran("git rebase main")))
    plain.ingest(user.talk(("user", "Go on"), *slips, session="two", day="2026-06-02"))

    found = {(*one.commands, *one.paths)[0]: one for one in plain.proposed_guards()}
    assert {form: (one.times, one.would_have_stopped[0].text, one.ask) for form, one in found.items()} == {
        "git push --force": (2, "git push origin --force", False),
        "git commit": (2, "git commit -m a", False),
        "gen/": (2, "gen/a.py", False),
        "npm": (2, "npm i && git stash", False),
        "git stash": (2, "npm i && git stash", True),
    }
    assert "2026-06-02 git push origin --force" in user.run("guard", "list").stdout
    assert not refusal(plain, user, command="git push --force")

    plain.enable_guard(found["git push --force"].id)
    plain.remove_guard("npm")
    assert "others build on it" in refusal(plain, user, command="git push --force")
    assert not refusal(plain, user, command="npm i") and len(plain.proposed_guards()) == 3


@pytest.mark.parametrize(
    ("family", "data"),
    [
        ("guard", {"commands": ["git 'push"], "state": "on"}),
        ("guard", {"commands": 3}),
        ("rule", {"condition": "nonsense"}),
        ("workflow", {"phrase": "ship it"}),
        ("trigger", {"word": []}),
        ("reminder", {"text": "a", "at": "noon", "created": "2026-01-01T00:00:00Z"}),
        ("checkpoint", {"task": 3}),
        ("of a later version", {}),
    ],
)
def test_an_item_that_cannot_be_read_is_skipped_and_shown_by_doctor(user, plain, family, data):
    def findings():
        return [check for check in plain.doctor() if check.name == "Items"]

    plain.add_guard("rm")
    plain.remember("We ship on Fridays.")
    with plain._home.change() as change:
        identifier = change.set_item(family, None, data)

    assert refusal(plain, user, command="rm a") and not refusal(plain, user, command="git push")
    assert plain.recall("ship") and not (plain.rules() or plain.workflows() or plain.triggers() or plain.reminders())
    assert plain.restore().checkpoints == []
    [finding] = findings()
    assert identifier[:8] in finding.detail
    plain.undo(finding.fix.split("afterword undo ")[1][:8])
    assert findings() == []


def test_a_broken_store_lets_the_call_through_and_shows_in_doctor(user, plain):
    plain.add_guard("git push")
    user.ask("setup", "--host", "claude")
    user.ask("worker", "stop")
    plain.close()
    (user.store / "memory.db").write_bytes(b"\xaa" * 8192)
    assert user.fire_raw("PreToolUse", tool_name="Bash", tool_input={"command": "git push"}) == {}
    done = user.run("doctor")
    assert done.returncode == 1 and "damaged" in done.stdout + done.stderr


def test_a_plus_before_a_branch_is_a_forced_push(plain, user):
    plain.add_guard("git push --force")
    lines = ("git push origin +main", "git -C api push origin +HEAD:main", "git push origin main", "git add +x.py")
    calls = (
        Moment(kind="before_tool", host="claude", conversation="c", folder=str(user.folder), command=one)
        for one in lines
    )
    assert [bool(plain.respond(call).refusal) for call in calls] == [True, True, False, False]
