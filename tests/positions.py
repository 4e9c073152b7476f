"""Random hands under every kind of rules, for tests of the SDK's states and sampling."""

from itertools import product

from hearts_sdk import DECK, Rules, State
from hearts_sdk.settings import QueenForced

_SWITCHES = (
    "any_club_opens",
    "points_on_first_trick",
    "must_break_hearts",
    "queen_breaks_hearts",
    "hearts_instead_of_queen",
    "may_lead_queen",
)
# Every combination of the settings that bear on what is legal.
ALL_RULES = [
    Rules(queen_forced=forced, **dict(zip(_SWITCHES, values, strict=True)))
    for forced in QueenForced
    for values in product((False, True), repeat=len(_SWITCHES))
]


def lopsided_deal(rng, rules, hand_number):
    """Long suits, and penalty cards together, so that the rare rules come into play."""
    spread = rng.choice([0.3, 1, 2, 100])
    deck = sorted(
        DECK, key=lambda c: (0 if c.points else "HSDC".index(c.suit)) + rng.gauss(0, spread)
    )
    hands = [deck[at : at + 13] for at in range(0, 52, 13)]
    rng.shuffle(hands)
    return State(hands, rules, hand_number)


def move_at_random(state, rng):
    if state.is_passing:
        state.pass_cards(rng.sample(state.legal, 3))
    else:
        state.play(rng.choice(state.legal))


def played_to(cards, rng, rules):
    state = lopsided_deal(rng, rules, rng.randint(1, 4))
    while state.is_passing or len(state.plays) < cards:
        move_at_random(state, rng)
    return state
