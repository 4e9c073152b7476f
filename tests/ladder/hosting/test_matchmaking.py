import heapq
import itertools
from collections import Counter
from random import Random

import pytest

from hearts_ladder.hosting.matchmaking import Matchmaker, Player

SLOW = 0.018  # seconds a decision


class Simulation:
    """Workers that play what the matchmaker asks, on a virtual clock."""

    def __init__(self, bots, slow=(), workers=2, target=2000):
        self.matchmaker = Matchmaker(Random(1), pace=dict.fromkeys(slow, SLOW))
        self.field, self.workers, self.target = list(range(bots)), workers, target
        self.games, self.earlier, self.seconds = Counter(), Counter(), Counter()
        self.now, self.ends, self.tables = 0.0, [], []

    def players(self):
        return [Player(n, self.games[n], n < 3, n < 3, self.earlier[n]) for n in self.field]

    def run(self, seconds=float("inf"), matches=10**9):
        until = self.now + seconds
        for _ in range(matches):
            if len(self.ends) == self.workers:
                self.now = heapq.heappop(self.ends)
            if self.now > until:
                return
            if not (pairing := self.matchmaker.next_match(self.players(), self.target)):
                return
            pace = sum(self.matchmaker.pace.get(bot, 0.0) for bot in pairing.table)
            length = 3 + pairing.games * (0.02 + 120 * pace)
            heapq.heappush(self.ends, self.now + length)
            self.seconds["slow" if pace else "quick"] += length
            self.games.update(dict.fromkeys(pairing.table, pairing.games))
            self.tables.append(pairing.table)


@pytest.mark.parametrize("bots", [4, 5, 7, 12, 40])
def test_games_stay_balanced_everyone_meets_everyone_and_then_it_rests(bots):
    ladder = Simulation(bots)
    for _ in range(10):
        ladder.run(matches=bots)
        assert max(ladder.games.values()) - min(ladder.games.values()) <= 300
    ladder.run()
    assert 2000 <= min(ladder.games.values()) <= max(ladder.games.values()) <= 2300
    assert all(len(set(table)) == 4 for table in ladder.tables)
    met = {pair for table in ladder.tables for pair in itertools.combinations(table, 2)}
    assert len(met) == bots * (bots - 1) // 2


def test_a_first_match_is_one_board_against_the_fast_house():
    ladder = Simulation(10, slow=[3, 4])
    *players, newcomer = ladder.players()
    pairing = ladder.matchmaker.first_match(newcomer, [*reversed(players), newcomer])
    assert (pairing.table, pairing.games) == ((0, 1, 2, 9), 4)


def test_only_the_house_holds_two_seats():
    house, one, other = Player(0, 0, house=True), Player(1, 0), Player(2, 0)
    matchmaker = Matchmaker(Random(0))
    assert matchmaker.next_match([house, one, other], 100).table == (0, 0, 1, 2)
    assert matchmaker.next_match([one, other, Player(3, 0)], 100) is None
    assert matchmaker.next_match([house], 100) is None
    assert matchmaker.first_match(one, [one, other]) is None


def test_a_newcomers_first_hundred_games_go_first_and_avoid_slow_bots():
    ladder = Simulation(12, slow=[10, 11])
    ladder.run(seconds=1000)
    ladder.field.append(12)
    ladder.games[12], ladder.tables = 4, []
    ladder.run(matches=4)
    assert ladder.games[12] == 100
    assert not {10, 11} & set(itertools.chain(*ladder.tables))


def test_latecomers_meet_the_rested_field_and_not_just_each_other():
    ladder = Simulation(20, slow=[19], target=500)
    ladder.run()
    ladder.field += [20, 21, 22, 23]
    ladder.tables = []
    ladder.run()
    assert {bot for table in ladder.tables if 23 in table for bot in table} >= set(range(20))


@pytest.mark.parametrize("workers", [1, 2, 8])
@pytest.mark.parametrize("slow", [[9], range(5, 10)])
def test_slow_bots_take_half_the_time_at_most_and_never_starve(workers, slow):
    alone = Simulation(10, workers=workers, target=10**9)
    beside = Simulation(10, slow, workers, target=10**9)
    alone.run(seconds=4000 / workers)
    beside.run(seconds=4000 / workers)
    assert beside.seconds["slow"] <= 0.55 * beside.seconds.total()
    assert min(beside.games[bot] for bot in range(5)) >= 0.4 * min(alone.games.values())
    assert min(beside.games[bot] for bot in slow) >= 100


def test_slow_bots_get_every_worker_once_the_quick_ones_have_their_games():
    ladder = Simulation(8, slow=range(4, 8), target=500)
    ladder.run()
    assert min(ladder.games.values()) >= 500


def test_a_frequent_submitter_gets_no_more_than_its_share():
    ladder = Simulation(20, target=10**9)
    played = 0
    for version in range(100, 120):
        ladder.field[-1], ladder.earlier[version], ladder.games[version] = version, played, 4
        ladder.run(matches=12)
        played += ladder.games[version]
    assert played <= 1.25 * min(ladder.games[bot] for bot in range(19))
