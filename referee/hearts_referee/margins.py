"""What two bots' games on the same deals say about which is better. Positive favours the new."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import sqrt
from typing import Any

from hearts_referee.boards import SEATINGS
from hearts_referee.confidence import Estimate, estimate
from hearts_referee.outcome import Outcome
from hearts_sdk import Rules, State
from hearts_sdk.rules import MOON_POINTS, SEATS

# A board's cap is this times the root of its hands: 80 points under the presets. That is two of
# the greatest swings that a hand allows, so rare large differences count in full. A higher cap
# would cost games in proportion whenever the two bots are much alike.
_CAP_POINTS = 12
_CAP_PLACES = 6
_POINTS_A_HAND = 9  # how fast the highest score usually climbs
_MOST_DIFFERENCES = 3  # in each direction


@dataclass(frozen=True)
class Difference:
    """A deal that went differently for the two. Pairs are (new, old)."""

    margin: float
    hand: int
    """From 1."""
    points: tuple[int | None, int | None]
    """None for a bot that had faulted."""
    trick: int | None
    """Where their choices first part: 0 for the pass. None if it was an opponent's that did."""
    moves: tuple[str, str] | None
    games: tuple[Outcome, Outcome] = field(repr=False)


class Margins:
    """Sums by board, since the games of a board share their deals. The compared bot is bot 0."""

    def __init__(self, rules: Rules) -> None:
        self._rules, self.cap = rules, board_cap(rules)
        self.points: Counter[int] = Counter()
        """In quarter points, which keeps sums exact."""
        self.hands: Counter[int] = Counter()
        self.places: Counter[int] = Counter()
        self.differing_hands = 0
        self._gains: list[Difference] = []
        self._losses: list[Difference] = []

    def add(self, new: Outcome, old: Outcome) -> None:
        """Count one game of each, with their records, from the same board and seating."""
        seat, board = new.order.index(0), new.board
        self.places[board] += old.places[seat] - new.places[seat]
        # The longer game's last hands have no partner, and would add only their luck. Whether a
        # hand has one is settled before it is dealt, so leaving them out favours neither bot.
        for number, pair in enumerate(zip(_hands(new), _hands(old), strict=False), 1):
            saved = _cost(old, pair[1], number) - _cost(new, pair[0], number)
            self.points[board] += saved
            self.hands[board] += 1
            self.differing_hands += any(pair[0][k] != pair[1][k] for k in ("passed", "plays"))
            kept = self._gains if saved > 0 else self._losses
            least = abs(kept[-1].margin) * SEATS if len(kept) == _MOST_DIFFERENCES else 1
            if abs(saved) >= least:
                points = _points(new, pair[0], number), _points(old, pair[1], number)
                trick, moves = _parting(self._rules, number, *pair, seat)
                kept.append(Difference(saved / SEATS, number, points, trick, moves, (new, old)))
                kept.sort(key=lambda d: (-abs(d.margin), d.games[0].index, d.hand))
                del kept[_MOST_DIFFERENCES:]

    def points_saved(self) -> Estimate:
        """Per hand."""
        boards = sorted(self.hands)
        totals = [self.points[board] / SEATS for board in boards]
        return estimate(totals, [self.hands[board] for board in boards], self.cap)

    def places_gained(self) -> Estimate:
        """Per game."""
        totals = [self.places[board] for board in sorted(self.hands)]
        return estimate(totals, [SEATINGS] * len(totals), _CAP_PLACES)

    def differences(self) -> tuple[Difference, ...]:
        """The new bot's best deals, and then its worst."""
        return *self._gains, *self._losses


def board_cap(rules: Rules) -> float:
    hands = SEATINGS * min(rules.max_hands, max(1, rules.end_score // _POINTS_A_HAND))
    stakes = MOON_POINTS + abs(rules.jack_of_diamonds) + abs(rules.no_tricks)
    # Even the shortest games leave room for two great swings.
    return max(_CAP_POINTS * sqrt(hands), 3 * MOON_POINTS) * stakes / MOON_POINTS


def _hands(game: Outcome) -> Iterable[dict[str, Any]]:
    assert game.record
    hands: list[dict[str, Any]] = json.loads(game.record)["hands"]
    return hands


def _points(game: Outcome, hand: dict[str, Any], number: int) -> int | None:
    seat = game.order.index(0)
    faulted = any(fault.seat == seat and fault.hand <= number for fault in game.faults)
    return None if faulted else int(hand["points"][seat])


def _cost(game: Outcome, hand: dict[str, Any], number: int) -> int:
    """The bot's points above the table's mean, in quarters. So a moon is worth more than a zero."""
    points = _points(game, hand, number)
    if points is None:
        return (SEATS - 1) * MOON_POINTS  # as if it took all 26: a fault never pays
    return SEATS * points - int(sum(hand["points"]))


def _parting(
    rules: Rules, number: int, new: dict[str, Any], old: dict[str, Any], seat: int
) -> tuple[int | None, tuple[str, str] | None]:
    """Where two plays of a deal first differ, if that is at a choice of this seat."""
    if new["passed"][seat] != old["passed"][seat]:
        return 0, (new["passed"][seat], old["passed"][seat])
    if new["passed"] != old["passed"]:
        return None, None
    state = State(new["dealt"], rules, number)
    while state.is_passing:
        state.pass_cards(new["passed"][state.turn])
    for one, other in zip(new["plays"].split(), old["plays"].split(), strict=True):
        if one != other:
            if state.turn == seat:
                return len(state.plays) // SEATS + 1, (one, other)
            break
        state.play(one)
    return None, None
