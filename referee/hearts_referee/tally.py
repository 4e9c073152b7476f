"""A match's figures for each bot, kept as running sums so that memory does not grow."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from math import sqrt

from hearts_referee.boards import SEATINGS
from hearts_referee.outcome import WHOLE_WIN, Cause, Fault, Outcome
from hearts_referee.spec import Report
from hearts_sdk.rules import SEATS


@dataclass
class Mean:
    """A ratio, such as points per hand, sampled a board at a time.

    The games of a board share their deals, so they are one sample, not four.
    """

    boards: int = 0
    total: float = 0.0
    weight: float = 0.0
    _squares: float = 0.0
    _products: float = 0.0
    _weight_squares: float = 0.0

    def add(self, total: float, weight: float) -> None:
        self.boards += 1
        self.total += total
        self.weight += weight
        self._squares += total * total
        self._products += total * weight
        self._weight_squares += weight * weight

    @property
    def value(self) -> float:
        return self.total / self.weight if self.weight else 0.0

    @property
    def margin(self) -> float | None:
        """Half the width of the 95% interval; None until there are two boards."""
        if self.boards < 2:
            return None
        mean = self.value
        scatter = self._squares - 2 * mean * self._products + mean * mean * self._weight_squares
        variance = max(scatter, 0.0) * self.boards / (self.boards - 1) / self.weight**2
        return _student(self.boards - 1) * sqrt(variance)


def _student(freedom: int) -> float:
    """The 97.5th percentile of Student's t, to within 0.2%: its series in 1 / freedom."""
    if freedom <= 3:
        return (12.706, 4.303, 3.182)[freedom - 1]
    return 1.96 + 2.3723 / freedom + 2.8225 / freedom**2 + 2.5558 / freedom**3 + 1.6 / freedom**4


@dataclass
class BotTally:
    wins: Mean = field(default_factory=Mean)
    """A shared first place counts as its share of a win."""
    place: Mean = field(default_factory=Mean)
    points: Mean = field(default_factory=Mean)
    """Per hand."""
    moons: int = 0
    decisions: int = 0
    seconds: float = 0.0
    faults: Counter[Cause] = field(default_factory=Counter)
    first_faults: dict[Cause, tuple[Outcome, Fault]] = field(default_factory=dict)

    @property
    def seconds_per_decision(self) -> float:
        return self.seconds / self.decisions if self.decisions else 0.0

    @property
    def win_margin(self) -> float | None:
        # Never winning shows no scatter, yet proves only that the rate is under about 3 in n.
        if self.wins.boards > 1 and self.wins.value in (0, 1):
            return min(1.0, 3 * WHOLE_WIN / self.wins.weight)
        return self.wins.margin


class Tally:
    def __init__(self) -> None:
        self.games = self.hands = 0
        self.bots = [BotTally() for _ in range(SEATS)]
        self._open_boards: dict[int, list[Outcome]] = defaultdict(list)

    def add(self, report: Report) -> None:
        for index, bot in enumerate(self.bots):
            bot.decisions += report.decisions[index]
            bot.seconds += report.seconds[index]
        for outcome in report.outcomes:
            self._add_game(outcome)

    def close(self) -> None:
        """Count the boards that were not played in all four seatings."""
        while self._open_boards:
            self._add_board(self._open_boards.popitem()[1])

    def _add_game(self, outcome: Outcome) -> None:
        self.games += 1
        self.hands += outcome.hands
        for fault in outcome.faults:
            bot, cause = self.bots[outcome.order[fault.seat]], fault.failure.cause
            bot.faults[cause] += 1
            if cause not in bot.first_faults or _earlier((outcome, fault), bot.first_faults[cause]):
                bot.first_faults[cause] = outcome, fault
        board = self._open_boards[outcome.board]
        board.append(outcome.without_details())
        if len(board) == SEATINGS:
            self._add_board(self._open_boards.pop(outcome.board))

    def _add_board(self, games: list[Outcome]) -> None:
        orders = [game.order for game in games]
        hands = sum(game.hands for game in games)
        for index, bot in enumerate(self.bots):
            wins = places = points = 0
            for game, order in zip(games, orders, strict=True):
                seat = order.index(index)
                wins += game.share_of_win(seat)
                places += game.places[seat]
                points += game.scores[seat]
                bot.moons += game.moons[seat]
            bot.wins.add(wins, WHOLE_WIN * len(games))
            bot.place.add(places, len(games))
            bot.points.add(points, hands)


def _earlier(one: tuple[Outcome, Fault], other: tuple[Outcome, Fault]) -> bool:
    """A decision that really failed comes before any that was only forfeited."""
    return (one[1].failure.forfeit, one[0].index) < (other[1].failure.forfeit, other[0].index)
