"""The page, in a real Chromium. The `page` fixture fails a test on any console error."""

import re

from playwright.sync_api import expect

HOSTILE = "<script>alert(1)</script> <img src=x onerror=alert(2)> [run](javascript:alert(3)) ![x](/x.png)"
VIEWS = (
    "home",
    "search",
    "conversations",
    "conflicts",
    "guards",
    "activity",
    "activity/injected",
    "graph",
    "trends",
    "wiki",
    "health",
)


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def visit(page, server, view):
    """From a blank page, so that nothing of the last view can satisfy an assertion."""
    page.goto("about:blank")
    page.goto(f"{server.url}#/{view}")
    expect(page.locator("main h1").first).to_be_visible()


def texts(memory):
    return [found.text for found in memory.memories()]


def test_search_as_you_type_with_filters_reasons_and_the_keyboard(page, server, memory, user):
    memory.remember("Invoices are rounded once, at the total.", kind="decision")
    memory.remember("The blog's invoices are paid yearly.", project=user.project("blog"))
    memory.ingest(user.talk(("user", "Why is the invoice a cent off?"), ("assistant", "Each line was **rounded**.")))
    visit(page, server, "search")
    rows = page.locator("a.row")

    page.keyboard.type("invo")
    expect(page.locator("mark")).to_have_count(2)
    assert sorted(page.locator("mark").all_inner_texts()) == ["Invoices", "invoice"]
    page.locator(".why summary").first.click()
    expect(page.locator(".why").first.get_by_text("Shares its words")).to_be_visible()

    page.get_by_label("Kind").select_option("memory")
    expect(rows).to_have_count(1)
    page.get_by_label("Project").select_option("*")
    expect(rows).to_have_count(2)
    page.reload()
    expect(rows).to_have_count(2)
    page.get_by_label("Kind").select_option("")
    page.get_by_label("Host").select_option("claude")
    page.get_by_label("From").fill("2026-06-02")
    expect(page.get_by_text("Nothing found")).to_be_visible()
    page.get_by_label("From").fill("2026-06-01")
    expect(rows.first).to_contain_text("a cent off")

    page.get_by_label("Search").press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".turn.cited")).to_contain_text("a cent off")
    expect(page.locator(".markdown strong")).to_have_text("rounded")
    page.keyboard.press("/")
    expect(page.get_by_label("Search")).to_be_focused()


def test_add_edit_mark_forget_and_undo(page, server, memory):
    visit(page, server, "search")
    press(page, "Add a memory")
    page.get_by_label("Text").fill("   ")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("empty")
    assert "400" in page.faults.pop()
    page.get_by_label("Text").fill("Exports use commas.")
    page.get_by_label("Cues").fill("download the list\nopen in a spreadsheet")
    press(page, "Save")
    card, notice = page.locator("article"), page.locator("#notice")
    expect(card.locator("q")).to_have_text(["download the list", "open in a spreadsheet"])

    press(page, "Edit")
    page.get_by_label("Text").fill("Exports use semicolons.")
    page.keyboard.press("Control+Enter")
    expect(page.locator("section", has_text="Earlier versions")).to_contain_text("Exports use commas.")
    assert texts(memory) == ["Exports use semicolons."]
    press(notice, "Undo")
    expect(card).to_contain_text("Exports use commas.")
    assert texts(memory) == ["Exports use commas."]

    press(page, "Pin")
    expect(card).to_contain_text("pinned")
    press(page, "Helpful")
    expect(page.get_by_text("1 helpful")).to_be_visible()
    press(page, "Share")
    press(page.get_by_role("dialog"), "Share")
    expect(card).to_contain_text("shared")
    [kept] = memory.memories()
    assert (kept.pinned, kept.privacy, len(kept.cues)) == (True, "shared", 2)

    press(page, "Forget")
    expect(page.get_by_role("button", name="Bring it back")).to_be_visible()
    assert texts(memory) == []
    page.get_by_role("link", name="Activity").click()
    expect(page.get_by_role("heading", name="Activity")).to_be_visible()
    press(page.locator(".event", has_text="Forgotten"), "Undo")
    expect(page.locator(".event.undone", has_text="Forgotten")).to_be_visible()
    assert texts(memory) == ["Exports use commas."]


def test_a_conflict_is_resolved_side_by_side(page, server, memory):
    for days in ("14", "30"):
        memory.remember(f"Refunds are allowed for {days} days.", claim=("refund window", days))
    visit(page, server, "conflicts")
    expect(page.locator(".side mark")).to_have_text(["30", "14"])
    expect(page.locator(".count")).to_have_text("1")

    press(page.locator(".side", has_text="14 days"), "Keep this one")
    expect(page.get_by_text("Nothing is in dispute")).to_be_visible()
    assert texts(memory) == ["Refunds are allowed for 14 days."]
    press(page.locator("#notice"), "Undo")
    press(page, "Both are true")
    expect(page.get_by_text("Nothing is in dispute")).to_be_visible()
    assert (len(texts(memory)), memory.conflicts()) == (2, [])


