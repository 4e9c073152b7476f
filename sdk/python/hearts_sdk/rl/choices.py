"""The legal cards that are worth telling apart."""

from __future__ import annotations

import numpy as np

from hearts_sdk import rules as rulebook
from hearts_sdk.rl.bits import below, highest, lowest
from hearts_sdk.rl.clues import unseen_cards
from hearts_sdk.rl.compiling import inner, kernel
from hearts_sdk.rl.tables import Array, Table


@inner
def distinct_cards(table: Table) -> int:
    """The legal cards, less each that is as good as a lower one: no live card lies between."""
    legal: int = table.legal
    if table.is_passing:
        return legal
    special = rulebook.QUEEN | (rulebook.JACK if table.rules.jack_of_diamonds else 0)
    live = unseen_cards(table) | table.trick | legal
    distinct, rest = legal, legal & ~special
    while rest:
        card = lowest(rest)
        rest ^= card
        if highest(live & rulebook.suit_of(card) & below(card)) & legal & ~special:
            distinct ^= card
    return distinct


@kernel
def distinct_choices(tables: Array) -> Array:
    choices = np.empty(len(tables), np.int64)
    for index, table in enumerate(tables):
        choices[index] = distinct_cards(table)
    return choices
