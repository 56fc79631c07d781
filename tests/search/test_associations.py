"""The associative signals of `recall --using`."""

import pytest

from afterword import Afterword, BadInput

SIGNALS = ["pagerank", "spreading", "hopfield", "roles", "working-set", "time", "navigation"]


@pytest.fixture(autouse=True)
def words_only(user):
    user.do_without_models()


def shares(memory, query, signal, **options):
    hits = memory.recall(query, using=[signal], record=False, limit=20, **options)
    assert all(hit.score == pytest.approx(sum(hit.signals.values())) for hit in hits)
    return {hit.id: hit.signals[signal] for hit in hits if hit.signals.get(signal)}


@pytest.mark.parametrize("signal", ["pagerank", "spreading"])
def test_walking_the_graph_brings_in_what_shares_no_word_with_the_query(memory, user, signal):
    memory.remember("Checkout totals come from prices.py.")
    near = memory.remember("prices.py keeps its table in Redis.", kind="pitfall")
    far = memory.remember("Redis restarts nightly.")
    apart = memory.remember("Kafka has one broker.")
    elsewhere = memory.remember("prices.py is generated.", project=user.project("other"))
    assert near.id not in [hit.id for hit in memory.recall("checkout totals")]
    found = shares(memory, "checkout totals", signal)
    assert found[near.id] > found[far.id] > 0
    assert not {apart.id, elsewhere.id} & found.keys()
    assert near.id not in shares(memory, "checkout totals", signal, kind="fact")


def test_what_is_brought_in_obeys_the_type(memory, user):
    saved = memory.remember("Checkout totals come from prices.py.")
    memory.ingest(user.talk(("user", "Is prices.py slow?")))
    assert len(shares(memory, "checkout totals", "pagerank")) == 2
    assert shares(memory, "checkout totals", "pagerank", type="memory").keys() == {saved.id}


def test_hopfield_favours_the_neighbourhood_of_the_query(user):
    with Afterword(user.root / "with models") as memory:
        texts = ["Refunds need approval.", "Money is paid back within a week.", "The linter runs on each commit."]
        first, second, apart = (memory.remember(text).id for text in texts)
        found = shares(memory, "who approves a refund?", "hopfield", rerank=False)
    assert found[first] > found[second] > found.get(apart, 0)


def test_roles_match_a_value_only_in_its_role(memory):
    both = memory.remember("Rounding goes wrong.", kind="pitfall", tags=["billing"])
    one = memory.remember("Invoices are monthly.", tags=["billing"])
    in_folder = memory.remember("Rates live in src/billing/rates.py.")
    found = shares(memory, "kind:pitfall tag:billing", "roles")
    assert found.keys() == {both.id, one.id}
    assert found[one.id] == pytest.approx(found[both.id] / 2, rel=0.2)
    assert shares(memory, "folder:src/billing", "roles").keys() == {in_folder.id}
    assert shares(memory, "billing", "roles").keys() == {both.id, one.id, in_folder.id}


def test_the_working_set_holds_twelve_keeps_pins_and_ends_with_the_session(memory, clock):
    words = "apple brick cloud delta eagle flint grape hotel igloo jewel koala lemon mango nylon".split()
    ids = [memory.remember(f"Project {word}.", pin=word == "apple").id for word in words]
    for word in words:
        memory.recall(word)
    assert shares(memory, "project", "working-set").keys() == {ids[0], *ids[3:]}
    clock.advance(hours=1)
    assert shares(memory, "project", "working-set") == {}


def test_time_links_bring_back_the_same_stretch_of_work(memory, clock):
    memory.remember("Lunch is at noon.")
    clock.advance(days=2)
    memory.remember("The export times out.")
    clock.advance(hours=1)
    mate = memory.remember("Batches are capped at 500.")
    clock.advance(days=2)
    memory.remember("The logo is blue.")
    assert shares(memory, "export", "time").keys() == {mate.id}


def test_navigation_learns_what_is_needed_next(memory, clock):
    _, second, third = (memory.remember(text).id for text in ("Tag a release.", "Notify support.", "Close tickets."))
    for _ in range(10):
        [hit] = memory.recall("release", using=["navigation"], record=False)
        assert any(name.startswith("navigation (too little data") for name in hit.signals)
        for query in ("release", "support", "tickets"):
            memory.recall(query)
        clock.advance(hours=2)
    found = shares(memory, "release", "navigation")
    assert found.keys() == {second, third}
    assert found[third] == pytest.approx(0.9 * found[second])


def test_signals_are_off_by_default_and_shown_when_chosen(memory, user):
    assert memory.recall("checkout", using=SIGNALS) == []
    memory.remember("Checkout totals come from prices.py.")
    assert not memory.recall("checkout")[0].signals.keys() & set(SIGNALS)
    shown = user.run("recall", "checkout", "--explain", *(f"--using={signal}" for signal in SIGNALS)).stdout
    assert "pagerank +0." in shown
    assert "hopfield (too little data: it needs vectors)" in shown


@pytest.mark.parametrize("query", ["checkout", "the"])
def test_an_unknown_signal_is_refused_with_the_names(memory, query):
    with pytest.raises(BadInput, match=", ".join(SIGNALS)):
        memory.recall(query, using=["telepathy"])
