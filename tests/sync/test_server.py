"""Sync through real PostgreSQL: roles, passwords, many clients, and searching on the server."""

import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from teams import PASSWORD, lacking

from afterword import AfterwordError, BadInput


@pytest.fixture
def owner(machine, database):
    one = machine("owner")
    one.offer("The owner's note.")
    one.sync(database.address)
    return one


def test_clients_that_start_at_once_make_one_schema_and_lose_nothing(machine, database):
    clients = [machine(f"client{number}") for number in range(5)]

    def work(client):
        for turn in range(3):
            client.offer(f"Note {turn} from {client.user.root.name}.")
            assert client.sync(database.address).set_aside == []

    with ThreadPoolExecutor(len(clients)) as threads:
        list(threads.map(work, clients))
    for client in clients:
        client.sync(database.address)
        assert len(client.texts()) == 15


def test_a_reader_receives_and_cannot_write(machine, database, owner):
    reader = machine("reader")
    reader.offer("A reader's note.")
    result = reader.sync(database.url(database.role("reader")))
    assert (result.received, result.sent) == (1, 0)
    assert "may only read" in result.set_aside[0]
    assert reader.sync_targets()[0].waiting == 1
    assert not database.holds("A reader")


def test_a_member_adds_only_to_their_own_streams(machine, database, owner):
    member, role = machine("member"), database.role("member")
    shared = member.offer("A member's note.")
    assert member.sync(database.url(role)).sent == 1
    owner.sync(database.address)
    assert owner.show(shared).author == f"member ({role})"
    for statement in (
        "UPDATE afterword.events SET payload = ''",
        "DELETE FROM afterword.events",
        "UPDATE afterword.streams SET owner = ''",
    ):
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            database.sql(statement, role=role)
    with pytest.raises(psycopg.Error, match="another role"):
        database.sql(
            "SELECT afterword.append(false, shelf, replica, visibility, project, 'x', '[]') "
            "FROM afterword.streams WHERE owner = 'postgres'",
            role=role,
        )


def test_someone_whose_role_changes_goes_on_as_a_new_replica(machine, database, owner):
    owner.offer("Written under the new role.")
    result = owner.sync(database.url(database.role("member")))
    assert (result.sent, result.set_aside) == (1, [])
    reader = machine("reader")
    reader.sync(database.address)
    assert reader.state() == owner.state()
    assert owner.verify().ok


def test_personal_streams_are_seen_by_their_role_alone(machine, database, owner):
    laptop, other, role = machine("laptop"), machine("other"), database.role("member")
    laptop.keep("A privateword note.")
    laptop.sync(database.url(database.role("member")), personal=True)
    assert other.sync(database.url(role), personal=True).received == 0
    assert database.holds("privateword")
    assert database.sql("SELECT count(*) FROM afterword.events WHERE payload LIKE '%privateword%'", role=role) == [(0,)]


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        ("UPDATE afterword.events SET payload = replace(payload, 'note', 'lie')", "altered"),
        ("DELETE FROM afterword.events", "cut off"),
    ],
)
def test_a_damaged_stream_is_named_while_others_sync(machine, database, owner, damage, said):
    database.sql(damage)
    other, reader = machine("other"), machine("reader")
    other.offer("Another note.")
    other.sync(database.address)
    [problem] = reader.sync(database.address).set_aside
    assert "owner" in problem
    assert said in problem
    assert reader.texts() == ["Another note."]


def test_an_emptied_server_is_filled_again_and_a_newer_one_is_refused(database, owner):
    database.sql("DROP SCHEMA afterword CASCADE")
    assert owner.sync(database.address).sent == 1
    database.sql("INSERT INTO afterword.versions VALUES (2)")
    with pytest.raises(AfterwordError, match="Upgrade"):
        owner.sync(database.address)


def test_the_password_is_never_kept_and_the_password_file_serves_later(database, owner, monkeypatch):
    assert owner.user.files_holding(PASSWORD) == []
    assert owner.sync_targets()[0].address == database.url("postgres", None)
    assert "~/.pgpass" in owner.user.refused("sync", code=1)
    passwords = owner.user.home / ".pgpass"
    passwords.touch(0o600)
    passwords.write_text(f"127.0.0.1:*:*:postgres:{PASSWORD}\n")
    assert owner.user.ask("sync")["sent"] == 0


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@127.0.0.1:{port}/team",
        "postgres://me:a@hunter2/b?c#d@127.0.0.1:{port}/team",
        "postgresql://me:hunter2%zz@127.0.0.1:{port}/team?nonsense=1",
        "postgresql://127.0.0.1:{port}/team?password=a@hunter2&user=me",
        "postgresql://me:hunter2",
        "postgresql://127.0.0.1:{port}/team?pass%77ord=hunter2",
        "mysql://me:hunter2@127.0.0.1:{port}/team",
        "host=127.0.0.1 port={port} password=hunter2",
    ],
)
def test_a_failure_never_shows_the_password(machine, url):
    one = machine("one")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(AfterwordError) as failure:
            one.sync(url.format(port=closed.getsockname()[1]))
    assert "hunter2" not in str(failure.getrepr(style="native")).rpartition("\n")[2]
    assert one.user.files_holding("hunter2") == one.sync_targets() == []


def test_without_psycopg_the_extra_is_named(machine, database, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    monkeypatch.delitem(sys.modules, "afterword.sync.connect", raising=False)
    with pytest.raises(AfterwordError, match=r"\[postgres\]"):
        machine("one").sync(database.address)


def test_team_recall_finds_other_projects_memories_by_meaning_without_copying(machine, database, monkeypatch):
    if not database.sql("SELECT 1 FROM pg_available_extensions WHERE name = 'vector'"):
        lacking("pgvector")
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    billing, shop = machine("billing", remote="git@example.com:acme/billing", models=True), machine("shop", models=True)
    old = billing.offer("Payments are retried twice when the card is declined.")
    new = billing.keep("Payments are retried five times when the card is declined.", supersedes=old)
    billing.offer("The office plants are watered on Fridays.")
    billing.sync(database.address)
    shop.sync(database.address)
    hits = shop.recall_team("what happens if a charge fails")
    assert (hits[0].id, hits[0].project, hits[0].author) == (new, "example.com/acme/billing", "billing (postgres)")
    assert old not in [hit.id for hit in hits]
    assert shop.user.files_holding("declined") == []
    billing.forget(new, erase=True)
    billing.sync()
    assert database.sql("SELECT count(*) FROM afterword.vectors") == [(1,)]


def test_team_recall_uses_words_when_there_is_no_model(machine, database, owner, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    wanted = owner.offer("ERR_4711 means that the queue is full.")
    owner.sync()
    assert owner.recall_team("why ERR_4711'; --")[0].id == wanted
    with pytest.raises(BadInput, match="needs a server"):
        machine("alone").recall_team("anything")
