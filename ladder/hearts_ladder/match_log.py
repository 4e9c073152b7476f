"""Matches: written as pending before they run, and given their result exactly once."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from hearts_ladder.database import next_id
from hearts_ladder.entries import note_change
from hearts_ladder.match import Match, Result, Tally
from hearts_ladder.running_totals import add_tallies, add_totals
from hearts_ladder.schema import POSITIONS, MatchState, matches, results
from hearts_ladder.totals import packed, unpacked


def read_matches(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Match]:
    """In the order in which they were written."""
    query = sa.select(*matches.c["key", "stage", "cycle", "first_game", "games", *POSITIONS])
    rows = connection.execute(query.where(*conditions).order_by(matches.c.id))
    return [
        Match(key, stage, cycle, first_game, games, tuple(table))
        for key, stage, cycle, first_game, games, *table in rows
    ]


def add_pending(connection: sa.Connection, new: Sequence[Match]) -> None:
    rows = [
        {
            "id": match_id,
            "key": match.key,
            "stage": match.stage,
            "cycle": match.cycle,
            "first_game": match.first_game,
            "games": match.games,
            "state": MatchState.PENDING,
            **dict(zip(POSITIONS, match.table, strict=True)),
        }
        for match_id, match in enumerate(new, next_id(connection, matches))
    ]
    if rows:
        connection.execute(sa.insert(matches), rows)


def drop_pending(connection: sa.Connection, unwanted: Iterable[Match]) -> None:
    if keys := [{"unwanted": match.key} for match in unwanted]:
        pending = sa.delete(matches).filter_by(state=MatchState.PENDING)
        connection.execute(pending.filter_by(key=sa.bindparam("unwanted")), keys)


def finish(connection: sa.Connection, match: Match, result: Result, now: float) -> bool:
    """Keeps and counts a result. False, with nothing changed, if the match is not pending."""
    match_id = connection.scalar(
        sa.select(matches.c.id).filter_by(key=match.key, state=MatchState.PENDING)
    )
    if match_id is None:
        return False
    connection.execute(
        sa.update(matches).filter_by(id=match_id),
        {"state": MatchState.FINISHED, "finished_at": now},
    )
    connection.execute(
        sa.insert(results),
        {
            "match_id": match_id,
            "totals": packed(result.totals),
            "tallies": {version: tally._asdict() for version, tally in result.tallies.items()},
            "records": result.records,
        },
    )
    add_totals(connection, match.stage, result.totals)
    add_tallies(connection, match.stage, result.tallies)
    note_change(connection)
    return True


def void(connection: sa.Connection, match_id: int) -> bool:
    """Takes a result out of every count, and keeps its records. False unless it was finished."""
    query = sa.select(matches.c.stage, results.c.totals, results.c.tallies)
    finished = matches.c.id == match_id, matches.c.state == MatchState.FINISHED
    row = connection.execute(query.join_from(matches, results).where(*finished)).first()
    if row is None:
        return False
    connection.execute(sa.update(matches).where(*finished).values(state=MatchState.VOID))
    tallies = {int(version): Tally(**tally) for version, tally in row.tallies.items()}
    add_totals(connection, row.stage, unpacked(row.totals)[0], sign=-1)
    add_tallies(connection, row.stage, tallies, sign=-1)
    note_change(connection)
    return True
