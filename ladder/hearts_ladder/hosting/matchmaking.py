"""Who plays next on a hosted ladder. No database, clock or process is involved.

A table is made for the bot that most needs games, with the three whom that table has met least.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from random import Random

from hearts_ladder.schedule import Table
from hearts_ladder.standings import PROVISIONAL_UNDER
from hearts_ladder.terms import TABLE_GAMES
from hearts_referee.boards import SEATINGS
from hearts_sdk.rules import SEATS

FIRST_GAMES = 100  # of a version, which go before all others
MOST_FIRST_GAMES = 3 * FIRST_GAMES  # that an account's versions get first within an hour
LONG_MATCH_GAMES = 4 * TABLE_GAMES  # quick bots spend most of a short match in starting
SLOW_SECONDS = 0.002  # a decision
_DECISIONS = 120  # that a bot is asked in a game, about
_START_SECONDS = 3.0  # for a match's sixteen processes, about


@dataclass(frozen=True)
class Player:
    id: int  # of its version
    games: int  # those in play too
    house: bool = False
    fast_house: bool = False  # a sample that needs no build, and so no time to think
    earlier_games: int = 0  # of the bot's other versions from the last hour

    @property
    def goes_first(self) -> bool:
        return self.games < FIRST_GAMES and self.earlier_games < MOST_FIRST_GAMES

    @property
    def served(self) -> int:
        """Submitting again does not put a bot back at the head of the queue."""
        return self.games + self.earlier_games


@dataclass(frozen=True)
class Pairing:
    table: Table
    games: int
    made_for: int


@dataclass
class Matchmaker:
    """While quick bots need games, tables with slow ones get at most half of the time."""

    rng: Random
    meetings: defaultdict[int, Counter[int]] = field(default_factory=lambda: defaultdict(Counter))
    pace: dict[int, float] = field(default_factory=dict)  # seconds a decision, once measured
    _slow_lead: float = 0.0  # seconds that slow tables have had beyond their half

    def first_match(self, newcomer: Player, players: Sequence[Player]) -> Pairing | None:
        """One board against the fast house bots, or the quickest others if those are gone."""
        others = [player for player in players if player.id != newcomer.id]
        others.sort(key=lambda p: (not p.fast_house, self.pace.get(p.id, SLOW_SECONDS)))
        return self._booked([newcomer, *others[: SEATS - 1]], SEATINGS)

    def next_match(self, players: Sequence[Player], target: int) -> Pairing | None:
        """None if every bot has `target` games, or there are too few for a table."""
        players = self.rng.sample(players, len(players))  # so that ties favour nobody
        quick = [player for player in players if not self.is_slow(player.id)]
        quick_wait = len(quick) >= SEATS and any(player.games < target for player in quick)
        if not quick_wait:
            self._slow_lead = 0.0
        allowed = quick if self._slow_lead > 0 else players
        needy = [player for player in allowed if player.games < target]
        if not needy:
            return None
        first = min(needy, key=lambda player: (not player.goes_first, player.served))
        if first.goes_first and len(quick) >= SEATS:
            allowed = quick
        seated = self._company(first, allowed)
        is_slow = self.is_slow(*(player.id for player in seated))
        is_long = not is_slow and PROVISIONAL_UNDER <= first.games <= target - LONG_MATCH_GAMES
        games = LONG_MATCH_GAMES if is_long else TABLE_GAMES if first.games else SEATINGS
        pace = sum(self.pace.get(player.id, 0.0) for player in seated)
        seconds = _START_SECONDS + games * _DECISIONS * pace
        self._slow_lead = max(0.0, self._slow_lead + (seconds if is_slow else -seconds))
        return self._booked(seated, games)

    def measured(self, pace: Mapping[int, float]) -> None:
        self.pace.update(pace)

    def lost_time(self, version: int, seconds: float, games: int) -> None:
        """Calls that fail have no pace, so a bot that hangs or crashes gets its match's."""
        self.pace[version] = seconds / games / _DECISIONS

    def is_slow(self, *versions: int) -> bool:
        return any(self.pace.get(version, 0.0) > SLOW_SECONDS for version in versions)

    def _company(self, first: Player, players: Sequence[Player]) -> list[Player]:
        seated, others = [first], [player for player in players if player.id != first.id]

        def familiarity(player: Player) -> tuple[float, int]:
            # A new version has met nobody, but those that it replaced have.
            inherited = player.earlier_games * (SEATS - 1) / len(players)
            met = sum(self.meetings[each.id][player.id] + inherited for each in seated)
            return met // TABLE_GAMES, player.served

        while others and len(seated) < SEATS:
            seated.append(min(others, key=familiarity))
            others.remove(seated[-1])
        return seated

    def _booked(self, seated: Sequence[Player], games: int) -> Pairing | None:
        """Only the house may hold two seats, so its copies fill a short table."""
        ids = [player.id for player in seated]
        house = sorted((p for p in seated if p.house), key=lambda p: not p.fast_house)
        if len(ids) < 2 or (len(ids) < SEATS and not house):
            return None
        for one, other in permutations(ids, 2):
            self.meetings[one][other] += games
        copies = [house[0].id for _ in range(SEATS - len(ids))]
        return Pairing(tuple(sorted(ids + copies)), games, ids[0])
