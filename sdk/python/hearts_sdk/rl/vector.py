"""Thousands of games of Hearts, stepped together in compiled code."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hearts_sdk.cards import DECK, cards_in
from hearts_sdk.rl.bits import number, random_card
from hearts_sdk.rl.compiling import inner, kernel
from hearts_sdk.rl.features import Features, encode
from hearts_sdk.rl.tables import (
    DECK_SIZE,
    TABLE,
    Array,
    Table,
    deal,
    hand_is_over,
    move,
    points_of,
    rules_record,
    settle,
)
from hearts_sdk.rules import SEATS, pass_direction
from hearts_sdk.settings import STANDARD, Rules


class Step(NamedTuple):
    """What one card did at each of N tables."""

    hand_over: Array
    """Shape (N,): whether it ended a hand. The next hand is then already dealt."""
    game_over: Array
    """Shape (N,): whether it ended a game. The next game has then already begun."""
    points: Array
    """Shape (N, 4): what each seat scored for the hand that ended; otherwise 0."""
    scores: Array
    """Shape (N, 4): the game's scores after the hand that ended; otherwise 0."""

    @property
    def rewards(self) -> Array:
        """Shape (N, 4): the table's mean points less each seat's own."""
        return np.asarray(self.points.mean(axis=1, keepdims=True) - self.points, np.float32)


class VectorEnv:
    """`count` tables that play game after game. Each step takes one card at every table.

    A pass is three steps by the same seat. `rules` is one variant, or several to share out among
    the tables in turn. A seed fixes each table's deals, whatever cards are played.
    """

    tables: Array
    """A `hearts_sdk.rl.tables.TABLE` record for each table. It shows every hand."""

    def __init__(
        self, count: int, rules: Rules | Sequence[Rules] = STANDARD, seed: int | None = None
    ) -> None:
        variants = [rules] if isinstance(rules, Rules) else list(rules)
        if not variants or not all(isinstance(variant, Rules) for variant in variants):
            raise ValueError(f"rules must be a Rules or a list of them, not {rules!r:.80}")
        if count < 1:
            raise ValueError(f"an environment needs at least one table, not {count}")
        self.tables = np.zeros(count, TABLE)
        self.tables["rules"] = np.resize([rules_record(variant) for variant in variants], count)
        hands = range(max(variant.max_hands for variant in variants) + 1)
        self._directions = np.array([[pass_direction(v, hand) for hand in hands] for v in variants])
        self.reset(seed)

    def reset(self, seed: int | None = None) -> None:
        """Begin a new game at every table."""
        luck = np.random.SeedSequence(seed).generate_state(2 * len(self.tables), np.uint64)
        self.tables["luck"][:, 0], self._luck = luck[::2], luck[1:2]
        _deal_next(self.tables, np.ones(len(self.tables), bool), self._directions)

    @property
    def seats(self) -> Array:
        """Shape (N,): the seat in turn."""
        return np.array(self.tables["turn"])

    @property
    def legal(self) -> Array:
        """Shape (N, 52): by card number, whether the seat in turn may choose that card."""
        octets = np.array(self.tables["legal"], "<i8").view(np.uint8).reshape(-1, 8)
        return np.unpackbits(octets, axis=1, count=DECK_SIZE, bitorder="little").view(bool)

    def observe(self) -> Features:
        """What the seat in turn knows at each table, with a row for each legal card."""
        return encode(self.tables)

    def random_cards(self) -> Array:
        """Shape (N,): the number of a legal card at each table, each as likely."""
        return _random_cards(self.tables, self._luck)

    def step(self, cards: ArrayLike) -> Step:
        """Choose a card, by number, at each table. If any is illegal, no table changes."""
        numbers, count = np.asarray(cards), len(self.tables)
        if numbers.shape != (count,) or numbers.dtype.kind not in "iu":
            raise ValueError(
                f"step takes {count} whole card numbers, one for each table, "
                f"and was given {numbers.dtype} of shape {numbers.shape}"
            )
        step = Step(*np.zeros((2, count), bool), *np.zeros((2, count, SEATS), np.int32))
        refused = _step(self.tables, numbers.astype(np.int64), self._directions, *step)
        if refused >= 0:
            card, legal = numbers[refused], cards_in(int(self.tables["legal"][refused]))
            name = f"{card} ({DECK[card]})" if 0 <= card < DECK_SIZE else card
            choices = ", ".join(f"{choice.number} ({choice})" for choice in legal)
            raise ValueError(f"{name} is not legal at table {refused}: choose from {choices}")
        return step

    def deal_next(self, game_over: Array) -> None:
        """Deal again everywhere, for code that has played and settled `tables` by itself."""
        _deal_next(self.tables, game_over, self._directions)


@inner
def _next_hand(table: Table, game_over: bool, directions: Array) -> None:
    if game_over:
        table.hand_number = table.peak = 0
        for seat in range(SEATS):
            table.scores[seat] = 0
    table.hand_number += 1
    deal(table, directions[table.hand_number])


@kernel
def _deal_next(tables: Array, game_over: Array, directions: Array) -> None:
    for index, table in enumerate(tables):
        _next_hand(table, game_over[index], directions[index % len(directions)])


@kernel
def _random_cards(tables: Array, luck: Array) -> Array:
    cards = np.empty(len(tables), np.int64)
    for index, table in enumerate(tables):
        cards[index] = number(random_card(luck, table.legal))
    return cards


@kernel
def _step(
    tables: Array,
    cards: Array,
    directions: Array,
    hand_over: Array,
    game_over: Array,
    points: Array,
    scores: Array,
) -> int:
    """Returns the first table whose card is illegal, or -1."""
    for index, table in enumerate(tables):
        if not (0 <= cards[index] < DECK_SIZE and table.legal >> cards[index] & 1):
            return index
    for index, table in enumerate(tables):
        move(table, 1 << cards[index])
        if hand_is_over(table):
            hand_over[index], game_over[index] = True, settle(table)
            for seat in range(SEATS):
                points[index, seat], scores[index, seat] = (
                    points_of(table, seat),
                    table.scores[seat],
                )
            _next_hand(table, game_over[index], directions[index % len(directions)])
    return -1
