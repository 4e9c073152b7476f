"""How a game went."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from math import inf

from hearts_referee.boards import SEATINGS, order_at
from hearts_sdk import rules as rulebook

# Wins are counted in twelfths, which any draw divides evenly. Sums are then exact, and do not
# depend on the order in which games finish.
WHOLE_WIN = 12


class Cause(StrEnum):
    ILLEGAL = "illegal"
    ERROR = "error"
    TIMEOUT = "timeout"
    CRASH = "crash"
    MEMORY = "memory"
    START = "start"


@dataclass(frozen=True)
class Failure:
    """Why a bot gave no usable answer."""

    cause: Cause
    message: str
    """Completes a sentence that starts with the bot's name."""
    output: str = ""
    """Its traceback or the end of its log. Private to its author, so never in a record."""
    forfeit: bool = False
    """The decision was not asked, because of earlier failures."""


@dataclass(frozen=True)
class Fault:
    """A failure, and the decision at which a substitute took over."""

    seat: int
    hand: int
    """From 1."""
    trick: int
    """From 1; 0 for the pass."""
    position: str
    """What the bot could see, in words."""
    failure: Failure


@dataclass(frozen=True, slots=True)
class Outcome:
    """A finished game. Sequences are by seat."""

    board: int
    seating: int
    hands: int
    scores: tuple[int, ...]
    moons: tuple[int, ...]
    places: tuple[int, ...]
    winners: tuple[int, ...]
    """The seats that share first place."""
    faults: tuple[Fault, ...]
    record: str | None
    """Its line of a record file, without the newline, if that was asked for."""

    @property
    def order(self) -> tuple[int, ...]:
        """By seat, which of the match's four bots sat there."""
        return order_at(self.board, self.seating)

    @property
    def index(self) -> int:
        """Its place among the match's games, from 0."""
        return self.board * SEATINGS + self.seating

    def share_of_win(self, seat: int) -> int:
        """Out of `WHOLE_WIN`."""
        return WHOLE_WIN // len(self.winners) if seat in self.winners else 0

    def without_details(self) -> Outcome:
        """The same result, small enough to keep thousands of."""
        return replace(self, faults=(), record=None) if self.faults or self.record else self


def name_moment(hand: int, trick: int) -> str:
    return f"hand {hand}, {f'trick {trick}' if trick else 'the pass'}"


def rank(scores: Sequence[int], offenders: Collection[int]) -> tuple[tuple[int, ...], ...]:
    """A game's places and winners. Offenders are last whatever they scored: a fault never pays."""
    places = rulebook.places([inf if s in offenders else score for s, score in enumerate(scores)])
    places = tuple(len(scores) if s in offenders else place for s, place in enumerate(places))
    return places, tuple(seat for seat, place in enumerate(places) if place == 1)
