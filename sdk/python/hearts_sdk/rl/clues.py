"""What the cards played so far give away about each seat's hand."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np

from hearts_sdk import rules as rulebook
from hearts_sdk.cards import ALL_CARDS, ALL_CLUBS
from hearts_sdk.rl.bits import above, below, size
from hearts_sdk.rl.compiling import inner
from hearts_sdk.rl.tables import Table
from hearts_sdk.rules import HAND_SIZE, PENALTY_CARDS, QUEEN, SEATS

SUITS = 4

Clues: TypeAlias = Any  # four records of CLUES, clockwise from the seat in turn
CLUES = np.dtype(
    [
        ("shown", "i8"),  # the cards that it has played; the next three are among them
        ("leads", "i8"),
        ("discards", "i8"),
        ("overtakes", "i8"),
        ("voids", "i8"),  # the whole suits that it failed to follow
        ("known", "i8"),  # cards that we passed to it and it still holds
        ("unlikely", "i8"),  # cards that a player who always ducks would have played by now
        ("surprises", "i8"),  # unlikely cards that it went on to play
        ("greed", "i8"),  # how often it overtook a trick that held points
        ("share", "f8", (SUITS,)),  # the rough chance that it holds a given hidden card of a suit
    ]
)


@inner
def unseen_cards(table: Table) -> int:
    """The cards that are neither played nor held by the seat in turn."""
    return int(ALL_CARDS & ~table.played & ~table.hands[table.turn])


@inner
def hidden_cards(table: Table) -> int:
    """The unseen cards whose holder is unknown."""
    return int(unseen_cards(table) & ~table.passed[table.turn])


@inner
def read_clues(table: Table, clues: Clues) -> None:
    for seat in clues:
        seat.shown = seat.leads = seat.discards = seat.overtakes = seat.voids = 0
        seat.known = seat.unlikely = seat.surprises = seat.greed = 0
    _read_plays(table, clues)
    clues[table.direction % SEATS].known = table.passed[table.turn] & ~table.played
    for suit in range(SUITS):
        total = 1e-9
        for offset in range(1, SEATS):
            seat = clues[offset]
            room = HAND_SIZE - size(seat.shown | seat.known)
            seat.share[suit] = 0 if seat.voids & ALL_CLUBS << suit else room
            total += seat.share[suit]
        for offset in range(1, SEATS):
            clues[offset].share[suit] /= total


@inner
def chance_of_none(seat: Any, suit: int, cards: int, hidden: int) -> float:
    """The rough chance that a seat holds none of some cards of one suit."""
    if cards & seat.known:
        return 0.0
    return float((1.0 - seat.share[suit]) ** size(cards & hidden))


@inner
def _read_plays(table: Table, clues: Clues) -> None:
    led = winning = trick = 0
    for at in range(size(table.played)):
        card, seat = 1 << table.plays[at], clues[(table.played_by[at] - table.turn) % SEATS]
        suit = rulebook.suit_of(card)
        seat.shown |= card
        seat.surprises |= card & seat.unlikely
        unlikely = 0
        if at % SEATS == 0:
            led, winning, trick = suit, card, 0
            seat.leads |= card
        elif suit != led:
            seat.voids |= led
            seat.discards |= card
            unlikely = suit & above(card) | QUEEN
        elif card < winning:
            unlikely = suit & below(winning) & (above(card) | QUEEN)
        else:
            unlikely = suit & below(winning)
            winning = card
            seat.overtakes |= card
            seat.greed += trick & PENALTY_CARDS != 0
        if at >= SEATS and card != QUEEN:  # the first trick is safe, so it tells little
            seat.unlikely |= unlikely
        trick |= card
