"""Turns the text of recorded hands into card sets, thousands of hands at a time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hearts_referee.deal import CARDS, Array
from hearts_referee.record import Hand
from hearts_referee.text import one_line
from hearts_sdk.cards import ALL_CARDS, BY_NAME, DECK, cards_in
from hearts_sdk.rules import HAND_SIZE, PASS_SIZE, SEATS

# By a name's two bytes, its one-card set.
_BITS = np.zeros(1 << 16, np.int64)
_BITS[np.array(DECK, "S2").view("<u2")] = [card.bit for card in DECK]


@dataclass(frozen=True)
class RecordedCards:
    """A row for each hand."""

    dealt: Array
    passed: Array
    plays: Array
    problems: dict[int, str]
    """Why a row cannot be played at all."""


def read_cards(hands: Sequence[Hand]) -> RecordedCards:
    problems: dict[int, str] = {}

    def read(key: str, texts: list[str], size: int, may_be_empty: bool = False) -> Array:
        width = 3 * size
        try:
            fields = np.array(texts, f"S{width}")
        except UnicodeEncodeError:
            fields = np.array([text.encode() for text in texts], f"S{width}")
        cells = fields.view([("name", "<u2"), ("gap", "u1")]).reshape(-1, size)
        bits = _BITS.take(cells["name"])
        lengths = np.fromiter(map(len, texts), int, len(texts))
        good = bits.all(axis=1) & (cells["gap"][:, :-1] == ord(" ")).all(axis=1)
        good = (good & (lengths == width - 1)) | (may_be_empty & (lengths == 0))
        for index in np.flatnonzero(~good).tolist():
            row, seat = divmod(index, len(texts) // len(hands))
            whose = f'"{key}"' if size == CARDS else f'"{key}" for seat {seat}'
            problems.setdefault(row, f"{whose} {_misspelling(texts[index], size)}")
        return bits

    def by_seat(bits: Array) -> Array:
        sets: Array = np.bitwise_or.reduce(bits, axis=1).reshape(-1, SEATS)
        return sets

    dealt = by_seat(read("dealt", [text for hand in hands for text in hand.dealt], HAND_SIZE))
    passes = [text for hand in hands for text in hand.passed]
    passed = by_seat(read("passed", passes, PASS_SIZE, may_be_empty=True))
    plays = read("plays", [hand.plays for hand in hands], CARDS)
    missing = ALL_CARDS ^ np.bitwise_or.reduce(dealt, axis=1)
    for row in np.flatnonzero(missing).tolist():
        absent = cards_in(int(missing[row]))[0]
        problems.setdefault(row, f"a card is dealt twice, and {absent} is not dealt at all")
    return RecordedCards(dealt, passed, plays, problems)


def _misspelling(text: str, size: int) -> str:
    names = text[:1000].split()
    for name in names:
        if name not in BY_NAME:
            return f'holds "{one_line(name, 20)}", which is not a card written as in QS or TD'
    if len(names) != size:
        return f"holds {len(names)} cards, not {size}"
    return "must have one space between cards, and no others"
