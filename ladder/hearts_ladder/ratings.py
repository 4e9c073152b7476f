"""Ratings from totals: a Bradley-Terry fit, with intervals that treat a board as one sample.

docs/ratings.md gives the reasons. Strengths are in log odds until the last step.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from hearts_ladder import totals as column
from hearts_ladder.totals import PAIRS, PRODUCTS, Totals
from hearts_sdk.rules import SEATS

Floats = NDArray[np.float64]

ELO = 400 / math.log(10)  # rating points per unit of log odds
ANCHOR_RATING = 1500.0
PRIOR_SPREAD = 700.0  # rating points: enough to keep a bot that never loses finite, and no more
FEW_BOARDS = 30  # below this, the spread seen between boards is itself too uncertain to trust

_PRIOR = (ELO / PRIOR_SPREAD) ** 2
_EVEN_BOARD = 3.0  # the information in a board between equals: 4 games * 3 opponents / 4
_Z = NormalDist().inv_cdf(0.975)
_CHUNK = 16_384  # tables at a time, so that the working arrays stay in the processor's cache


@dataclass(frozen=True)
class Rating:
    """A rating and its 95% interval."""

    rating: float
    low: float
    high: float


@dataclass(frozen=True)
class Fit:
    ratings: dict[int, Rating]
    _index: NDArray[np.intp]
    _meetings: Floats
    _margins: Floats

    def head_to_head(self, bot: int, other: int) -> tuple[float | None, int]:
        """The share of meetings in which `bot` placed ahead, a tie as half, and their number."""
        pair = self._index[bot], self._index[other]
        meetings = int(self._meetings[pair])
        return (float(1 + self._margins[pair] / meetings) / 2 if meetings else None), meetings

    def opponents(self, bot: int) -> list[tuple[int, float | None, int]]:
        """Each bot that it has met, in the field or not, with their `head_to_head`."""
        bots = np.flatnonzero(np.diff(self._index, prepend=-1))
        met = bots[self._meetings[self._index[bot]] > 0].tolist()
        return [(other, *self.head_to_head(bot, other)) for other in met]


def fit(totals: Totals, field: Collection[int], anchor: int | None = None) -> Fit:
    """Rates the bots in `field` from all of `totals`, which may hold other bots too.

    Intervals are relative to the mean of those in the field who have played. The scale puts
    `anchor` at 1500, or that mean if the anchor has not played.
    """
    highest = max(int(totals[:, SEATS - 1].max(initial=0)), *field, anchor or 0, 0)
    present = np.zeros(highest + 1, dtype=bool)
    present[totals[:, column.TABLE]] = True
    present[[*field, *([] if anchor is None else [anchor])]] = True
    index, size = present.cumsum() - 1, int(present.sum())

    meetings, margins, boards = _pair_sums(totals, index, size)
    strength = _strengths(meetings, margins)
    information = _information(strength, meetings)
    scatter = _scatter(totals, index, strength)

    shown = index[list(field)]
    played = meetings.sum(axis=1) > 0
    rated = shown[played[shown]]
    mean = strength[rated].mean() if len(rated) else 0.0
    strength = np.where(played, strength, mean)
    origin = mean if anchor is None else strength[index[anchor]]

    evidence = information.diagonal()
    contrasts = np.eye(size)[:, shown] - _shares_of_mean(evidence, rated)[:, None]
    reach = _reach(contrasts, information, scatter, boards[shown], evidence[shown])
    centres = ANCHOR_RATING + ELO * (strength[shown] - origin)
    ratings = {
        bot: Rating(centre, centre - half, centre + half)
        for bot, centre, half in zip(field, centres.tolist(), (ELO * reach).tolist(), strict=True)
    }
    return Fit(ratings, index, meetings, margins)


def _chunks(totals: Totals, index: NDArray[np.intp]) -> Iterator[tuple[NDArray[np.intp], Floats]]:
    """The bots by position, and the totals by column, of some tables at a time."""
    for start in range(0, len(totals), _CHUNK):
        chunk = totals[start : start + _CHUNK].T
        yield index[chunk[column.TABLE]], chunk.astype(np.float64, order="C")


def _pair_sums(totals: Totals, index: NDArray[np.intp], size: int) -> tuple[Floats, Floats, Floats]:
    """Each pair's meetings and summed margin, and each bot's boards."""
    meetings, margins, boards = np.zeros(size * size), np.zeros(size * size), np.zeros(size)
    for bots, sums in _chunks(totals, index):
        for (one, other), margin in zip(PAIRS, sums[column.MARGINS], strict=True):
            pair = bots[one] * size + bots[other]
            np.add.at(meetings, pair, sums[column.GAMES])
            np.add.at(margins, pair, margin)
        for position in range(SEATS):
            is_first_copy = position == 0 or bots[position] != bots[position - 1]
            np.add.at(boards, bots[position], sums[column.BOARDS] * is_first_copy)
    met, won = meetings.reshape(size, size), margins.reshape(size, size)
    np.fill_diagonal(met, 0)  # a bot's results against its own copies say nothing
    return met + met.T, won - won.T, boards


def _expected_margin(difference: Floats) -> Floats:
    return np.tanh(difference / 2)


def _information(strength: Floats, meetings: Floats) -> Floats:
    weight = meetings * (1 - _expected_margin(strength[:, None] - strength) ** 2) / 4
    information: Floats = np.diag(weight.sum(axis=1) + _PRIOR) - weight
    return information


def _strengths(meetings: Floats, margins: Floats) -> Floats:
    """Newton's method on a strictly concave posterior, halving any step that overshoots."""
    losses = (meetings - margins) / 2

    def misfit(strength: Floats) -> float:
        surprise = losses * np.logaddexp(0, strength[:, None] - strength)
        return float(surprise.sum() + _PRIOR * (strength @ strength) / 2)

    strength = np.zeros(len(meetings))
    for _ in range(100):
        expected = meetings * _expected_margin(strength[:, None] - strength)
        slope = (margins - expected).sum(axis=1) / 2 - _PRIOR * strength
        step = np.linalg.solve(_information(strength, meetings), slope)
        # Short steps are safe, and near the top the comparison would be lost in rounding.
        while np.abs(step).max(initial=0) > 0.1 and misfit(strength + step) > misfit(strength):
            step /= 2
        strength += step
        if np.abs(step).max(initial=0) < 1e-7:
            break
    return strength


