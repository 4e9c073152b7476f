"""Who sits at the training tables, and which rules they play by."""

from __future__ import annotations

import numpy as np

from hearts_sdk.cards import card_set, parse_cards
from hearts_sdk.rl.bits import lowest, random_card
from hearts_sdk.rl.choices import distinct_cards
from hearts_sdk.rl.compiling import inner, kernel
from hearts_sdk.rl.players import careful_card, ducking_card
from hearts_sdk.rl.tables import Array, Table, hand_is_over, move
from hearts_sdk.rules import SEATS
from hearts_sdk.settings import PRESETS, STANDARD, Moon, QueenForced, Rules

LEARNER, PAST, DUCKING, CAREFUL, RANDOM = range(5)

# How often the learner meets each kind of opponent; LEARNER stands for pure self-play.
_OPPONENTS = {LEARNER: 0.5, PAST: 0.17, DUCKING: 0.18, CAREFUL: 0.12, RANDOM: 0.03}

VARIANTS = [
    *[STANDARD] * 41,
    PRESETS["hartenjagen"],
    Rules(jack_of_diamonds=-10),
    Rules(jack_of_diamonds=-10, no_tricks=-5, queen_breaks_hearts=True),
    Rules(jack_of_diamonds=-10, moon=Moon.SHOOTER_SUBTRACTS, points_on_first_trick=True),
    Rules(moon=Moon.OFF, unpassable=card_set(parse_cards("2C QS")), any_club_opens=True),
    Rules(queen_forced=QueenForced.WHEN_SAFE, must_break_hearts=False, no_tricks=-5),
    Rules(queen_breaks_hearts=True, hearts_instead_of_queen=True, end_score=50),
    Rules(max_hands=1),
    Rules(max_hands=4, queen_breaks_hearts=True),
]


def draw_lineups(count: int, rng: np.random.Generator) -> Array:
    """For each table and seat, who plays it. The learner has one to four seats."""
    opponents = rng.choice(list(_OPPONENTS), count, p=list(_OPPONENTS.values()))
    guests = rng.choice([1, 2, 3], count, p=[0.2, 0.55, 0.25])
    order = rng.permuted(np.tile(np.arange(SEATS), (count, 1)), axis=1)
    return np.where(order < guests[:, None], opponents[:, None], LEARNER)


@kernel
def advance(tables: Array, lineups: Array, cards: Array, luck: Array) -> Array:
    """Play `cards` (-1 for none), then play on until a network has a real choice at each table.

    Returns who is to choose there, or -1 where the hand is over.
    """
    waiting = np.empty(len(tables), np.int64)
    for index, table in enumerate(tables):
        if cards[index] >= 0:
            move(table, 1 << cards[index])
        waiting[index] = -1
        while not hand_is_over(table):
            player = lineups[index, table.turn]
            card = _scripted_card(table, player, luck)
            if not card:
                waiting[index] = player
                break
            move(table, card)
    return waiting


@inner
def _scripted_card(table: Table, player: int, luck: Array) -> int:
    if player == DUCKING:
        return ducking_card(table)
    if player == CAREFUL:
        return careful_card(table)
    if player == RANDOM:
        return random_card(luck, table.legal)
    choices = distinct_cards(table)
    return choices if choices == lowest(choices) else 0
