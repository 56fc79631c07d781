"""Asking the wiki, linting it, and what an LLM adds."""

import re

import pytest
from mock_llm import mock_llm
from wiki_notes import NOTES, append, article, everything, findings

from afterword import Afterword, BadInput
from afterword.llm import LlmError
from afterword.wiki.upkeep import log_conversation

APPROVER = NOTES["billing"][1]
QUESTION = "Which invoices need an approver?"


def citing_first(text, field="sentences"):
    return lambda prompt: {field: [{"text": text, "sources": re.findall(r"^\[(\w+)\]", prompt)[:1]}]}


def test_an_answer_is_the_wikis_own_passage_with_its_source(memory, ids):
    answer = memory.ask_wiki(QUESTION)
    [cited] = answer.citations
    assert (answer.known, cited.text, cited.id) == (True, APPROVER, ids[APPROVER][:8])
    assert f"[[concepts/{article(memory, APPROVER).stem}]]" in answer.text


def test_it_says_when_it_does_not_know(memory, ids):
    for question in ("Who waters the office plants?", "Which Stripe plan covers Kubernetes clusters in Brazil?", "*"):
        answer = memory.ask_wiki(question, file=True)
        assert (answer.known, answer.citations, answer.filed) == (False, [], None)
        assert "does not know" in answer.text
    with pytest.raises(BadInput):
        memory.ask_wiki("  ")


def test_what_the_user_wrote_is_found_too(memory, ids):
    append(article(memory, APPROVER), "The office plants are watered\nby whoever is on call.")
    [cited] = memory.ask_wiki("Who waters the office plants?").citations
    assert (cited.type, cited.text) == ("page", "The office plants are watered by whoever is on call.")


def test_both_sides_of_a_disagreement_are_given(memory, ids):
    memory.remember("The cache lives in Redis.", claim=("cache", "redis"))
    memory.remember("We hold hot keys in Memcached.", claim=("cache", "memcached"))
    assert re.search(r"Redis.*disputed.*\n.*Memcached", memory.ask_wiki("Where does the cache live?").text)


def test_a_filed_answer_is_indexed_and_follows_its_sources(memory, ids):
    slug = memory.ask_wiki(QUESTION, file=True).filed
    assert memory.ask_wiki(QUESTION, file=True).filed == slug == "qa/which-invoices-need-an-approver"
    assert APPROVER in memory.wiki_page(slug).text
    assert slug in memory.wiki_page("index").text
    assert slug in memory.wiki_page("log").text
    assert memory.lint_wiki().errors == 0
    memory.remember("Stripe invoices over 900 USD need a second approver in billing.", supersedes=ids[APPROVER])
    assert "500" not in memory.ask_wiki(QUESTION).text.partition("(")[0]
    assert "500 USD" not in memory.wiki_page(slug).text
    assert [finding.file for finding in findings(memory, "stale")] == [f"{slug}.md"]
    (memory.wiki_path() / f"{slug}.md").unlink()
    memory.compile_wiki()
    assert slug not in memory.wiki_page("index").text


def test_lint_names_the_file_and_the_link(memory, ids):
    root, billing = memory.wiki_path(), article(memory, APPROVER)
    (root / "plan.png").touch()
    sound = f"[[{billing.stem.upper()}#Sources|label]] [[daily/1999-01-01]] ![[plan.png]] `[[code]]` [web](https://example.com)"
    (root / "concepts/mine.md").write_text(f"{sound}\n[[concepts/gone|label]] [[../../etc]] [[]]\n[old](old.md)\n")
    linted = memory.lint_wiki()
    broken = [(f.file, f.line, f.link) for f in linted.findings if f.severity == "error"]
    expected = [(2, "concepts/gone"), (2, "../../etc"), (2, ""), (3, "concepts/old")]
    assert broken == [("concepts/mine.md", *place) for place in expected]
    assert {f.check for f in linted.findings if f.file == "concepts/mine.md"} == {"broken-link", "orphan", "thin"}
    assert re.search(
        r"4 errors.*## Errors.*## Warnings.*## Suggestions", memory.wiki_page("reports/lint-2026-06-15").text, re.S
    )
    assert memory.lint_wiki().errors == 4


def test_lint_adds_missing_backlinks_that_then_stay(memory, ids):
    billing = article(memory, APPROVER)
    (memory.wiki_path() / "concepts/mine.md").write_text(f"# Mine\n\n[[concepts/{billing.stem}]]\n")
    assert [finding.link for finding in findings(memory, "missing-backlink")] == ["concepts/mine"]
    assert memory.lint_wiki(fix=True).fixed == [f"concepts/{billing.stem}"]
    memory.remember("Refunds of Stripe invoices are issued as credit notes, which billing support signs off.")
    memory.compile_wiki()
    assert findings(memory, "missing-backlink") == findings(memory, "orphan") == []