def test_the_erase_dialog_shows_the_plan_offers_look_alikes_and_takes_a_call(page, server, memory, user):
    line, calls = (
        "Zanzibar pays every invoice late.",
        [("Bash", {"command": c}, "", False) for c in ("dun walrus", "ls")],
    )
    memory.ingest(user.talk(("user", "Chase them."), *calls, ("assistant", f"Noted. {line}")))
    chosen = memory.remember(line).id
    memory.remember(line, project=user.project("other"))

    visit(page, server, "conversation/one")
    page.locator("details.calls summary").click()
    page.get_by_role("button", name="Erase call…").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("tool call (chosen): dun walrus")
    press(page, "Erase for good")
    expect(page.locator("details.calls summary")).to_contain_text("1 tool call")

    visit(page, server, f"memory/{chosen}")
    press(page, "Erase…")
    expect(page.get_by_role("dialog")).to_contain_text("turn (it quotes erased text)")
    page.get_by_role("checkbox", name="in another project").check()
    expect(page.get_by_role("dialog").get_by_text("(chosen)")).to_have_count(2)
    press(page, "Erase for good")
    expect(page.get_by_text("Nothing is remembered yet")).to_be_visible()
    assert user.files_holding("Zanzibar") == user.files_holding("walrus") == []


def test_erasing_asks_first_and_leaves_no_trace(page, server, memory, user):
    memory.ingest(
        user.talk(("user", "From now on, always bill the Zanzibar office in euros."), ("assistant", "Noted."))
    )
    [learned] = memory.memories()
    assert server.get("search", q="Zanzibar")
    visit(page, server, f"memory/{learned.id}")
    expect(page.locator(".turn.cited")).to_contain_text("Zanzibar")

    press(page, "Erase…")
    expect(page.get_by_role("dialog")).to_contain_text("cannot be undone")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert len(texts(memory)) == 1

    press(page, "Erase…")
    press(page, "Erase for good")
    expect(page.get_by_text("Nothing is remembered yet")).to_be_visible()
    assert (user.files_holding("Zanzibar"), server.get("search", q="Zanzibar")) == ([], [])
    visit(page, server, "activity")
    expect(page.locator(".event").first).to_contain_text("Erased")
    expect(page.get_by_role("button", name="Undo")).to_have_count(0)


def test_remembered_text_stays_text_in_every_view(page, server, memory, user):
    saved = memory.remember(f"The widget breaks on {HOSTILE}", kind="decision", cues=[HOSTILE], files=["<b>widget.js"])
    memory.remember(f"The widget shows {HOSTILE}", claim=("<b>widget", "<b>on"), files=["<b>widget.js"])
    memory.remember("The widget is hidden.", claim=("<b>widget", "<b>off"))
    memory.ingest(user.talk(("user", f"Fix the widget: {HOSTILE}"), ("assistant", f"{HOSTILE}\n\n<div>widget</div>")))
    memory.ingest(user.talk(("Edit", {"file_path": "widget.js"}, "ok", False)))
    memory.compile_wiki()
    (memory.wiki_path() / "by-hand.md").write_text(f"# Widget\n\n{HOSTILE}\n\n<script>alert(4)</script>\n")

    shown = (
        "home",
        "search",
        "search?q=widget",
        f"memory/{saved.id}",
        "conflicts",
        "activity",
        "conversations",
        "conversation/one",
    )
    for view in (*shown, "wiki/by-hand", "graph"):
        visit(page, server, view)
        expect(page.locator("main")).to_contain_text("<b>widget.js" if view == "graph" else "<script>alert(1)</script>")
        assert page.locator("main :is(script, img, b, a[href]:not([href^='#/']))").count() == 0, view


def test_the_graph_the_charts_and_the_wiki_lead_somewhere(page, server, memory):
    memory.remember("`checkout.py` depends on `tax.py` for every total.", kind="decision")
    memory.remember("`tax.py` uses `rates.json`, which is refreshed nightly.")
    forecast = memory.predict({"question": "Will the nightly refresh pass?", "probability": 0.8, "family": "builds"})
    memory.outcome({"prediction": forecast.id, "value": True, "source": "ci"})

    visit(page, server, "graph")
    page.locator(".canvas").get_by_role("link", name="tax.py", exact=True).click()
    expect(page.locator(".canvas .focus text")).to_have_text("tax.py")
    expect(page.locator("section", has_text="Mentioned in")).to_contain_text("refreshed nightly")

    visit(page, server, "trends")
    expect(page.get_by_text("too few to tell")).to_be_visible()
    plotted = "(canvas) => Chart.getChart(canvas).data.datasets[0].data.at(-1)"
    assert page.get_by_role("img", name="Calibration of builds").evaluate(plotted) == {"x": 0.8, "y": 1}
    assert page.get_by_role("img", name="Memories").evaluate(plotted) == len(texts(memory))

    visit(page, server, "wiki")
    press(page, "Write the wiki")
    page.locator("article a[href^='#/wiki/']").first.click()
    page.locator("article a.citation").first.click()
    expect(page.locator("article.memory")).to_contain_text("tax.py")


