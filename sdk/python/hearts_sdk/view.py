"""What one seat knows at one moment."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from math import inf
from operator import itemgetter
from random import Random
from typing import Any, NamedTuple

from hearts_sdk import packed
from hearts_sdk import rules as rulebook
from hearts_sdk.cards import ALL_CARDS, DECK, Card, Suit, card_set, cards_in
from hearts_sdk.protocol import MOST_NOTE_CHARACTERS, messages
from hearts_sdk.rules import SEATS
from hearts_sdk.settings import STANDARD, Direction, Rules

_READ: dict[str, Any] = {name: packed.reader(name).unpack for name in packed.FIELDS}
_PLAYS = packed.SIZE - len(DECK)
_COUNT = _PLAYS - 2  # its low byte, which is all of it

# By the byte of a play.
_CARD = tuple(DECK[play % packed.SEAT_STEP % len(DECK)] for play in range(256))
_SEAT = bytes(play // packed.SEAT_STEP for play in range(256))
_SUIT = "".join(card.suit for card in _CARD).encode()
_SUITS = {ord(suit): frozenset([suit]) for suit in Suit}


# Both remember enough for one decision's lists. Any more costs more than reading them again.
_held = lru_cache(maxsize=16)(cards_in)


@lru_cache(maxsize=16)
def _played(plays: bytes) -> tuple[Card, ...]:
    if len(plays) > 1:
        return itemgetter(*plays)(_CARD)  # type: ignore[no-any-return]
    return (_CARD[plays[0]],) if plays else ()


class Trick(NamedTuple):
    """A finished trick."""

    leader: int
    cards: tuple[Card, ...]
    taker: int

    @property
    def points(self) -> int:
        return sum(card.points for card in self.cards)


class View:
    """All that a seat knows when it must decide. Each part is worked out only if it is read."""

    rules: Rules
    """The rules in force."""
    noted = ""
    """What was last given to `note`."""

    def __init__(self, data: bytes, rules: Rules, clock: tuple[float, float] = (inf, 0.0)) -> None:
        self._data = data  # as `packed` lays it out
        self.rules = rules
        self._clock = clock

    @staticmethod
    def from_text(
        hand: str | Iterable[str],
        plays: str | Iterable[str] = "",
        *,
        passed: str | Iterable[str] = "",
        received: str | Iterable[str] = "",
        seat: int = 0,
        hand_number: int = 1,
        scores: Sequence[int] = (0,) * SEATS,
        rules: Rules | str = STANDARD,
        seed: int = 0,
    ) -> View:
        """A position for a unit test: your cards, and every card played so far, in order.

        It is your turn: to pass, if the hand has a pass and no other cards are given. Who played
        what, the points and the legal cards are worked out. `rules` may be a preset's name. A
        position that no game could reach raises `ValueError`.
        """
        from hearts_sdk.notation import view_from_text

        return view_from_text(hand, plays, passed, received, seat, hand_number, scores, rules, seed)

    def as_text(self) -> str:
        """The call to `from_text` that gives this decision again, to paste into a test."""
        from hearts_sdk.notation import text_of

        return text_of(self)

    @property
    def hand(self) -> tuple[Card, ...]:
        """Your cards, sorted by rank and then suit."""
        return _held(_READ["hand"](self._data)[0])

    @property
    def legal(self) -> tuple[Card, ...]:
        """The cards that you may play or, when passing, may pass, sorted as `hand` is."""
        return cards_in(_READ["legal"](self._data)[0])

    @property
    def is_passing(self) -> bool:
        return self._number("phase") == messages.PHASE_PASS

    @property
    def seat(self) -> int:
        """Your seat, 0 to 3. The seat after yours is on your left."""
        return self._number("seat")

    @property
    def game(self) -> int:
        """A key that tells this game from the others that this process is playing."""
        return self._number("game")

    @property
    def hand_number(self) -> int:
        """1 in the first hand of a game."""
        return self._number("hand_number")

    @property
    def direction(self) -> Direction:
        """Where cards are passed in this hand."""
        return Direction(self._number("direction"))

    @property
    def passed(self) -> tuple[Card, ...]:
        """The cards that you passed; none before the pass or in a hand without one."""
        return _held(self._number("passed"))

    @property
    def received(self) -> tuple[Card, ...]:
        """The cards that were passed to you."""
        return _held(self._number("received"))

    @property
    def plays(self) -> tuple[Card, ...]:
        """Every card played in this hand, in order."""
        return _played(self._plays())

    @property
    def played_by(self) -> tuple[int, ...]:
        """The seat that played each card of `plays`."""
        return tuple(self._plays().translate(_SEAT))

    @property
    def points(self) -> tuple[int, ...]:
        """By seat, the points taken in this hand; once it has ended, what it scored."""
        return tuple(_READ["points"](self._data))

    @property
    def scores(self) -> tuple[int, ...]:
        """By seat, the total of this game's ended hands."""
        return tuple(_READ["scores"](self._data))

    @property
    def trick(self) -> tuple[Card, ...]:
        """The cards of the current trick, in order; none if you are leading."""
        count = self._data[_COUNT]
        return _played(self._data[_PLAYS + count - count % SEATS : _PLAYS + count])

    @property
    def trick_number(self) -> int:
        """1 to 13."""
        return min(self._data[_COUNT] // SEATS + 1, rulebook.HAND_SIZE)

    @property
    def suit_led(self) -> Suit | None:
        """The suit of the current trick, or None if you are leading."""
        trick = self.trick
        return trick[0].suit if trick else None

    @property
    def winning_card(self) -> Card | None:
        """The card that is taking the current trick so far, or None if you are leading."""
        trick = self.trick
        return trick[best_in(trick)] if trick else None

    @cached_property
    def tricks(self) -> tuple[Trick, ...]:
        """This hand's finished tricks."""
        plays, seats = self.plays, self.played_by
        return tuple(
            Trick(seats[at], cards := plays[at : at + SEATS], seats[at + best_in(cards)])
            for at in range(0, len(plays) - SEATS + 1, SEATS)
        )

    @property
    def hearts_broken(self) -> bool:
        return bool(rulebook.hearts_are_broken(self.rules, card_set(self.plays)))

    @cached_property
    def voids(self) -> tuple[frozenset[Suit], ...]:
        """By seat, the suits that it has failed to follow."""
        voids: list[frozenset[Suit]] = [frozenset()] * SEATS
        plays = self._plays()
        suits = plays.translate(_SUIT)
        for at in range(0, len(suits), SEATS):
            trick = suits[at : at + SEATS]
            if trick.strip(trick[:1]):  # most tricks are all of one suit
                for place, suit in enumerate(trick, at):
                    if suit != trick[0]:
                        voids[_SEAT[plays[place]]] |= _SUITS[trick[0]]
        return tuple(voids)

    @cached_property
    def unseen(self) -> tuple[Card, ...]:
        """The cards that the other three still hold, sorted. Any that you passed are among them."""
        seen = self._number("hand") | card_set(self.plays)
        return cards_in(ALL_CARDS & ~seen)

    @property
    def seed(self) -> int:
        """The seed of `rng`, for those who use another generator."""
        return self._number("seed")

    @cached_property
    def rng(self) -> Random:
        """Randomness for this decision. Use it, and a match's seed repeats your games exactly."""
        return Random(self.seed)

    @property
    def allowance(self) -> float:
        """The seconds allowed for each decision; infinite if there is no clock."""
        return self._clock[0]

    @property
    def bank(self) -> float:
        """Spare seconds, shared with the other games that this process is playing."""
        return self._clock[1]

    def note(self, text: object) -> None:
        """Attach a short remark to this decision. It goes into the record, and not to others."""
        self.noted = str(text)[:MOST_NOTE_CHARACTERS]

    def _number(self, field: str) -> int:
        return _READ[field](self._data)[0]  # type: ignore[no-any-return]

    def _plays(self) -> bytes:
        return self._data[_PLAYS : _PLAYS + self._data[_COUNT]]

    def __repr__(self) -> str:
        moment = "pass" if self.is_passing else f"trick {self.trick_number}"
        return (
            f"<View of seat {self.seat}, hand {self.hand_number}, {moment}: "
            f"trick [{' '.join(self.trick)}], holding [{' '.join(self.hand)}], "
            f"legal [{' '.join(self.legal)}]>"
        )


def best_in(trick: tuple[Card, ...]) -> int:
    """The index of the card that takes a trick."""
    led, seen, best = rulebook.suit_of(trick[0].bit), 0, 0
    for index, card in enumerate(trick):
        if rulebook.takes_lead(card.bit, seen, led):
            best = index
        seen |= card.bit
    return best
