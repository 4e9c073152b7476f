"""The final: after the deadline, a round robin on fresh boards, rated from its own games alone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import ceil, comb

import sqlalchemy as sa

from hearts_ladder.cycles import can_fill_a_table, plan_cycles
from hearts_ladder.entries import Version, unpaused_versions
from hearts_ladder.hosting.matchmaking import LONG_MATCH_GAMES
from hearts_ladder.hosting.notices import Final, write_final
from hearts_ladder.match import Match
from hearts_ladder.schedule import EVERY_TABLE_UP_TO
from hearts_ladder.schema import FINAL_STAGE, MatchState, matches
from hearts_ladder.standings import read_standings
from hearts_ladder.terms import TABLE_GAMES
from hearts_sdk.rules import SEATS


def plan_final(connection: sa.Connection, field: Sequence[Version], games: int) -> list[Match]:
    """The matches still to play for every finalist to have met every other, in `games` or more."""
    others, seats = len(field) - 1, SEATS - 1
    is_small = len(field) <= EVERY_TABLE_UP_TO
    tables = max(1, comb(others, seats)) if is_small else ceil(others / seats)  # a bot, a cycle
    cycles = ceil(games / tables / LONG_MATCH_GAMES)
    table_games = ceil(games / tables / cycles / TABLE_GAMES) * TABLE_GAMES
    return plan_cycles(connection, cycles, table_games, FINAL_STAGE, field)


def final_so_far(connection: sa.Connection) -> Final:
    counted = sa.select(matches.c.state, sa.func.count()).filter_by(stage=FINAL_STAGE)
    counts = {row[0]: row[1] for row in connection.execute(counted.group_by("state"))}
    played = counts.get(MatchState.FINISHED, 0)
    left = counts.get(MatchState.PENDING, 0) + counts.get(MatchState.SET_ASIDE, 0)
    standings = read_standings(connection, FINAL_STAGE, unpaused_versions(connection))
    return Final(False, played + left, played, standings.as_public_json())


def advance_final(connection: sa.Connection, games: int) -> list[Match]:
    """Begins the final, or plans it again after any change, or freezes it once all is played."""
    field = unpaused_versions(connection)
    is_playable = can_fill_a_table(field)
    left = plan_final(connection, field, games) if is_playable else []
    final = final_so_far(connection)
    write_final(connection, replace(final, frozen=is_playable and not left))
    return left