def test_what_was_injected_and_the_switches(page, server, memory, user):
    memory.remember("Deploys need two approvals.", pin=True)
    user.set_up()
    assert "two approvals" in user.fire("SessionStart", source="startup")
    visit(page, server, "activity/injected")
    [told] = [one for one in memory.why() if "two approvals" in one.text]
    expect(page.locator(".event", has_text="two approvals")).to_contain_text(f"{told.tokens} tokens")

    visit(page, server, "health")
    expect(page.locator(".event", has_text="Ledger")).to_contain_text("verified")
    for name in ("Inject in shop", "Capture everywhere"):
        page.get_by_role("switch", name=name).click()
        expect(page.get_by_role("switch", name=name)).not_to_be_checked()
    assert user.fire("SessionStart", source="startup", session="two") == ""
    assert (memory.config()["capture.enabled"], memory.config()["inject.enabled"]) == (False, True)


def test_an_import_is_followed_to_its_end(page, server, memory, user):
    transcript = user.talk(("user", "Count the stock"), ("assistant", "There are forty crates."))
    memory.ingest(transcript)
    (user.store / "config.toml").write_text("")
    memory.config()
    memory.remember("Stock is counted on Mondays.")
    visit(page, server, "health")
    expect(page.locator("section", has=page.get_by_role("progressbar"))).to_contain_text("of 3 passages embedded")
    memory.ingest(transcript)
    expect(page.get_by_role("progressbar")).to_have_count(0)


def test_long_lists_are_paged(page, server, memory, user):
    memory.ingest(user.talk(*(("assistant", f"Shelf {number} is counted.") for number in range(35))))
    visit(page, server, "conversation/one")
    expect(page.locator(".turn")).to_have_count(30)
    page.get_by_role("link", name="Later").click()
    expect(page.locator(".turn")).to_have_count(5)
    page.go_back()
    expect(page.locator(".turn")).to_have_count(30)


def test_an_empty_store_says_what_to_do_in_a_narrow_dark_window(page, server):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    page.goto(server.url)
    for view in VIEWS:
        page.goto(f"{server.url}#/{view}")
        expect(page).to_have_title(
            re.compile({"search": "Memories", "home": "Overview"}.get(view) or view.partition("/")[0].title())
        )
        advice = page.get_by_text("afterword setup") if view == "health" else page.locator(".empty p")
        expect(advice.first).not_to_be_empty()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), view
    ground = "getComputedStyle(document.body).backgroundColor"
    dark = page.evaluate(ground)
    press(page, "Theme: system")
    assert page.evaluate(ground) != dark


def test_a_guard_is_added_switched_and_removed_and_a_proposal_accepted(page, server, memory, user):
    memory.remember("Never run `git stash`.", kind="constraint")
    for session in ("one", "two"):
        memory.ingest(user.talk(("user", "Go on"), ("Bash", {"command": "git stash -u"}, "", False), session=session))
    visit(page, server, "guards")

    press(page, "Add a guard")
    page.get_by_label("Commands").fill("*")
    page.get_by_label("Reason").fill(HOSTILE)
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("any command")
    page.faults.clear()  # the browser reports the refusal
    page.get_by_label("Commands").fill("git push --force\ngit push -f")
    press(page, "Save")
    expect(page.locator(".guard").first).to_contain_text(f"Refuse git push --force or git push -f{HOSTILE}")
    press(page, "Turn off")
    expect(page.get_by_role("button", name="Turn on")).to_be_visible()
    assert [guard.state for guard in memory.guards()] == ["off"]
    press(page, "Remove")
    expect(page.get_by_text("No guard yet")).to_be_visible()
    press(page, "Undo")
    expect(page.locator(".guard")).to_have_count(2)

    page.get_by_text("It would have stopped 2 past calls").click()
    expect(page.get_by_role("link", name="git stash -u")).to_have_count(2)
    press(page, "Accept")
    expect(page.get_by_role("button", name="Turn off")).to_be_visible()
    assert [guard.commands for guard in memory.guards() if guard.state == "on"] == [("git stash",)]
