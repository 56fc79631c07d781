"""Where this branch or worktree was left."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from pathlib import PurePosixPath

from afterword import projects
from afterword.projects import Checkout
from afterword.records import Conversation, Digest
from afterword.session.block import Offer
from afterword.session.earlier import digest_of, fate_of, subject_of
from afterword.session.scene import Scene
from afterword.session.withheld import without_retired
from afterword.store import archive, digests
from afterword.store.database import Database
from afterword.text import sizes
from afterword.text.references import TRUNKS
from afterword.text.sizes import one_line
from afterword.times import day

# With the block's own lines, this is about 150 as a host counts them.
_MOST_TOKENS = 137
_RECENT = 20
_FRESH, _ABANDONED = timedelta(days=7), timedelta(days=30)


def last_here(db: Database, project: str, checkout: Checkout, other_than: str) -> tuple[Conversation, Digest] | None:
    """The branch's last conversation, else this checkout's. One that only committed or said hello is passed over."""
    branch = checkout.branch
    older = digests.led_to(db, project, ("branch", branch), 4) if branch else {}
    found = {
        one.number: one
        for one in (*archive.attended(db, project, _RECENT), *archive.conversations_by_number(db, [*older]))
    }
    recent = [one for one in found.values() if one.id != other_than and not one.scripted and not one.subagent]
    recent.sort(key=lambda one: str(one.updated or ""), reverse=True)
    folders = {folder: _is_in(folder, checkout) for folder in {one.entered or one.folder for one in recent}}
    here = [one for one in recent if folders[one.entered or one.folder]]
    on_branch = [
        one for one in recent if branch and (one.number in older or archive.last_branch(db, one.number) == branch)
    ]
    # Every clone has a main branch, and the same name there means no common work.
    both = [one for one in on_branch if one in here] if branch in TRUNKS else []
    tried = [(one, digest_of(db, one)) for one in (both or on_branch or here)[:3]]
    told = [(one, digest) for one, digest in tried if digest.asked or digest.outcome]
    return next((pair for pair in told if _is_of_substance(pair[1])), next(iter(told), None))


def last_of_each_branch(db: Database, project: str, limit: int) -> list[Conversation]:
    """The latest first."""
    found: dict[str | None, Conversation] = {}
    for one in archive.attended(db, project, _RECENT * limit):
        if len(found) < limit and (digest := digest_of(db, one)).branch not in found and _is_of_substance(digest):
            found[digest.branch] = one
    return [*found.values()]


def _is_of_substance(digest: Digest) -> bool:
    return bool(digest.files or digest.open or len(digest.outcome) >= 80)


def _is_in(folder: str | None, checkout: Checkout) -> bool:
    if folder is None:
        return not checkout.is_linked
    root = projects.checkout_of(folder).root
    return root == checkout.root or (checkout.branch is None and root.is_relative_to(checkout.root))


def offers(scene: Scene, conversation: Conversation, digest: Digest) -> Iterator[Offer]:
    digest = without_retired(scene.home, conversation, digest)
    if not (digest.title or digest.files or digest.open or len(digest.outcome) >= 30):
        return
    # Long after work on the main branch was finished, the next conversation is seldom about it.
    age = scene.now - (conversation.updated or scene.now)
    is_past = digest.branch in (None, *TRUNKS) and age > (_ABANDONED if digest.open else _FRESH)
    digest = replace(digest, open=()) if is_past else digest
    is_here = digest.branch == projects.checkout_of(scene.moment.folder).branch
    place = "" if not digest.branch else " on this branch" if is_here else f" on {one_line(digest.branch, 40)}"
    heading = (
        f"[{archive.shortest_name(scene.db, conversation.id)}] Last conversation{place} ({day(conversation.updated)})"
    )
    # The title has said it.
    still = [one if digest.title[1:30] not in one else "Not finished." for one in digest.open]
    names = ", ".join(dict.fromkeys(PurePosixPath(file).name for file in digest.files[:5]))
    has_room = len(digest.outcome) <= 150 and names not in digest.outcome
    done = f"{digest.outcome} Changed: {names}.".strip() if has_room else digest.outcome
    fate = fate_of(scene.db, conversation)
    for room in range(150 if is_past else 420, 0, -30):
        still_open = f" Open: {one_line(' '.join(still), max(room // 2, 60))}" if digest.open else ""
        outcome = one_line(done, max(room - len(still_open), 40))
        title = one_line(digest.title, max(room // 2, 30)).rstrip(".")
        title = f' "{title}".' if title and title[:30] not in done else ""
        text = f"{heading}:{title} {outcome}".rstrip() + still_open + fate
        if sizes.tokens(text) <= _MOST_TOKENS:
            break
    subject = subject_of(conversation, briefly=is_past)
    yield Offer(subject, text, "where this branch or worktree was left", origin=conversation.id)
