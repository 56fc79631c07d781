"""Seeded fuzzing of everything that parses a file: any input gives a result or `BadInput`, and the store stays sound."""

import contextlib
import itertools
import json
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from afterword import Afterword, BadInput

fuzzing = settings(max_examples=60, suppress_health_check=list(HealthCheck))
SAMPLES = [
    [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    for path in sorted((Path(__file__).parents[1] / "samples").rglob("*.jsonl"))
]
ODD = st.sampled_from(
    [None, True, -1, 1e300, 10**30, "", "\0", "\ud83d", "../..", "x" * 5000, [], [None], {}, {"type": []}]
)
names = itertools.count()


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@fuzzing
@given(
    sample=st.sampled_from(SAMPLES),
    chance=st.randoms(use_true_random=False),
    odd=st.lists(ODD, min_size=1, max_size=25),
)
def test_a_transcript_with_any_values_in_it(user, plain, sample, chance, odd):
    number = next(names)
    # New ids, or the turns would be passed over as known.
    records = json.loads(
        json.dumps(sample).replace('"uuid": "', f'"uuid": "{number}').replace('"id": "', f'"id": "{number}')
    )
    spots = [spot for record in records for spot in places(record)]
    for value in odd:
        holder, key = chance.choice(spots)
        holder[key] = value
    (path := user.root / f"{number}.jsonl").write_text("".join(f"{json.dumps(record)}\n" for record in records))
    with contextlib.suppress(BadInput):
        plain.ingest(path)
        assert plain.ingest(path).turns == 0


@fuzzing
@given(
    content=st.binary(max_size=200) | st.text('ab#-*:,;"{}[]\n\t 1=.', max_size=200).map(str.encode),
    suffix=st.sampled_from([".md", ".csv", ".json", ".jsonl", ".toml"]),
)
def test_any_file(user, plain, content, suffix):
    (path := user.root / f"{next(names)}{suffix}").write_bytes(content)
    for read in (plain.ingest, plain.import_from):
        with contextlib.suppress(BadInput):
            read(path)
    (user.root / "other").mkdir(exist_ok=True)
    (user.root / "other" / "config.toml").write_bytes(content)
    with contextlib.suppress(BadInput):
        Afterword(user.root / "other").close()
    assert plain.verify().ok
