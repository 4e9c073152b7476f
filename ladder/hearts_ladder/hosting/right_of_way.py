"""Gives a newcomer the cores, by holding other tables between two turns, when no clock runs."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

MOST_HELD_SECONDS = 60.0  # at a stretch; after that, tables are held for half of the time at most


@dataclass
class RightOfWay:
    """A table waits while its flag, an empty file, exists."""

    _folder: tempfile.TemporaryDirectory[str] = field(
        default_factory=lambda: tempfile.TemporaryDirectory(prefix="hearts-holds-"), init=False
    )
    _held: set[Path] = field(default_factory=set, init=False)
    _spent: float = field(default=0.0, init=False)
    _then: float = field(default=0.0, init=False)
    _is_paying_back: bool = field(default=False, init=False)

    def flag(self, key: str) -> Path:
        return Path(self._folder.name, key.replace("/", "-"))

    def hold(self, keys: Sequence[str], now: float) -> None:
        """Holds these matches, unless that has gone on too long, and lets all others go on."""
        passed, self._then = max(0.0, now - self._then), now
        self._spent = max(0.0, self._spent + (passed if self._held else -passed))
        self._spent = min(self._spent, MOST_HELD_SECONDS)
        if self._spent == MOST_HELD_SECONDS or self._spent < MOST_HELD_SECONDS / 2:
            self._is_paying_back = self._spent == MOST_HELD_SECONDS
        wanted = set() if self._is_paying_back else set(map(self.flag, keys))
        for flag in self._held - wanted:
            flag.unlink(missing_ok=True)
        for flag in wanted - self._held:
            flag.parent.mkdir(mode=0o700, exist_ok=True)  # systems clear out old, empty folders
            flag.touch()
        self._held = wanted

    def close(self) -> None:
        self._folder.cleanup()
