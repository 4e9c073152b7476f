"""The one encoding of a position as numbers, for training and for play.

A position is a row that describes the table and then each suit, and a further row for each card
that could be chosen. Seats are counted clockwise from the one in turn, and cards are mostly ranked
among those still in play, so that what a network learns of one suit or trick carries to the rest.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from hearts_sdk import rules as rulebook
from hearts_sdk.cards import ACE_OF_SPADES, ALL_CLUBS, ALL_HEARTS, ALL_SPADES, KING_OF_SPADES, Card
from hearts_sdk.rl.bits import above, below, highest, lowest, number, size
from hearts_sdk.rl.clues import (
    CLUES,
    SUITS,
    Clues,
    chance_of_none,
    hidden_cards,
    read_clues,
    unseen_cards,
)
from hearts_sdk.rl.compiling import inner, kernel
from hearts_sdk.rl.standing import chance_ahead, hands_left
from hearts_sdk.rl.tables import DECK_SIZE, Array, Table, received_by
from hearts_sdk.rules import ABOVE_QUEEN, JACK, PENALTY_CARDS, QUEEN, SEATS
from hearts_sdk.settings import Moon, QueenForced

ENCODING = 1
"""Changes whenever a feature does, since weights fit only the encoding they were trained on."""
TABLE_FEATURES, SUIT_FEATURES, CARD_FEATURES = 128, 80, 40
FLAT_FEATURES = TABLE_FEATURES + SUITS * SUIT_FEATURES + DECK_SIZE * CARD_FEATURES
FEATURE_LIMIT = 5.0

_KING, _ACE = KING_OF_SPADES.bit, ACE_OF_SPADES.bit
_HIGH, _LOW = above(Card("TS").bit), below(Card("8C").bit)


class Features(NamedTuple):
    """N positions that offer M cards in all. Every feature is a float32 within ±FEATURE_LIMIT."""

    tables: Array
    """Shape (N, TABLE_FEATURES)."""
    suits: Array
    """Shape (N, 4, SUIT_FEATURES), in the order C D H S."""
    cards: Array
    """Shape (M, CARD_FEATURES), by position and then by card number."""
    positions: Array
    """Shape (M,): the position that each row of `cards` belongs to."""
    numbers: Array
    """Shape (M,): its card number."""

    def flat(self) -> Array:
        """Shape (N, FLAT_FEATURES): table, suits, then all 52 cards, with zeros if not offered."""
        count = len(self.tables)
        cards = np.zeros((count, DECK_SIZE, CARD_FEATURES), np.float32)
        cards[self.positions, self.numbers] = self.cards
        suits = self.suits.reshape(count, SUITS * SUIT_FEATURES)
        return np.hstack([self.tables, suits, cards.reshape(count, DECK_SIZE * CARD_FEATURES)])


def encode(tables: Array, choices: Array | None = None) -> Features:
    """What the seat in turn knows at each table.

    `choices` holds a card set for each table, to describe other cards than all the legal ones.
    """
    choices = np.array(tables["legal"] if choices is None else choices, np.int64)
    if choices.shape != tables.shape or (choices >> DECK_SIZE).any():
        raise ValueError(f"choices must hold a card set for each of the {len(tables)} tables")
    rows = int(np.bitwise_count(choices).sum())
    features = Features(
        np.zeros((len(tables), TABLE_FEATURES), np.float32),
        np.zeros((len(tables), SUITS, SUIT_FEATURES), np.float32),
        np.zeros((rows, CARD_FEATURES), np.float32),
        np.empty(rows, np.int64),
        np.empty(rows, np.int64),
    )
    _encode(np.ascontiguousarray(tables), choices, np.zeros(SEATS, CLUES), *features)
    return features


@kernel
def _encode(
    tables: Array,
    choices: Array,
    clues: Clues,
    table_rows: Array,
    suit_rows: Array,
    card_rows: Array,
    positions: Array,
    numbers: Array,
) -> None:
    row = 0
    for index, table in enumerate(tables):
        read_clues(table, clues)
        out = table_rows[index]
        at = _describe_trick(table, out, 0)
        at = _describe_seats(table, clues, out, at)
        at = _describe_game(table, out, at)
        assert at <= TABLE_FEATURES
        for suit in range(SUITS):
            at = _describe_suit(table, clues, suit, suit_rows[index, suit])
            assert at <= SUIT_FEATURES
        cards = choices[index]
        while cards:
            card = lowest(cards)
            cards ^= card
            at = _describe_card(table, clues, card, card_rows[row])
            assert at <= CARD_FEATURES
            positions[row], numbers[row] = index, number(card)
            row += 1


@inner
def put(out: Array, at: int, values: Any) -> int:
    """Write a tuple of one type into a row, and return where the next goes."""
    for value in values:
        out[at] = value
        at += 1
    return at


@inner
def _one_of(out: Array, at: int, which: int, count: int) -> int:
    if 0 <= which < count:
        out[at + which] = 1
    return at + count


@inner
def _height(card: int) -> float:
    """The rank of a one-card set, from 1/13 to 1; 0 for no card."""
    return (number(card) // SUITS + 1) / 13 if card else 0.0


@inner
def _describe_trick(table: Table, out: Array, at: int) -> int:
    me, trick = table.turn, table.trick
    hand, unseen, passed = table.hands[me], unseen_cards(table), table.passed[me]
    done = size(table.played) // SEATS
    at = _one_of(out, at, size(passed) if table.is_passing else -1, 3)
    at = _one_of(out, at, -1 if table.is_passing else size(trick), SEATS)
    at = _one_of(out, at, table.direction % SEATS, SEATS)
    at = _one_of(out, at, (table.winner - me) % SEATS - 1 if trick else -1, SEATS - 1)
    at = put(out, at, (done == 0, done < 3, done < 6, done < 9, done < 11))
    broken = rulebook.hearts_are_broken(table.rules, table.played)
    at = put(out, at, (broken, trick & PENALTY_CARDS != 0, trick != 0 and not hand & table.led))
    winning = _height(highest(trick & table.led))
    at = put(out, at, (done / 6, size(trick & ALL_HEARTS) / 2, winning))
    for card in (QUEEN, _KING, _ACE, JACK if table.rules.jack_of_diamonds else 0):
        at = put(out, at, (hand & card != 0, unseen & card != 0, trick & card != 0))
        at = put(out, at, (passed & unseen & card != 0,))
    guards = size(hand & ALL_SPADES & below(QUEEN)) if (hand | unseen) & QUEEN else 0
    at = put(out, at, (guards > 0, guards > 1, guards > 2, guards > 3))
    return put(out, at, (received_by(table, me) & QUEEN != 0,))


@inner
def _describe_seats(table: Table, clues: Clues, out: Array, at: int) -> int:
    scored = table.played & ~table.trick & PENALTY_CARDS
    hidden = hidden_cards(table)
    for offset in range(SEATS):
        taken, seat = table.taken[(table.turn + offset) % SEATS], clues[offset]
        alone = scored != 0 and taken & scored == scored and table.rules.moon != Moon.OFF
        hearts = size(taken & ALL_HEARTS) / 5
        at = put(out, at, (taken == 0, taken & PENALTY_CARDS != 0, taken & QUEEN != 0, alone))
        at = put(out, at, (hearts, hearts * alone, size(taken) / 20))
        if offset:
            queen = 1.0 - chance_of_none(seat, SUITS - 1, QUEEN, hidden)
            doubt = queen * (seat.unlikely & QUEEN != 0)
            at = put(out, at, (queen, doubt, size(seat.surprises) / 3, seat.greed / 3))
            high, low = size(seat.leads & _HIGH), size(seat.discards & _LOW)
            at = put(out, at, (high / 3, low / 3))
    return put(out, at, (scored == 0,))


@inner
def _describe_game(table: Table, out: Array, at: int) -> int:
    rules, hands = table.rules, hands_left(table, table.hand_number - 1)
    at = put(out, at, (1 / hands, 1 / hands**0.5))
    for offset in range(SEATS):
        seat = (table.turn + offset) % SEATS
        room = max(rules.end_score - table.scores[seat], 0)
        at = put(out, at, (max(0.0, 1 - room / 27), max(0.0, 1 - room / 14)))
        if offset:
            ahead = chance_ahead(table, table.turn, seat, hands)
            at = put(out, at, (2 * ahead - 1, 6 * ahead * (1 - ahead) / hands**0.5))
    # Larger bonuses are played as these are, rather than as something never met in training.
    jack, no_tricks = rules.jack_of_diamonds / 10, rules.no_tricks / 10
    at = put(out, at, (max(-1.5, min(jack, 1.0)), max(-1.0, min(no_tricks, 0.5))))
    forced = rules.queen_forced
    at = put(out, at, (rules.moon == Moon.OFF, forced == QueenForced.ALWAYS))
    return put(out, at, (forced == QueenForced.WHEN_SAFE, not rules.must_break_hearts))


@inner
def _describe_suit(table: Table, clues: Clues, suit: int, out: Array) -> int:
    whole = ALL_CLUBS << suit
    mine, unseen = table.hands[table.turn] & whole, unseen_cards(table) & whole
    held, out_there = size(mine), size(unseen)
    at = _one_of(out, 0, suit, SUITS)
    at = put(out, at, (held > 0, held > 1, held > 2, held > 3, held > 4, table.led == whole))
    at = put(out, at, (out_there > 0, out_there > 1, out_there > 2, out_there > 4, out_there > 6))

    # Which of the seven lowest and seven highest cards still out are mine, and how many tricks I
    # would take if the suit were led again and again and everybody played low.
    rest, place, balance, exposed = mine | unseen, 0, 0.0, 0.0
    while rest:
        card = lowest(rest)
        rest ^= card
        balance += -1.0 if card & mine else 0.45
        if card & mine:
            exposed = max(exposed, balance + 1)
            _one_of(out, at, place, 7)
            _one_of(out, at + 7, size(rest), 7)
        place += 1
    at += 14
    masters = size(mine & above(highest(unseen))) if unseen else held
    exits = size(mine & below(lowest(unseen))) if unseen else 0
    under_lowest = size(unseen & below(lowest(mine))) if mine else 0
    over_highest = size(unseen & above(highest(mine)))
    at = put(out, at, (held / 4, out_there / 6, exposed / 2, masters / 4, exits / 4))
    at = put(out, at, (under_lowest / 4, over_highest / 4))
    passed, received = table.passed[table.turn] & whole, received_by(table, table.turn) & whole
    at = put(out, at, (size(passed) / 2, size(passed & unseen) / 2, _height(highest(passed))))
    at = put(out, at, (size(received) / 2, _height(lowest(received)), _height(highest(received))))

    hidden = hidden_cards(table)
    for offset in range(1, SEATS):
        seat = clues[offset]
        length = seat.share[suit] * size(unseen & hidden) + size(seat.known & whole)
        void = chance_of_none(seat, suit, whole, hidden)
        likely_void = chance_of_none(seat, suit, whole & ~seat.unlikely, hidden)
        at = put(out, at, (seat.voids & whole != 0, seat.overtakes & whole != 0))
        at = put(out, at, (length / 4, void, likely_void))
        shown = seat.shown & whole
        at = put(out, at, (size(shown) / 4, size(seat.leads & whole) / 3))
        at = put(out, at, (size(seat.discards & whole) / 3, _height(lowest(shown))))
        at = put(out, at, (_height(highest(shown)), size(unseen & seat.unlikely) / 5))
    return at


@inner
def _describe_card(table: Table, clues: Clues, card: int, out: Array) -> int:
    suit, whole = number(card) % SUITS, rulebook.suit_of(card)
    hand, unseen, hidden = table.hands[table.turn], unseen_cards(table), hidden_cards(table)
    under, over = whole & below(card), whole & above(card)
    lower, higher = size(unseen & under), size(unseen & over)
    mine_lower, mine_higher = size(hand & under), size(hand & over)
    playing, queen_is_live = not table.is_passing, (hand | unseen) & QUEEN != 0
    leads, follows = playing and table.led == 0, table.led == whole
    wins = leads or rulebook.takes_lead(card, table.trick, table.led)
    best_duck = follows and not wins and not hand & over & below(highest(table.trick & whole))

    at = put(out, 0, (card == QUEEN, card & ABOVE_QUEEN != 0 and queen_is_live))
    at = put(out, at, (whole == ALL_SPADES and card < QUEEN and queen_is_live, whole == ALL_HEARTS))
    at = put(out, at, (table.is_passing, leads, playing and not leads and not follows))
    at = put(out, at, (follows and wins, best_duck, card & received_by(table, table.turn) != 0))
    at = put(out, at, (lower == 0, lower < 2, lower < 3, higher == 0, higher < 2, higher < 3))
    at = put(out, at, (mine_lower == 0, mine_lower < 2, mine_higher == 0, mine_higher < 2))
    at = put(out, at, (_height(card), lower / 5, higher / 5, lower / max(lower + higher, 1)))
    at = put(out, at, (mine_lower / 4, mine_higher / 4))
    jack = max(-1.5, min(table.rules.jack_of_diamonds / 10, 1.0))
    catches_jack = suit == 1 and card > JACK and (unseen | table.trick) & JACK != 0
    at = put(out, at, (jack * (card == JACK), jack * catches_jack))
    at = put(out, at, (card == rulebook.OPENER,))

    # If the card would be winning: the chances that the seats still to play cannot beat it, that
    # none is forced to, that all follow suit, and that one can drop the queen on it.
    unbeatable = unforced = likely_unforced = all_follow = 1.0 * wins
    queen = 0.0
    for offset in range(1, SEATS - size(table.trick) if wins else 0):
        seat = clues[offset]
        void = chance_of_none(seat, suit, whole, hidden)
        likely = whole & ~seat.unlikely
        unbeatable *= chance_of_none(seat, suit, over, hidden)
        unforced *= 1 - chance_of_none(seat, suit, under, hidden) + void
        likely_unforced *= (
            1
            - chance_of_none(seat, suit, under & likely, hidden)
            + chance_of_none(seat, suit, likely, hidden)
        )
        all_follow *= 1 - void
        has_queen = 1 - chance_of_none(seat, SUITS - 1, QUEEN, hidden)
        queen += has_queen * (1.0 if card & ABOVE_QUEEN else void)
    at = put(out, at, (unbeatable, unforced, likely_unforced, wins - all_follow, 2 * queen))
    stake = rulebook.penalty_points(table.trick | card)
    return put(out, at, (unforced * queen * 2, unforced * stake / 8, unforced * (stake > 0)))
