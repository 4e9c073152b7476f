"""A match and its result, as plain values that a worker can use without a database."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from hearts_ladder.schedule import Table
from hearts_ladder.totals import Totals
from hearts_referee.outcome import WHOLE_WIN, Fault


@dataclass(frozen=True, slots=True)
class Match:
    """Some games at one table. Its deals follow from `key`, so no two matches may share one."""

    key: str
    stage: str
    cycle: int | None
    first_game: int
    games: int
    table: Table  # of versions


class Tally(NamedTuple):
    """A version's counts. `games` counts a game once; the rest count every seat that it held."""

    games: int = 0
    seats: int = 0
    wins: int = 0
    hands: int = 0
    points: int = 0
    moons: int = 0
    faults: int = 0

    @property
    def win_rate(self) -> float | None:
        return self.wins / WHOLE_WIN / self.seats if self.seats else None

    @property
    def points_per_hand(self) -> float | None:
        return self.points / self.hands if self.hands else None

    def plus(self, other: Tally, sign: int = 1) -> Tally:
        return Tally(*(mine + sign * theirs for mine, theirs in zip(self, other, strict=True)))


@dataclass(frozen=True)
class Result:
    totals: Totals  # one row
    tallies: dict[int, Tally]  # by version
    records: bytes  # JSON Lines, gzipped
    # The rest is by version, and private to each one's author.
    faults: tuple[tuple[int, Fault], ...] = ()  # the first of each cause
    fault_games: tuple[int, ...] = ()  # for each of those, its game's index in the match
    logs: dict[int, bytes] = field(default_factory=dict)  # the end of its output, if any
    pace: dict[int, float] = field(default_factory=dict)  # seconds a decision
    seconds: float = 0.0  # that the whole match took
