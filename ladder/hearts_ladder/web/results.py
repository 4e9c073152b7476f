"""Matches and their games, as the public may see them.

Cards and secrets are only in records, and a match has none until it has ended.
"""

from __future__ import annotations

import gzip
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from hearts_ladder.entries import Version
from hearts_ladder.hosting.refusals import NotFoundError
from hearts_ladder.match import Tally
from hearts_ladder.schema import POSITIONS, MatchState, matches, results
from hearts_referee.boards import SEATINGS, order_at
from hearts_referee.record import Record, parse_record


@dataclass(frozen=True)
class Player:
    """A bot's part in a match. The figures are null until the match has ended."""

    bot: int
    name: str
    version: int
    win_rate: float | None
    points_per_hand: float | None
    moons: int | None
    faults: int | None


@dataclass(frozen=True)
class MatchSummary:
    id: int
    state: MatchState
    stage: str
    games: int
    finished_at: float | None
    players: list[Player]

    @property
    def ranking(self) -> list[Player]:
        """Best first. A house bot that filled several seats is listed once."""
        return sorted(dict.fromkeys(self.players), key=lambda player: -(player.win_rate or 0))


@dataclass(frozen=True)
class Game:
    """Lists are in the order of the match's players. `number` counts from 1."""

    number: int
    board: int
    scores: list[int]
    places: list[int]
    faults: list[str | None]


@dataclass(frozen=True)
class MatchReport(MatchSummary):
    """The deals follow from `secret`. It is null, and `results` empty, until the match ends."""

    secret: str | None
    results: list[Game]


_SUMMARIES = (
    sa.select(*matches.c["id", "state", "stage", "games", "finished_at", *POSITIONS])
    .add_columns(results.c.tallies)
    .outerjoin_from(matches, results)
)
_ONE = _SUMMARIES.where(matches.c.id == sa.bindparam("id"))
_SOME = _SUMMARIES.where(matches.c.id.in_(sa.bindparam("ids"))).order_by(matches.c.id.desc())
_RECORDS = sa.select(results.c.records).where(results.c.match_id == sa.bindparam("id"))
_LATEST = (
    sa.select(matches.c.id)
    .where(matches.c.finished_at.is_not(None), matches.c.id < sa.bindparam("before"))
    .order_by(matches.c.id.desc())
    .limit(sa.bindparam("most"))
)
# Each position has its own index, from which only the last few need be read.
_LATEST_OF = sa.union(
    *(
        _LATEST.where(matches.c[position].in_(sa.bindparam("versions"))).subquery().select()
        for position in POSITIONS
    )
)
LAST_ID = 2**31 - 1


def latest_matches(
    connection: sa.Connection,
    versions: Mapping[int, Version],
    most: int,
    before: int = LAST_ID,
    of: Collection[int] | None = None,
) -> list[MatchSummary]:
    """Matches that have ended, newest first, and only those `of` some versions if given."""
    given = {"before": before, "most": most, "versions": [*(of or ())]}
    ids = sorted(connection.scalars(_LATEST if of is None else _LATEST_OF, given))[-most:]
    return [_summary(row, versions) for row in connection.execute(_SOME, {"ids": ids})]


def read_match(
    connection: sa.Connection, versions: Mapping[int, Version], match_id: int
) -> MatchReport:
    row = connection.execute(_ONE, {"id": match_id}).first()
    if row is None:
        raise NotFoundError("There is no such match.")
    records = read_records(connection, match_id)
    secret = records[1].secret if records else None
    return MatchReport(**vars(_summary(row, versions)), secret=secret, results=_games(records))


def _summary(row: Sequence[Any], versions: Mapping[int, Version]) -> MatchSummary:
    match_id, state, stage, games, finished_at, *table, tallies = row
    players = []
    for version in map(versions.__getitem__, table):
        tally = Tally(**tallies[str(version.id)]) if tallies else None
        figures = (
            (tally.win_rate, tally.points_per_hand, tally.moons, tally.faults)
            if tally
            else (None, None, None, None)
        )
        players.append(Player(version.bot_id, version.name, version.number, *figures))
    return MatchSummary(match_id, MatchState(state), stage, games, finished_at, players)


def packed_records(connection: sa.Connection, match_id: int) -> bytes | None:
    """Gzipped JSON Lines, or None if the match has not ended."""
    packed: bytes | None = connection.scalar(_RECORDS, {"id": match_id})
    return packed


def read_records(connection: sa.Connection, match_id: int) -> dict[int, Record]:
    """By game number, which is the line in the match's record file."""
    return dict(enumerate(map(parse_record, _lines(connection, match_id)), 1))


def read_board(connection: sa.Connection, match_id: int, game: int) -> dict[int, Record]:
    """A game and the others with its deals, by number."""
    lines, first = _lines(connection, match_id), (game - 1) // SEATINGS * SEATINGS
    if game > len(lines):
        raise NotFoundError("There is no such game, or its match has not ended.")
    return dict(enumerate(map(parse_record, lines[first : first + SEATINGS]), first + 1))


def _lines(connection: sa.Connection, match_id: int) -> list[bytes]:
    return gzip.decompress(packed_records(connection, match_id) or b"").splitlines()


def seats_of_players(record: Record) -> list[int]:
    """Where each of the match's four players sat in this game."""
    order = order_at(record.board, record.seating or 0)
    return [order.index(position) for position in range(len(order))]


def _games(records: Mapping[int, Record]) -> list[Game]:
    games = []
    for number, record in records.items():
        seats = seats_of_players(record)
        causes = {fault.seat: fault.cause.value for fault in record.faults}
        scores, places = [record.scores[s] for s in seats], [record.places[s] for s in seats]
        games.append(Game(number, record.board, scores, places, [*map(causes.get, seats)]))
    return games
