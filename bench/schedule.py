"""How long a cycle takes to schedule, and how far it is from the fewest tables possible.

usage: python bench/schedule.py [BOTS...]
"""

import sys
import time

from tabulate import tabulate

from hearts_ladder.schedule import missing_tables, schonheim_bound


def main():
    rows = []
    for bots in [int(word) for word in sys.argv[1:]] or [9, 16, *range(30, 41), 50, 100, 200, 500]:
        start = time.process_time()
        tables = len(missing_tables(range(bots)))
        bound = schonheim_bound(bots)
        rows.append([bots, tables, bound, tables / bound, time.process_time() - start])
    print(tabulate(rows, ["bots", "tables", "Schönheim bound", "ratio", "CPU s"], floatfmt=".3f"))


if __name__ == "__main__":
    main()
