import json
import string
from dataclasses import replace

import numpy as np
import pytest
import sqlalchemy as sa

from hearts_ladder import cycles, entries, schema
from hearts_ladder.export import records
from hearts_ladder.match import Tally
from hearts_ladder.match_log import add_pending, read_matches
from hearts_ladder.ratings import fit
from hearts_ladder.running_totals import add_tallies, add_totals
from hearts_ladder.totals import table_totals, unpacked
from hearts_referee.boards import order_at
from hearts_referee.errors import InputError
from simulated_ladder import add_bot, new_ladder, plan, play, standings


@pytest.fixture
def ladder(tmp_path):
    return new_ladder(tmp_path / "l.db", "abcde")


def pending(database):
    with database.reading() as connection:
        return read_matches(connection, schema.matches.c.state == "pending")


def test_matches_are_pending_first_and_counted_once(ladder):
    matches = plan(ladder, cycles=2, games=6)
    assert pending(ladder) == matches
    assert len({match.key for match in matches}) == 10
    assert play(ladder, [*matches, matches[0]]) == [True] * 10 + [False]
    assert plan(ladder, cycles=2, games=6) == pending(ladder) == []
    assert standings(ladder)["games"] == 60
    assert [bot["games"] for bot in standings(ladder)["bots"]] == [48] * 5


@pytest.mark.parametrize("bots", [6, 13])
def test_an_interrupted_ladder_ends_as_a_calm_one(tmp_path, bots):
    calm, broken = (new_ladder(tmp_path / n, string.ascii_letters[:bots]) for n in ("c", "b"))
    play(calm, plan(calm, cycles=3))
    while left := plan(broken, cycles=3):
        play(broken, left[::-3])
    assert standings(broken) == standings(calm)
    assert list(records(broken)) == list(records(calm))


def test_ratings_equal_a_recomputation_from_the_records(ladder):
    play(ladder, plan(ladder, cycles=8, games=10))
    rows = []
    for lines in records(ladder):
        games = [json.loads(line) for line in lines.splitlines()]
        table = tuple(map(int, games[0]["match"].split("/")[2].split("-")))
        places = [
            np.array(game["places"])[np.argsort(order_at(*divmod(index, 4)))]
            for index, game in enumerate(games)
        ]
        rows.append(table_totals(table, [game["board"] for game in games], places))
    assert len(rows) == 40
    again = fit(np.array(rows), range(1, 6)).ratings
    for bot in standings(ladder)["bots"]:
        rating = again["abcde".index(bot["name"]) + 1]
        figures = rating.rating, rating.low, rating.high
        assert (bot["rating"], bot["low"], bot["high"]) == pytest.approx(figures, abs=0.051)


def test_a_late_bot_plays_only_its_own_tables(ladder):
    play(ladder, plan(ladder))
    with ladder.writing() as connection:
        add_bot(connection, "f")
    assert [6 in match.table for match in plan(ladder)] == [True] * 10


def test_a_new_version_inherits_nothing_and_the_old_results_stay_fitted(ladder):
    first = plan(ladder)
    play(ladder, [match for match in first if 2 in match.table])
    before = {bot["name"]: bot for bot in standings(ladder)["bots"]}
    with ladder.writing() as connection:
        entries.activate(connection, entries.add_version(connection, 1, "edited", 0))
    assert [6 in match.table for match in plan(ladder)] == [True] * 4
    assert pending(ladder) == plan(ladder)
    *others, edited = standings(ladder)["bots"]
    assert (edited["name"], edited["version"], edited["games"]) == ("a", 2, 0)
    gap = before[others[0]["name"]]["rating"] - before[others[-1]["name"]]["rating"]
    assert others[0]["rating"] - others[-1]["rating"] == pytest.approx(gap, abs=0.2)


def test_a_short_table_is_dropped_once_there_are_four(tmp_path):
    ladder = new_ladder(tmp_path / "l.db", ["a", "heuristic", "b"])
    play(ladder, plan(ladder, cycles=2)[:1])
    assert [bot["games"] for bot in standings(ladder)["bots"]] == [4, 4, 4]
    with ladder.writing() as connection:
        add_bot(connection, "c")
    assert [match.table for match in plan(ladder, cycles=2)] == [(1, 2, 3, 4)] * 2
    assert len(pending(ladder)) == 2


def test_more_games_top_a_table_up_and_fewer_cancel_what_is_unplayed(tmp_path):
    ladder = new_ladder(tmp_path / "l.db", "abcd")
    long = plan(ladder, games=3000)
    assert [match.games for match in long] == [480, 480, 960, 960, 120]
    play(ladder, long[1:2])
    play(ladder, plan(ladder, games=10))
    assert pending(ladder) == []
    rest = plan(ladder, games=1000)
    assert [(match.first_game, match.games) for match in rest] == [(10, 470), (960, 40)]


def test_too_many_matches_are_refused(ladder, monkeypatch):
    monkeypatch.setattr(cycles, "MOST_PENDING", 100)
    with pytest.raises(InputError, match="more than 100 matches"):
        plan(ladder, games=10**9)
    assert pending(ladder) == []


def test_a_stage_is_rated_from_its_own_games(ladder):
    play(ladder, matches := plan(ladder))
    before = standings(ladder)
    final = replace(matches[0], key="final", stage="final")
    with ladder.writing() as connection:
        add_pending(connection, [final])
    play(ladder, [final])
    assert standings(ladder) == before
    assert standings(ladder, stage="final")["games"] == 4


def test_a_result_holds_what_it_takes_to_subtract_it(ladder):
    *rest, last = plan(ladder, cycles=2)
    play(ladder, rest)
    before = standings(ladder)
    play(ladder, [last])
    assert standings(ladder) != before
    with ladder.writing() as connection:
        row = connection.execute(sa.select(schema.results).filter_by(match_id=10)).one()
        add_totals(connection, "main", unpacked(row.totals)[0], -1)
        add_tallies(connection, "main", {int(v): Tally(**t) for v, t in row.tallies.items()}, -1)
    assert standings(ladder) == before
