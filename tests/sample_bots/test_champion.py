from random import Random

import numpy as np
import pytest
from hypothesis import given, settings

from compiled_tables import cache_log_when_moved, lead, load_sample, use_build
from hearts_sdk import STANDARD
from hearts_sdk.rl import VectorEnv
from hearts_sdk.rl.training.lineups import CAREFUL, LEARNER, advance
from hearts_sdk.rules import shot_the_moon
from in_process import play_outcomes
from positions import lopsided_deal, played_to
from strategies import any_rules
from support import ROOT, hearts_json

Champion = load_sample("champion")["Champion"]
Greedy, Heuristic = load_sample("greedy")["Greedy"], load_sample("heuristic")["Heuristic"]
ONE_HAND = STANDARD._replace(max_hands=1)


@pytest.fixture(autouse=True, scope="module")
def _built():
    use_build("champion")


def test_its_weights_are_small():
    assert (ROOT / "sample_bots/champion/weights.npz").stat().st_size < 5_000_000


@settings(max_examples=10)
@given(any_rules)
def test_it_plays_legally_under_any_settings(rules):
    games = play_outcomes([Champion, Champion, Greedy, Greedy], 6, rules)
    assert [game.faults for game in games] == [()] * 6


def test_a_batch_gets_the_answers_that_its_views_get_alone():
    rng, champion = Random(1), Champion()
    views = [played_to(cards, rng, STANDARD).view() for cards in range(48)]
    views += [lopsided_deal(rng, STANDARD, hand).view() for hand in range(1, 9)]
    rng.shuffle(views)
    assert champion.decide(views) == [champion.decide([view])[0] for view in views]
    assert champion.decide([]) == []


@pytest.mark.parametrize(("rival", "least"), [(Greedy, 4), (Heuristic, 2)])
def test_it_takes_far_fewer_points_and_shoots_the_moon(rival, least):
    games = play_outcomes([Champion, Champion, rival, rival], 300, ONE_HAND)
    assert lead(games, 2) > least
    assert sum(game.moons[game.order.index(0)] for game in games) > 10


def test_a_copy_of_its_build_compiles_nothing_and_plays_a_match(tmp_path):
    log = cache_log_when_moved("champion", tmp_path)
    assert "data loaded" in log
    assert "saved" not in log
    result = hearts_json("match", "champion", "--games", 1, "--seed", 1)
    assert result["bots"][0]["faults"] == 0


def moon_rate(others, scores, count=400):
    """How often the network shoots the moon from seat 0, beside three of another player."""
    network, lineups = Champion().network, np.tile([LEARNER, others, others, others], (count, 1))
    tables, cards = VectorEnv(count, seed=1).tables, np.full(count, -1)
    tables["scores"] = scores
    while (waiting := advance(tables, lineups, cards, np.zeros(1, np.uint64)) >= 0).any():
        cards[:] = -1
        cards[waiting] = network.best_cards(tables[waiting])
    return shot_the_moon(STANDARD, tables["taken"][:, 0]).mean()


def test_it_risks_the_moon_more_when_behind_than_when_ahead():
    assert moon_rate(CAREFUL, [98, 80, 80, 80]) > moon_rate(CAREFUL, [70, 90, 90, 90]) + 0.03


def test_it_stops_most_of_the_moons_that_a_player_who_only_avoids_points_allows():
    desperate = [98, 80, 80, 80]
    assert moon_rate(LEARNER, desperate) < moon_rate(CAREFUL, desperate) / 2
