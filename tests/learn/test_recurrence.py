"""Habits and pitfalls, and how lessons arrive."""

import pytest
from work import edit, ran

from afterword.text.sizes import tokens

MISSING = "Exit code 1\nerror: Cannot find module '@shop/core' from '/work/{}/src/index.ts'"


def meet_the_error(work, day):
    failed = ran("bun run test", MISSING.format(f"tree{day}"), True)
    cause = ("assistant", "The core module needs a build first.")
    return work.talk(f"Fix test {day}.", failed, cause, ran("bun run build"), ran("bun run test"), day=day)


@pytest.mark.parametrize(
    "requests",
    [
        ["use a feature branch", "please use a feature branch!", "ok, but use a feature branch"],
        ["bitte einen eigenen Zweig anlegen", "erst einen eigenen Zweig anlegen", "einen eigenen Zweig anlegen bitte"],
    ],
)
def test_a_request_in_three_conversations_is_a_habit_that_cites_them(work, requests):
    names = []
    for day, (page, request) in enumerate(zip(("cart", "login", "search"), requests, strict=True), 1):
        assert work.texts() == []
        names.append(work.talk(f"{page} is broken", "Mended.", request, "Done.", "commit and push", "Pushed.", day=day))
    [habit] = work.memory.memories()
    assert {source.conversation for source in (habit.source, *habit.repeats)} == set(names)
    assert habit.text in work.told("start")
    work.memory.forget(habit.id)
    work.talk("menu is broken", "Mended.", requests[0], "Done.", day=9)
    assert work.texts() == []


def test_the_subject_of_the_work_and_a_task_sent_again_are_no_habits(work):
    for day in (1, 2, 3):
        work.talk(
            "Look here.",
            edit(work.folder / "invoice/export.py"),
            "Done.",
            "the invoice export is slow",
            "Yes.",
            day=day,
        )
        work.talk("migrate the walrus tables to partitions", "Interrupted.", day=9)
    assert work.texts() == []


def test_an_error_that_returns_is_a_pitfall_with_its_fix(work):
    meet_the_error(work, 1)
    assert work.texts() == []
    names = [meet_the_error(work, day) for day in (2, 3)]
    [pitfall] = work.memory.memories()
    assert pitfall.kind == "pitfall"
    assert pitfall.text.endswith("The core module needs a build first. What worked: ran `bun run build`.")
    assert set(names) < {source.conversation for source in (pitfall.source, *pitfall.repeats)}
    assert pitfall.text in work.told("before_tool", tool="Bash", command="bun run test 2>&1 | tail -5")
    told = work.told("after_tool", tool="Bash", command="bun test", error=MISSING.format("new"))
    assert (pitfall.text in told, told.count("\n- ")) == (True, 1)
    assert (
        work.told("after_tool", tool="Bash", command="bun test", error=MISSING.replace("@shop/core", "left-pad")) == ""
    )


def test_what_the_linter_keeps_finding_comes_with_the_first_edit(work):
    for day, call in enumerate(("os.Remove", "f.Close", "json.Marshal"), 1):
        findings = (
            f"Exit code 1\npkg/a{day}.go:{day}:2: Error return value of `{call}` is not checked (errcheck)\n1 issues:"
        )
        slip = ran("go build ./...", 'Exit code 1\npkg/a.go:3:2: "fmt" imported and not used', True)
        steps = (
            slip,
            edit("a.go"),
            ran("go build ./..."),
            ran("make lint", findings, True),
            edit("a.go"),
            ran("make lint"),
        )
        work.talk(f"Add step {day}.", *steps, day=day)
    assert ["(errcheck)" in text for text in work.texts()] == [True]
    told = [
        work.told("before_tool", tool=tool, files=(file,))
        for tool, file in (("Edit", "b.go"), ("Read", "b.go"), ("Edit", "b.md"))
    ]
    assert ["errcheck" in text for text in told] == [True, False, False]


