"""A table's results as sums, which are all that ratings need.

Totals are rows of integers, a row a table. They add, so they do not depend on the order of
results, and a match is taken out again by subtracting it.

A bot's *margin* over another in a game is 1 if it placed ahead, -1 if behind and 0 if level. Its
*lead* on a board is the sum of its margins over the other three in that board's games.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hearts_ladder.schedule import Table
from hearts_sdk.rules import SEATS

Totals = NDArray[np.int64]

# Positions at a table, not seats: the bots keep them while the seating turns.
PAIRS = list(itertools.combinations(range(SEATS), 2))
PRODUCTS = list(itertools.combinations_with_replacement(range(SEATS), 2))

# The columns of a row. Databases hold them, so a change needs a migration.
TABLE = slice(0, 4)
SUMS = slice(4, None)
BOARDS = 4
GAMES = 5
GAMES_SQUARED = 6  # the sum over boards; a match's last board may have fewer than four games
MARGINS = slice(7, 13)  # by PAIRS
GAMES_BY_LEAD = slice(13, 17)  # the sum over boards of games * lead, by position
LEAD_PRODUCTS = slice(17, 27)  # the sum over boards of lead * lead, by PRODUCTS
WIDTH = 27
_STORED = np.dtype("<i8")


def table_totals(table: Table, boards: Sequence[int], places: ArrayLike) -> Totals:
    """One row, from each game's board and its places by position at the table."""
    place = np.asarray(places, dtype=np.int64)
    margins = np.sign(place[:, None, :] - place[:, :, None])
    _, board, games = np.unique(boards, return_inverse=True, return_counts=True)
    leads = np.zeros((len(games), SEATS), dtype=np.int64)
    np.add.at(leads, board, margins.sum(axis=2))
    margin, product = margins.sum(axis=0), leads.T @ leads

    row = np.empty(WIDTH, dtype=np.int64)
    row[TABLE] = table
    row[BOARDS], row[GAMES], row[GAMES_SQUARED] = len(games), games.sum(), games @ games
    row[MARGINS] = [margin[pair] for pair in PAIRS]
    row[GAMES_BY_LEAD] = games @ leads
    row[LEAD_PRODUCTS] = [product[pair] for pair in PRODUCTS]
    return row


def added(totals: Totals, row: Totals, sign: int = 1) -> Totals:
    """`totals` with `row` added to its table's row, or with `sign=-1` taken out again."""
    same = (totals[:, TABLE] == row[TABLE]).all(axis=1)
    merged = row.copy()
    merged[SUMS] = totals[same, SUMS].sum(axis=0) + sign * row[SUMS]
    result = np.vstack([totals[~same], merged]) if merged[GAMES] else totals[~same]
    # Sorted, so that even the fit's rounding does not depend on the order of results.
    return result[np.lexsort(result[:, TABLE].T)]


def packed(totals: Totals) -> bytes:
    return totals.astype(_STORED).tobytes()


def unpacked(data: bytes | bytearray) -> Totals:
    return np.frombuffer(data, dtype=_STORED).reshape(-1, WIDTH)
