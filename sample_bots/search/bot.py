"""Monte Carlo search: guesses where the hidden cards are, many times, and plays each guess out.

Each guess agrees with all that is known, such as voids and the cards passed. A pass is chosen in
the same way as a play, one card at a time.
"""

import sys
from pathlib import Path
from random import Random

import numpy as np
from playouts import best_card

from hearts_sdk import DECK, Bot, Card, PossibleStates, State, View, serve
from hearts_sdk.rl import keep_compiled_code_in, tables_from_views

SAMPLES = 150
# About the most that one sample costs for each card tried. It is a constant, not a measurement,
# so that the same clock gives the same games.
SECONDS_PER_TRIAL = 10e-6
LOW_BANK = 1.0  # seconds


def samples_for(view: View, cards: int) -> int:
    """For each of the cards to choose: its share of `SAMPLES`, or as many as the clock allows."""
    affordable = view.allowance / (SECONDS_PER_TRIAL * len(view.legal))
    if view.bank < LOW_BANK:  # this machine is slower than was assumed
        affordable /= 4
    return max(1, int(min(SAMPLES, affordable)) // cards)


def choose(view: View, cards: int) -> list[Card]:
    tables, hidden = tables_from_views([view]), PossibleStates(view).hidden
    count = samples_for(view, cards)
    if hidden.layouts <= count:
        samples = np.arange(hidden.layouts)
    else:
        samples = np.random.default_rng(view.seed).integers(hidden.layouts, size=count)
    numbers, leads = zip(*(best_card(tables, hidden, samples) for _ in range(cards)), strict=True)
    view.note(f"expects a lead of {leads[-1]:+.1f} from {len(samples)} samples")
    return [DECK[number] for number in numbers]


class Search(Bot):
    def pass_cards(self, view: View) -> list[Card]:
        return choose(view, 3)

    def play(self, view: View) -> Card:
        return choose(view, 1)[0]


if __name__ == "__main__":
    keep_compiled_code_in(Path(__file__).with_name("compiled"))
    # One decision compiles everything in the build step. Later it loads it, off the clock.
    Search().pass_cards(State.deal(Random(0)).view())
    if "--compile" not in sys.argv:
        serve(Search)
