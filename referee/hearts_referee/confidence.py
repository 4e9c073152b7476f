"""A confidence sequence: an interval that may be looked at after every round and still hold.

To test a value, bet on each board that its result will exceed what that value predicts. If the
value is true the bets are fair, and by Ville's inequality the chance that they ever multiply the
stake by 40 is at most 1 in 40. The interval is the values that neither this nor the opposite bettor
has got rich against. No variance is estimated, so a run of zeros does not pass for certainty.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_RICH = 40  # 2.5% on each side
# The stake is split between bettors, each of whom risks a fixed share of their wealth on a board.
# Bold ones settle clear cases soon; timid ones narrow the interval in long runs.
_BOLDNESS = 0.99 / 2 ** np.arange(8)
_STAKES = 1 / 2 ** np.arange(1, 9)
_STEP = 0.001
_STEPS = range(-1_000_000, 1_000_001)


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float | None
    """None while there are too few boards to rule anything out."""
    high: float | None


def estimate(totals: Sequence[float], weights: Sequence[float], cap: float) -> Estimate:
    """A ratio such as points per hand, given each board's points and hands, with 95% bounds.

    A bet needs a worst case, so a board counts as at most `cap` from what the tested value predicts
    for it. That makes the ratio Huber's estimate: the plain one, unless boards go past the cap.
    """
    total, weight = np.asarray(totals, float), np.asarray(weights, float)

    def surprises(value: float) -> NDArray[np.float64]:
        return np.asarray((total - value * weight) / cap).clip(-1, 1)

    def is_ruled_out(value: float, side: int) -> bool:
        growth = np.log1p(np.outer(side * _BOLDNESS, surprises(value))).sum(axis=1)
        return bool(np.logaddexp.reduce(growth + np.log(_STAKES)) >= np.log(_RICH))

    # The two ends differ when every board is past the cap, as many on one side as on the other.
    least = _first(lambda value: surprises(value + _STEP / 2).sum() <= 0)
    most = _first(lambda value: surprises(value + _STEP / 2).sum() < 0)
    value = round((least + most) / 2, 3)
    if not is_ruled_out(_STEPS[0] * _STEP, 1):
        return Estimate(value, None, None)
    low = _first(lambda value: not is_ruled_out(value + _STEP, 1))
    return Estimate(value, low, _first(lambda value: is_ruled_out(value, -1)))


def _first(holds: Callable[[float], object]) -> float:
    """The least value for which something holds, given that it holds for all greater ones."""
    index = bisect_left(_STEPS, True, key=lambda step: bool(holds(step * _STEP)))
    return round((_STEPS[0] + index) * _STEP, 3)