def _scatter(totals: Totals, index: NDArray[np.intp], strength: Floats) -> Floats:
    """The sum over boards of the outer product of each board's surprise, in wins by bot."""
    size = len(strength)
    scatter = np.zeros(size * size)
    for bots, sums in _chunks(totals, index):
        expected = np.zeros(bots.shape)  # each position's lead per game
        for one, other in PAIRS:
            margin = _expected_margin(strength[bots[one]] - strength[bots[other]])
            expected[one] += margin
            expected[other] -= margin
        leads = sums[column.GAMES_BY_LEAD]
        excess = leads - sums[column.GAMES_SQUARED] * expected
        for (one, other), product in zip(PRODUCTS, sums[column.LEAD_PRODUCTS], strict=True):
            surprise = product - leads[one] * expected[other] - expected[one] * excess[other]
            np.add.at(scatter, bots[one] * size + bots[other], surprise / (1 + (one == other)))
    half = scatter.reshape(size, size)
    return (half + half.T) / 4  # a win moves a margin by two


def _shares_of_mean(evidence: Floats, rated: NDArray[np.intp]) -> Floats:
    """Equal, but for bots with under half the usual evidence, who count in proportion.

    Otherwise one bot that is new, or loses every game, would blur the mean and so every interval.
    """
    shares = np.zeros(len(evidence))
    if len(rated):
        weights = np.minimum(evidence[rated], np.median(evidence[rated]) / 2)
        shares[rated] = weights / weights.sum()
    return shares


def _reach(
    contrasts: Floats, information: Floats, scatter: Floats, boards: Floats, evidence: Floats
) -> Floats:
    """Half the width of each contrast's 95% interval."""
    influence = np.linalg.solve(information, contrasts)
    sandwich = (influence * (scatter @ influence + _PRIOR * influence)).sum(axis=0)
    freedom = np.maximum(boards - 1, 1)
    seen = _student(freedom) * np.sqrt(np.maximum(sandwich, 0) * np.maximum(boards, 1) / freedom)
    # The model's own width is a floor that fades as evidence grows. A foregone board is little
    # evidence, so a bot that has won every game keeps a wide interval however many it plays.
    model = (influence * contrasts).sum(axis=0)
    floor = _Z * np.sqrt(model * np.minimum(1, FEW_BOARDS * _EVEN_BOARD / evidence))
    reach: Floats = np.where(boards > 1, np.maximum(seen, floor), floor)
    return reach


def _student(freedom: Floats) -> Floats:
    """Student's 97.5% point by its Cornish-Fisher series: within 1% from 3 degrees of freedom."""
    first = (_Z**3 + _Z) / 4
    second = (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96
    third = (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384
    return _Z + first / freedom + second / freedom**2 + third / freedom**3
