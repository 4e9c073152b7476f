"""Where the marks of the site's two charts go. Places are percentages, so charts fit any width."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

_MOST_TICKS = 5
_LABEL_ROOM = 15


@dataclass(frozen=True)
class Scale:
    """An axis of ratings, from one round number to another."""

    low: int
    high: int
    step: int

    @classmethod
    def covering(cls, ratings: Iterable[float]) -> Scale:
        values = [*ratings] or [1500]
        least, most = min(values) - 1, max(values) + 1
        steps = (digit * 10**power for power in range(1, 9) for digit in (1, 2, 5))
        step = next(step for step in steps if (most - least) / step <= _MOST_TICKS)
        return cls(math.floor(least / step) * step, math.ceil(most / step) * step, step)

    @property
    def ticks(self) -> range:
        return range(self.low, self.high + 1, self.step)

    def at(self, rating: float) -> float:
        """A rating beyond either end is drawn at that end."""
        return round(100 * min(max((rating - self.low) / (self.high - self.low), 0), 1), 1)


@dataclass(frozen=True)
class GamesScale:
    """An axis of games played. It is logarithmic, since a rating moves most in its first games."""

    first: int
    last: int

    @property
    def ticks(self) -> list[int]:
        """Both ends, and the round numbers between that leave room for their labels."""
        ticks = [self.first]
        for games in (digit * 10**power for power in range(1, 9) for digit in (1, 3)):
            if self.at(ticks[-1]) + _LABEL_ROOM <= self.at(games) <= 100 - _LABEL_ROOM:
                ticks.append(games)
        return [*ticks, self.last]

    def at(self, games: int) -> float:
        return round(100 * math.log(games / self.first) / math.log(self.last / self.first), 1)
