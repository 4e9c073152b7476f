"""Cards, and sets of cards as integers.

A card's number is `(rank - 2) * 4 + suit`, with suits in the order C D H S, so numbers sort by
rank and then suit. A *card set* is an integer with one bit for each number.
"""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum

JACK, QUEEN, KING, ACE = 11, 12, 13, 14
_RANKS = "23456789TJQKA"

ALL_CARDS = (1 << 52) - 1
ALL_CLUBS = ALL_CARDS // 15  # every fourth bit
ALL_DIAMONDS = ALL_CLUBS << 1
ALL_HEARTS = ALL_CLUBS << 2
ALL_SPADES = ALL_CLUBS << 3


class Suit(StrEnum):
    """A suit. It equals its letter: `Suit.SPADES == "S"`."""

    CLUBS = "C"
    DIAMONDS = "D"
    HEARTS = "H"
    SPADES = "S"


CLUBS, DIAMONDS, HEARTS, SPADES = Suit


class MalformedCardError(ValueError):
    """The text names no card."""


class Card(str):
    """One of the 52 cards. `Card("QS")`, `Card("qs")` and `Card("Q♠")` are the same object.

    A card equals its name, so `"QS" in view.hand` works. Cards order by rank, then suit.
    """

    rank: int
    """2 to 14, ace high."""
    suit: Suit
    points: int
    """1 for a heart, 13 for the queen of spades, otherwise 0."""
    number: int
    """0 to 51: the card's index in `DECK`."""
    bit: int
    """The card set that holds this card alone."""

    def __new__(cls, text: str) -> Card:
        try:
            return BY_NAME[text.strip().upper().replace("10", "T").translate(_SYMBOLS)]
        except KeyError:
            raise MalformedCardError(
                f"{text[:20]!r} is not a card: write a rank (2-9, T, J, Q, K, A) "
                "and then a suit (C, D, H, S), as in QS"
            ) from None

    def __repr__(self) -> str:
        return str(self)

    def __reduce__(self) -> tuple[type[Card], tuple[str]]:
        return Card, (str(self),)

    def __lt__(self, other: str) -> bool:
        return self.number < _NUMBERS[other]

    def __le__(self, other: str) -> bool:
        return self.number <= _NUMBERS[other]

    def __gt__(self, other: str) -> bool:
        return self.number > _NUMBERS[other]

    def __ge__(self, other: str) -> bool:
        return self.number >= _NUMBERS[other]


class _Numbers(dict[str, int]):
    """By name, for comparing a card with whatever an author sets beside it."""

    def __missing__(self, other: object) -> int:
        if isinstance(other, str):
            return Card(other).number
        hint = "compare its .rank" if isinstance(other, int) else "only with another card"
        raise TypeError(f"a card cannot be compared with {other!r:.40}: {hint}")


def _print_card(number: int) -> Card:
    suit = (CLUBS, DIAMONDS, HEARTS, SPADES)[number % 4]
    card = str.__new__(Card, _RANKS[number // 4] + suit)
    card.rank, card.suit = number // 4 + 2, suit
    card.number, card.bit = number, 1 << number
    card.points = 13 if card == "QS" else int(suit is HEARTS)
    return card


# Phones put a variation selector after a suit symbol to draw it as an emoji.
_SYMBOLS = str.maketrans("♣♦♥♠♧♢♡♤", "CDHSCDHS", "\ufe0f")
DECK = tuple(map(_print_card, range(52)))
BY_NAME: dict[str, Card] = {str(card): card for card in DECK}
_NUMBERS = _Numbers({name: card.number for name, card in BY_NAME.items()})

TWO_OF_CLUBS = BY_NAME["2C"]
JACK_OF_DIAMONDS = BY_NAME["JD"]
QUEEN_OF_SPADES = BY_NAME["QS"]
KING_OF_SPADES = BY_NAME["KS"]
ACE_OF_SPADES = BY_NAME["AS"]


def parse_cards(text: str) -> tuple[Card, ...]:
    """The cards in text such as `"2C 10d, Q♠"`, in the order written."""
    return tuple(map(Card, text.replace(",", " ").split()))


def card_set(cards: Iterable[Card]) -> int:
    """The card set that holds these cards."""
    bits = 0
    for card in cards:
        bits |= card.bit
    return bits


def _subsets(cards: tuple[Card, ...]) -> list[tuple[Card, ...]]:
    """Every choice of these cards, at the index whose bits say which."""
    subsets: list[tuple[Card, ...]] = [()]
    for card in cards:
        subsets += [(*subset, card) for subset in subsets]
    return subsets


# For each byte of a card set, the cards that each of its values stands for.
_A, _B, _C, _D, _E, _F, _G = (_subsets(DECK[at : at + 8]) for at in range(0, len(DECK), 8))


def cards_in(bits: int) -> tuple[Card, ...]:
    """The cards of a card set, sorted."""
    a, b, c, d, e, f, g = bits.to_bytes(7, "little")
    return _A[a] + _B[b] + _C[c] + _D[d] + _E[e] + _F[f] + _G[g]
