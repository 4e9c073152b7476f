from random import Random

import pytest

from hearts_sdk import PRESETS, Direction, MalformedCardError, Rules, View
from positions import ALL_RULES, lopsided_deal, move_at_random

DEALT = "3C 4C 9C 2D 3D KD 2S 3S QS 2H 3H 4H AH"
AFTER_A_TRICK = "4C 9C 2D 3D KD 2S 3S QS 2H 3H 4H AH"


def test_thirteen_cards_alone_are_a_pass():
    view = View.from_text("a♥, 10c 4c 9c 2d 3d kd 2s 3s Q♠ 2h 3h 4h", hand_number=2)
    assert (view.is_passing, view.direction) == (True, Direction.RIGHT)
    assert view.legal == view.hand == tuple(sorted(view.hand))
    assert "TC" in view.hand


def test_seats_points_and_legal_cards_are_worked_out():
    view = View.from_text(AFTER_A_TRICK, "2C 3C AC 5C  AD 9H 5D", seat=1, rules="hjerter")
    assert view.played_by == (0, 1, 2, 3, 2, 3, 0)
    assert view.legal == ("2D", "3D", "KD")
    assert view.voids[3] == {"D"}
    assert view.rules == PRESETS["hjerter"]
    view = View.from_text(AFTER_A_TRICK.replace("KD", ""), "2C 3C AC 5C  4D 9H 5D KD", seat=1)
    assert (view.points, view.legal) == ((0, 1, 0, 0), view.hand)


def test_any_decision_comes_back_from_its_text():
    rng = Random(1)
    for rules in [*PRESETS.values(), *rng.sample(ALL_RULES, 12)]:
        state = lopsided_deal(rng, rules, rng.randint(1, 4))
        while not state.is_over:
            view = state.view(seed=rng.getrandbits(32))
            again = eval(view.as_text(), {"View": View, "Rules": Rules})
            assert (again._data, again.rules) == (view._data, view.rules)
            move_at_random(state, rng)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"hand": "QS 4C"}, "2 cards and the plays hold 0 finished tricks"),
        ({"plays": "2C 3C"}, "3C is named twice"),
        ({"hand_number": 4}, "seat 0 leads the first trick, so it must have held 2C"),
        ({"plays": "5C"}, "seat 3 cannot have played 5C to trick 1: it held 2C"),
        ({"plays": "5C 2C"}, "seat 2 leads the first trick"),
        ({"hand": AFTER_A_TRICK, "plays": "2C 9D AC 5C 8D 7D 6D"}, "seat 0 cannot have played 9D"),
        ({"plays": "2C", "passed": "AS KS"}, "passed must be three"),
        ({"plays": "2C", "passed": "AS KS QS"}, "QS was passed to seat 1, yet seat 0 had it"),
        ({"plays": "2C", "received": "3C 4C AS"}, "received AS, yet neither"),
        ({"plays": "2C", "passed": "AS KS AD", "hand_number": 4}, "has no pass"),
        ({"plays": "2C 9H"}, "no deal allows these plays"),
        ({"seat": 4}, "seat is 0 to 3"),
        ({"rules": "dutch"}, "hartenjagen"),
    ],
)
def test_an_impossible_position_is_refused_with_the_reason(arguments, message):
    with pytest.raises(ValueError, match=message):
        View.from_text(**{"hand": DEALT} | arguments)


def test_a_misspelt_card_is_named():
    with pytest.raises(MalformedCardError, match="1C"):
        View.from_text(DEALT, "1C")
