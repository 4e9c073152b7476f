"""How long standings take on a large ladder, from reading the totals to the intervals.

The worst case for its size: every match of 24 games is at a table of its own.

usage: python bench/ratings.py [BOTS [GAMES]]
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import sqlalchemy as sa

from hearts_ladder import schema
from hearts_ladder.running_totals import add_totals
from hearts_ladder.standings import read_standings
from hearts_ladder.totals import PAIRS, PRODUCTS, packed, table_totals

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from simulated_ladder import new_ladder

BOARDS = 6


def many_totals(rng, strength, count):
    """What `table_totals` gives for each of `count` random tables, worked out all at once."""
    tables = np.sort(rng.integers(1, len(strength), (2 * count, 4)), axis=1)
    tables = np.unique(tables[(np.diff(tables) > 0).all(axis=1)][:count], axis=0)
    places = -strength[tables][:, None] - rng.gumbel(size=(len(tables), 4 * BOARDS, 4))
    places = places.argsort(axis=2).argsort(axis=2).astype(np.int8)
    margins = np.sign(places[:, :, None, :] - places[:, :, :, None])
    leads = margins.reshape(-1, BOARDS, 4, 4, 4).sum(axis=(2, 4))
    totals = np.column_stack(
        [
            tables,
            np.tile([BOARDS, 4 * BOARDS, 16 * BOARDS], (len(tables), 1)),
            *(margins[:, :, one, other].sum(axis=1) for one, other in PAIRS),
            4 * leads.sum(axis=1),
            *((leads[..., one] * leads[..., other]).sum(axis=1) for one, other in PRODUCTS),
        ]
    )
    assert (totals[0] == table_totals(tables[0], np.arange(4 * BOARDS) // 4, places[0])).all()
    return totals


def main(bots=200, games=10_100_000):
    rng = np.random.default_rng(0)
    totals = many_totals(rng, rng.normal(size=bots + 1), games // (4 * BOARDS))
    starts = np.flatnonzero(np.diff(totals[:, :2], axis=0).any(axis=1)) + 1
    rows = [
        {"version_0": int(part[0, 0]), "version_1": int(part[0, 1]), "tables": packed(part)}
        for part in np.split(totals, starts)
    ]
    with tempfile.TemporaryDirectory() as folder:
        database = new_ladder(Path(folder, "ladder.db"), [f"bot{n}" for n in range(bots)])
        with database.writing() as connection:
            connection.execute(sa.insert(schema.totals).values(stage=schema.MAIN_STAGE), rows)
        refits = []
        for _ in range(5):
            database.close()  # so that each refit opens the file anew
            start = time.perf_counter()
            with database.reading() as connection:
                standings = read_standings(connection)
            refits.append(time.perf_counter() - start)
        start = time.perf_counter()
        for row in rng.choice(totals, 200):
            with database.writing() as connection:
                add_totals(connection, schema.MAIN_STAGE, row)
        write = (time.perf_counter() - start) / 200
        database.close()
    print(f"{bots} bots, {standings.games:,} games at {len(totals):,} tables")
    print(f"standings: {np.median(refits):.3f} s (median of 5; slowest {max(refits):.3f} s)")
    print(f"adding a match to the totals: {write * 1e3:.1f} ms")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
