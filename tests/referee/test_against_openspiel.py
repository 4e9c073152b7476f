"""The referee's own tables against an outside implementation."""

from itertools import product

import numpy as np
import pyspiel

from hearts_referee.deal import Dealer
from hearts_referee.tables import Tables
from hearts_sdk import Direction, Rules
from hearts_sdk.cards import cards_in

# OpenSpiel's switch: our setting, and its value when the switch is off and on.
SWITCHES = {
    "no_pts_on_first_trick": ("points_on_first_trick", True, False),
    "must_break_hearts": ("must_break_hearts", False, True),
    "qs_breaks_hearts": ("queen_breaks_hearts", False, True),
    "can_lead_any_club": ("any_club_opens", False, True),
    "can_lead_hearts_instead_of_qs": ("hearts_instead_of_queen", False, True),
    "jd_bonus": ("jack_of_diamonds", 0, -10),
    "avoid_all_tricks_bonus": ("no_tricks", 0, -5),
}
HANDS_EACH = 160  # for each of the 128 combinations: 20,480 in all


def pick(rng, sets, count):
    """`count` random cards of each set."""
    held = sets[:, None] >> np.arange(52) & 1
    return (1 << np.argsort(-held * (1 + rng.random(held.shape)), axis=1)[:, :count]).sum(axis=1)


def numbers(cards):
    return [card.number for card in cards_in(int(cards))]


def compare(switches, direction, rng):
    settings = {SWITCHES[name][0]: SWITCHES[name][1 + on] for name, on in switches.items()}
    rules = Rules(passing=(direction,), **settings)
    passing = direction != Direction.NONE
    game = pyspiel.load_game("hearts", switches | {"pass_cards": passing})
    tables = Tables(rules, Dealer(rng.bytes(32)), seating=0, slots=HANDS_EACH)
    slots = np.arange(HANDS_EACH)
    tables.start_games(slots, slots, slots * 6)  # on every sixth board, bot i sits in seat i
    states = [game.new_initial_state() for _ in slots]
    for state, dealt in zip(states, tables.dealt, strict=True):
        state.apply_action(direction % 4)
        for round_of_cards in zip(*map(numbers, dealt), strict=True):
            for card in round_of_cards:
                state.apply_action(card)
    for seat in range(4 * passing):
        seats = np.full_like(slots, seat)
        chosen = pick(rng, tables.legal(slots, seats), 3)
        tables.move(seat, slots, seats, chosen)
        for state, cards in zip(states, chosen, strict=True):
            for card in numbers(cards):
                state.apply_action(card)
    for _ in range(52):
        seats = tables.waiting.argmax(axis=0)
        legal = tables.legal(slots, seats)
        chosen = pick(rng, legal, 1)
        assert [state.current_player() for state in states] == seats.tolist()
        assert [sum(1 << a for a in state.legal_actions()) for state in states] == legal.tolist()
        for state, card in zip(states, chosen.tolist(), strict=True):
            state.apply_action(card.bit_length() - 1)
        tables.move(seats, slots, seats, chosen)
    tables.score_hands(slots)
    assert (26 - np.array([state.returns() for state in states]) == tables.points).all()
    return int(tables.moons.sum())


def test_legal_cards_and_points_agree_across_every_switch():
    rng = np.random.default_rng(1)
    moons = 0
    for values in product([False, True], repeat=len(SWITCHES)):
        direction = Direction(int(rng.integers(1, 5)))
        moons += compare(dict(zip(SWITCHES, values, strict=True)), direction, rng)
    assert moons > 100
