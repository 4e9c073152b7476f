import pytest

from hearts_sdk import STANDARD, Rules, parse_cards
from hearts_sdk import rules as rulebook
from hearts_sdk.cards import ALL_HEARTS, card_set, cards_in

HEARTS_13 = " ".join(cards_in(ALL_HEARTS))
HEARTS_12 = HEARTS_13[3:]
CLEAN = "2C 3C 4C 5C"  # a first trick that breaks nothing


def bits(text):
    return card_set(parse_cards(text))


def legal(rules, hand, plays):
    played = parse_cards(plays)
    trick = played[len(played) // 4 * 4 :]
    led = rulebook.suit_of(trick[0].bit) if trick else 0
    return rulebook.legal_cards(rules, bits(hand), card_set(played), card_set(trick), led)


def points(rules, *taken):
    sets = [bits(text) for text in taken]
    moon = any(rulebook.shot_the_moon(rules, cards) for cards in sets)
    return [rulebook.hand_points(rules, cards, moon) for cards in sets]


POSITIONS = {
    # name: hand, plays, legal under the standard rules
    "opening": ("2C 9C AH", "", "2C"),
    "following suit": ("3D 9C KC", "2C", "9C KC"),
    "first trick, void": ("3D QS AH", "2C", "3D"),
    "first trick, only hearts": (HEARTS_13, "2C", HEARTS_13),
    "first trick, only points": (f"{HEARTS_12} QS", "2C", f"{HEARTS_12} QS"),
    "unbroken": ("3D 4H", CLEAN, "3D"),
    "broken": ("3D 4H", f"{CLEAN} 6C 7C 8C 2H", "3D 4H"),
    "queen is out": ("3D 4H", f"{CLEAN} 6C 7C 8C QS", "3D"),
    "only hearts": ("4H 5H", CLEAN, "4H 5H"),
    "hearts and queen": ("4H QS", CLEAN, "QS"),
    "leading the queen": ("3D QS", CLEAN, "3D QS"),
    "queen is the last card": ("QS", CLEAN, "QS"),
    "void with the queen": ("3D QS", f"{CLEAN} 6C", "3D QS"),
    "low spades": ("3S QS", f"{CLEAN} 6S", "3S QS"),
    "high spades": ("3S QS", f"{CLEAN} 6S KS", "3S QS"),
    "king thrown on clubs": ("9C QS", f"{CLEAN} 6C KS", "9C"),
}
SAFE_QUEEN = {"first trick, only points": "QS", "void with the queen": "QS", "high spades": "QS"}
DEALS = {
    # name: cards taken by seat, points under the standard rules
    "plain": (("2H 3H JD", "QS", "2C", ""), [2, 13, 0, 0]),
    "16 is no moon": (("QS 2H 3H 4H", "5H", "2C", "3C"), [16, 1, 0, 0]),
    "25 is no moon": ((f"QS {HEARTS_12}", "2H", "2C", "3C"), [25, 1, 0, 0]),
    "all hearts is no moon": ((HEARTS_13, "QS", "2C", "3C"), [13, 13, 0, 0]),
    "moon": ((f"QS {HEARTS_13}", "JD", "2C", ""), [0, 26, 26, 26]),
}


@pytest.mark.parametrize(
    ("settings", "changes"),
    [
        ({}, {}),
        ({"any_club_opens": True}, {"opening": "2C 9C"}),
        ({"points_on_first_trick": True}, {"first trick, void": "3D QS AH"}),
        (
            {"must_break_hearts": False},
            {"unbroken": "3D 4H", "queen is out": "3D 4H", "hearts and queen": "4H QS"},
        ),
        ({"queen_breaks_hearts": True}, {"queen is out": "3D 4H"}),
        ({"hearts_instead_of_queen": True}, {"hearts and queen": "4H QS"}),
        ({"may_lead_queen": False}, {"hearts and queen": "4H", "leading the queen": "3D"}),
        ({"queen_forced": "when_safe"}, SAFE_QUEEN),
        ({"queen_forced": "always"}, SAFE_QUEEN | {"low spades": "QS"}),
        ({"moon": "shooter_subtracts"}, {"moon": [-26, 0, 0, 0]}),
        ({"moon": "off"}, {"moon": [26, 0, 0, 0]}),
        ({"jack_of_diamonds": -10}, {"plain": [-8, 13, 0, 0], "moon": [0, 16, 26, 26]}),
        ({"no_tricks": -5}, {"plain": [2, 13, 0, -5]}),
        ({"unpassable": ["2C", "QS"], "end_score": 5, "max_hands": 1, "ties": "play_on"}, {}),
    ],
    ids=str,
)
def test_each_setting_alone_changes_only_its_own_rule(settings, changes):
    rules = Rules.from_settings(settings)
    for name, (hand, plays, standard) in POSITIONS.items():
        assert legal(rules, hand, plays) == bits(changes.get(name, standard)), name
    for name, (taken, standard) in DEALS.items():
        assert points(rules, *taken) == changes.get(name, standard), name


def test_the_pass_goes_left_right_across_none_and_round_again():
    directions = [rulebook.pass_direction(STANDARD, number).name for number in range(1, 6)]
    assert directions == ["LEFT", "RIGHT", "ACROSS", "NONE", "LEFT"]


@pytest.mark.parametrize(
    ("settings", "hands", "peak", "leaders", "over"),
    [
        ({}, 9, 99, 1, False),
        ({}, 9, 100, 2, True),
        ({"preset": "hjerter"}, 9, 100, 1, False),
        ({"preset": "hjerter"}, 9, 101, 1, True),
        ({"ties": "play_on"}, 9, 100, 2, False),
        ({"ties": "play_on"}, 9, 100, 1, True),
        ({"ties": "play_on", "max_hands": 9}, 9, 30, 2, True),
    ],
)
def test_when_a_game_ends(settings, hands, peak, leaders, over):
    assert rulebook.game_is_over(Rules.from_settings(settings), hands, peak, leaders) == over
