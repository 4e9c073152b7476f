"""Every sample bot's rating, points per hand and time per decision.

Ratings and points come from one ladder of them all. Times come from a match of each against
`heuristic`, so they include the call from the referee: run this on an idle machine.

python bench/samples.py [GAMES_A_TABLE]
"""

import sys
import tempfile

from tabulate import tabulate

from hearts_referee.program import sample_names
from measure import hearts


def milliseconds(name):
    bot = hearts("match", name, "--games", 48, "--seed", "samples", "--jobs", 1, "--json").json[
        "bots"
    ][0]
    return 1000 * bot["seconds_per_decision"]


if __name__ == "__main__":
    games = sys.argv[1] if sys.argv[1:] else 96
    with tempfile.TemporaryDirectory() as folder:
        options = "--db", f"{folder}/ladder.db", "--games", games, "--seed", "samples", "--json"
        standings = hearts("ladder", "run", *sample_names(), *options).json
    rows = [
        [
            bot["name"],
            "{rating:.0f} ({low:.0f} to {high:.0f})".format(**bot),
            bot["points_per_hand"],
            milliseconds(bot["name"]),
        ]
        for bot in standings["bots"]
    ]
    print(tabulate(rows, ["bot", "rating", "points/hand", "ms/decision"], floatfmt=".2f"))
