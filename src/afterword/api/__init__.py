"""The public library. Each part adds one capability's methods.

A part imports its capability inside the method, so that a command or a hook loads only what it uses.
"""

from __future__ import annotations

from afterword.api.conversations import Conversations
from afterword.api.guards import Guards
from afterword.api.hosts import Hosts
from afterword.api.items import Items
from afterword.api.judgement import Judgement
from afterword.api.knowledge import Knowledge
from afterword.api.learn import Learning
from afterword.api.maintenance import Maintenance
from afterword.api.memories import Memories
from afterword.api.moments import Moments
from afterword.api.privacy import Privacy
from afterword.api.search import Search
from afterword.api.sync import Sharing
from afterword.api.transfer import Transfer
from afterword.api.upkeep import Upkeep
from afterword.api.wiki import WikiPages


class Afterword(
    Memories,
    Search,
    Learning,
    Upkeep,
    Moments,
    Items,
    Guards,
    Knowledge,
    WikiPages,
    Judgement,
    Sharing,
    Transfer,
    Hosts,
    Conversations,
    Privacy,
    Maintenance,
):
    """Long-term memory in `home`: by default `AFTERWORD_HOME`, else `~/.afterword`.

    Use it as a context manager, and from one thread at a time. `project` is a folder, by default the current one, or the
    name of a known project. Bad arguments raise `BadInput`, and other failures `AfterwordError`.
    """
