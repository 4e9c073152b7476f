"""The games that `check` plays: rare deals among ordinary ones, against random opponents.

They are real games at the real tables, so a bot that keeps state sees nothing out of order.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from hearts_referee.boards import order_at
from hearts_referee.deal import Array, Dealer
from hearts_referee.outcome import Failure
from hearts_referee.scoresheet import Scoresheet
from hearts_referee.seating import Answers, Player, Seating
from hearts_referee.tables import Tables
from hearts_sdk import HEARTS, QUEEN_OF_SPADES, Direction, Rules, View, parse_cards
from hearts_sdk.cards import ALL_CLUBS, ALL_HEARTS, ALL_SPADES, card_set, cards_in
from hearts_sdk.protocol import messages
from hearts_sdk.rules import PASS_SIZE, SEATS

_BOT = 1  # unlike bot 0, it changes seats from board to board


def _hearts_with(swaps: str) -> int:
    return ALL_HEARTS ^ card_set(parse_cards(swaps))


# The bot's cards on the first boards. AC takes the first trick, so its holder must lead next.
RARE_HANDS = (
    ALL_HEARTS,
    _hearts_with("2H QS"),
    _hearts_with("2H AC"),
    _hearts_with("2H 3H AC QS"),
    ALL_CLUBS,
    ALL_SPADES,
)

# What the report counts, so that it claims only what the bot was really asked.
RARE_POSITIONS: dict[str, Callable[[View], bool]] = {
    "in a hand with no pass": lambda view: view.direction == Direction.NONE,
    "holding only hearts": lambda view: all(card.suit == HEARTS for card in view.hand),
    "leading hearts unbroken": lambda view: (
        not (view.is_passing or view.trick or view.hearts_broken)
        and all(card.suit == HEARTS or card == QUEEN_OF_SPADES for card in view.hand)
    ),
    "only penalty cards on the first trick": lambda view: (
        0 < len(view.plays) < SEATS and all(card.points for card in view.hand)
    ),
    "passing from a single suit": lambda view: (
        view.is_passing and len({card.suit for card in view.hand}) == 1
    ),
}


class FaultError(Exception):
    """The bot failed a decision in the game with this key."""

    def __init__(self, game: int, failure: Failure) -> None:
        self.game, self.failure = game, failure


def rare_hand_number(rules: Rules) -> int:
    """The first hand of a game in which a rare deal reaches the first trick as it was dealt."""
    cycle = rules.passing[: rules.max_hands]
    return cycle.index(Direction.NONE) + 1 if Direction.NONE in cycle else 1


def play(player: Player, rules: Rules, boards: range, seating: int, hands: int) -> Iterator[object]:
    """Play these boards, all at once and for at most `hands` hands, yielding after each turn.

    Raises `FaultError` at the player's first fault.
    """
    dealer = _RareDealer(b"check", seating, rare_hand_number(rules))
    short = rules._replace(max_hands=min(hands, rules.max_hands))
    tables = _Tables(short, dealer, seating, len(boards))
    players = [player if bot == _BOT else _Opponent() for bot in range(SEATS)]

    class Strict(Scoresheet):
        def fault(self, slot: int, seat: int, position: str, failure: Failure) -> None:
            raise FaultError(int(tables.key[slot]), failure)

    return Seating(tables, Strict(tables), players, boards, paced=False).play()


@dataclass(frozen=True)
class _RareDealer(Dealer):
    seating: int
    rare_hand: int

    def deal(self, boards: Array, hand_numbers: Array) -> Array:
        deals = super().deal(boards, hand_numbers)
        rare = (boards < len(RARE_HANDS)) & np.isin(hand_numbers, (1, self.rare_hand))
        for row in rare.nonzero()[0]:
            board = int(boards[row])
            seat = order_at(board, self.seating).index(_BOT)
            deals[row] = _give(RARE_HANDS[board], seat, deals[row].tolist())
        return deals


def _give(wanted: int, seat: int, hands: list[int]) -> list[int]:
    """Swap cards until a seat holds the wanted ones."""
    spares = iter(cards_in(hands[seat] & ~wanted))
    hands[seat] = 0
    for other, hand in enumerate(hands):
        for card in cards_in(hand & wanted):
            hands[other] ^= card.bit | next(spares).bit
    hands[seat] = wanted
    return hands


class _Tables(Tables):
    def start_games(self, slots: Array, keys: Array, boards: Array) -> None:
        # One process plays several sets of boards, and must not meet a key twice.
        super().start_games(slots, boards, boards)


class _Opponent:
    """Plays at random, which reaches a wider range of positions than good play does."""

    wants_ended_hands = False
    seconds_per_decision = 0.0

    def decide(self, views: Array) -> Answers:
        moves = []
        for legal, seed, phase in views[["legal", "seed", "phase"]].tolist():
            cards = list(cards_in(legal))
            count = PASS_SIZE if phase == messages.PHASE_PASS else 1
            moves.append(" ".join([cards.pop(seed % len(cards)) for _ in range(count)]))
        return Answers(moves)

    def hands_ended(self, views: Array) -> None:
        pass

    def games_ended(self, keys: list[int]) -> None:
        pass

    def last_output(self) -> str:
        return ""
