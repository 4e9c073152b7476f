"""The sample bot named on the command line, but for a random other move in 5% of its decisions."""

import runpy
import sys
from pathlib import Path

from hearts_sdk import serve

NAME, SLIPS = sys.argv[1], 0.05
Sample = runpy.run_path(str(Path(__file__).parents[2] / "sample_bots" / NAME / "bot.py"))[
    NAME.title()
]


class Slipping(Sample):
    def pass_cards(self, view):
        if view.rng.random() < SLIPS:
            return view.rng.sample(view.legal, 3)
        return super().pass_cards(view)

    def play(self, view):
        usual = super().play(view)
        if view.rng.random() < SLIPS:
            return view.rng.choice([card for card in view.legal if card != usual])
        return usual


serve(Slipping)
