"""Seeing what Afterword has done and correcting it, in a real Chromium."""

import json

from playwright.sync_api import expect
from test_web_page import press, texts, visit

from afterword import Moment

RULES = (
    "From now on, open pull requests as drafts.",
    "From now on, write dates in ISO form.",
    "Never deploy on Fridays.",
)
WORK = (
    ("user", "Why does the nightly export drop the last row?"),
    ("Edit", {"file_path": "export.py"}, "ok", False),
    ("assistant", "The writer was never flushed, because the upload began first. It now closes the file before that."),
)


def start(memory, user, session, source="startup"):
    moment = Moment(kind="start", host="claude", conversation=session, folder=str(user.folder), source=source)
    return memory.respond(moment).context


def test_the_first_view_shows_the_branch_and_not_useful_changes_what_comes_next(page, server, memory, user):
    memory.ingest(user.talk(*WORK, day="2026-06-14"))
    assert "never flushed" in start(memory, user, "two")
    page.goto(server.url)
    expect(page.locator("section", has_text="Where each branch was left")).to_contain_text("never flushed")
    given = page.locator(".event", has_text="Last conversation")
    press(given, "Not useful")
    expect(given).to_contain_text("Withheld")
    assert "never flushed" not in start(memory, user, "three")
    assert memory.recall("flushed")
    press(given, "Allow again")
    expect(given).to_contain_text("Shown")
    assert "never flushed" in start(memory, user, "four")
    given.get_by_role("link").click()
    expect(page.locator(".digest")).to_contain_text("claude --resume one")


def test_lessons_are_kept_edited_and_dropped_one_or_many_with_undo(page, server, memory, user):
    for number, rule in enumerate(RULES):
        memory.ingest(user.talk(("user", rule), ("assistant", "Noted."), session=f"s{number}"))
    memory.remember("The shop sells kites.")
    visit(page, server, "home")
    rows, notice = page.locator(".choosable"), page.locator("#notice")
    press(rows.filter(has_text="drafts"), "Keep")
    expect(rows).to_have_count(2)
    expect(notice).to_contain_text("drafts")
    press(notice, "Undo")
    expect(rows).to_have_count(3)

    page.get_by_label("Select all").check()
    press(page, "Drop 3")
    expect(rows).to_have_count(0)
    assert texts(memory) == ["The shop sells kites."]
    press(notice, "Undo")
    expect(rows).to_have_count(3)

    visit(page, server, "search")
    expect(rows).to_have_count(4)
    page.get_by_label("Learned automatically").check()
    expect(rows).to_have_count(3)
    press(rows.filter(has_text="Fridays"), "Edit")
    page.get_by_label("Text").fill("Never deploy after Thursday noon.")
    press(page, "Save")
    expect(notice).to_contain_text("new version")
    assert "Never deploy after Thursday noon." in texts(memory)


def test_a_double_click_undoes_one_change_and_a_prediction_offers_no_edit(page, server, memory):
    forecast = memory.predict({"question": "Will the refresh pass?", "probability": 0.8})
    for text in ("Kites ship in tubes.", "Invoices are numbered by year."):
        memory.remember(text)
    visit(page, server, "activity")
    undo = page.get_by_role("button", name="Undo").first
    undo.click()
    expect(page.locator("#notice")).to_contain_text("Invoices are numbered")
    expect(page.locator(".event.undone")).to_have_count(1)
    undo.dispatch_event("click", {"detail": 2})
    visit(page, server, f"memory/{forecast.id}")
    expect(page.get_by_role("button", name="Forget")).to_be_visible()
    expect(page.get_by_role("button", name="Edit")).to_have_count(0)
    assert ("Kites ship in tubes." in texts(memory), len(texts(memory))) == (True, 2)


def test_conversations_are_found_and_show_every_call_and_their_subagents(page, server, memory, user):
    calls = [("Bash", {"command": f"probe {number}"}, "fine", False) for number in range(55)]
    long = "\n\n".join([*(f"Shelf {number} is counted." for number in range(150)), "The pelican queue holds them."])
    failed = ("Bash", {"command": "make"}, "Error: no rule for walrus", True)
    path = user.talk(failed, ("user", "Count the shelves"), *calls, ("assistant", long))
    brief = json.loads(path.read_text().splitlines()[2]) | {"uuid": "b" * 32, "isSidechain": True, "agentId": "a1"}
    with path.open("a") as file:
        file.write(json.dumps(brief | {"message": {"role": "user", "content": "Look in the cellar"}}) + "\n")
    memory.ingest(path)
    memory.ingest(user.talk(*WORK, session="two"))

    visit(page, server, "conversations?page=99")
    page.get_by_role("link", name="First page").click()
    expect(page.locator("a.row")).to_have_count(2)
    page.get_by_label("File", exact=True).fill("export.py")
    press(page, "Find")
    expect(page.locator("a.row")).to_have_count(1)
    visit(page, server, "conversations?q=pelican")
    page.locator("a.row", has_text="pelican").click()
    expect(page.locator(".wanted mark")).to_be_in_viewport()
    expect(page.locator(".calls li")).to_have_count(56)
    expect(page.locator(".calls pre")).to_contain_text("no rule for walrus")
    page.get_by_role("link", name="Look in the cellar").click()
    page.get_by_role("link", name="Its parent").click()
    expect(page.locator(".digest")).to_be_visible()


