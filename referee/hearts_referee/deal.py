"""Deals and bots' seeds, from a match's secret. docs/records.md spells out the method."""

from __future__ import annotations

from dataclasses import dataclass
from hashlib import shake_256
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hearts_sdk.rules import HAND_SIZE, SEATS

Array: TypeAlias = NDArray[Any]

CARDS = SEATS * HAND_SIZE


@dataclass(frozen=True)
class Dealer:
    """Deals one hand for each (board, hand number) given. A hash, so any hand can come first."""

    secret: bytes

    def deal(self, boards: Array, hand_numbers: Array) -> Array:
        """For each hand, four card sets by seat."""
        keys = self._stream(b"deal", boards, hand_numbers, CARDS * 8).view("<u8")
        shuffled = np.argsort(keys, axis=1, kind="stable").reshape(-1, SEATS, HAND_SIZE)
        sets: Array = (1 << shuffled).sum(axis=2)
        return sets

    def seeds(self, boards: Array, hand_numbers: Array, seating: int) -> Array:
        """For each hand, a seed for each of its plays and then for each seat's pass."""
        label = b"seeds %d" % seating
        return self._stream(label, boards, hand_numbers, (CARDS + SEATS) * 4).view("<u4")

    def _stream(self, label: bytes, boards: Array, hand_numbers: Array, size: int) -> Array:
        data = b"".join(
            shake_256(b"%b%b %d %d" % (self.secret, label, board, hand)).digest(size)
            for board, hand in zip(boards.tolist(), hand_numbers.tolist(), strict=True)
        )
        return np.frombuffer(data, np.uint8).reshape(-1, size)
