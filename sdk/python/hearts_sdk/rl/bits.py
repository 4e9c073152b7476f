"""Card sets and random numbers, for compiled code."""

from __future__ import annotations

from typing import Any

import numpy as np
from numba.core import cgutils
from numba.extending import intrinsic

from hearts_sdk.rl.compiling import inner


def _count_bits(context: Any, bits: Any) -> Any:
    return bits(bits), lambda context, builder, signature, values: builder.ctpop(values[0])


def _count_leading_zeros(context: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.ctlz(values[0], cgutils.false_bit)

    return bits(bits), generate


# Each is one processor instruction.
size: Any = intrinsic(_count_bits)
"""How many cards a set holds."""
_leading_zeros: Any = intrinsic(_count_leading_zeros)


@inner
def lowest(cards: int) -> int:
    """The set of the lowest card, or the empty set."""
    return cards & -cards


@inner
def highest(cards: int) -> int:
    """The set of the highest card, or the empty set."""
    return int(cards & 1 << 63 - _leading_zeros(cards | 1))


@inner
def number(card: int) -> int:
    """The number, 0 to 51, of a one-card set."""
    return int(size(card - 1))


@inner
def below(card: int) -> int:
    """Every card that sorts before a one-card set."""
    return card - 1


@inner
def above(card: int) -> int:
    """Every card that sorts after a one-card set."""
    return -card - card


@inner
def random_below(luck: Any, bound: int) -> int:
    """A number from 0 to `bound - 1`, by SplitMix64. `luck`, its state, holds one uint64."""
    luck[0] += np.uint64(0x9E3779B97F4A7C15)
    mixed = luck[0]
    mixed = (mixed ^ mixed >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return int(np.int64(mixed >> np.uint64(24))) * bound >> 40


@inner
def random_card(luck: Any, cards: int) -> int:
    """The set of one of these cards, each as likely."""
    for _ in range(random_below(luck, size(cards))):
        cards &= cards - 1
    return lowest(cards)
