"""How long a bot may take, and how many decisions it is asked at a time."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from time import perf_counter

_CALL_SECONDS = 0.25
# A call of many decisions is given up after this long, so that one hang cannot use up the
# allowance of a thousand others.
_LONGEST_CALL_SECONDS = 5.0


@dataclass(frozen=True)
class TimeControl:
    """All in seconds."""

    allowance: float
    """For each decision."""
    bank: float
    """For running over. It starts full, and unused allowance refills it."""
    start: float
    """From launch to the answer to the first call."""


LOCAL_CLOCK = TimeControl(allowance=1.0, bank=2.0, start=60.0)
LADDER_CLOCK = TimeControl(allowance=0.02, bank=2.0, start=15.0)
NO_CLOCK = TimeControl(allowance=inf, bank=0.0, start=inf)


class Clock:
    """One bot's time in one seating."""

    def __init__(self, control: TimeControl) -> None:
        self.control = control
        self.bank = control.bank

    def limit(self, decisions: int) -> float:
        """How long a call of this many decisions may take."""
        if self.control == NO_CLOCK:
            return inf
        limit = decisions * self.control.allowance + self.bank
        return limit if decisions == 1 else min(limit, _LONGEST_CALL_SECONDS)

    def charge(self, decisions: int, seconds: float) -> None:
        left = self.bank + decisions * self.control.allowance - seconds
        self.bank = min(max(left, 0.0), self.control.bank)

    def charge_lost_call(self, seconds: float) -> None:
        """Charge a call whose answers never came. A little is left, to absorb the host's jitter."""
        self.bank = max(self.bank - seconds, min(self.bank, self.control.bank / 8))

    def refill(self) -> None:
        """After a fault, so that one bad position costs one game and not the next as well."""
        self.bank = self.control.bank


class Stopwatch:
    """Time, less the spells in which the whole host stood still, as in a suspend or a Ctrl-Z.

    Someone must call `tick` every `TICK_SECONDS`. A much longer gap is such a spell.
    """

    TICK_SECONDS = 0.1

    def __init__(self, timer: Callable[[], float] = perf_counter) -> None:
        self._timer = timer
        self._last = timer(), 0.0  # one value, since another thread reads it

    def tick(self) -> None:
        self._last = self._read()

    def now(self) -> float:
        return self._read()[1]

    def _read(self) -> tuple[float, float]:
        (then, counted), now = self._last, self._timer()
        return now, counted + min(now - then, 3 * self.TICK_SECONDS)


class Pace:
    """What a bot's calls have cost lately, and so how much to ask of it at once."""

    def __init__(self) -> None:
        self.seconds_per_decision = 0.0
        self.call_size = 1
        self._ceiling = 1 << 30
        self._slowest = 0.0

    def measure(self, decisions: int, seconds: float) -> None:
        each = max(seconds / decisions, 1e-7)
        mean = self.seconds_per_decision or each
        self.seconds_per_decision = mean + (each - mean) / 8
        # Sized by the slowest recent call, since some stages of a hand take far more thought.
        self._slowest = max(each, self._slowest * 0.9)
        fits = int(_CALL_SECONDS / self._slowest)
        self.call_size = max(1, min(fits, self.call_size * 4, self._ceiling))

    def too_many(self, decisions: int) -> None:
        """A call of this size failed although each of its decisions succeeds alone."""
        self._ceiling = max(1, decisions // 2)
        self.call_size = min(self.call_size, self._ceiling)
