"""What the game score is worth: a seat's chance to finish ahead of each other seat."""

from __future__ import annotations

import math

from hearts_sdk.rl.compiling import inner
from hearts_sdk.rl.tables import Table
from hearts_sdk.rules import SEATS

_PACE = 8.0  # about how fast the highest score grows, in points a hand
_SWING = 11.0  # about how far one hand moves the gap between two seats, as a standard deviation


@inner
def hands_left(table: Table, hands_played: int) -> float:
    """A guess at how many more hands a game will last, from 1 to 16."""
    worst = max(table.scores[0], table.scores[1], table.scores[2], table.scores[3])
    by_score = 0.7 + (table.rules.end_score - worst) / _PACE
    return float(max(1.0, min(by_score, table.rules.max_hands - hands_played, 16.0)))


@inner
def chance_ahead(table: Table, seat: int, other: int, hands: float) -> float:
    """The chance that `seat` has fewer points than `other` after so many more hands."""
    gap = table.scores[other] - table.scores[seat]
    spread = _SWING * math.sqrt(hands) + 1e-3
    return 0.5 + 0.5 * math.erf(gap / spread / math.sqrt(2.0))


@inner
def expected_share(table: Table, seat: int, hands: float) -> float:
    """The share of the other seats that `seat` can expect to beat. Ratings are fitted to this."""
    total = 0.0
    for offset in range(1, SEATS):
        total += chance_ahead(table, seat, (seat + offset) % SEATS, hands)
    return total / (SEATS - 1)
