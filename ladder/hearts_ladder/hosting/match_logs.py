"""What a version printed in its latest matches, and where it faulted. Private to its owner."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import sqlalchemy as sa

from hearts_ladder.schema import match_logs

KEPT_LOGS = 5  # a version's latest matches with faults, and as many without
MOST_LOG_CHARACTERS = 32_000  # the end of a log is kept


@dataclass(frozen=True)
class FaultNote:
    """The first fault of its cause in a match."""

    game: int
    """From 1, in the match's records."""
    hand: int
    trick: int
    cause: str
    message: str
    position: str
    output: str


@dataclass(frozen=True)
class MatchLog:
    match_id: int
    faults: list[FaultNote]
    output: str


def read_match_logs(connection: sa.Connection, version_id: int) -> list[MatchLog]:
    """Newest first. A match has a log only once it has ended."""
    query = sa.select(match_logs).filter_by(version_id=version_id)
    return [
        MatchLog(row.match_id, [FaultNote(**fault) for fault in row.faults], row.output)
        for row in connection.execute(query.order_by(match_logs.c.match_id.desc()))
    ]


def keep_match_log(
    connection: sa.Connection,
    version_id: int,
    match_id: int,
    faults: Sequence[FaultNote],
    output: str,
) -> None:
    if not faults and not output:
        return
    earlier = read_match_logs(connection, version_id)
    alike = [log.match_id for log in earlier if bool(log.faults) == bool(faults)]
    old = sa.delete(match_logs).where(match_logs.c.match_id.in_(alike[KEPT_LOGS - 1 :]))
    connection.execute(old.filter_by(version_id=version_id))
    connection.execute(
        sa.insert(match_logs).values(
            version_id=version_id,
            match_id=match_id,
            faults=[asdict(fault) for fault in faults],
            output=output[-MOST_LOG_CHARACTERS:],
        )
    )