def test_standing_rules_come_at_every_start_the_most_repeated_first(work):
    for number in range(30):
        work.memory.remember(
            f"Name queue {number} after the {'very ' * 12}old river number {number * 7}.", kind="constraint"
        )
    rule = "Open pull requests as drafts."
    work.memory.remember(rule, kind="preference")
    work.memory.remember("Write commit subjects in the imperative.", kind="correction")
    work.memory.remember(rule, kind="preference", source="the team's handbook")
    for told in (work.told("start"), work.told("start", source="compact"), work.told("subagent", agent="a")):
        rules = [line for line in told.splitlines() if line.startswith("- ")]
        assert rule in rules[0]
        assert 4 < len(rules) < 30
        assert tokens("\n".join(rules)) <= 350


def test_a_rule_that_has_to_be_brought_up_again_rises(work):
    work.memory.remember("Open pull requests as drafts, never ready for review.", kind="preference")
    work.memory.remember("Keep answers short.", kind="preference")
    assert "short" in work.told("start", session="s").splitlines()[2]
    work.told("prompt", session="s", prompt="no, open pull requests as drafts, never ready for review")
    assert "drafts" in work.told("start").splitlines()[2]


def test_a_lesson_comes_with_the_command_or_the_error_that_it_names(work):
    work.memory.remember("`gh pr diff` takes no --stat; use --name-only.", kind="pitfall")
    work.memory.remember("Run the formatter before you commit.", kind="procedure")
    assert "name-only" in work.told("before_tool", tool="Bash", command="cd web && gh pr diff 12 | head")
    assert "name-only" in work.told("after_tool", tool="Bash", command="hub diff", error="unknown flag: --stat")
    assert "formatter" in work.told("before_tool", tool="Bash", command="git add . && git commit -m x")
    assert work.told("before_tool", tool="Bash", command="gh pr view 12") == ""


def test_habits_do_not_conflict_with_each_other(work):
    for day in (1, 2, 3):
        work.talk("It is broken.", "Mended.", "use a feature branch", "Done.", "use a draft release", "Done.", day=day)
    assert (len(work.texts()), work.memory.conflicts()) == (2, [])


@pytest.mark.parametrize(
    "said",
    [
        "yes please, regenerate the changelog",
        "Reviewed-by: walrus",
        "I would like the page to explain how the trailers, walrus branches, and the rest of it hang together here",
        "make deploy-docs is hanging",
        "I read through the old design notes last night and they were longer than I remembered them being. Fair enough.",
    ],
)
def test_a_reply_a_paste_a_report_and_small_talk_are_no_habits(work, said):
    for day in (1, 2, 3):
        work.talk("Hello.", "Hello.", said, "Right.", day=day)
    assert work.texts() == []


def test_a_pitfall_answers_a_prompt_only_if_that_holds_its_error(work):
    for day in (1, 2, 3):
        meet_the_error(work, day)
    [pitfall] = work.memory.memories()
    assert pitfall.text not in work.told("prompt", prompt="bun run test fails, the core module needs a build first?")
    assert pitfall.text in work.told("prompt", prompt=f"bun run test fails:\n{MISSING.format('new')}")


def test_a_withheld_lesson_stays_away_until_it_is_allowed_again(work, user):
    rule = work.memory.remember("Open pull requests as drafts.", kind="preference", project=work.folder).id
    user.ask("withhold", rule[:8])
    assert "drafts" not in work.told("start")
    user.ask("withhold", rule[:8], "--undo")
    assert "drafts" in work.told("start")
    assert "afterword why" in user.refused("withhold", "ffff")


@pytest.mark.parametrize(
    ("retry", "lesson"),
    [
        ("go test -tags integration -run TestB ./e2e", "It worked with `-tags integration`."),
        ("go test -run TestOther{} ./e2e", None),
    ],
)
def test_other_options_are_a_cure_and_other_arguments_are_not(work, retry, lesson):
    error = "Exit code 1\npackage shop/e2e: build constraints exclude all Go files in /src/shop/e2e"
    for day, name in enumerate("XYZ", 1):
        work.talk(f"Test {day}.", ran("go test -run TestA ./e2e", error, True), ran(retry.format(name)), day=day)
    assert [text.rpartition('". ')[2] for text in work.texts()] == [lesson] * bool(lesson)


def test_another_script_of_the_same_runner_is_no_cure(work):
    for day in (1, 2, 3):
        work.talk(
            f"Check {day}.", ran("bun run test", "error: Missing DATABASE_URL", True), ran("bun run lint"), day=day
        )
    assert work.texts() == []
