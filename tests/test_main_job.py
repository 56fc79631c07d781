"""Install once, and the agent remembers."""

SAID = "The nightly invoice job deadlocked because it took the ledger lock before the account lock."
SAVED = "Money is stored as integer cents, never floats, because rounding broke invoices."


def test_past_and_future_conversations_are_found_and_saved_memories_come_back(user):
    user.talk(("user", "why did the nightly job hang?"), ("assistant", SAID), session="past")
    user.set_up()
    with user.mcp() as agent:
        assert "ledger lock before" in agent.call("recall", query="what made the overnight task get stuck?")
        agent.call("remember", text=SAVED, cues=["add a price or amount field"])

    user.talk(("user", "which queue do we use?"), ("assistant", "Thumbnails go through the pelican queue."))
    user.fire("Stop")
    user.ask("worker", "wait")

    assert "pelican" in user.ask("recall", "thumbnail queue")[0]["text"]
    assert "integer cents" in user.fire("UserPromptSubmit", session="two", prompt="add a discount amount to orders")
    assert user.fire("UserPromptSubmit", cwd=user.project("blog"), session="three", prompt="add a price field") == ""
    assert user.ask("doctor")["ok"]
    assert user.ask("verify")["ok"]
