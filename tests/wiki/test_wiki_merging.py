"""Whatever changes on our side, the user's lines stay and their deletions hold."""

from hypothesis import given
from hypothesis import strategies as some

from afterword.wiki.merge import merge

versions = some.lists(some.integers(0, 12), unique=True)


def page(numbers):
    return ["# Title", "", *(f"- Statement {number}. (memory `{number:08x}`)" for number in numbers), "", "Footer"]


def text(lines):
    return "".join(f"{line}\n" for line in lines)


@given(versions, versions, some.sets(some.integers(0, 12)), some.lists(some.integers(0, 20), max_size=4))
def test_a_merge_is_the_new_version_with_the_users_changes(old, new, deleted, places):
    edited, mine = page(number for number in old if number not in deleted), []
    for at in places:
        mine.append(f"Mine {len(mine)}")
        edited.insert(at, mine[-1])
    merged = merge(text(page(old)), text(edited), text(page(new)))
    expected = page(number for number in new if not (number in old and number in deleted))
    assert sorted(filter(None, merged.splitlines())) == sorted(filter(None, expected + mine))
