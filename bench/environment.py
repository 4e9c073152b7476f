"""Hands per second of `VectorEnv` beside a Python loop over OpenSpiel, on one core.

Both sides play random legal cards, passes included. With features, each encodes what the seat in
turn knows before every card: `observe()` here, `information_state_tensor()` there.

python bench/environment.py [TABLES...]
"""

import random
import sys
import time

import pyspiel
from tabulate import tabulate

from hearts_sdk.rl import VectorEnv

SECONDS = 2


def rate(play):
    """`play` returns how many hands it finished."""
    play()
    hands, began = 0, time.process_time()
    while (seconds := time.process_time() - began) < SECONDS:
        hands += play()
    return hands / seconds


def open_spiel(features):
    game, rng = pyspiel.load_game("hearts", {"qs_breaks_hearts": False}), random.Random(1)

    def play():
        # Dealing from one shuffle is quicker than asking for each card's chance outcomes.
        state = game.new_initial_state()
        for action in [rng.randrange(4), *rng.sample(range(52), 52)]:
            state.apply_action(action)
        while not state.is_terminal():
            if features:
                state.information_state_tensor()
            state.apply_action(rng.choice(state.legal_actions()))
        return 1

    return rate(play)


def vectorised(tables, observe):
    env = VectorEnv(tables, seed=1)

    def play():
        hands = 0
        for _ in range(3 * 64 + 52):  # one whole cycle of passes
            observe(env)
            hands += env.step(env.random_cards()).hand_over.sum()
        return hands

    return rate(play)


if __name__ == "__main__":
    plain, encoded = open_spiel(False), open_spiel(True)
    rows = [["OpenSpiel", "none", plain, 1], ["OpenSpiel", "tensor", encoded, 1]]
    for tables in map(int, sys.argv[1:] or [64, 4096]):
        for name, observe, baseline in [
            ("none", lambda env: None, plain),
            ("observe()", VectorEnv.observe, encoded),
            ("observe().flat()", lambda env: env.observe().flat(), encoded),
        ]:
            speed = vectorised(tables, observe)
            rows.append([f"VectorEnv({tables})", name, speed, speed / baseline])
    print(tabulate(rows, ["", "features", "hands/s", "x OpenSpiel"], floatfmt=".1f"))
