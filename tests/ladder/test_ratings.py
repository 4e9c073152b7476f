import math

import numpy as np
import pytest

from hearts_ladder.ratings import ELO, _scatter, fit
from hearts_ladder.schedule import missing_tables
from hearts_ladder.totals import added, table_totals, unpacked
from simulated_games import coverage, simulated_places, simulated_totals

NOTHING = unpacked(b"")
TABLE = (0, 1, 2, 3)


def repeated(table, places, games):
    return table_totals(table, np.arange(games) // 4, [places] * games)[None]


def width(rating):
    return rating.high - rating.low


@pytest.mark.parametrize(
    ("bots", "boards", "luck"),
    [
        (4, 60, {"cards": 0.6, "style": 0}),
        (4, 30, {"cards": 0, "style": 0.4}),
        (10, 6, {"cards": 0.4, "style": 0.1}),
    ],
)
def test_intervals_cover_the_truth_on_correlated_boards(bots, boards, luck):
    assert 0.93 <= coverage(np.random.default_rng(1), bots, boards, 2000 // bots, **luck) <= 0.97


def test_the_scale_is_elo_and_the_anchor_is_1500():
    truth = np.array([1300, 1500, 1600, 1900])
    totals = simulated_totals(np.random.default_rng(0), truth, [TABLE], 5000)
    ratings = fit(totals, TABLE, anchor=1).ratings
    assert ratings[1].rating == 1500
    assert [ratings[bot].rating for bot in TABLE] == pytest.approx(truth, abs=12)
    assert np.mean([r.rating for r in fit(totals, TABLE).ratings.values()]) == pytest.approx(1500)


def test_totals_give_the_scatter_that_the_boards_themselves_do():
    rng = np.random.default_rng(2)
    strength = rng.normal(size=5)
    rows, direct = [], np.zeros((5, 5))
    for table in (0, 1, 2, 4), (1, 3, 3, 3), (0, 0, 2, 3):
        places, boards = rng.integers(1, 5, (14, 4)), np.arange(14) // 4
        rows.append(table_totals(table, boards, places))
        surprise = np.zeros((4, 5))
        for board, place in zip(boards, places, strict=True):
            for one, other in np.ndindex(4, 4):
                won = (1 + np.sign(place[other] - place[one])) / 2
                chance = 1 / (1 + math.exp(strength[table[other]] - strength[table[one]]))
                surprise[board, table[one]] += won - chance
        direct += surprise.T @ surprise
    assert _scatter(np.array(rows), np.arange(5), strength) == pytest.approx(direct)


def test_totals_ignore_the_order_of_results_and_can_be_subtracted():
    rng = np.random.default_rng(3)
    rows = simulated_totals(rng, np.arange(6) * 50, missing_tables(range(6)) * 2, 3)
    forwards = backwards = NOTHING
    for one, other in zip(rows, rows[::-1], strict=True):
        forwards, backwards = added(forwards, one), added(backwards, other)
    assert len(forwards) == 15
    assert np.array_equal(forwards, backwards)
    for row in rows[1:]:
        forwards = added(forwards, row, -1)
    assert np.array_equal(forwards, rows[:1])


def test_a_bot_entered_early_and_late_agrees_with_itself():
    # Bots 0 and 7 are equal. One met only the weak early field, the other only the strong late one.
    truth = np.array([1500, 1200, 1300, 1400, 1600, 1700, 1800, 1500])
    tables = [(0, 1, 2, 3), (2, 3, 4, 5), (4, 5, 6, 7)]
    ratings = fit(simulated_totals(np.random.default_rng(4), truth, tables, 3000), [0, 7]).ratings
    assert ratings[0].rating == pytest.approx(ratings[7].rating, abs=20)


@pytest.mark.parametrize("games", [0, 1, 4, 24, 400])
@pytest.mark.parametrize("places", [(1, 2, 3, 4), (1, 1, 1, 1)], ids=["all wins", "all draws"])
def test_small_or_one_sided_samples_give_honest_finite_figures(games, places):
    ratings = fit(repeated(TABLE, places, games) if games else NOTHING, TABLE).ratings
    for rating in ratings.values():
        assert math.isfinite(rating.rating)
        assert 10 < width(rating) < 3000
        assert games > 4 or width(rating) > 250
    if games and places[0] < places[1]:
        assert ratings[0].rating > ratings[1].rating > ratings[2].rating > ratings[3].rating
        assert width(ratings[0]) > 400
    else:
        assert {rating.rating for rating in ratings.values()} == {1500}


def test_an_empty_ladder_has_no_ratings():
    assert fit(NOTHING, []).ratings == {}


def test_a_tie_counts_the_same_in_any_position():
    for first, second in (0, 1), (0, 3), (2, 3):
        places = [3, 4]
        places.insert(first, 1)
        places.insert(second, 1)
        fitted = fit(repeated(TABLE, places, 8), TABLE)
        assert fitted.ratings[first].rating == pytest.approx(fitted.ratings[second].rating)
        assert fitted.head_to_head(first, second) == (0.5, 8)


def test_results_between_copies_are_not_fitted():
    one, other = (fit(repeated((0, 1, 1, 1), p, 8), [0, 1]) for p in ([2, 1, 3, 4], [2, 3, 3, 1]))
    assert one.ratings == other.ratings
    assert one.head_to_head(1, 1) == (None, 0)
    assert one.ratings[0].rating - one.ratings[1].rating == pytest.approx(
        ELO * math.log(2), rel=0.02
    )


def test_a_bot_that_always_loses_does_not_blur_the_others():
    places = simulated_places(np.random.default_rng(5), [1500, 1550, 1600, -9000], 500)
    ratings = fit(table_totals(TABLE, np.arange(2000) // 4, places)[None], TABLE).ratings
    assert max(width(ratings[bot]) for bot in range(3)) < 25 < 400 < width(ratings[3])
