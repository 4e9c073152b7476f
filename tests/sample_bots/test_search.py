from random import Random

import pytest
from hypothesis import given, settings

from compiled_tables import cache_log_when_moved, lead, load_sample, use_build
from hearts_sdk import STANDARD, State, View
from in_process import play_outcomes
from strategies import any_rules

search = load_sample("search")
Search, Greedy = search["Search"], load_sample("greedy")["Greedy"]


@pytest.fixture(autouse=True, scope="module")
def _built():
    use_build("search")


def with_clock(view, allowance, bank):
    return View(view._data, view.rules, (allowance, bank))


class Hurried(Search):
    def pass_cards(self, view):
        return super().pass_cards(with_clock(view, 0.002, 2))

    def play(self, view):
        return super().play(with_clock(view, 0.002, 2))


@settings(max_examples=10)
@given(any_rules)
def test_it_plays_legally_under_any_settings(rules):
    assert play_outcomes([Hurried, Hurried, Greedy, Greedy], 1, rules)[0].faults == ()


def test_even_when_hurried_it_takes_fewer_points_than_greedy():
    games = play_outcomes([Hurried, Hurried, Greedy, Greedy], 100, STANDARD._replace(max_hands=1))
    assert lead(games, 2) > 1


def test_it_repeats_itself_and_takes_fewer_samples_only_on_a_short_clock():
    def decide(allowance, bank):
        view = with_clock(State.deal(Random(1)).view(seed=5), allowance, bank)
        return Search().pass_cards(view), view.noted

    assert decide(float("inf"), 0) == decide(1, 2) == decide(0.02, 2)
    assert decide(1, 2)[1].endswith(" 50 samples")
    assert decide(0.02, 0.5)[1].endswith(" 12 samples")
    assert decide(1e-6, 2)[1].endswith(" 1 samples")


def test_it_drops_the_queen_on_the_ace():
    view = View.from_text("3D 4D 5D 6D 7D 2H 3H 4H 5H 6H 2S QS", "2C 3C AC 4C 5S AS", hand_number=4)
    assert Search().play(view) == "QS"


def test_a_copy_of_its_build_compiles_nothing(tmp_path):
    log = cache_log_when_moved("search", tmp_path)
    assert "data loaded" in log
    assert "saved" not in log
