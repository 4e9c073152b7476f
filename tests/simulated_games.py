"""Games between bots of known strength, for testing ratings without playing cards."""

import math

import numpy as np

from hearts_ladder.ratings import ELO, fit
from hearts_ladder.schedule import missing_tables
from hearts_ladder.totals import table_totals

_erfc = np.vectorize(math.erfc)


def simulated_places(rng, ratings, boards, cards=0.4, style=0.1):
    """Places by position in `boards` boards of four games, in which Elo's formula holds exactly.

    Of the variance in a bot's luck, the share `cards` belongs to the seat and so comes round to
    everyone, and the share `style` is how well the board suits that bot in all four games.
    """
    turning = (np.arange(4)[:, None] + np.arange(4)) % 4
    luck = (
        math.sqrt(cards) * rng.normal(size=(boards, 4))[:, turning]
        + math.sqrt(style) * rng.normal(size=(boards, 1, 4))
        + math.sqrt(1 - cards - style) * rng.normal(size=(boards, 4, 4))
    )
    # Differences between Gumbel variables are logistic.
    form = np.asarray(ratings) / ELO - np.log(-np.log(_erfc(luck / math.sqrt(2)) / 2))
    return (-form).argsort(axis=2).argsort(axis=2).reshape(-1, 4) + 1


def simulated_totals(rng, truth, tables, boards, **luck):
    numbers = np.repeat(np.arange(boards), 4)
    return np.array(
        [
            table_totals(table, numbers, simulated_places(rng, truth[list(table)], boards, **luck))
            for table in tables
        ]
    )


def coverage(rng, bots, boards, ladders, **luck):
    """The share of intervals that hold the truth, over one cycle each of many ladders."""
    tables = missing_tables(range(bots), filler=0)
    held = 0
    for _ in range(ladders):
        truth = rng.normal(0, 120, bots)
        truth += 1500 - truth.mean()
        ratings = fit(simulated_totals(rng, truth, tables, boards, **luck), range(bots)).ratings
        held += sum(ratings[bot].low <= truth[bot] <= ratings[bot].high for bot in range(bots))
    return held / (bots * ladders)
