"""Lets a restarted bot rebuild what it kept about each game."""

from __future__ import annotations

import numpy as np

from hearts_referee.deal import Array
from hearts_sdk.protocol import messages


class LatestPasses:
    """The view of each game's latest pass, to be asked again of a new process.

    Bots often set up their state when they pass. Without this, one crash would make such a bot
    fail in every other game in flight.
    """

    def __init__(self) -> None:
        self._rows: dict[int, bytes] = {}  # by game key
        self._forgotten: set[int] = set()

    def keep(self, views: Array) -> None:
        passing = views["phase"] == messages.PHASE_PASS
        if np.count_nonzero(passing):
            rows = views.view(f"V{views.itemsize}")[passing].tolist()
            self._rows.update(zip(views["game"][passing].tolist(), rows, strict=True))

    def drop(self, games: list[int]) -> None:
        for game in games:
            self._rows.pop(game, None)
        self._forgotten.difference_update(games)

    def all_forgotten(self) -> None:
        self._forgotten = set(self._rows)

    def forgotten(self, views: Array) -> Array | None:
        """The passes to ask again before these views. Each is given once."""
        if not self._forgotten:
            return None
        playing = views["game"][views["phase"] != messages.PHASE_PASS].tolist()
        rows = [self._rows[game] for game in playing if game in self._forgotten]
        self._forgotten.difference_update(views["game"].tolist())
        return np.frombuffer(b"".join(rows), views.dtype) if rows else None
