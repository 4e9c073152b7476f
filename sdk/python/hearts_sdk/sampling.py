"""Where the hidden cards can be, as pure functions on card sets.

A *layout* is one way for the other three to hold the unseen cards. `deduce` counts the layouts
under which every play so far was legal, and `layout` turns each number below that count into a
different one of them. So a uniform number gives an exactly uniform layout, from any generator and
with no rejection, and counting upwards lists them all.

Every function here compiles under Numba unchanged, once it and those of `rules` have been given
to `register_jitable`. There are at most 39! / 13!**3 layouts, which fits in 57 bits.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import comb
from typing import NamedTuple

from hearts_sdk.cards import ALL_CARDS
from hearts_sdk.rules import HAND_SIZE, OPENER, SEATS, legal_cards, suit_of
from hearts_sdk.settings import Rules

# Flat, because Numba turns a flat tuple into a table in memory.
_ROW = HAND_SIZE + 1
_BINOMIALS = tuple(comb(n, k) for n in range((SEATS - 1) * HAND_SIZE + 1) for k in range(_ROW))


class Hidden(NamedTuple):
    """What one seat can prove about the others' cards. All numbers, so Numba can take it."""

    seat: int
    hand: int
    left: int
    """The cards that the next seat may hold. A card in only one of these three sets is known."""
    across: int
    right: int
    left_size: int
    """How many cards the next seat holds."""
    across_size: int
    right_size: int
    layouts: int
    """0 if no deal allows the plays."""


def deduce(
    rules: Rules,
    seat: int,
    hand: int,
    passed: int,
    direction: int,
    plays: Sequence[int],
    played_by: Sequence[int],
) -> Hidden:
    """What follows from a seat's view. `plays` holds one-card sets."""
    unseen = ALL_CARDS & ~hand
    for card in plays:
        unseen &= ~card
    kept = unseen & ~passed  # only the seat that they went to can hold the cards passed
    left, left_size = _holding(
        rules, (seat + 1) % SEATS, unseen if direction == 1 else kept, plays, played_by
    )
    across, across_size = _holding(
        rules, (seat + 2) % SEATS, unseen if direction == 2 else kept, plays, played_by
    )
    right, right_size = _holding(
        rules, (seat + 3) % SEATS, unseen if direction == 3 else kept, plays, played_by
    )
    layouts = 0
    if left | across | right == unseen:
        layouts = _find_split(left, across, right, left_size, across_size, -1)[0]
    return Hidden(seat, hand, left, across, right, left_size, across_size, right_size, layouts)


def layout(hidden: Hidden, number: int) -> tuple[int, int, int, int]:
    """The four hands, by seat, for a number from 0 to `hidden.layouts - 1`."""
    left, across, right = hidden.left, hidden.across, hidden.right
    if not 0 <= number < hidden.layouts:
        raise IndexError("no layout has that number")
    skipped, with_across, with_right = _find_split(
        left, across, right, hidden.left_size, hidden.across_size, number
    )
    number -= skipped
    first = left & ~across & ~right
    some, number = _choose(left & across & ~right, with_across, number)
    more, number = _choose(left & right & ~across, with_right, number)
    first |= some | more
    some, number = _choose(left & across & right, hidden.left_size - _size(first), number)
    first |= some
    second = across & ~right & ~first
    some, number = _choose(across & right & ~first, hidden.across_size - _size(second), number)
    second |= some
    third = right & ~first & ~second
    hands, seat = (hidden.hand, first, second, third), hidden.seat
    return hands[-seat % 4], hands[(1 - seat) % 4], hands[(2 - seat) % 4], hands[(3 - seat) % 4]


def _holding(
    rules: Rules, seat: int, possible: int, plays: Sequence[int], played_by: Sequence[int]
) -> tuple[int, int]:
    """Which of the possible cards another seat may hold, and how many cards it has.

    Under every setting a play is illegal exactly when some one other card in the hand forbids it.
    So each play rules out single cards, never combinations, and the rules themselves say which.
    """
    size, played, trick, led = HAND_SIZE, 0, 0, 0
    if len(plays) and played_by[0] != seat:
        possible &= ~OPENER
    for at in range(len(plays)):
        card = plays[at]
        if at % SEATS == 0:
            trick, led = 0, 0
        if played_by[at] == seat:
            size -= 1
            if not legal_cards(rules, card | possible, played, trick, led) & card:
                untried = possible
                while untried:
                    other = untried & -untried
                    untried ^= other
                    if not legal_cards(rules, card | other, played, trick, led) & card:
                        possible ^= other
        if not led:
            led = suit_of(card)
        played |= card
        trick |= card
    return possible, size


def _find_split(
    left: int, across: int, right: int, left_size: int, across_size: int, number: int
) -> tuple[int, int, int]:
    """The group of layouts that holds a number: how many come before it, and its two counts.

    Layouts are grouped by how many cards the left seat takes of those that only it and the seat
    across may hold, and of those that only it and the right seat may. No group holds -1, so for
    that number all the layouts come before.
    """
    left_needs = left_size - _size(left & ~across & ~right)
    across_needs = across_size - _size(across & ~left & ~right)
    not_right, not_across = _size(left & across & ~right), _size(left & right & ~across)
    not_left, anyone = _size(across & right & ~left), _size(left & across & right)
    before = 0
    for with_across in range(min(not_right, left_needs) + 1):
        for with_right in range(min(not_across, left_needs - with_across) + 1):
            free = left_needs - with_across - with_right
            group = (
                _binomial(not_left + anyone - free, across_needs - (not_right - with_across))
                * _binomial(anyone, free)
                * _binomial(not_right, with_across)
                * _binomial(not_across, with_right)
            )
            if before <= number < before + group:
                return before, with_across, with_right
            before += group
    return before, 0, 0


def _choose(cards: int, count: int, number: int) -> tuple[int, int]:
    """Spend part of a number on choosing `count` of the cards. Returns them, and what is left."""
    size, chosen = _size(cards), 0
    rest, number = divmod(number, _binomial(size, count))
    while count:
        card = cards & -cards
        cards ^= card
        size -= 1
        without = _BINOMIALS[size * _ROW + count]
        taken = number >= without  # used as a factor: a processor cannot predict this branch
        chosen |= card * taken
        number -= without * taken
        count -= taken
    return chosen, rest


def _binomial(n: int, k: int) -> int:
    return _BINOMIALS[n * _ROW + k] if 0 <= k <= n else 0


def _size(cards: int) -> int:
    """`int.bit_count`, which Numba lacks: bits are summed in pairs, then fours, then bytes."""
    cards -= cards >> 1 & 0x5555555555555
    cards = (cards & 0x3333333333333) + (cards >> 2 & 0x3333333333333)
    return (cards + (cards >> 4) & 0xF0F0F0F0F0F0F) % 255
