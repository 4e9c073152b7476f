"""Plays one hand at every table, and keeps the learner's decisions with how well each went."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from hearts_sdk.rl.choices import distinct_choices
from hearts_sdk.rl.compiling import kernel
from hearts_sdk.rl.features import Features, encode
from hearts_sdk.rl.network import Network
from hearts_sdk.rl.standing import expected_share, hands_left
from hearts_sdk.rl.tables import Array, points_of, settle
from hearts_sdk.rl.training.critic import POINTS_PER_UNIT, encode_secrets, judge
from hearts_sdk.rl.training.lineups import LEARNER, PAST, advance
from hearts_sdk.rl.vector import VectorEnv
from hearts_sdk.rules import SEATS

# In mid-game, one point of lead buys about this fraction of a win over each other seat.
_SHARE_PER_POINT = 1 / 65
# The part of the reward that is for placing well in the game, rather than for this hand's points.
_GAME_WEIGHT = 0.55
# The lambda of generalised advantage estimation. Low, since a critic that sees all can be trusted.
_TRACE = 0.6


class Decisions(NamedTuple):
    """N decisions. `chosen` counts from each one's first row of `features.cards`."""

    features: Features
    secrets: Array
    chosen: Array
    log_chances: Array
    values: Array
    advantages: Array

    def select(self, which: Array) -> Decisions:
        old = self.features
        firsts = np.searchsorted(old.positions, which)
        counts = np.searchsorted(old.positions, which, "right") - firsts
        positions = np.repeat(np.arange(len(which)), counts)
        rows = np.arange(len(positions)) + (firsts - counts.cumsum() + counts)[positions]
        features = Features(
            old.tables[which], old.suits[which], old.cards[rows], positions, old.numbers[rows]
        )
        return Decisions(features, *(part[which] for part in self[1:]))


def play_hand(
    env: VectorEnv,
    lineups: Array,
    learner: Network,
    past: Network,
    rng: np.random.Generator,
) -> tuple[Decisions, Array]:
    """The learner's decisions, and the points of every seat."""
    cards, luck = np.full(len(lineups), -1), rng.integers(1 << 63, size=1, dtype=np.uint64)
    steps, owners, count = [], [], 0
    while (waiting := advance(env.tables, lineups, cards, luck)).max() >= 0:
        cards[:] = -1
        for player, network in (LEARNER, learner), (PAST, past):
            at = np.flatnonzero(waiting == player)
            if not len(at):
                continue
            tables = env.tables.take(at)
            features = encode(tables, distinct_choices(tables))
            secrets = encode_secrets(tables, lineups[at])
            scores, to_come = map(np.asarray, judge(network, features, secrets))
            cards[at], chosen, log_chances = _draw(scores, features, rng.random(len(at)))
            if player == LEARNER:
                features.positions[:] += count
                steps.append((*features, secrets, chosen, log_chances, secrets[:, 0] + to_come))
                owners.append(at * SEATS + tables["turn"])
                count += len(at)
    points, shares, game_over = _settle(env.tables)
    env.deal_next(game_over)

    leads = (points.mean(axis=1, keepdims=True) - points) * SEATS / (SEATS - 1)
    rewards = (1 - _GAME_WEIGHT) * leads + _GAME_WEIGHT * shares / _SHARE_PER_POINT
    *columns, secrets, chosen, log_chances, values = map(np.concatenate, zip(*steps, strict=True))
    gains = _advantages(np.concatenate(owners), values, rewards.ravel() / POINTS_PER_UNIT)
    return Decisions(Features(*columns), secrets, chosen, log_chances, values, gains), points


@kernel
def _draw(scores: Array, features: Features, dice: Array) -> tuple[Array, Array, Array]:
    """A card from each position's softmax: its number, its place, and the log of its chance."""
    cards, chosen = np.empty(len(dice), np.int64), np.empty(len(dice), np.int64)
    log_chances = np.empty(len(dice), np.float32)
    end = 0
    for position in range(len(dice)):
        start, top, total = end, -np.inf, 0.0
        while end < len(scores) and features.positions[end] == position:
            top = max(top, scores[end])
            end += 1
        for row in range(start, end):
            total += np.exp(scores[row] - top)
        left = dice[position] * total
        for row in range(start, end):
            left -= np.exp(scores[row] - top)
            if left < 0:
                break
        cards[position], chosen[position] = features.numbers[row], row - start
        log_chances[position] = scores[row] - top - np.log(total)
    return cards, chosen, log_chances


@kernel
def _settle(tables: Array) -> tuple[Array, Array, Array]:
    """Each seat's points, the change in its expected share of wins, and which games are over."""
    points, shares = np.empty((len(tables), SEATS)), np.empty((len(tables), SEATS))
    game_over = np.empty(len(tables), np.bool_)
    for index, table in enumerate(tables):
        hands = hands_left(table, table.hand_number - 1)
        for seat in range(SEATS):
            points[index, seat] = points_of(table, seat)
            shares[index, seat] = -expected_share(table, seat, hands)
        game_over[index] = settle(table)
        hands = 0.0 if game_over[index] else hands_left(table, table.hand_number)
        for seat in range(SEATS):
            shares[index, seat] += expected_share(table, seat, hands)
    return points, shares, game_over


@kernel
def _advantages(owners: Array, values: Array, rewards: Array) -> Array:
    """Generalised advantage estimates along each seat's own decisions, which are in time order."""
    returns, advantages = rewards.copy(), np.empty(len(values), np.float32)
    for row in range(len(values) - 1, -1, -1):
        advantages[row] = returns[owners[row]] - values[row]
        returns[owners[row]] = values[row] + _TRACE * advantages[row]
    return advantages
