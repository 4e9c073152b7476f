import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from hearts_sdk import Rules, rl

SHORT = Rules(end_score=30)


# PettingZoo excuses only its own card games, by name, from these remarks on masked observations.
@pytest.mark.filterwarnings("ignore:Observation", "ignore:Action mask numpy array is all zeros")
def test_pettingzoos_api_test():
    api_test(rl.env(SHORT), num_cycles=200)


def test_pettingzoos_seed_test():
    seed_test(lambda: rl.env(SHORT), num_cycles=50)


def test_rewards_add_up_to_the_margin_in_the_game():
    env = rl.env(SHORT, render_mode="ansi")
    env.reset(seed=1)
    assert env.render().startswith("Hand 1, passing\n> player_0")
    earned, scores = dict.fromkeys(env.agents, 0.0), {}
    for agent in env.agent_iter():
        observation, reward, over, _, info = env.last()
        earned[agent] += reward
        scores[agent] = info["score"]
        env.step(None if over else observation["action_mask"].argmax())
    assert max(scores.values()) >= 30
    assert earned == {agent: np.mean([*scores.values()]) - scores[agent] for agent in scores}
    assert env.render() == "Game over: " + ", ".join(map(str, scores.values()))


def test_a_waiting_agent_sees_nothing_of_anothers_pass():
    env = rl.env()
    env.reset(seed=1)
    before = env.observe("player_1")
    env.step(env.observe("player_0")["action_mask"].argmax())
    assert np.array_equal(env.observe("player_1")["observation"], before["observation"])
    assert not before["action_mask"].any()


def test_an_illegal_action_is_refused_and_play_goes_on():
    env = rl.env()
    env.reset(seed=1)
    mask = env.last()[0]["action_mask"]
    with pytest.raises(ValueError, match="not legal"):
        env.step(mask.argmin())
    env.step(mask.argmax())
    assert env.last()[0]["action_mask"].sum() == 12
