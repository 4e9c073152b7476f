"""A view as 128 bytes: the form in which the referee makes it and `View` reads it.

The protocol describes the layout, under `DecideRequest.packed_views`.
"""

from __future__ import annotations

import struct
from collections.abc import Sequence

from hearts_sdk.cards import DECK, Card, card_set, parse_cards
from hearts_sdk.protocol import messages

# In order, each with a type that both `struct` and NumPy understand. All are little-endian.
FIELDS = {
    "hand": "q",
    "legal": "q",
    "passed": "q",
    "received": "q",
    "game": "I",
    "seed": "I",
    "hand_number": "I",
    "scores": "4i",
    "points": "4h",
    "phase": "H",
    "seat": "H",
    "direction": "H",
    "count": "H",  # of the cards played
    "plays": "52B",
}
SEAT_STEP = 64
"""A play is one byte: the card's number, plus this times the seat."""

_WHOLE = struct.Struct("<" + "".join(FIELDS.values()))
SIZE = _WHOLE.size
split = struct.Struct(f"{SIZE}s").iter_unpack
"""Each view of a batch, in a tuple of its own."""


def reader(*names: str) -> struct.Struct:
    """Unpacks these fields of a view, in their own order, and skips the rest."""
    kinds = (
        kind if name in names else f"{struct.calcsize(kind)}x" for name, kind in FIELDS.items()
    )
    return struct.Struct("<" + "".join(kinds))


def pack(
    *,
    phase: int,
    seat: int,
    hand_number: int,
    direction: int,
    hand: int,
    scores: Sequence[int],
    legal: int = 0,
    passed: int = 0,
    received: int = 0,
    points: Sequence[int] = (0, 0, 0, 0),
    plays: Sequence[Card] = (),
    played_by: Sequence[int] = (),
    game: int = 0,
    seed: int = 0,
) -> bytes:
    """One view. Cards other than `plays` are given as card sets."""
    played = [card.number + SEAT_STEP * by for card, by in zip(plays, played_by, strict=True)]
    try:
        return _WHOLE.pack(
            *(hand, legal, passed, received, game, seed, hand_number, *scores, *points),
            *(phase, seat, direction, len(played), *played, *bytes(len(DECK) - len(played))),
        )
    except struct.error as error:
        raise ValueError(f"a view's seed, hand number or scores do not fit it: {error}") from None


def pack_message(view: messages.View) -> bytes:
    """A view that came in the protocol's readable form."""
    return pack(
        hand=card_set(parse_cards(view.hand)),
        legal=card_set(parse_cards(view.legal)),
        passed=card_set(parse_cards(view.passed)),
        received=card_set(parse_cards(view.received)),
        game=view.game,
        seed=view.seed,
        hand_number=view.hand_number,
        scores=view.scores or [0] * 4,
        points=view.points or [0] * 4,
        phase=view.phase,
        seat=view.seat,
        direction=view.direction,
        plays=parse_cards(view.plays),
        played_by=view.played_by,
    )
