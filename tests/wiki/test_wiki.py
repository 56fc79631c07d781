"""Compiling the wiki, its daily logs, hand edits and moving it."""

import json
import re
import shutil

import pytest
from markdown_it import MarkdownIt
from wiki_notes import NOTES, REPORTS, append, article, edit, everything, files, findings, report
from work import Work

from afterword import AfterwordError, BadInput
from afterword.wiki.published import for_briefing
from afterword.wiki.upkeep import keep_current, log_conversation

APPROVER = NOTES["billing"][1]
REFUNDS = "Refunds of Stripe invoices are issued as credit notes, which billing support signs off."
TALK = [
    ("user", "Why does the nightly export drop the last row of each file?"),
    ("assistant", "Let me look at the exporter."),
    ("Edit", {"file_path": "export.py"}, "ok", False),
    ("assistant", "The writer was never flushed before the upload began. It now closes the file first."),
    ("user", "thanks"),
]


def test_notes_become_a_few_articles_in_which_every_statement_is_cited(memory, ids):
    for notes in NOTES.values():
        assert article(memory, notes[0]) == article(memory, notes[1])
    for text, identifier in ids.items():
        assert f"{text} (memory `{identifier[:8]}`" in article(memory, text).read_text()
    index, *pages = memory.wiki_pages()
    articles = [page for page in pages if page.slug != "log"]
    assert sum(page.slug.startswith("concepts/") for page in articles) == len(NOTES)
    assert all(f"[[{page.slug}]]" in index.text for page in articles)
    assert "billing" in memory.wiki_page("connections/postgres").text.lower()
    assert {finding.check for finding in memory.lint_wiki().findings} <= {"thin"}


def test_with_nothing_new_nothing_is_written(memory, ids, clock):
    before = {path: path.stat().st_mtime_ns for path in memory.wiki_path().rglob("*")}
    clock.advance(days=2)
    assert memory.compile_wiki().written == []
    assert before == {path: path.stat().st_mtime_ns for path in memory.wiki_path().rglob("*")}


def test_a_new_memory_changes_only_its_own_article(memory, ids):
    billing = article(memory, APPROVER)
    memory.remember(REFUNDS)
    assert memory.compile_wiki().written == [f"concepts/{billing.stem}", "index"]
    assert REFUNDS in billing.read_text()
    assert memory.wiki_page("log").text.count("compile") == 2


def test_what_is_superseded_or_forgotten_leaves_and_disagreement_shows(memory, ids):
    memory.remember("Stripe invoices over 900 USD need a second approver in billing.", supersedes=ids[APPROVER])
    memory.forget(ids[NOTES["browser"][2]])
    memory.remember("Our main browser is Firefox.", claim=("browser", "firefox"))
    memory.remember("Our main browser is WebKit.", claim=("browser", "webkit"))
    memory.compile_wiki()
    assert "900 usd" in everything(memory)
    assert not re.search("500 usd|quarantined", everything(memory))
    assert "WebKit. (memory" in article(memory, "WebKit").read_text().partition("## Disagreements")[2]
    assert len(findings(memory, "contradiction")) == 2


def test_sensitive_global_and_foreign_memories_stay_out(user, memory, ids):
    user.configure("privacy.allow_sensitive = true")
    memory._home.reload_settings()
    secret = "The acquisition of Northwind closes in the autumn."
    memory.ingest(user.talk(("user", f"Keep this quiet. {secret}"), *TALK))
    memory.compile_wiki()
    memory.remember(secret, sensitive=True)
    memory.remember("I like terse marmalade replies.", everywhere=True)
    memory.remember("The blog uses marmalade colours.", project=user.project("blog"))
    memory.compile_wiki()
    assert not re.search("northwind|marmalade", everything(memory))


def test_hand_edits_survive_while_the_page_goes_on_changing(memory, ids):
    billing = article(memory, APPROVER)
    edit(billing, "a second approver", "the finance lead's approval")
    edit(billing, "## What holds now\n", "## What holds now\n\nRead these first.\n")
    edit(billing, "tags: []", "tags:\n  - money")
    edit(billing, next(line for line in billing.read_text().splitlines(True) if "seven days" in line), "")
    append(billing, "## Mine\n\nAsk in the billing channel.")
    append(memory.wiki_path() / "index.md", "Start with billing.")
    for number, text in enumerate(
        [REFUNDS, "Billing numbers Stripe invoices by year.", "Billing taxes Stripe invoices."]
    ):
        memory.remember(text, tags=[f"billing{number}"])
        memory.compile_wiki()
        page = billing.read_text()
        assert text in page
        assert page.count("the finance lead's approval") == page.count("Read these first.") == page.count("tags:") == 1
        assert not re.search("second approver|seven days", page)
        assert page.endswith("## Mine\n\nAsk in the billing channel.\n")
    assert memory.wiki_page("index").text.endswith("Start with billing.\n")


