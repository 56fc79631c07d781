"""The entity graph and its causal chains."""

import sqlite3
from datetime import timedelta

import numpy as np
import pytest

from afterword import BadInput
from afterword.knowledge import independence


@pytest.fixture(autouse=True)
def words_only(user):
    user.do_without_models()


def links(graph):
    return {(edge.start, edge.relation, edge.end) for edge in graph.edges}


def edit(user, file):
    return ("Edit", {"file_path": str(user.folder / file)}, "ok", False)


def run_tests(failing=None):
    output = f"FAILED tests/test_cart.py::{failing} - KeyError: 'sku'\n1 failed" if failing else "3 passed"
    return ("Bash", {"command": "cd . && pytest -q tests | tail"}, output, bool(failing))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See src/cart.py:12 and the Dockerfile.", {"src/cart.py": "file", "Dockerfile": "file"}),
        ("We call total() and then refund_order.", {"total": "symbol", "refund_order": "symbol"}),
        ("It ends in KeyError or ECONNRESET.", {"KeyError": "error", "ECONNRESET": "error"}),
        (
            "Run pip install httpx, as Next.js needs @acme/ui.",
            dict.fromkeys(["httpx", "Next.js", "@acme/ui"], "package"),
        ),
        ("The billing-service keeps carts in redis.", {"billing-service": "service", "redis": "service"}),
        ("app.py imports requests.", {"app.py": "file", "requests": "package"}),
        (
            "The auth service needs the arrow library, not the standard library.",
            {"auth service": "service", "arrow": "package"},
        ),
        ("Ask Maria, or @sam.", {"Maria": "person", "sam": "person"}),
        ("生成PDF时需要修改Dockerfile里的字体", {"Dockerfile": "file"}),
        ("Nothing here, e.g. at https://example.com/a.py or me@example.com, names any file(s).", {}),
    ],
)
def test_things_are_found_by_kind(memory, text, expected):
    memory.remember(text)
    assert {node.name: node.kind for node in memory.graph().nodes} == expected


@pytest.mark.parametrize(
    ("text", "link"),
    [
        ("A change to pool.py caused the TimeoutError.", ("pool.py", "caused", "TimeoutError")),
        ("The KeyError in cart.py was caused by load_prices().", ("load_prices", "caused", "KeyError")),
        ("We fixed the KeyError by editing cart.py.", ("KeyError", "resolved_by", "cart.py")),
        ("The KeyError was fixed by clearing the cache.", ("KeyError", "resolved_by", "clearing the cache")),
        ("cart.py imports prices.py.", ("cart.py", "imports", "prices.py")),
        ("In cart.py:\nimport decimal", ("cart.py", "imports", "decimal")),
        ("`checkout()` calls `charge_card()`.", ("checkout", "calls", "charge_card")),
        ("We migrated from MySQL to Postgres.", ("Postgres", "supersedes", "MySQL")),
    ],
)
def test_a_stated_link_is_typed_dated_and_traceable(memory, text, link):
    saved = memory.remember(text)
    [edge] = [edge for edge in memory.graph(link[0]).edges if edge.basis == "stated"]
    assert (edge.start, edge.relation, edge.end) == link
    assert edge.sources == (saved.id,)
    assert abs(edge.last - memory.show(saved.id).created) < timedelta(seconds=1)


@pytest.mark.parametrize(
    "text",
    [
        "pool.py never caused the TimeoutError.",
        "Has pool.py caused the TimeoutError?",
        "If pool.py causes a TimeoutError, retry.",
    ],
)
def test_a_denial_or_a_question_states_no_cause(memory, text):
    memory.remember(text)
    assert links(memory.graph("pool.py")) == {("pool.py", "occurs_with", "TimeoutError")}


def test_spellings_of_one_file_are_one_thing_unless_two_files_fit(memory, user):
    turns = [edit(user, name) for name in ("src/cart.py", "a/util.py", "b/util.py")]
    memory.ingest(user.talk(("user", "Please tidy cart.py, /srv/shop/src/cart.py and util.py"), *turns))
    assert {node.name for node in memory.graph().nodes} == {"src/cart.py", "a/util.py", "b/util.py", "util.py"}
    assert memory.graph(str(user.folder / "src/cart.py")).focus == memory.graph("CART.py").focus == ("src/cart.py",)


