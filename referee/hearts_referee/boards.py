"""Secrets, boards and seatings: which deals a match plays, and who sits where."""

from __future__ import annotations

import hashlib
import hmac
from itertools import permutations

SEATINGS = 4
_ORDERS = [(0, *others) for others in permutations((1, 2, 3))]


def secret_from_seed(seed: str) -> bytes:
    """The secret behind a `--seed`. Seeds are short and guessable, so are for local play."""
    return hashlib.sha256(b"hearts seed " + seed.encode(errors="surrogateescape")).digest()


def derive_secret(master: bytes, label: str) -> bytes:
    """A secret that can be published without giving away the master or its other secrets."""
    return hmac.digest(master, label.encode(), "sha256")


def order_at(board: int, seating: int) -> tuple[int, ...]:
    """By seat, which of a match's four bots sits there.

    Each seating turns the table one seat, so every bot holds every set of cards. Boards go
    through all six orders round the table, so that nobody keeps a lucky neighbour.
    """
    order = _ORDERS[board % len(_ORDERS)]
    return order[-seating:] + order[:-seating]


def boards_in(games: int, seating: int) -> int:
    """How many boards a seating plays in a match of exactly this many games."""
    return len(range(seating, games, SEATINGS))