def test_an_earlier_version_that_git_puts_back_is_no_hand_edit(memory, ids):
    billing = article(memory, APPROVER)
    committed = billing.read_text()
    memory.remember(REFUNDS)
    memory.compile_wiki()
    billing.write_text(committed)
    memory.compile_wiki()
    assert REFUNDS in billing.read_text()


def test_what_the_user_wrote_outlives_its_page(memory, ids):
    browser = article(memory, "quarantined")
    append(browser, "We may move to another runner.")
    (memory.wiki_path() / "mine.md").write_text(f"See [[concepts/{browser.stem}|the tests]].\n")
    for text in NOTES["browser"]:
        memory.forget(ids[text])
    assert memory.compile_wiki().removed == [f"concepts/{browser.stem}"]
    assert "We may move to another runner." in memory.wiki_page("notes/kept").text
    assert memory.lint_wiki().errors == 0


@pytest.mark.parametrize("damage", [b"\xff\xfe\x00broken", b"---\ntitle: never closed\n"])
def test_a_damaged_page_is_reported_and_left(memory, ids, damage):
    billing = article(memory, APPROVER)
    billing.write_bytes(damage)
    memory.remember(REFUNDS)
    assert billing.name in memory.compile_wiki().problems[0]
    assert billing.read_bytes() == damage
    assert [finding.file for finding in findings(memory, "damaged")] == [f"concepts/{billing.name}"]
    billing.unlink()
    memory.compile_wiki()
    assert REFUNDS in billing.read_text()


def test_text_stays_text_and_no_name_leaves_the_folder(user, memory):
    tricky = (
        "[[nowhere]] [x](gone.md) <script>alert(1)</script> __init__ a|b `odd\n# heading\n---\n```\n[[ -f x ]]\n```"
    )
    for subject, tag in (("Login", "Auth"), ("Tokens", "auth"), ("Paths", "../../a/b: c")):
        for number in ("one", "two"):
            memory.remember(f"{subject} {number} {tricky}", tags=[tag])
    for question in ("../../Login one", "Login one", "LOGIN: one?"):
        assert memory.ask_wiki(question, file=True).filed.startswith("qa/login-one")
    assert all(re.fullmatch(r"(\w+/)?[a-z\d-]+\.md|\.afterword-wiki", name) for name in files(memory))
    assert len(list((memory.wiki_path() / "qa").iterdir())) == 3
    assert all(path.is_relative_to(memory.wiki_path()) for path in user.root.rglob("*.md"))
    assert memory.lint_wiki().errors == 0
    html = MarkdownIt().render(article(memory, "Login one").read_text())
    assert "[[nowhere]] [x](gone.md) &lt;script&gt;alert(1)&lt;/script&gt; __init__ a|b" in html


def test_no_page_is_read_or_written_outside_the_folder(user, memory, ids):
    outside = user.root / "outside.md"
    outside.write_text("mine")
    for slug in ("", "../../../../outside", str(outside), "index\0", "concepts//x", "x" * 5000):
        with pytest.raises(BadInput):
            memory.wiki_page(slug)
    billing = article(memory, APPROVER)
    billing.unlink()
    billing.symlink_to(outside)
    with pytest.raises(AfterwordError, match="symbolic link"):
        memory.wiki_page(f"concepts/{billing.stem}")
    memory.remember(REFUNDS)
    assert memory.compile_wiki().problems
    assert outside.read_text() == "mine"


def test_ordinary_links_lead_to_files(user, memory, ids):
    user.configure("wiki.wikilinks = false")
    memory._home.reload_settings()
    memory.compile_wiki()
    assert "[[" not in everything(memory)
    billing = article(memory, APPROVER)
    targets = re.findall(r"\]\((.+?)\)", billing.read_text())
    assert len(targets) >= 2
    assert all((billing.parent / target).is_file() for target in targets)


def test_a_daily_log_tells_what_was_asked_and_what_came_of_it(user, memory):
    memory.ingest(user.talk(*TALK))
    memory.compile_wiki()
    log = memory.wiki_page("daily/2026-06-01").text
    assert "### Session (09:00) - Why does the nightly export drop" in log
    assert "`export.py`" in log
    assert not re.search("Let me|thanks|Action Items", log)
    cited = re.search(r"never flushed.*\(turn `(\w+)`\)", log)[1]
    assert memory.show(cited).text == TALK[3][1]