def test_a_path_joins_two_things_or_says_that_nothing_does(memory):
    for text in ("cart.py imports prices.py.", "prices.py keeps its table in Redis.", "Kafka has one broker."):
        memory.remember(text)
    assert memory.graph("cart.py", "redis").nodes[-1].path == ("cart.py", "prices.py", "Redis")
    assert [node.name for node in memory.graph("cart.py", depth=2).nodes] == ["cart.py", "prices.py", "Redis"]
    assert memory.graph("cart.py", "Kafka").note == "Nothing links cart.py and Kafka."


def test_a_large_graph_is_cut_to_the_limit(memory):
    for number in range(12):
        memory.remember(f"hub.py imports part{number}.py.")
    assert len(memory.graph(limit=5).nodes) == 5
    around = memory.graph("hub.py", limit=5)
    assert len(around.edges) == 4
    assert around.note.startswith("The 4 closest of 12")


def test_the_graph_follows_corrections_forgetting_and_undo(memory):
    old = memory.remember("Carts are kept in Redis.")
    assert [node.name for node in memory.graph().nodes] == ["Redis"]
    new = memory.remember("Carts are kept in Postgres.", supersedes=old.id)
    assert links(memory.graph("Redis")) == {("Postgres", "supersedes", "Redis")}
    memory.forget(new.id)
    assert memory.graph().nodes == []
    memory.undo(memory.log()[0].id)
    assert memory.graph("Postgres").nodes[0].sources == (new.id,)


def test_only_what_is_new_is_read_and_a_rebuild_gives_the_same(memory, user):
    def rows():
        with sqlite3.connect(user.store / "memory.db") as db:
            return db.execute("SELECT rowid, * FROM graph_mentions").fetchall()

    memory.ingest(user.talk(("user", "Why does cart.py fail?"), edit(user, "cart.py"), run_tests("test_total")))
    assert rows() == []
    memory.graph()
    before = rows()
    memory.remember("We chose Redis for cart.py.", kind="decision")
    memory.ingest(user.talk(("user", "Now look at prices.py and cart.py"), session="two"))
    grown = memory.graph()
    assert rows()[: len(before)] == before != rows()
    assert ("We chose Redis for cart.py.", "decided_to_use", "Redis") in links(grown)
    memory.rebuild()
    assert memory.graph() == grown


def test_a_result_that_arrives_after_its_call_is_read(memory, user):
    path = user.talk(("user", "Run the tests please"), run_tests("test_total"))
    whole = path.read_text()
    path.write_text("".join(whole.splitlines(keepends=True)[:-1]))
    memory.ingest(path)
    assert memory.graph().nodes == []
    path.write_text(whole)
    memory.ingest(path)
    assert {node.name for node in memory.graph().nodes} == {"pytest fails", "test_total fails", "KeyError"}


def test_projects_are_kept_apart(memory, user):
    memory.remember("cart.py is slow.")
    memory.remember("Always pin Terraform.", everywhere=True)
    assert [node.name for node in memory.graph(project=user.project("other")).nodes] == ["Terraform"]


def test_erasing_removes_names_from_the_file(memory, user):
    saved = memory.remember("The zanzibar_ledger() call in cart.py is slow.")
    memory.graph("zanzibar_ledger")
    memory.forget(saved.id, erase=True)
    assert user.files_holding("zanzibar") == []
    assert memory.graph().nodes == []


def test_what_breaks_after_an_edit_is_an_association_with_counts(memory, user):
    for session in "abc":
        work = [edit(user, "schema.py"), run_tests("test_total"), edit(user, "cart.py"), run_tests()]
        memory.ingest(user.talk(("user", "Add a column"), *work, session=session))
    assert ("test_total fails", "resolved_by", "cart.py") in links(memory.graph("test_total"))
    [edge] = [edge for edge in memory.causes("schema.py").edges if edge.end == "test_total fails"]
    assert (edge.start, edge.relation, edge.count, edge.out_of) == ("schema.py", "tends_to_precede", 3, 3)
    assert memory.show(edge.sources[0]).text == "Add a column"
    shown = user.run("graph", "schema.py", "--causes").stdout
    assert "association: after 3 of 3 edits" in shown
    assert "caused" not in shown
    assert "insufficient data" in shown


