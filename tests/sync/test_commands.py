"""Sync from the command line, an agent's tools and the worker."""

import time

from teams import PASSWORD


def test_two_people_share_a_pitfall(machine, folder):
    one, two = machine("one").user, machine("two").user
    saved = one.ask("remember", "The staging database is reset every night.", "--pin")["id"]
    assert "sync FOLDER" in one.run("share", saved[:8]).stdout
    assert "staging database" in one.run("sync", folder.path, "--dry-run").stdout
    assert folder.files() == []
    assert one.ask("sync", folder.path)["sent"] == 1
    assert two.run("sync", folder.path).stdout == "Sent 0 events, received 1. Memories: 1 new, 0 merged, 0 unchanged.\n"
    assert "from one" in two.run("list").stdout
    assert two.ask("accept", saved)["pinned"]
    assert "team: shop" in two.run("sync", "--list").stdout
    assert two.ask("sync", "--remove", folder.path) == []


def test_failures_name_their_cause(machine, tmp_path):
    one = machine("one").user
    assert "No target is saved" in one.refused("sync")
    assert "does not exist" in one.refused("sync", tmp_path / "missing", code=1)
    assert "only the target" in one.refused("sync", "--remove")
    assert one.ask("sync", "--list") == []


def test_the_author_is_gits_user_name_by_default(machine, folder):
    one, two = machine("one"), machine("two")
    one.set_config("sync.author", "")
    one.user.git("-C", one.folder, "config", "user.name", "First Clone")
    shared = one.offer("A note.")
    one.sync(folder.address)
    two.sync(folder.address)
    assert two.show(shared).author == "First Clone"


def test_recall_searches_the_team_on_the_server(machine, database):
    billing, shop = machine("billing", remote="git@example.com:acme/billing"), machine("shop")
    billing.offer("ERR_4711 means that the queue is full.")
    billing.sync(database.address)
    shop.sync(database.address)
    shown = shop.user.run("recall", "ERR_4711", "--team", env={"PGPASSWORD": PASSWORD}).stdout
    assert "the queue is full" in shown
    assert "from billing" in shown


def test_an_agent_shares_and_syncs_with_a_saved_target(machine, folder):
    one = machine("one")
    one.sync(folder.address)
    private = one.keep("The cache is warmed at start-up.")
    with one.user.mcp("--tools", "all") as agent:
        agent.call("share", id=private)
        assert "needs a server" in agent.call("recall_team", query="cache", fails=True)
        agent.call("sync")
    assert folder.holds("The cache is warmed")


def test_the_worker_syncs_a_saved_target_and_status_says_so(machine, folder):
    one = machine("one")
    one.sync(folder.address)
    one.offer("The cache is warmed at start-up.")
    assert one.user.ask("status")["sync"][0]["waiting"] == 1
    one.user.ask("worker", "wait")
    deadline = time.monotonic() + 60
    while one.sync_targets()[0].waiting and time.monotonic() < deadline:
        time.sleep(0.1)
    assert folder.holds("The cache is warmed")
    assert one.user.ask("status")["sync"][0]["last_success"]
