"""What the critic sees beyond the player's own view: every hand, and who holds it."""

from __future__ import annotations

from typing import Any

import numpy as np

from hearts_sdk import rules as rulebook
from hearts_sdk.cards import ALL_CARDS, ALL_CLUBS, ALL_SPADES
from hearts_sdk.rl.bits import above, below, highest, lowest, size
from hearts_sdk.rl.clues import SUITS
from hearts_sdk.rl.compiling import inner, kernel
from hearts_sdk.rl.features import Features, put
from hearts_sdk.rl.network import Network
from hearts_sdk.rl.players import careful_card
from hearts_sdk.rl.tables import Array, Table, move
from hearts_sdk.rl.training.lineups import CAREFUL, DUCKING, RANDOM
from hearts_sdk.rules import ABOVE_QUEEN, QUEEN, SEATS

SECRET_FEATURES = 128
POINTS_PER_UNIT = 8.0  # rewards are divided by this, to lie near 1


def judge(network: Network, features: Features, secrets: Array) -> tuple[Any, Any]:
    """Each card's score, and the reward that each seat can expect beyond `secrets[:, 0]`."""
    scores, trunk = network.forward(Features(*map(_padded, features)))
    both = network.layer("critic_trunk", trunk, network.layer("critic_secrets", _padded(secrets)))
    hidden = network.relu(network.layer("critic_head", network.relu(both)))
    return scores[: len(features.cards)], network.layer("critic_value", hidden)[: len(secrets), 0]


def _padded(rows: Array) -> Array:
    """One of few lengths, since PyTorch compiles a bfloat16 product anew for each shape."""
    step = max(16, 1 << len(rows).bit_length() >> 5)
    return np.concatenate([rows, np.zeros((-len(rows) % step, *rows.shape[1:]), rows.dtype)])


@kernel
def encode_secrets(tables: Array, lineups: Array) -> Array:
    """A row for each table. Its first number is the reward for the points taken so far."""
    rows = np.zeros((len(tables), SECRET_FEATURES), np.float32)
    ahead = tables.copy()
    for index, table in enumerate(tables):
        out, me = rows[index], table.turn
        out[0] = _lead(table, me)
        # Finishing the trick with a simple player shows the critic what is about to happen.
        future = ahead[index]
        while future.is_passing:
            move(future, careful_card(future))
        at = _describe_hands(future, me, out, 1)
        move(future, careful_card(future))
        while future.trick:
            move(future, careful_card(future))
        at = put(out, at, (_lead(future, me) - out[0],))
        for offset in range(SEATS):
            seat = (me + offset) % SEATS
            gained = rulebook.penalty_points(future.taken[seat] & ~table.taken[seat])
            at = put(out, at, (future.turn == seat, gained > 0))
            if offset:
                kind = lineups[index, seat]
                at = put(out, at, (kind == DUCKING, kind == CAREFUL, kind == RANDOM))
        assert at <= SECRET_FEATURES
    return rows


@inner
def _lead(table: Table, seat: int) -> float:
    """The other seats' mean penalty so far, less this seat's."""
    everyone = rulebook.penalty_points(table.played & ~table.trick)
    own = rulebook.penalty_points(table.taken[seat])
    return float(((everyone - own) / (SEATS - 1) - own) / POINTS_PER_UNIT)


@inner
def _describe_hands(table: Table, me: int, out: Array, at: int) -> int:
    live = ALL_CARDS & ~table.played
    for offset in range(SEATS):
        hand = table.hands[(me + offset) % SEATS]
        for suit in range(SUITS):
            mine, theirs = hand & ALL_CLUBS << suit, live & ~hand & ALL_CLUBS << suit
            under_lowest = size(theirs & below(lowest(mine))) if mine else 0
            second = mine & (mine - 1)
            under_second = size(theirs & below(lowest(second))) if second else 0
            top = 1 / (1 + size(theirs & above(highest(mine)))) if mine else 0.0
            at = put(out, at, (mine == 0,))
            at = put(out, at, (size(mine) / 4, under_lowest / 4, under_second / 5, top))
        bare = 2 / (1 + size(hand & ALL_SPADES & below(QUEEN)))
        has_queen, may_catch = hand & QUEEN != 0, hand & ABOVE_QUEEN != 0 and live & QUEEN != 0
        shortest = min(size(hand & ALL_CLUBS), size(hand & ALL_CLUBS << 1))
        at = put(out, at, (has_queen, may_catch))
        at = put(out, at, (has_queen * bare, may_catch * bare, has_queen / (1 + shortest)))
    return at
