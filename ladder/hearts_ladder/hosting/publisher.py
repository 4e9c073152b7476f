"""Keeps the notices fresh, at a small share of the runner's time however large the ladder."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from hearts_ladder.database import Database
from hearts_ladder.entries import count_changes
from hearts_ladder.hosting import notices
from hearts_ladder.hosting.final import final_so_far
from hearts_ladder.standings import read_standings

_MOST_SECONDS = 5.0  # between fits, which otherwise take at most a tenth of the time


@dataclass
class Publisher:
    database: Database
    clock: Callable[[], float]
    status: notices.Status = field(default_factory=notices.Status, init=False)
    _changes: int = field(default=-1, init=False)
    _next_fit: float = field(default=0.0, init=False)

    def announce(self, status: notices.Status) -> None:
        """Writes the status if it is news, or else now and then as a sign of life."""
        now = self.clock()
        is_due = abs(now - self.status.at) >= notices.HEARTBEAT_SECONDS
        if is_due or replace(status, at=self.status.at) != self.status:
            with self.database.writing() as connection:
                notices.write_status(connection, replace(status, at=now))
            self.status = replace(status, at=now)

    def refit(self, *, at_once: bool = False) -> None:
        began = self.clock()
        if 0 < self._next_fit - began <= _MOST_SECONDS and not at_once:
            return
        with self.database.reading() as connection:
            if (changes := count_changes(connection)) == self._changes:
                return
            standings, final = read_standings(connection), notices.read_final(connection)
            final = final_so_far(connection) if final and not final.frozen else None
        with self.database.writing() as connection:
            notices.publish_standings(connection, standings, changes, began)
            if final and notices.read_final(connection):  # the host may have called it off
                notices.write_final(connection, final)
        self._changes, ended = changes, self.clock()
        self._next_fit = ended + min(9 * (ended - began), _MOST_SECONDS)
