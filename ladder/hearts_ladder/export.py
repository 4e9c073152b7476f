"""A ladder's games, as a record file."""

from __future__ import annotations

import gzip
from collections.abc import Iterator

import sqlalchemy as sa

from hearts_ladder.database import Database
from hearts_ladder.schema import MatchState, matches, results

_MATCHES_AT_ONCE = 32


def records(database: Database, stage: str | None = None) -> Iterator[bytes]:
    """Each finished match's JSON Lines, in the order in which matches were planned.

    Each few are read in a transaction of their own, so a slow reader holds nothing open.
    """
    state = sa.select(matches.c.state).filter_by(id=results.c.match_id)
    if stage:
        state = state.filter_by(stage=stage)
    query = (
        sa.select(results.c.match_id, results.c.records)
        .where(state.scalar_subquery() == MatchState.FINISHED)
        .order_by(results.c.match_id)
        .limit(_MATCHES_AT_ONCE)
    )
    last = 0
    while True:
        with database.reading() as connection:
            rows = connection.execute(query.where(results.c.match_id > last)).all()
        if not rows:
            return
        for row in rows:
            yield gzip.decompress(row.records)
        last = rows[-1].match_id
