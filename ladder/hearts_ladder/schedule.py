"""Who sits with whom: the tables of one round-robin cycle. Pure, and the same on every run."""

from __future__ import annotations

import itertools
import math
import random
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from hearts_sdk.rules import SEATS

# Four bots' numbers in rising order. A number repeats when copies of a bot fill a short table.
Table = tuple[int, ...]

EVERY_TABLE_UP_TO = 8  # bots, who have 70 tables; 50 bots would have 230,300
# Greedy coverings of a small field vary by several percent, so the best of many is taken.
_TABLES_TO_TRY = 3000


def missing_tables(
    bots: Sequence[int],
    seated: Collection[Table] = (),
    *,
    cycle: int = 0,
    earlier: Counter[int] | None = None,
    filler: int | None = None,
) -> list[Table]:
    """The tables that complete a cycle for `bots`, given those already `seated` in it.

    They come in an order that keeps the bots' counts level as they are played. `earlier` counts
    each bot's tables in earlier cycles, so that spare seats go to those who have had fewest.
    """
    if len(bots) < SEATS:
        if filler is None:
            raise ValueError("fewer than four bots need a filler")
        table = tuple(sorted([*bots, *[filler] * (SEATS - len(bots))]))
        return [] if table in seated else [table]
    if len(bots) <= EVERY_TABLE_UP_TO:
        return _levelled(set(itertools.combinations(sorted(bots), SEATS)).difference(seated))

    # Shuffling first gives each cycle other company, and breaks ties without favour.
    field = sorted(bots)
    random.Random(cycle).shuffle(field)
    field.sort(key=(earlier or Counter()).__getitem__)
    covering = _covering_after(field, seated) if seated else _whole_covering(len(field))
    return [tuple(sorted(field[index] for index in table)) for table in covering]


def schonheim_bound(bots: int) -> int:
    """No cycle in which every pair of bots meets has fewer tables than this."""
    return math.ceil(bots * math.ceil((bots - 1) / (SEATS - 1)) / SEATS)


def _levelled(tables: set[Table]) -> list[Table]:
    waiting, order = sorted(tables), []
    had: Counter[int] = Counter()
    while waiting:
        table = min(waiting, key=lambda table: sum(had[bot] for bot in table))
        waiting.remove(table)
        had.update(table)
        order.append(table)
    return order


@lru_cache(maxsize=4)
def _whole_covering(size: int) -> list[Table]:
    """A covering of all pairs of `range(size)`, in which low numbers have the most tables."""
    tables = _best_covering(1 - np.eye(size, dtype=np.float32))
    counts = Counter(itertools.chain.from_iterable(tables))
    number = {index: rank for rank, (index, _) in enumerate(counts.most_common())}
    return [tuple(number[index] for index in table) for table in tables]


def _covering_after(field: Sequence[int], seated: Collection[Table]) -> list[Table]:
    index = {bot: position for position, bot in enumerate(field)}
    unmet = 1 - np.eye(len(field), dtype=np.float32)
    for table in seated:
        for pair in itertools.permutations([index[bot] for bot in table if bot in index], 2):
            unmet[pair] = 0
    return _best_covering(unmet)


def _best_covering(unmet: NDArray[np.float32]) -> list[Table]:
    fewest = math.ceil(unmet.sum() / (SEATS * (SEATS - 1)))
    if not fewest:
        return []
    tries = min(32, math.ceil(_TABLES_TO_TRY / max(fewest, len(unmet))))
    return min((_greedy_covering(unmet.copy(), random.Random(n)) for n in range(tries)), key=len)


def _greedy_covering(unmet: NDArray[np.float32], rng: random.Random) -> list[Table]:
    """Seats the bot with most others left to meet at the best table for it, until all have met."""
    size = len(unmet)
    luck = np.array([rng.random() for _ in range(2 * size)])
    left = unmet.sum(axis=1, dtype=np.float64)
    had = np.zeros(size)
    tables = []
    while left.any():
        start = int(rng.random() * size)
        # Between 0 and 1, so that it only decides between bots who add equally many pairs.
        need = (left + (1 + luck[start : start + size]) / (2 + 2 * had * (left == 0))) / (size + 1)
        first = int(need.argmax())
        table = _filled(unmet, need, [first])
        block = np.ix_(table, table)
        if unmet[block].sum() < SEATS * (SEATS - 1):
            table = _filled(unmet, need, _best_start(unmet, need, first))
            block = np.ix_(table, table)
        left[table] -= unmet[block].sum(axis=1)
        had[table] += 1
        unmet[block] = 0
        tables.append(tuple(table))
    return tables


def _filled(unmet: NDArray[np.float32], need: NDArray[np.float64], table: list[int]) -> list[int]:
    """Fills the table one seat at a time, each with the bot that adds most new pairs."""
    worth = need + unmet[table].sum(axis=0)
    worth[table] = -SEATS
    while len(table) < SEATS:
        table.append(int(worth.argmax()))
        worth += unmet[table[-1]]
        worth[table[-1]] = -SEATS
    return table


def _best_start(unmet: NDArray[np.float32], need: NDArray[np.float64], first: int) -> list[int]:
    """Three bots, `first` among them, looking ahead for a fourth whom none of them has met."""
    strangers = np.flatnonzero(unmet[first])
    if len(strangers) < 2:
        return [first]
    among = unmet[np.ix_(strangers, strangers)]
    worth = among + np.minimum(among @ among, 1) + (need[strangers, None] + need[strangers]) / 2
    np.fill_diagonal(worth, -1)
    second, third = divmod(int(worth.argmax()), len(strangers))
    return [first, int(strangers[second]), int(strangers[third])]
