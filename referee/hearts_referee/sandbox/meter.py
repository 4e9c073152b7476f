"""The fair clock: what a sandboxed bot is charged for a turn.

That is its CPU time, so a busy host costs it nothing. A bot that waits uses none, so a long turn is
also looked in on, and the time seen counts at a rate that depends on what the bot was waiting for.
The charge is the greater of the two.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf
from typing import Protocol

import trio

_LOOK_SECONDS = 0.05
ASLEEP_RATE = 1 / 2
# These waits are the host's doing, but a bot can imitate them, so they cannot be free.
_DISK_RATE = 1 / 10
_CORE_RATE = 1 / 50


class Metered(Protocol):
    def freeze(self) -> None: ...

    def thaw(self) -> None: ...

    def kill(self) -> None: ...

    def cpu_seconds(self) -> float: ...

    def thread_states(self) -> set[str]: ...


@dataclass(slots=True)
class Turn:
    limit: float
    asleep_rate: float
    cpu: float = 0.0
    waited: float = 0.0
    seen: bool = False

    @property
    def seconds(self) -> float:
        return max(self.cpu, self.waited)

    @property
    def overran(self) -> bool:
        return self.seconds > self.limit


class Meter:
    """Turns begin and end in any thread, while `watch` runs in trio."""

    def __init__(self, group: Metered) -> None:
        self._group = group
        self._turn: Turn | None = None
        self._charged = 0.0
        self._lock = threading.Lock()
        self._closed = False

    def begin(self, limit: float, asleep_rate: float = ASLEEP_RATE) -> Turn:
        """Let the bot run. It is killed if it goes on past the limit."""
        turn = Turn(limit, asleep_rate)
        with self._lock:
            if not self._closed:
                self._turn = turn
                self._group.thaw()
        return turn

    def end(self) -> None:
        """Freeze the bot, and complete the turn's account."""
        with self._lock:
            turn, self._turn = self._turn, None
            if turn:
                self._group.freeze()
                # From the last turn's end, so whatever ran before the frost took hold counts too.
                used = self._group.cpu_seconds()
                turn.cpu, self._charged = used - self._charged, used

    @contextmanager
    def thawed(self) -> Iterator[None]:
        """Let the bot run for a moment, in or out of a turn, as it must in order to exit."""
        if self._turn:
            yield
            return
        self.begin(inf)
        try:
            yield
        finally:
            self.end()

    def close(self) -> None:
        """The group is about to go, perhaps in the middle of a call."""
        with self._lock:
            self._closed, self._turn = True, None

    async def watch(self) -> None:
        while True:
            # Time passes only by looks, so none does while the whole host stands still.
            await trio.sleep(_LOOK_SECONDS)
            with self._lock:
                if turn := self._turn:
                    self._look(turn)

    def _look(self, turn: Turn) -> None:
        if not turn.seen:  # most turns are over long before a second look
            turn.seen = True
            return
        states = self._group.thread_states()
        rate = _CORE_RATE if "R" in states else _DISK_RATE if "D" in states else turn.asleep_rate
        turn.waited += _LOOK_SECONDS * rate
        turn.cpu = self._group.cpu_seconds() - self._charged
        if turn.overran:
            self._group.kill()
