"""A table of Hearts as one NumPy record, and the compiled moves that change it.

Cards here are one-card sets. What is legal and what it scores is left to `hearts_sdk.rules`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hearts_sdk import rules as rulebook
from hearts_sdk.cards import ALL_CARDS, card_set
from hearts_sdk.rl.bits import number, random_below, size
from hearts_sdk.rl.compiling import inner, kernel
from hearts_sdk.rules import HAND_SIZE, OPENER, PASS_SIZE, SEATS
from hearts_sdk.settings import Direction, Rules
from hearts_sdk.view import View

Array: TypeAlias = NDArray[Any]
Table: TypeAlias = Any  # one record of TABLE

DECK_SIZE = SEATS * HAND_SIZE

# Numba would compile anew for each length of the passing cycle, so a table holds only this hand's
# direction. With the other settings as a record, one compilation serves every variant.
_SETTINGS = [name for name in Rules._fields if name != "passing"]
RULES = np.dtype(
    [(name, "?" if type(getattr(Rules(), name)) is bool else "i8") for name in _SETTINGS],
    align=True,
)
TABLE = np.dtype(
    [
        ("rules", RULES),
        ("luck", "u8", (1,)),  # the state of the generator that deals
        ("hand_number", "i8"),
        ("scores", "i8", (SEATS,)),
        ("peak", "i8"),  # the highest score after any hand so far
        ("direction", "i8"),
        ("hands", "i8", (SEATS,)),
        ("passed", "i8", (SEATS,)),  # by the seat that gave them
        ("taken", "i8", (SEATS,)),
        ("played", "i8"),
        ("trick", "i8"),
        ("led", "i8"),  # the whole suit, or 0
        ("winner", "i8"),  # the seat that is taking the trick so far
        ("turn", "i8"),
        ("legal", "i8"),  # 0 once the hand is over
        ("plays", "i1", (DECK_SIZE,)),  # card numbers, in order
        ("played_by", "i1", (DECK_SIZE,)),
        ("is_passing", "?"),
    ],
    align=True,
)


def rules_record(rules: Rules) -> Array:
    return np.array(tuple(getattr(rules, name) for name in _SETTINGS), RULES)


@inner
def deal(table: Table, direction: int) -> None:
    """Start a hand with fresh cards."""
    deck = table.plays  # free until the first card is played
    for at in range(DECK_SIZE):
        other = random_below(table.luck, at + 1)
        deck[at] = deck[other]
        deck[other] = at
    for seat in range(SEATS):
        table.hands[seat] = table.passed[seat] = table.taken[seat] = 0
    for at in range(DECK_SIZE):
        table.hands[at % SEATS] |= 1 << deck[at]
    table.played = table.trick = table.led = table.turn = table.winner = 0
    table.direction = direction
    table.is_passing = direction != Direction.NONE
    if not table.is_passing:
        _open(table)
    find_legal(table)


@inner
def move(table: Table, card: int) -> None:
    """Play a legal card for the seat in turn, or set it aside as one of its three to pass."""
    table.hands[table.turn] &= ~card
    if table.is_passing:
        _pass(table, card)
    else:
        _play(table, card)
    find_legal(table)


@inner
def find_legal(table: Table) -> None:
    hand = table.hands[table.turn]
    if table.is_passing:
        table.legal = rulebook.passable_cards(table.rules, hand)
    else:
        table.legal = rulebook.legal_cards(table.rules, hand, table.played, table.trick, table.led)


@inner
def _pass(table: Table, card: int) -> None:
    table.passed[table.turn] |= card
    for _ in range(SEATS):
        if size(table.passed[table.turn]) < PASS_SIZE:
            return
        table.turn = (table.turn + 1) % SEATS
    for seat in range(SEATS):
        table.hands[(seat + table.direction) % SEATS] |= table.passed[seat]
    table.is_passing = False
    _open(table)


@inner
def _open(table: Table) -> None:
    for seat in range(SEATS):
        if table.hands[seat] & OPENER:
            table.turn = seat


@inner
def _play(table: Table, card: int) -> None:
    at, seat = size(table.played), table.turn
    table.plays[at], table.played_by[at] = number(card), seat
    if not table.led:
        table.led = rulebook.suit_of(card)
    if rulebook.takes_lead(card, table.trick, table.led):
        table.winner = seat
    table.played |= card
    table.trick |= card
    table.turn = (seat + 1) % SEATS
    if at % SEATS == SEATS - 1:
        table.taken[table.winner] |= table.trick
        table.trick = table.led = 0
        table.turn = table.winner


@inner
def hand_is_over(table: Table) -> bool:
    return bool(table.played == ALL_CARDS)


@inner
def points_of(table: Table, seat: int) -> int:
    """What a seat scores for a hand that is over."""
    moon = False
    for other in range(SEATS):
        moon |= rulebook.shot_the_moon(table.rules, table.taken[other])
    return int(rulebook.hand_points(table.rules, table.taken[seat], moon))


@inner
def settle(table: Table) -> bool:
    """Add a finished hand to the scores, and say whether that ends the game."""
    for seat in range(SEATS):
        table.scores[seat] += points_of(table, seat)
    best, leaders = table.scores[0], 0
    for score in table.scores:
        best, table.peak = min(best, score), max(table.peak, score)
    for score in table.scores:
        leaders += score == best
    return bool(rulebook.game_is_over(table.rules, table.hand_number, table.peak, leaders))


@inner
def received_by(table: Table, seat: int) -> int:
    """The cards that were passed to a seat; none while seats are still choosing."""
    return 0 if table.is_passing else int(table.passed[(seat - table.direction) % SEATS])


def tables_from_views(views: Sequence[View]) -> Array:
    """A table for each view, with the viewer in turn and the other three hands empty."""
    tables = np.zeros(len(views), TABLE)
    if not views:
        return tables
    variants = {rules: rules_record(rules) for rules in {view.rules for view in views}}
    tables["rules"] = [variants[view.rules] for view in views]
    tables["hand_number"] = [view.hand_number for view in views]
    tables["scores"] = [view.scores for view in views]
    tables["direction"] = [view.direction for view in views]
    tables["is_passing"] = [view.is_passing for view in views]
    known = [
        (v.seat, card_set(v.hand), card_set(v.passed), card_set(v.received), len(v.plays))
        for v in views
    ]
    plays = [card.number for view in views for card in view.plays]
    seats = [seat for view in views for seat in view.played_by]
    _replay(tables, *(np.array(part, np.int64) for part in (known, plays, seats)))
    return tables


@kernel
def _replay(tables: Array, known: Array, plays: Array, seats: Array) -> None:
    start = 0
    for index, table in enumerate(tables):
        seat, hand, passed, received, count = known[index]
        for at in range(start, start + count):
            table.turn = seats[at]
            _play(table, 1 << plays[at])
        start += count
        table.passed[(seat - table.direction) % SEATS] = received
        table.passed[seat] = passed
        table.hands[seat] = hand
        table.turn = seat
        find_legal(table)
