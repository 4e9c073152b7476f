"""How often the 95% intervals hold the truth, on simulated ladders with correlated boards."""

import sys
from pathlib import Path

import numpy as np
from tabulate import tabulate

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from simulated_games import coverage

LADDERS = [(4, 2), (4, 6), (4, 24), (3, 120), (6, 6), (12, 6), (30, 6)]  # bots, boards a table
LUCK = {
    "independent": {"cards": 0, "style": 0},
    "cards decide": {"cards": 0.6, "style": 0},
    "boards suit bots": {"cards": 0, "style": 0.4},
    "both": {"cards": 0.4, "style": 0.1},
}
INTERVALS = 4000


def main():
    rng = np.random.default_rng(0)
    rows = [
        [bots, 4 * boards]
        + [100 * coverage(rng, bots, boards, INTERVALS // bots, **luck) for luck in LUCK.values()]
        for bots, boards in LADDERS
    ]
    print(tabulate(rows, ["bots", "games a table", *LUCK], "github", floatfmt=".1f"))


if __name__ == "__main__":
    main()
