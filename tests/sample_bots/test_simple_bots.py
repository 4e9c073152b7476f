import re
import runpy

import pytest
from hypothesis import given, settings

from hearts_sdk import STANDARD
from in_process import play_outcomes
from strategies import any_rules
from support import ROOT

Random, Greedy, Heuristic = (
    runpy.run_path(str(ROOT / "sample_bots" / name / "bot.py"))[name.title()]
    for name in ("random", "greedy", "heuristic")
)


@settings(max_examples=15)
@given(any_rules)
def test_they_play_legally_under_any_settings(rules):
    games = play_outcomes([Random, Greedy, Heuristic, Heuristic], 6, rules)
    assert [game.faults for game in games] == [()] * 6


@pytest.mark.parametrize(("better", "worse"), [(Heuristic, Greedy), (Greedy, Random)])
def test_each_takes_clearly_fewer_points_than_the_one_below(better, worse):
    games = play_outcomes([better, better, worse, worse], 600, STANDARD._replace(max_hands=1))
    margins = [
        score * (1 if bot > 1 else -1) / 2
        for game in games
        for bot, score in zip(game.order, game.scores, strict=True)
    ]
    assert sum(margins) / len(games) > 1.5


def test_samples_import_no_part_of_the_arena_but_the_sdk():
    source = "".join(path.read_text() for path in (ROOT / "sample_bots").rglob("*.py"))
    assert set(re.findall(r"^ *(?:from|import) (hearts_\w+)", source, re.M)) == {"hearts_sdk"}
