"""The moments of a match that a bot's author would want to see again."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from hearts_ladder.web.results import seats_of_players
from hearts_referee.record import Record
from hearts_referee.text import one_line
from hearts_sdk.rules import SEATS

MOST_SHOWN = 5
_MOONS = [0, 26, 26, 26], [-26, 0, 0, 0]


@dataclass(frozen=True)
class Moment:
    """Games and hands count from 1, and seats from 0."""

    match: int
    game: int
    hand: int
    seat: int


@dataclass(frozen=True)
class Deal(Moment):
    """`others` is what the other bots took, on average, when they were dealt the same `cards`."""

    cards: str
    points: int
    others: float

    @property
    def cost(self) -> float:
        return self.points - self.others


@dataclass(frozen=True)
class Slip(Moment):
    """A fault. Trick 0 is the pass."""

    trick: int
    cause: str
    message: str


@dataclass(frozen=True)
class Moments:
    worst_deals: list[Deal]
    moons: list[Moment]
    faults: list[Slip]


def find_moments(match: int, records: Mapping[int, Record], players: Collection[int]) -> Moments:
    """For the bot that was these of the match's four players: more than one if it filled seats."""
    others: dict[tuple[int, int], list[list[int]]] = defaultdict(list)  # by board and seat
    own, moons, faults = [], [], []
    for game, record in records.items():
        jack = record.rules.jack_of_diamonds
        for player, seat in enumerate(seats_of_players(record)):
            fault = record.fault_of(seat)
            # From a fault on, the cards were played by the substitute.
            hands = record.hands[: (fault.hand or 1) - 1] if fault else record.hands
            taken = [hand.points[seat] for hand in hands]
            if player not in players:
                others[record.board, seat].append(taken)
                continue
            own.append((game, seat, taken))
            moons += [
                Moment(match, game, number, seat)
                for number, hand in enumerate(hands, 1)
                if hand.points[seat] in (0, -26, jack, jack - 26)
                and _shooter(hand.points, jack) == seat
            ]
            if fault:
                what = fault.trick, fault.cause.value, one_line(fault.what)
                faults.append(Slip(match, game, fault.hand or 1, seat, *what))

    worse = []
    for game, seat, taken in own:
        for index, points in enumerate(taken):
            # Games of one board share their deals, but some end sooner than others.
            theirs = [
                each[index] for each in others[records[game].board, seat] if index < len(each)
            ]
            if theirs and points > (mean := sum(theirs) / len(theirs)):
                worse.append((mean - points, game, index, seat, points, mean))
    deals = [
        Deal(match, game, index + 1, seat, records[game].hands[index].dealt[seat], points, mean)
        for _, game, index, seat, points, mean in sorted(worse)[:MOST_SHOWN]
    ]
    return Moments(deals, moons, faults)


def gather(matches: Collection[Moments]) -> Moments:
    """The worst deals of all, and the first moons and faults."""
    deals = sorted((d for each in matches for d in each.worst_deals), key=lambda deal: -deal.cost)
    return Moments(
        deals[:MOST_SHOWN],
        [moon for each in matches for moon in each.moons][:MOST_SHOWN],
        [fault for each in matches for fault in each.faults][:MOST_SHOWN],
    )


def _shooter(points: tuple[int, ...], jack: int) -> int | None:
    """A record does not say who took the jack of diamonds, so each seat is tried."""
    for taker in range(SEATS if jack else 1):
        plain = [*points]
        plain[taker] -= jack
        if sorted(plain) in _MOONS:
            return plain.index(min(plain))
    return None
