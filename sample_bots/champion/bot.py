"""A neural network, trained by self-play with `python -m hearts_sdk.rl.training`.

To enter a network of your own, copy this folder and replace weights.npz.
"""

import sys
from collections.abc import Sequence
from pathlib import Path
from random import Random

from hearts_sdk import BatchBot, State, View, serve
from hearts_sdk.rl import keep_compiled_code_in
from hearts_sdk.rl.network import load_network

HERE = Path(__file__).parent


class Champion(BatchBot):
    def __init__(self) -> None:
        self.network = load_network(HERE / "weights.npz")
        # One decision compiles the features in the build step. Later it loads them, off the clock.
        self.decide([State.deal(Random(0)).view()])

    def decide(self, views: Sequence[View]) -> list[str]:
        return self.network.decide(views)


if __name__ == "__main__":
    keep_compiled_code_in(HERE / "compiled")
    if "--compile" in sys.argv:
        Champion()
    else:
        serve(Champion)
