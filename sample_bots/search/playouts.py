"""The compiled half of the search: deal the hidden cards, try a card, play to the end."""

import numpy as np

from hearts_sdk.rl.bits import lowest, number, size
from hearts_sdk.rl.choices import distinct_cards
from hearts_sdk.rl.compiling import inner, kernel
from hearts_sdk.rl.players import careful_card, grabbing_card
from hearts_sdk.rl.tables import Array, Table, hand_is_over, move, points_of
from hearts_sdk.rules import PENALTY_CARDS, SEATS
from hearts_sdk.sampling import Hidden, layout
from hearts_sdk.settings import Moon

MOON_ALARM = 4  # penalty cards, all taken by one seat, at which a playout's players fight a moon
MOON_DOUBT = 2.0  # points held against going for the moon, since real players fight it better


@kernel
def best_card(tables: Array, hidden: Hidden, samples: Array) -> tuple[int, float]:
    """Make the best move at `tables[0]`. Returns its card number and the lead that it promises.

    Every card is tried on the same sampled layouts, so that luck cancels between them.
    """
    table, trial = tables[0], tables.copy()
    me = table.turn
    # Two plans for the rest of the hand: avoid points, or take them all.
    plans = 2 if can_shoot(table, me) else 1
    totals = np.zeros((52, plans))
    for sample in samples:
        hands = layout(hidden, sample)
        for seat in range(SEATS):
            if seat != me:
                table.hands[seat] = hands[seat]
        cards = distinct_cards(table)
        while cards:
            card = lowest(cards)
            cards ^= card
            for plan in range(plans):
                trial[0] = table
                move(trial[0], card)
                totals[number(card), plan] += play_out(trial[0], me, plan == 1) - plan * MOON_DOUBT

    best, best_total = 0, -np.inf
    for candidate in range(52):
        for total in totals[candidate]:
            if distinct_cards(table) >> candidate & 1 and total > best_total:
                best, best_total = candidate, total
    move(table, 1 << best)
    return best, best_total / len(samples)


@inner
def play_out(table: Table, me: int, shooting: bool) -> float:
    """Finish the hand with simple players. Returns the others' mean points less mine."""
    while not hand_is_over(table):
        my_moon = table.turn == me and can_shoot(table, me)
        grabs = shooting if my_moon else moon_threatens(table)
        move(table, grabbing_card(table) if grabs else careful_card(table))
    lead = 0.0
    for seat in range(SEATS):
        lead += points_of(table, seat) * (-1 if seat == me else 1 / (SEATS - 1))
    return lead


@inner
def moon_threatens(table: Table) -> bool:
    for seat in range(SEATS):
        if size(table.taken[seat] & PENALTY_CARDS) >= MOON_ALARM:
            return can_shoot(table, seat)
    return False


@inner
def can_shoot(table: Table, seat: int) -> bool:
    lost = table.played & ~table.trick & ~table.taken[seat] & PENALTY_CARDS
    return bool(table.rules.moon != Moon.OFF and not lost)