def test_back_and_erasing_keep_the_place(page, server, memory, user):
    memory.ingest(user.talk(*(("assistant", f"Shelf {number} is counted.") for number in range(35))))
    visit(page, server, "conversation/one")
    page.get_by_role("link", name="Later").click()
    press(page.locator(".turn", has_text="Shelf 31"), "Erase…")
    press(page, "Erase for good")
    expect(page.locator(".turn")).to_have_count(4)
    visit(page, server, "conversation/one")
    page.get_by_role("link", name="Later").click()
    expect(page.locator(".turn")).to_have_count(4)
    page.go_back()
    expect(page.get_by_text("Shelf 29 is")).to_be_in_viewport()


def test_a_block_stays_whole_and_a_compaction_is_named(page, server, memory, user):
    for text in ("Kites ship in tubes.", "Invoices are numbered by year.", "Refunds take a week.", "Tax is per line."):
        memory.remember(text, pin=True)
    for number in range(9):
        start(memory, user, f"s{number}", "compact")
    pages = [server.get("injections", page=number)["blocks"] for number in (1, 2)]
    assert [[len(block) for block in blocks] for blocks in pages] == [[4] * 8, [4]]
    visit(page, server, "activity/injected")
    expect(page.locator("section h2").first).to_contain_text("After a compaction")


def test_health_follows_the_command_line_and_outlasts_a_failed_poll(page, server, memory, user):
    visit(page, server, "health")
    here = page.get_by_role("switch", name="Inject in shop")
    expect(here).to_be_checked()
    page.route("**/api/status*", lambda route: route.abort(), times=1)
    expect(page.get_by_role("alert")).to_be_visible()
    memory.switch("inject", on=False, path=str(user.folder))
    expect(here).not_to_be_checked()
    expect(page.get_by_role("alert")).to_have_count(0)
    page.faults.clear()  # the browser reports the failed request


def test_the_wikis_button_says_what_it_did(page, server, memory):
    memory.remember("`tax.py` uses `rates.json`, which is refreshed nightly.")
    visit(page, server, "wiki")
    press(page, "Write the wiki")
    expect(page.locator("#notice")).to_contain_text("Wrote")
    memory.set_config("wiki.timezone", "Mars/Olympus")
    press(page, "Bring up to date")
    expect(page.locator("#notice")).to_contain_text("Mars/Olympus")


def test_a_conflict_of_three_is_settled_at_once(page, server, memory):
    for days in ("14", "30", "60"):
        memory.remember(f"Refunds are allowed for {days} days.", claim=("refund window", days))
    visit(page, server, "conflicts")
    press(page, "All are true")
    expect(page.get_by_text("Nothing is in dispute")).to_be_visible()
    assert (len(texts(memory)), memory.conflicts()) == (3, [])


def test_a_hit_in_a_long_turn_opens_at_its_words(page, server, memory, user):
    filler = "\n\n".join(f"Paragraph {number} is about something else." for number in range(150))
    memory.ingest(
        user.talk(("user", "Tell me all."), ("assistant", f"{filler}\n\nThe narwhal lock expires.\n\n{filler}"))
    )
    visit(page, server, "search?q=narwhal lock")
    page.locator(".hit a.row").first.click()
    expect(page.locator("mark.best")).to_have_text("narwhal")
    expect(page.locator("mark.best")).to_be_in_viewport()


def test_the_graph_opens_its_sources_and_asks_which_thing_is_meant(page, server, memory):
    for number in range(8):
        memory.remember(f"`shop/tax.py` depends on `{'abcdefgh'[number] * 3}.py` for step {number}.", kind="note")
    memory.remember("`admin/tax.py` depends on `report.py`.")
    visit(page, server, "graph?thing=shop/tax.py&limit=3")
    expect(page.locator("section", has_text="Mentioned in").locator("li")).to_have_count(8)
    expect(page.locator("main")).not_to_contain_text("--limit")
    page.locator("li.link .meta a").first.click()
    expect(page.locator("article.memory")).to_contain_text("shop/tax.py")

    visit(page, server, "graph")
    page.get_by_label("Find a file, symbol or error").fill("tax.py")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("admin/tax.py")
    expect(page.get_by_role("alert")).to_contain_text("shop/tax.py")
    page.faults.clear()  # the browser logs the refused request


def test_the_wiki_keeps_a_lead_in_and_whole_words_on_a_phone(page, server, memory, user):
    report = "Here's what was removed:\n\n- The `legacy_export` writer, because the nightly export no longer needs it."
    edit = ("Edit", {"file_path": "export.py"}, "ok", False)
    memory.ingest(user.talk(("user", "Clean up the nightly export writer"), edit, ("assistant", report)))
    memory.remember("The nightly export runs at two, because the warehouse reads it at three.", kind="decision")
    memory.remember("The nightly export writes internationalization tables first.")
    page.set_viewport_size({"width": 360, "height": 700})
    visit(page, server, "wiki")
    press(page, "Write the wiki")
    page.locator("article a[href^='#/wiki/']").first.wait_for()
    breaks = (
        "(all) => all.map((one) => getComputedStyle(one)).filter((style) => style.overflowWrap === 'anywhere').length"
    )
    assert page.locator("article td, article th").evaluate_all(breaks) == 0
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.locator("article a[href^='#/wiki/daily']").first.click()
    expect(page.locator("article li", has_text="legacy_export").last).to_contain_text("removed")


def test_a_lessons_repeats_are_one_row_and_a_guard_is_named(page, server, memory, user):
    said = (("user", "Hello."), ("user", "use a feature branch"), ("assistant", "Done."))
    for day in range(1, 5):
        user.talk(*said, session=f"s{day}", day=f"2026-06-0{day}")
    memory.ingest(user.talk(("user", "Hello."), session="last").parent)
    memory.add_guard("git stash")
    visit(page, server, "activity")
    expect(page.locator(".event strong")).to_have_text(["Set", "Repeated ×3", "Saved"])
    expect(page.locator(".event").first).to_contain_text("git stash")