def test_conversations_that_left_no_memory_become_articles_too(user, memory):
    for number in range(3):
        for subject in REPORTS:
            memory.ingest(user.talk(*report(subject, number), session=f"{subject}{number}"))
    assert (memory.memories(), memory.compile_wiki().articles) == ([], len(REPORTS))
    page = article(memory, REPORTS["export"]).read_text()
    cited = re.findall(r"turn `(\w+)`", page.partition("## The latest work")[2])
    assert [REPORTS["export"] in memory.show(turn).text for turn in cited] == [True] * 3
    assert "[[daily/2026-06-01|" in page


def commit(name, message):
    return ("Bash", {"command": f"git commit -m '{message}'"}, f"[main {name}] {message.splitlines()[0]}", False)


def test_an_article_has_a_name_that_people_used_and_marks_what_was_removed(user, memory):
    work = [
        "Add price cache for the basket\n\nLookups took a second each, so `warmPrices` now fills it at start.",
        "Expire the price cache after an hour\n\nSuppliers change their lists during the day.",
        "Remove warmPrices from the price cache\n\nIt doubled the time to start.",
    ]
    for number, message in enumerate(work, 1):
        steps = [("Edit", {"file_path": "cache.py"}, "ok", False), commit(f"abc123{number}", message)]
        steps += [commit(f"def123{number}", "Fix lint errors in the price cache"), ("assistant", "Let me know!")]
        memory.ingest(user.talk(("user", "go on"), *steps, session=f"s{number}", day=f"2026-06-0{number}"))
    memory.compile_wiki()
    page = memory.wiki_page("concepts/price-cache")
    latest, _, before = page.text.partition("## The latest work")[2].partition("## How it came about")
    added, expired = (line for line in before.splitlines() if line.startswith("- **"))
    remover = re.search(r"It doubled the time to start. \(turn `(\w+)`", latest)[1]
    assert (page.title, "Remove warmPrices" in memory.show(remover).text) == ("Price cache", True)
    assert added.endswith(f"later removed or replaced**: turn `{remover}`)")
    assert "Suppliers change their lists" in expired
    assert not re.search("later removed|lint|Let me", expired + latest)


def test_a_repositorys_commits_are_told_with_what_became_of_them(user, memory):
    user.git("-C", user.folder, "symbolic-ref", "HEAD", "refs/heads/main")
    work = Work(user, memory)
    work.commit("Make the backup lock wait longer\n\nIt timed out because the backup holds it for a minute.", "jobs.py")
    name = work.commit("Poll the backup lock\n\nWaiting blindly is slow, because it is mostly free.", "jobs.py", day=2)
    work.git("revert", "--no-edit", name, day=3)
    work.memory.seed()
    work.memory.compile_wiki()
    page = work.memory.wiki_page("concepts/backup-lock").text
    assert re.search(r"Poll the backup lock\. Waiting.*\*\*reverted on 2026-06-03", page)
    assert "Poll the backup lock. Waiting" not in page.partition("## How it came about")[0]
    assert "commit: Poll the backup lock" in work.user.run("story").stdout


def test_a_list_keeps_its_lead_in(user, memory):
    removed = "Here's what was removed:\n\n- The retry loop around the upload of files\n- The cache of signed addresses"
    memory.ingest(user.talk(*TALK[:3], ("assistant", removed)))
    memory.compile_wiki()
    assert "what was removed: The retry loop" in memory.wiki_page("daily/2026-06-01").text


def test_daily_logs_follow_the_time_zone(user, memory):
    memory.ingest(user.talk(*TALK))
    memory.compile_wiki()
    memory.set_config("wiki.timezone", "Pacific/Honolulu")
    assert memory.compile_wiki().removed == ["daily/2026-06-01"]
    assert "(23:00)" in memory.wiki_page("daily/2026-05-31").text
    memory.set_config("wiki.timezone", "Mars/Olympus")
    assert "Mars/Olympus" in memory.compile_wiki().problems[0]


def test_a_chat_without_times_is_logged(user, memory):
    chat = user.root / "chat.jsonl"
    chat.write_text(json.dumps({"conversation": "c", "id": "1", "role": "user", "text": TALK[0][1]}) + "\n")
    memory.ingest(chat, project=user.folder)
    assert memory.compile_wiki().logs == 1
    assert "nightly export" in everything(memory)


