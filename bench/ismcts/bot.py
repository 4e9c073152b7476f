"""OpenSpiel's ISMCTS bot at 1,000 simulations, as a yardstick. Standard rules only.

OpenSpiel wants a whole game state, so it is given one that agrees with the view, with the hidden
cards drawn at random. Its search then draws them afresh for each simulation.
"""

from typing import Any

import pyspiel

from hearts_sdk import DECK, Bot, Card, PossibleStates, View, serve

SIMULATIONS = 1000
# Returns run from 0 to 26, so the usual constant for returns from -1 to 1 is scaled by 13.
EXPLORATION = 13 * 2**0.5
GAME = pyspiel.load_game("hearts", {"qs_breaks_hearts": False})


def open_spiel_state(view: View) -> Any:
    """A state in which the viewer is to move and knows just what the view says.

    The table is turned to make the viewer seat 0: OpenSpiel crashes if a later seat searches for
    its pass.
    """
    held = [list(hand) for hand in PossibleStates(view).sample().hands]
    for card, seat in zip(view.plays, view.played_by, strict=True):
        held[seat].append(card)
    held = held[view.seat :] + held[: view.seat]
    direction = view.direction % 4
    passes: list[list[Card]] = []
    if view.passed:
        passes = [view.rng.sample(held[(seat + direction) % 4], 3) for seat in range(4)]
        passes[0], passes[-direction] = list(view.passed), list(view.received)
        for seat in range(4):
            received = passes[seat - direction]
            held[seat] = [card for card in held[seat] if card not in received] + passes[seat]
    dealt = [held[at % 4][at // 4] for at in range(len(DECK))]
    state = GAME.new_initial_state()
    state.apply_action(direction)
    for card in [*dealt, *(card for cards in passes for card in cards), *view.plays]:
        state.apply_action(card.number)
    return state


def choose(view: View, cards: int) -> list[Card]:
    state, seed = open_spiel_state(view), view.seed >> 1
    search = pyspiel.ISMCTSBot(
        seed,
        pyspiel.RandomRolloutEvaluator(1, seed),
        EXPLORATION,
        SIMULATIONS,
        -1,  # a fresh deal of the hidden cards for every simulation
        pyspiel.ISMCTSFinalPolicyType.MAX_VISIT_COUNT,
        False,
        False,
    )
    chosen = []
    for _ in range(cards):
        chosen.append(DECK[search.step(state)])
        state.apply_action(chosen[-1].number)
    return chosen


class Ismcts(Bot):
    def pass_cards(self, view: View) -> list[Card]:
        return choose(view, 3)

    def play(self, view: View) -> Card:
        return choose(view, 1)[0]


if __name__ == "__main__":
    serve(Ismcts)
