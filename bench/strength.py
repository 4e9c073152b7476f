"""How many points a hand fewer one bot takes than others, on duplicate boards through the referee.

python bench/strength.py champion greedy heuristic bench/ismcts --games 800 --seats 2 1
"""

import argparse
from collections import defaultdict

from tabulate import tabulate

from hearts_referee.boards import secret_from_seed
from hearts_referee.local import seat_bots
from hearts_referee.match import stream_match
from hearts_referee.spec import MatchSpec
from hearts_referee.tally import Mean, Tally


def contest(bot, rival, seats, games, seed, jobs):
    """A row of results for `bot` in so many seats, with `rival` in the rest."""
    programs = seat_bots([bot] * seats + [rival] * (4 - seats), lambda _: None)
    tally, boards = Tally(), defaultdict(list)

    def take(report):
        tally.add(report)
        for outcome in report.outcomes:
            boards[outcome.board].append(outcome)

    stream_match(MatchSpec(programs, secret_from_seed(seed), games), take, jobs, must_start=True)
    lead, wins = Mean(), Mean()
    for outcomes in boards.values():
        gap = won = 0
        for game in outcomes:
            ours = [seat for seat, index in enumerate(game.order) if index < seats]
            own = sum(game.scores[seat] for seat in ours)
            gap += (sum(game.scores) - own) / (4 - seats) - own / seats
            won += sum(seat in ours for seat in game.winners) / len(game.winners)
        lead.add(gap, sum(game.hands for game in outcomes))
        wins.add(won, len(outcomes))
    sides = tally.bots[:seats], tally.bots[seats:]
    moons = (sum(b.moons for b in side) / len(side) / tally.hands for side in sides)
    return [
        rival,
        f"{seats} v {4 - seats}",
        tally.hands,
        f"{lead.value:+.2f} ± {lead.margin:.2f}",
        f"{wins.value:.1%} ± {wins.margin:.1%}",
        "{:.1%} v {:.1%}".format(*moons),
        f"{1000 * tally.bots[0].seconds_per_decision:.2f}",
        sum(b.faults.total() for b in tally.bots),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bot")
    parser.add_argument("rivals", nargs="+")
    parser.add_argument("--seats", type=int, nargs="+", choices=[1, 2, 3], default=[2, 1])
    parser.add_argument("--games", type=int, default=1200)
    parser.add_argument("--seed", default="strength")
    parser.add_argument("--jobs", type=int, default=1)
    given = parser.parse_args()
    rows = [
        contest(given.bot, rival, seats, given.games, given.seed, given.jobs)
        for rival in given.rivals
        for seats in given.seats
    ]
    headers = ["rival", "seats", "hands", "lead", "games won", "moons", "ms/decision", "faults"]
    print(tabulate(rows, headers))
