"""PostgreSQL as a target. What keeps members from each other's streams is in the schema, not here."""

from __future__ import annotations

from collections.abc import Sequence

from afterword.home import Home
from afterword.store import replica
from afterword.store.database import as_json
from afterword.store.ledger import Event, Stream
from afterword.store.sync import Target
from afterword.sync import connect, team_index
from afterword.sync.connect import Connection, Refusal
from afterword.sync.transport import BATCH, NotOurs, SetAside, StreamOffer, printable

_READ_ONLY = ("42501", "25006")


class Server:
    def __init__(self, home: Home, connection: Connection, target: Target, *, migrate: bool) -> None:
        self.problems: list[str] = []
        self._home, self._connection, self._personal = home, connection, target.personal
        if migrate:
            connect.migrate(connection)
        self._is_set_up = migrate or bool(connect.version(connection))
        self._audience = str(connect.value(connection, "SELECT session_user")) if target.personal else ""
        self._numbers: dict[tuple[str, Stream], int] = {}
        self._shelves: set[str] = set()

    def offers(self, shelves: Sequence[str]) -> list[StreamOffer]:
        self._shelves.update(shelves)
        sql = """SELECT number, shelf, replica, visibility, project, author, owner, position, hash
            FROM afterword.streams WHERE audience = %s AND shelf = ANY (%s) ORDER BY number"""
        rows = self._connection.execute(sql, [self._audience, list(shelves)]).fetchall() if self._is_set_up else []
        offers = []
        for number, shelf, *stream, author, owner, position, last in rows:
            offers.append(StreamOffer(shelf, Stream(*stream), team_index.signed(author, owner), position, last))
            self._numbers[shelf, Stream(*stream)] = number
        return offers

    def read(self, offer: StreamOffer, after: int) -> list[Event]:
        sql = f"{team_index.EVENTS} WHERE stream = %s AND e.position > %s AND e.position <= %s ORDER BY e.position"
        number, through = self._numbers[offer.shelf, offer.stream], min(offer.position, after + BATCH)
        return [Event._make(row[3:]) for row in self._connection.execute(sql, [number, after, through])]

    def erased(self, subjects: set[str]) -> set[str]:
        sql = """SELECT subject FROM afterword.events
            WHERE subject = ANY (%s) AND type IN ('erased', 'redacted') AND audience = %s"""
        return {subject for (subject,) in self._connection.execute(sql, [list(subjects), self._audience])}

    def write(self, shelf: str, author: str, events: list[Event]) -> None:
        batch = as_json([event._asdict() | {"words": team_index.words_of(event)} for event in events])
        try:
            self._connection.execute(
                "SELECT afterword.append(%s, %s, %s, %s, %s, %s, %s::jsonb)",
                [self._personal, shelf, *events[0].stream, author, batch],
            )
        except Refusal as error:
            if error.sqlstate in _READ_ONLY:
                raise SetAside("this role may only read, so what you share waits here") from None
            if error.sqlstate in ("AW001", "AW002"):
                raise (NotOurs if error.sqlstate == "AW001" else SetAside)(error.diag.message_primary) from None
            raise

    def other_shelves(self) -> list[str]:
        sql = (
            "SELECT DISTINCT shelf FROM afterword.streams WHERE audience = %s AND shelf <> ALL (%s) ORDER BY 1 LIMIT 5"
        )
        rows = self._connection.execute(sql, [self._audience, ["", *self._shelves]])
        return [printable(shelf, 200) for (shelf,) in rows]

    def finish(self, target: int) -> None:
        if not self._personal:
            team_index.add_vectors(self._home, self._connection, replica.own(self._home.db))
