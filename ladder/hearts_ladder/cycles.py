"""Works out which matches a ladder still lacks, and writes them as pending."""

from __future__ import annotations

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import sqlalchemy as sa

from hearts_ladder.entries import HOUSE_SOURCE, Version, unpaused_versions
from hearts_ladder.match import Match
from hearts_ladder.match_log import add_pending, drop_pending, read_matches
from hearts_ladder.schedule import Table, missing_tables
from hearts_ladder.schema import MAIN_STAGE, MatchState, matches
from hearts_referee.errors import InputError
from hearts_sdk.rules import SEATS

# A long table is split into matches, so that it can use several workers and an interruption loses
# little. Matches grow, as each starts sixteen processes. Both are whole rounds of the six orders.
FIRST_MATCH_GAMES = 480
MOST_MATCH_GAMES = 960
MOST_PENDING = 200_000  # matches in one run


def can_fill_a_table(field: Sequence[Version]) -> bool:
    has_filler = any(version.source == HOUSE_SOURCE for version in field)
    return len(field) >= (2 if has_filler else SEATS)


def plan_cycles(
    connection: sa.Connection,
    cycles: int,
    table_games: int,
    stage: str = MAIN_STAGE,
    entrants: Sequence[Version] | None = None,
) -> list[Match]:
    """The matches to play, in order, for each table of `cycles` cycles to have `table_games`.

    Tables planned before are kept while all their bots still play, so that an interrupted ladder
    ends as an uninterrupted one would.
    """
    active = unpaused_versions(connection) if entrants is None else entrants
    field = [version.id for version in active]
    filler = next((version.id for version in active if version.source == HOUSE_SOURCE), None)
    in_cycles = matches.c.stage == stage, matches.c.cycle.is_not(None)
    # Each run gives another chance to the matches that were set aside.
    set_aside = sa.update(matches).where(*in_cycles, matches.c.state == MatchState.SET_ASIDE)
    connection.execute(set_aside.values(state=MatchState.PENDING))
    pending = set(read_matches(connection, *in_cycles, matches.c.state == MatchState.PENDING))

    wanted: list[Match] = []
    earlier: Counter[int] = Counter()
    for cycle in range(cycles):
        played: dict[Table, list[Match]] = defaultdict(list)
        tables: dict[Table, None] = {}
        for match in read_matches(connection, matches.c.stage == stage, matches.c.cycle == cycle):
            if match not in pending:
                played[match.table].append(match)
            if match not in pending or _is_playable(match.table, field):
                tables[match.table] = None
        new = missing_tables(field, tables, cycle=cycle, earlier=earlier, filler=filler)
        earlier.update(itertools.chain(*tables, *new))

        lacking = [
            _lacking(stage, cycle, table, played[table], table_games)
            for table in [*tables, *new]
            if _is_playable(table, field)
        ]
        for turn in itertools.zip_longest(*lacking):
            wanted += filter(None, turn)
            if len(wanted) > MOST_PENDING:
                raise InputError(
                    f"That is more than {MOST_PENDING:,} matches at once. "
                    "Ask for fewer cycles or games now, and for more later."
                )

    drop_pending(connection, pending.difference(wanted))
    add_pending(connection, [match for match in wanted if match not in pending])
    return wanted


def _is_playable(table: Table, field: Sequence[int]) -> bool:
    """Whether its bots all still play, and copies fill it only if the field is short."""
    return len(set(table).intersection(field)) == len(set(table)) == min(len(field), SEATS)


def _lacking(
    stage: str, cycle: int, table: Table, played: Sequence[Match], table_games: int
) -> Iterator[Match]:
    """Matches for the gaps in a table's games."""
    ends = {match.first_game: match.first_game + match.games for match in played}
    first = 0
    while first < table_games:
        if first in ends:
            first = ends[first]
            continue
        size = min(max(first, FIRST_MATCH_GAMES), MOST_MATCH_GAMES)
        end = min(first + size, table_games, *(start for start in ends if start > first))
        key = f"{stage}/{cycle}/{'-'.join(map(str, table))}/{first}"
        yield Match(key, stage, cycle, first, end - first, table)
        first = end
