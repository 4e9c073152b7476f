import json
from dataclasses import replace

from hearts_referee.margins import Margins
from hearts_sdk import STANDARD, Direction, Rules
from in_process import FixedDealer, Random, play_outcomes


class Lowest(Random):
    def play(self, view):
        return view.legal[0]


class HighOnTrickThree(Random):
    def play(self, view):
        return view.legal[-1 if view.trick_number == 3 else 0]


def margins_of(new, old, rules=STANDARD, **options):
    margins = Margins(rules)
    games = [play_outcomes([kind, *[Random] * 3], rules=rules, **options) for kind in (new, old)]
    for pair in zip(*games, strict=True):
        margins.add(*pair)
    return margins, games


def test_bots_with_dice_are_paired_exactly():
    margins, _ = margins_of(Random, Random, Rules(max_hands=2), boards=6)
    assert (margins.hands.total(), margins.differing_hands, margins.differences()) == (12, 0, ())
    assert margins.points_saved().value == margins.places_gained().value == 0


def test_only_hands_that_both_played_count_and_the_greatest_swings_are_kept():
    rules = Rules.from_settings({"end_score": 40, "moon": "off"})
    margins, (new, old) = margins_of(HighOnTrickThree, Lowest, rules, boards=24, seating=1)
    assert any(one.hands != other.hands for one, other in zip(new, old, strict=True))
    swings = [
        theirs["points"][1] - ours["points"][1]
        for pair in zip(new, old, strict=True)
        for ours, theirs in zip(*(json.loads(game.record)["hands"] for game in pair), strict=False)
    ]
    assert (margins.hands.total(), margins.points.total()) == (len(swings), 4 * sum(swings))
    assert margins.places.total() == sum(g.places[1] for g in old) - sum(g.places[1] for g in new)
    ranked = sorted(swings)
    assert [deal.margin for deal in margins.differences()] == ranked[:-4:-1] + ranked[:3]
    for deal in margins.differences():
        assert (deal.trick, deal.points[1] - deal.points[0]) == (3, deal.margin)
        assert deal.moves[0] != deal.moves[1]


def test_a_fault_costs_more_than_the_substitute_earns():
    class Broken(Random):
        def play(self, view):
            return "no card"

    suits = [" ".join(rank + suit for rank in "23456789TJQKA") for suit in "DCHS"]
    suits[0], suits[1] = suits[0].replace("2D", "3C"), suits[1].replace("3C", "2D")
    rules = Rules(max_hands=2, passing=(Direction.NONE,))
    margins, _ = margins_of(Broken, Lowest, rules, dealer=FixedDealer(*suits))
    assert margins.points_saved().value < 0
    assert [deal.points[0] for deal in margins.differences()] == [None, None]


def test_a_moon_is_worth_more_than_a_hand_without_points():
    (game,) = play_outcomes(rules=Rules(max_hands=1))

    def scoring(points):
        record = json.loads(game.record)
        record["hands"][0]["points"] = points
        return replace(game, record=json.dumps(record))

    for moon in [0, 26, 26, 26], [-26, 0, 0, 0]:
        margins = Margins(STANDARD)
        margins.add(scoring(moon), scoring([0, 13, 9, 4]))
        assert margins.points_saved().value == 13
