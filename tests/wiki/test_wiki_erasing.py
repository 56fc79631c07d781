"""Erased text, and what was made from it, leaves every wiki."""

import re
import shutil

from mock_llm import mock_llm
from wiki_notes import REPORTS, append, article, edit, everything, files, report

from afterword import Afterword
from afterword.wiki.upkeep import log_conversation

SECRET = "Zanzibar gateways take the quokka passphrase from the blue binder on the third shelf."


def assert_gone(user, memory, *words):
    for word in words:
        assert word not in everything(memory)
        assert user.files_holding(word) == []


def test_it_leaves_a_moved_wiki_with_its_edited_copied_and_damaged_pages(user, memory, ids):
    secret = memory.remember(f"{SECRET} Billing sends Stripe invoices there.")
    memory.ask_wiki("Where is the quokka passphrase?", file=True)
    kept = memory.ask_wiki("Which browser tests are quarantined?", file=True).filed
    root, page = memory.move_wiki("docs/wiki"), article(memory, "quokka")
    (root / ".trash").mkdir()
    shutil.copy(page, root / ".trash/copy.md")
    edit(page, "the blue binder", "the red binder")
    append(page, "My own remark.")
    append(root / "qa/where-is-the-quokka-passphrase.md", "Checked in May.")
    (root / "mine.md").write_text(f"Before. {SECRET.upper()} After. [[qa/where-is-the-quokka-passphrase|quokka]]\n")
    (root / "legacy.md").write_bytes(b"caf\xe9 " + SECRET.encode())
    (root / "wide.md").write_text(SECRET, encoding="utf-16")
    memory.lint_wiki()
    memory.forget(secret.id, erase=True)
    assert_gone(user, memory, "quokka", "zanzibar", "binder")
    assert (root / "legacy.md").read_bytes() == b"caf\xe9 [erased]."
    assert (root / "wide.md").read_text(encoding="utf-16") == "[erased]."
    assert all(own in everything(memory) for own in ("my own remark.", "checked in may.", "before. [erased]. after."))
    assert all(text.lower() in everything(memory) for text in ids)
    assert "quarantined" in memory.wiki_page(kept).text
    assert {finding.check for finding in memory.lint_wiki().findings if finding.severity == "error"} == {"damaged"}


def test_a_title_and_file_name_go_with_the_memories_that_gave_them(user, memory, ids):
    named = [
        memory.remember(f"Zanzibar {what} keeps the warehouse stock.", tags=["zanzibar"]).id for what in ("app", "hub")
    ]
    memory.remember("The warehouse stock is counted each night.")
    memory.compile_wiki()
    page = article(memory, "each night")
    assert "zanzibar" in page.name
    append(page, "My own remark.")
    append(memory.wiki_path() / "index.md", f"[[concepts/{page.stem}]]")
    for identifier in named:
        memory.forget(identifier, erase=True)
    assert_gone(user, memory, "zanzibar")
    assert "My own remark." in article(memory, "each night").read_text()
    assert memory.lint_wiki().errors == 0


def test_an_llms_paraphrase_goes_even_if_it_cites_something_else(user, memory, ids):
    secret = memory.remember("Billing gets Stripe invoices signed with the quokka passphrase.")

    def reply(prompt):
        innocent = re.findall(r"^\[(\w+)\](?!.*quokka)", prompt, re.MULTILINE)[:1]
        return {
            "sentences": [
                {"text": "A marsupial word signs them all." if "quokka" in prompt else "Fine.", "sources": innocent}
            ]
        }

    with mock_llm(user, reply), Afterword() as fresh:
        fresh.compile_wiki()
        fresh.ask_wiki("How are invoices signed?", file=True)
        edit(article(fresh, "marsupial"), "signs them all", "signs them")
        assert sum(b"marsupial" in data for data in files(fresh).values()) == 3
        fresh.forget(secret.id, erase=True)
    assert_gone(user, memory, "quokka", "marsupial")


def test_an_erased_turn_leaves_the_log_where_it_was_cut_short_or_summarised(user, memory, ids):
    memory.ingest(
        user.talk(
            ("user", f"{SECRET[:-1]} {'and then some more of it ' * 20}"), ("user", "Rename the old price importer.")
        )
    )

    def reply(prompt):
        return {
            "context": [{"text": "About a marsupial.", "sources": re.findall(r"^\[(\w+)\]", prompt, re.MULTILINE)[1:]}]
        }

    with mock_llm(user, reply), Afterword() as fresh:
        log_conversation(fresh._home, "one")
        log = fresh.wiki_page("daily/2026-06-01").text
        assert "marsupial" in log
        fresh.forget(re.search(r"User: Zanzibar.*`(\w+)`", log)[1], erase=True)
    assert_gone(user, memory, "quokka", "zanzibar", "marsupial")
    assert "price importer" in memory.wiki_page("daily/2026-06-01").text


def test_an_erased_conversation_leaves_the_articles_and_their_titles(user, memory):
    for number in range(3):
        for subject in REPORTS:
            memory.ingest(user.talk(*report(subject, number), session=f"{subject}{number}"))
    memory.compile_wiki()
    for turn in re.findall(r"port.*turn `(\w+)`", memory.wiki_page("daily/2026-06-01").text):
        memory.forget(turn, erase=True)
    assert not re.search("export|spreadsheet", everything(memory))
    assert article(memory, REPORTS["search"])


def test_a_deleted_wiki_leaves_nothing_in_the_store_and_does_not_come_back(user, memory, ids):
    secret = memory.remember(SECRET)
    memory.compile_wiki()
    shutil.rmtree(memory.wiki_path())
    memory.forget(secret.id, erase=True)
    assert user.files_holding("quokka") == []
    assert not memory.wiki_path().exists()
