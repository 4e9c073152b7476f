"""Hands per second of `hearts match` beside the pipe baseline, and its memory as games grow.

python bench/throughput.py [GAMES...]
"""

import sys

from tabulate import tabulate

from measure import LOWEST, baseline_hands_per_second, hearts

if __name__ == "__main__":
    baseline = baseline_hands_per_second()
    rows = [["pipe baseline", "", baseline, 1.0, ""]]
    for games in sys.argv[1:] or [8_000, 80_000]:
        done = hearts("match", *[LOWEST] * 4, "--games", games, "--json")
        speed = done.json["hands"] / done.seconds
        rows.append([f"match --games {games}", done.seconds, speed, speed / baseline, done.peak_mb])
    print(tabulate(rows, ["", "seconds", "hands/s", "x baseline", "peak MB"], floatfmt=".1f"))
