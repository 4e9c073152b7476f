"""Card sets to text and back, whole arrays at a time."""

from __future__ import annotations

import numpy as np

from hearts_referee.deal import CARDS, Array
from hearts_sdk.cards import DECK, MalformedCardError, card_set, parse_cards
from hearts_sdk.packed import SEAT_STEP

# A row of cells reads as a list of cards, once its first space is dropped.
_CELL = np.dtype("S3")
_CELLS = np.array([f" {card}" for card in DECK], _CELL)
_SPACE_AND_NAME = np.dtype([("space", "u1"), ("name", "<u2")])
# By the byte of a play, the card's two letters as one number, which NumPy moves far faster.
_NAMES = np.resize(np.array([*DECK, *[""] * (SEAT_STEP - CARDS)], "S2").view("<u2"), 256)
# FIRST[n] is true in its first n places.
FIRST = np.tri(CARDS + 1, CARDS, -1, dtype=bool)


def _join(cells: Array) -> Array:
    """One byte string for each row of cells."""
    text = cells.view(np.uint8)[..., 1:]
    return text.view(f"S{text.shape[-1]}")[..., 0]


def spell_plays(plays: Array) -> Array:
    """A byte string for each row of 52 packed plays."""
    cells = np.full((len(plays), CARDS * _CELL.itemsize), ord(" "), np.uint8)
    cells.view(_SPACE_AND_NAME)["name"] = _NAMES.take(plays)
    return _join(cells)


def spell(sets: Array, most: int) -> Array:
    """A byte string such as b"2C QS" for each card set, none of which holds over `most` cards."""
    bits = np.unpackbits(sets.astype("<u8").view(np.uint8), bitorder="little")
    cells = np.zeros((*sets.shape, most), _CELL)
    filled = FIRST[:, :most].take(np.bitwise_count(sets), axis=0)
    cells[filled] = _CELLS.take(np.flatnonzero(bits.view(bool)) & 63)
    return _join(cells)


class _Moves(dict[str, int]):
    def __missing__(self, text: str) -> int:
        if len(text) == 8 and text[2] == text[5] == " ":  # nearly all are passes, spelt exactly
            cards = self.get(text[:2], 0) | self.get(text[3:5], 0) | self.get(text[6:], 0)
            if cards.bit_count() == 3:
                return cards
        try:
            named = parse_cards(text) if len(text) <= 40 else ()
        except MalformedCardError:
            return 0
        return card_set(named) if len(set(named)) == len(named) else 0


_MOVES = _Moves({str(card): card.bit for card in DECK})


def read_moves(moves: list[str]) -> Array:
    """The card set of each answer: 0 if it is malformed or names a card twice."""
    return np.fromiter(map(_MOVES.__getitem__, moves), np.int64, len(moves))
