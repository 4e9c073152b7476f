"""What the host may change while a ladder runs. What never changes is in `terms`."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, replace
from typing import Any

import sqlalchemy as sa

from hearts_ladder.entries import note_change
from hearts_ladder.schema import hosting
from hearts_referee.archive import ArchiveLimits
from hearts_referee.limits import Limits

MEGABYTE = 10**6
_UNPACKED = 5  # times the limit on uploads


@dataclass(frozen=True)
class Settings:
    title: str = "Hearts Arena"
    join_code_hash: str | None = field(default=None, repr=False)
    deadline: float | None = None
    """When submissions close and the final begins, in Unix seconds."""
    final_games: int = 1000
    """At least, for each finalist. With 0 there is no final."""
    target_games: int = 2000
    """The runner rests once every bot has this many."""
    upload_bytes: int = 20 * MEGABYTE
    uploads_an_hour: int = 20
    """For each account."""
    memory_bytes: int = Limits.memory_bytes
    """For each uploaded bot."""
    least_free_bytes: int = 500 * MEGABYTE
    """With less free disk than this, no match starts and no upload is taken."""

    @property
    def joining(self) -> bool:
        return self.join_code_hash is not None

    @property
    def limits(self) -> Limits:
        return Limits(memory_bytes=self.memory_bytes)

    @property
    def archive_limits(self) -> ArchiveLimits:
        most_unpacked = min(_UNPACKED * self.upload_bytes, ArchiveLimits.unpacked_bytes)
        return ArchiveLimits(packed_bytes=self.upload_bytes, unpacked_bytes=most_unpacked)

    def is_closed(self, now: float) -> bool:
        return self.deadline is not None and now >= self.deadline


def is_hosted(connection: sa.Connection) -> bool:
    return connection.scalar(sa.select(hosting.c.id)) is not None


def read_settings(connection: sa.Connection) -> Settings:
    return Settings(**connection.scalar(sa.select(hosting.c.settings)) or {})


def change_settings(connection: sa.Connection, **changes: Any) -> Settings:
    """Also makes the ladder a hosted one, if it was not."""
    settings = replace(read_settings(connection), **changes)
    if is_hosted(connection):
        connection.execute(sa.update(hosting).values(settings=asdict(settings)))
    else:
        connection.execute(sa.insert(hosting).values(id=1, settings=asdict(settings)))
        note_change(connection)
    return settings