def test_a_conversations_end_appends_its_entry_once_to_a_project_that_has_a_wiki(user, memory):
    memory.ingest(user.talk(*TALK))
    log_conversation(memory._home, "one")
    assert not memory.wiki_path().exists()
    memory.compile_wiki()
    path = memory.wiki_path() / "daily/2026-06-01.md"
    append(path, "A slow morning.")
    before = path.read_text()
    memory.ingest(user.talk(("user", "Add a retry to the upload of export files."), session="two"))
    log_conversation(memory._home, "two", compacting=True)
    assert path.read_text() == before
    for _ in range(2):
        log_conversation(memory._home, "two")
    assert path.read_text().startswith(before)
    assert path.read_text().count("### Session") == 2
    assert "has changed" in findings(memory, "uncompiled-log")[0].message


def test_the_worker_compiles_at_most_hourly_and_brings_no_deleted_wiki_back(memory, ids, clock):
    memory.remember(REFUNDS)
    clock.advance(minutes=59)
    keep_current(memory._home)
    assert "refunds" not in everything(memory)
    clock.advance(minutes=2)
    keep_current(memory._home)
    assert "refunds" in everything(memory)
    shutil.rmtree(memory.wiki_path())
    clock.advance(hours=2)
    keep_current(memory._home)
    assert not memory.wiki_path().exists()


def test_the_briefing_gets_the_index_and_the_latest_log(user, memory, ids):
    memory.ingest(user.talk(("user", "Rename the importer of older price lists."), session="old", day="2026-05-01"))
    memory.ingest(user.talk(*TALK))
    memory.compile_wiki()
    project = memory._project(None).key
    text = for_briefing(memory._home, project, 2000)
    assert article(memory, APPROVER).name in text
    assert "never flushed" in text
    assert "importer" not in text
    assert len(for_briefing(memory._home, project, 400)) <= 400
    assert for_briefing(memory._home, "another", 2000) == ""


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_moved_wiki_is_kept_where_it_is(user, memory, ids, by_hand):
    old, new = memory.wiki_path(), user.folder / "docs" / "our wiki"
    append(article(memory, APPROVER), "Mine.")
    if by_hand:
        new.parent.mkdir()
        old.rename(new)
    else:
        memory.move_wiki("docs/our wiki")
    memory.remember(REFUNDS)
    memory.compile_wiki()
    assert (memory.wiki_path(), old.exists()) == (new, False)
    assert article(memory, REFUNDS).read_text().endswith("Mine.\n")


def test_a_wiki_moves_with_its_repository(user, memory, ids, monkeypatch):
    memory.move_wiki("docs/wiki")
    monkeypatch.chdir(user.folder.rename(user.root / "renamed"))
    assert memory.compile_wiki().path == str(user.root / "renamed/docs/wiki")
    assert not user.folder.exists()


def test_a_wiki_is_not_moved_onto_other_files(user, memory, ids):
    (user.folder / "README.md").write_text("ours")
    before = files(memory)
    for target in (".", "README.md", "README.md/wiki", "", "a\0b", memory.wiki_path() / "inside"):
        with pytest.raises(BadInput):
            memory.move_wiki(target)
    assert files(memory) == before


def test_the_command_line(user):
    assert "nothing to make a wiki from" in user.run("wiki", "compile").stdout
    assert not (user.store / "wiki").exists()
    user.ask("remember", APPROVER)
    assert user.ask("wiki", "path", "--move", "wiki") == {"path": str(user.folder / "wiki")}
    assert user.ask("wiki", "compile")["articles"] == 1
    assert APPROVER in user.ask("wiki", "ask", "which invoices need an approver?")["text"]
    append(user.folder / "wiki/index.md", "[[concepts/missing|a label]]")
    linted = user.run("wiki", "lint")
    assert linted.returncode == 1
    assert re.search(r"index\.md:\d+: error: .*concepts/missing", linted.stdout)


def test_hooks_log_a_conversation_at_its_end_and_brief_the_next(user):
    user.configure("briefing.large = true")
    user.ask("remember", APPROVER)
    user.ask("wiki", "compile")
    user.set_up()
    user.talk(*TALK)
    user.fire("SessionEnd")
    user.ask("worker", "wait")
    assert (
        "never flushed" in user.fire("SessionStart", session="two", source="startup").partition("Latest daily log")[2]
    )


def test_the_tools(user, memory, ids):
    with user.mcp("--tools", "all") as client:
        assert "Nothing new" in client.call("wiki_compile")
        assert APPROVER in client.call("wiki_ask", question="which invoices need an approver?")
        assert "0 errors" in client.call("wiki_lint")
        assert str(memory.wiki_path() / "index.md") in client.call("wiki_read")
        assert "not the name of a page" in client.call("wiki_read", page="../x", fails=True)