def test_lint_sees_what_a_compile_would_change(memory, ids):
    (memory.wiki_path() / "daily").mkdir()
    (memory.wiki_path() / "daily/2026-01-01.md").write_text("# By hand\n")
    memory.forget(ids[APPROVER])
    memory.remember("Refunds of Stripe invoices are issued as credit notes, which billing support signs off.")
    assert {"uncompiled", "uncompiled-log", "stale"} <= {finding.check for finding in memory.lint_wiki().findings}
    memory.compile_wiki()
    assert {finding.severity for finding in memory.lint_wiki().findings} == {"suggestion"}


def test_an_llm_writes_cited_prose_once_and_places_no_file_or_link(user, ids):
    def reply(prompt):
        sentences = citing_first("It is settled, see [[../../x]].")(prompt)["sentences"]
        unfounded = [{"text": "Invented.", "sources": ["deadbeef"]}, {"text": "Invented.", "sources": []}]
        return {"sentences": sentences + unfounded, "title": "../../x", "path": "../../x.md"}

    with mock_llm(user, reply) as llm, Afterword() as memory:
        memory.compile_wiki(llm=False)
        assert llm.prompts == []
        memory.compile_wiki()
        assert re.search(r"\nIt is settled.*\(memory `\w{8}`\)\n", article(memory, APPROVER).read_text())
        assert "invented" not in everything(memory)
        assert memory.compile_wiki().written == []
        assert len(llm.prompts) == len(NOTES)
        assert memory.lint_wiki(llm=False).errors == 0
        memory.forget(ids[APPROVER])
        memory.compile_wiki(llm=False)
        assert "It is settled" not in article(memory, "seven days").read_text()


def test_long_topics_are_sent_in_chunks(user, memory, ids):
    for number in range(12):
        memory.remember(f"Billing rule {number} for Stripe invoices: " + f"billing invoices clause{number} " * 70)
    with mock_llm(user, citing_first("A part.")) as llm, Afterword() as fresh:
        fresh.compile_wiki()
    assert max(map(len, llm.prompts)) < 12_500
    assert all(f"Billing rule {number} " in "".join(llm.prompts) for number in range(12))


@pytest.mark.parametrize(
    ("setting", "reply", "cause"), [("llm.daily_tokens = 10", {}, "cap"), ("", "no JSON", "prose")]
)
def test_without_a_usable_llm_the_wiki_still_works(user, ids, setting, reply, cause):
    user.configure(setting)
    with mock_llm(user, reply), Afterword() as memory:
        assert cause in memory.compile_wiki().problems[0]
        answer = memory.ask_wiki(QUESTION)
        assert APPROVER in answer.text
        assert "LLM failed" in answer.problems[0]


def test_an_llm_answers_in_prose_or_says_that_it_cannot(user, ids):
    with mock_llm(user, citing_first("The large ones."), {"sentences": []}), Afterword() as memory:
        answer = memory.ask_wiki(QUESTION)
        assert answer.text.startswith(f"- The large ones. (memory `{ids[APPROVER][:8]}` in [[concepts/")
        assert not memory.ask_wiki("Which invoices are purple?").known


def test_an_llm_finds_contradictions(user, ids):
    with mock_llm(user, {"contradictions": [{"text": "They differ.", "sources": ["0", "9"]}]}), Afterword() as memory:
        assert findings(memory, "contradiction", llm=False) == []
        [found] = findings(memory, "contradiction")
        assert "They differ." in found.message
        assert found.link != found.file.removesuffix(".md")


def test_an_llm_summarises_a_conversation_at_its_end_and_a_failure_is_retried(user, memory, ids):
    memory.ingest(user.talk(("user", "Why does the nightly export drop the last row?")))
    with mock_llm(user, 401, citing_first("Flush the writer.", "actions")) as llm, Afterword() as fresh:
        with pytest.raises(LlmError):
            log_conversation(fresh._home, "one")
        assert "nightly export" in fresh.wiki_page("daily/2026-06-01").text
        for _ in range(2):
            log_conversation(fresh._home, "one")
        assert "- [ ] Flush the writer. (turn `" in fresh.wiki_page("daily/2026-06-01").text
        assert len(llm.prompts) == 2
