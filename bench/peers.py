"""Hands of Hearts per second on one core, elsewhere. Run by an interpreter that has the peers.

python bench/peers.py openspiel|kaggle
"""

import random
import sys
import time


def openspiel(hands=5000):
    """The limit for Python: a bare loop, with no referee, views or processes."""
    import pyspiel

    game, rng = pyspiel.load_game("hearts", {"qs_breaks_hearts": False}), random.Random(1)
    began = time.perf_counter()
    for _ in range(hands):
        state = game.new_initial_state()
        for action in rng.randrange(4), *rng.sample(range(52), 52):
            state.apply_action(action)
        while legal := state.legal_actions():
            state.apply_action(legal[0])
    return hands / (time.perf_counter() - began)


def kaggle(hands=15):
    from kaggle_environments import make

    def lowest(observation, configuration):
        return {"submission": (observation.get("legalActions") or [-1])[0]}

    environment = make("open_spiel_hearts", {"includeLegalActions": True})
    began = time.perf_counter()
    for _ in range(hands):
        steps = environment.run([lowest] * 4)
        # An episode also "ends" at an invalid move, which would flatter it.
        assert environment.os_state.is_terminal()
        assert len(steps) > 52
        assert all(seat.status == "DONE" for seat in steps[-1])
    return hands / (time.perf_counter() - began)


if __name__ == "__main__":
    print({"openspiel": openspiel, "kaggle": kaggle}[sys.argv[1]]())
