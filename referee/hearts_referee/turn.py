"""Turns of recorded games: many at once as arrays, or each with the view that its bot was sent."""

from __future__ import annotations

from dataclasses import dataclass

from hearts_referee import wire
from hearts_referee.deal import Array
from hearts_referee.tables import Tables
from hearts_sdk import Card, View
from hearts_sdk.cards import cards_in
from hearts_sdk.rules import PASS_SIZE


@dataclass(frozen=True)
class Turn:
    """A seat's turn to pass or play. Hands and tricks count from 1, and trick 0 is the pass."""

    hand: int
    trick: int
    seat: int
    view: View
    row: Array
    """The view as it is sent."""
    move: tuple[Card, ...]

    @property
    def forced(self) -> bool:
        """A bot is not asked if there is only one legal answer."""
        return len(self.view.legal) == len(self.move)

    def allows(self, move: tuple[Card, ...]) -> bool:
        return len(move) == (1 if self.trick else PASS_SIZE) and {*move} <= {*self.view.legal}


@dataclass(frozen=True)
class Step:
    """The next turn in each of these slots, just before its move is made."""

    tables: Tables
    slots: Array
    seats: Array
    legal: Array
    moves: Array

    def only(self, chosen: Array) -> Step:
        columns = self.slots, self.seats, self.legal, self.moves
        return Step(self.tables, *(column[chosen] for column in columns))

    def turns(self) -> dict[int, Turn]:
        """By slot."""
        rows = self.tables.views(self.slots, self.seats, self.legal)
        turns = {}
        for index, view in enumerate(wire.read(rows, self.tables.rules)):
            turns[int(self.slots[index])] = Turn(
                hand=view.hand_number,
                trick=0 if view.is_passing else view.trick_number,
                seat=view.seat,
                view=view,
                row=rows[index : index + 1],
                move=cards_in(int(self.moves[index])),
            )
        return turns
