import numpy as np
import pytest
from hypothesis import given, settings
from scipy.stats import chisquare

from compiled_tables import follow_hand
from hearts_sdk import STANDARD, Direction, Rules
from hearts_sdk import rules as rulebook
from hearts_sdk.rl import VectorEnv
from strategies import any_rules


@settings(max_examples=40)
@given(any_rules)
def test_whole_games_go_as_they_do_in_plain_python(rules):
    env = VectorEnv(1, rules, seed=rules.end_score)
    hands = peak = 0
    over = False
    while not over:
        hands += 1
        assert env.tables["hand_number"][0] == hands
        for state, step in follow_hand(env, rules):
            if not step:
                assert env.seats[0] == state.turn
                assert np.flatnonzero(env.legal[0]).tolist() == [c.number for c in state.legal]
        peak = max(peak, *state.scores)
        over = rulebook.game_is_over(rules, hands, peak, state.scores.count(min(state.scores)))
        assert (step.hand_over[0], step.game_over[0]) == (True, over)
        assert (tuple(step.points[0]), tuple(step.scores[0])) == (state.points, state.scores)
    assert (env.tables["hand_number"][0], env.tables["scores"].any()) == (1, False)


def test_each_table_keeps_its_own_rules_and_moons_are_scored():
    no_pass = STANDARD._replace(passing=(Direction.NONE,))
    env = VectorEnv(2000, [no_pass, no_pass._replace(jack_of_diamonds=-10)], seed=1)
    for _ in range(52):
        step = env.step(env.random_cards())
    assert set(step.points[0::2].sum(axis=1)) == {26, 78}
    assert set(step.points[1::2].sum(axis=1)) == {16, 68}
    assert np.allclose(step.rewards, step.points.mean(axis=1)[:, None] - step.points)


def test_a_seed_fixes_the_deals_whatever_is_played():
    def second_deal(seed, choose):
        env = VectorEnv(5, seed=seed)
        for _ in range(64):
            env.step(choose(env))
        return env.tables["hands"].tolist()

    deals = second_deal(3, VectorEnv.random_cards)
    assert deals == second_deal(3, lambda env: env.legal.argmax(axis=1))
    assert deals != second_deal(4, VectorEnv.random_cards)
    assert len(set(map(tuple, deals))) == 5


def test_deals_and_random_cards_are_uniform():
    env = VectorEnv(20_000, seed=2)
    holders = (env.tables["hands"][:, :, None] >> np.arange(52) & 1).sum(axis=0)
    assert chisquare(holders.ravel(), ddof=54).pvalue > 0.001
    assert chisquare(np.bincount(env.random_cards())).pvalue > 0.001


@pytest.mark.parametrize("wrong", ["not held", -1, 52, 64, 1 << 40])
def test_an_illegal_card_is_named_and_no_table_moves(wrong):
    env = VectorEnv(3, seed=1)
    before, cards = env.tables.tobytes(), env.random_cards()
    cards[2] = env.legal[2].argmin() if wrong == "not held" else wrong
    with pytest.raises(ValueError, match=rf"^{cards[2]} .*not legal at table 2: choose from \d+ "):
        env.step(cards)
    assert env.tables.tobytes() == before


@pytest.mark.parametrize("cards", [[0], [[0, 0]], [0.0, 1.0], None, ["2C", "3C"]])
def test_cards_of_the_wrong_shape_or_type_are_refused(cards):
    with pytest.raises(ValueError, match="takes 2 whole card numbers"):
        VectorEnv(2).step(cards)


@pytest.mark.parametrize(("count", "rules"), [(0, Rules()), (1, []), (1, "standard")])
def test_an_environment_needs_tables_and_rules(count, rules):
    with pytest.raises(ValueError, match=r"at least one table|Rules"):
        VectorEnv(count, rules)
