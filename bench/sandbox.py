"""What the sandbox costs, and how fair its clock is.

python bench/sandbox.py [--repeats N] [GAMES...]
"""

import argparse
import re
import statistics
import tempfile
from pathlib import Path

from tabulate import tabulate

from measure import LOWEST, hearts

WORKER = """
import time
from hearts_sdk import Bot, serve

class Worker(Bot):
    def pass_cards(self, view):
        return view.legal[:3]

    def play(self, view):
        rounds, end = 0, time.monotonic() + 0.02
        while time.monotonic() < end:
            rounds += 1
        print(rounds)
        return view.legal[0]

serve(Worker)
"""
SPINNER = """
import os, runpy, time
for _ in range(os.cpu_count()):
    if os.fork() == 0:
        while time.process_time() < 30:
            pass
        os._exit(0)
runpy.run_path("lowest.py", run_name="__main__")
"""


def throughput(games, repeats):
    """Plain and sandboxed runs take turns, so that a change in the machine's load hits both."""
    match = "match", *[LOWEST] * 4, "--games", games, "--seed", 1, "--json"
    pairs = [(hearts(*match), hearts(*match, "--sandbox")) for _ in range(repeats)]
    hands = pairs[0][0].json["hands"]
    assert all(run.json["hands"] == hands for pair in pairs for run in pair)
    speeds = [
        statistics.median(hands / run.seconds for run in runs) for runs in zip(*pairs, strict=True)
    ]
    return [
        games,
        *speeds,
        statistics.median(plain.seconds / boxed.seconds for plain, boxed in pairs),
    ]


def work_done(folder, neighbour, *options):
    """The loops that a bot gets through in 20 ms by the wall clock."""
    bots = folder / "worker.py", *[neighbour] * 3
    logs = hearts("match", *bots, "--games", 1, "--seed", 1, "--json", *options).json["logs"]
    counts = re.findall(r"^\d+$", Path(logs, "1-worker.log").read_text(), re.M)
    return statistics.mean(map(int, counts))


def fairness():
    with tempfile.TemporaryDirectory() as name:
        folder, spinner = Path(name), Path(name, "spinner")
        spinner.mkdir()
        (folder / "worker.py").write_text(WORKER)
        (spinner / "bot.py").write_text(SPINNER)
        (spinner / "lowest.py").write_text(Path(LOWEST).read_text())
        (spinner / "bot.toml").write_text('name = "spinner"\nrun = "python bot.py"')
        for label, options in ("plain", []), ("sandbox", ["--sandbox"]):
            yield label, work_done(folder, spinner, *options) / work_done(folder, LOWEST, *options)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("games", nargs="*", type=int, default=[96, 8_000])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--no-fairness", action="store_true")
    asked = parser.parse_args()
    hearts("doctor")  # which also prepares the runtime
    rows = [throughput(games, asked.repeats) for games in asked.games]
    headers = ["games", "plain hands/s", "sandbox hands/s", "ratio"]
    print(tabulate(rows, headers, floatfmt=["", ".0f", ".0f", ".2f"]))
    if not asked.no_fairness:
        print()
        print(tabulate(fairness(), ["", "work beside spinners / beside idle bots"], floatfmt=".2f"))