def test_the_quick_rule_needs_three_occasions(memory):
    texts = [
        "Touched rates.py and saw QuotaError.",
        "rates.py grew; QuotaError at noon.",
        "After rates.py, a QuotaError again.",
    ]
    for text in texts:
        assert memory.causes().edges == []
        memory.remember(text)
    assert [(edge.start, edge.end, edge.basis) for edge in memory.causes().edges] == [
        ("rates.py", "QuotaError", "order")
    ]


def test_a_chain_is_followed_three_steps_in_both_directions(memory):
    for number in range(6):
        memory.remember(f"step_{'abcdefg'[number]}() caused step_{'abcdefg'[number + 1]}().")
    paths = {node.name: node.path for node in memory.causes("step_b").nodes}
    assert paths.keys() == {"step_a", "step_b", "step_c", "step_d", "step_e"}
    assert paths["step_e"] == ("step_b", "step_c", "step_d", "step_e")


def test_pc_finds_a_dependence_over_many_hours(memory, user):
    random = np.random.default_rng(0)
    for day in range(1, 29):
        files = [f"{name}.py" for name in ("one", "two", "three", "four") if random.random() < 0.5]
        work = [edit(user, file) for file in files + (["schema.py", "models.py"] if day % 3 == 0 else [])]
        user.talk(("user", "Carry on"), *work, session=f"day{day}", day=f"2026-05-{day:02}")
    memory.ingest(user.home / ".claude/projects")
    found = [(edge.start, edge.end, edge.correlation) for edge in memory.causes().edges if edge.basis == "pc"]
    assert ("schema.py", "models.py", 1.0) in found
    assert ("models.py", "schema.py", 1.0) not in found


def test_pc_orients_a_collider_and_what_follows_and_drops_indirect_links():
    a, b, *noise = np.random.default_rng(1).normal(size=(5, 500))
    c = a + b + noise[0]
    assert independence.discover(np.array([a, b, c, c + noise[1], noise[2]]).T).keys() == {(0, 2), (1, 2), (2, 3)}


def test_exports_keep_names_as_labels(memory, user):
    memory.remember('The KeyError was fixed by setting "a"] --> b\\ in the shell')
    assert user.run("graph", "--format", "mermaid").stdout.splitlines() == [
        "graph LR",
        '  n0["KeyError"]',
        '  n1["setting #34;a#34;#93; --#62; b#92; in the shell"]',
        "  n0 -->|resolved by| n1",
    ]
    assert r'n1 [label="setting \"a\"] --> b\\ in the shell"];' in user.run("graph", "--format", "dot").stdout
    assert user.ask("graph", "KeyError")["edges"][0]["relation"] == "resolved_by"


def test_an_empty_project_and_an_unknown_name_get_help(memory, user):
    assert "afterword ingest" in user.run("graph").stdout
    memory.remember("cart.py imports prices.py.")
    assert "nearest names: prices.py" in user.refused("graph", "prises.py")
    for arguments in ({"thing": " "}, {"depth": 9}, {"limit": 0}, {"to": "cart.py"}):
        with pytest.raises(BadInput):
            memory.graph(**arguments)


def test_a_plain_name_counts_wherever_it_is_written(memory, user):
    memory.remember("Reviews are done by Wingman, in review.py.")
    memory.ingest(user.talk(*[("user", f"wingman hangs in hook{number}.py") for number in range(6)]))
    found = memory.graph("Wingman")
    assert (found.nodes[0].mentions, len(found.nodes[0].sources)) == (7, 7)
    assert "hook3.py" in {node.name for node in found.nodes}


def test_a_name_that_several_things_have_is_not_taken_for_one_of_them(memory):
    memory.remember("Prices are read in shop/common.py, and users in auth/common.py.")
    with pytest.raises(BadInput, match=r"Several things.*auth/common\.py"):
        memory.graph("common.py")
    memory.remember("Somebody should tidy common.py.")
    assert "shop/common.py" in memory.graph("common.py").note
