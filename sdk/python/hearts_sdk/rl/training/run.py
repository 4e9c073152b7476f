"""A training run: its state, its schedule and its checkpoints."""

from __future__ import annotations

import copy
from collections import defaultdict

import numpy as np

from hearts_sdk.rl.clues import SUITS
from hearts_sdk.rl.features import CARD_FEATURES, SUIT_FEATURES, TABLE_FEATURES
from hearts_sdk.rl.network import Network
from hearts_sdk.rl.tables import Array
from hearts_sdk.rl.training.critic import SECRET_FEATURES
from hearts_sdk.rl.training.lineups import CAREFUL, DUCKING, PAST, VARIANTS, draw_lineups
from hearts_sdk.rl.training.self_play import play_hand
from hearts_sdk.rl.training.soap import Soap
from hearts_sdk.rl.vector import VectorEnv

TABLES = 1000
_SUIT, _WIDE, _TRUNK, _CARD, _HEAD, _CRITIC = 64, 256, 192, 96, 64, 160
# Inputs, outputs, and whether it has a bias: a layer that is added to another has none.
_LAYERS = {
    "suit": (SUIT_FEATURES, _SUIT, True),
    "table": (TABLE_FEATURES, _WIDE, True),
    "suits": (SUITS * _SUIT, _WIDE, False),
    "trunk": (_WIDE, _TRUNK, True),
    "suit_to_card": (_SUIT, _CARD, True),
    "trunk_to_card": (_TRUNK, _CARD, True),
    "card": (CARD_FEATURES, _CARD, False),
    "head": (_CARD, _HEAD, True),
    "score": (_HEAD, 1, True),
    "critic_secrets": (SECRET_FEATURES, _CRITIC, True),
    "critic_trunk": (_TRUNK, _CRITIC, False),
    "critic_head": (_CRITIC, _HEAD, True),
    "critic_value": (_HEAD, 1, True),
}
_HANDS_PER_PAST_VERSION, _PAST_VERSIONS = 250_000, 24
_DECISIONS_PER_STEP = 4096
_WEIGHT_DECAY = 0.05
# Each of these is steady for the first part of a run, and then moves evenly to its second value.
_STEADY_PART = 0.35
_LEARNING_RATE, _ENTROPY_BONUS = (1.8e-3, 0.0), (0.016, 0.003)


def new_network(rng: np.random.Generator) -> Network:
    weights = {}
    for name, (inputs, outputs, has_bias) in _LAYERS.items():
        scale = 0.01 if outputs == 1 else (1.5 / inputs) ** 0.5
        weights[name] = rng.normal(0, scale, (inputs, outputs)).astype(np.float32)
        if has_bias:
            weights[name + "_bias"] = np.zeros(outputs, np.float32)
    return Network(weights)


def take_over(network: Network, start: Network) -> None:
    """Make `network` play as `start` does. Where it is wider, its extra units begin unheard."""
    ours, theirs = network.weights, start.weights
    if ours.keys() != theirs.keys() or any(
        np.greater(theirs[name].shape, ours[name].shape).any() for name in ours
    ):
        raise ValueError("the weights to start from have other or wider layers than this network")
    for name in ours:
        blocks = SUITS if name == "suits" else 1  # its inputs are four suits' units end to end
        new, old = (w[name].reshape(blocks, -1, w[name].shape[-1]) for w in (ours, theirs))
        _, inputs, outputs = old.shape
        new[:, :, :outputs] = 0
        new[:, :inputs, :outputs] = old


class Run:
    """All that a checkpoint holds, so that a resumed run goes on exactly as it would have."""

    def __init__(self, seed: int, tables: int = TABLES, start: Network | None = None) -> None:
        self.hands = 0
        self.rng = np.random.default_rng(seed)
        self.env = VectorEnv(tables, VARIANTS, seed)
        self.network = new_network(self.rng)
        if start:
            take_over(self.network, start)
        self.optimisers = {name: Soap(weights) for name, weights in self.network.weights.items()}
        self.past = [copy.deepcopy(self.network)]

    def improve(self, progress: float) -> dict[str, float]:
        """Play a hand at every table and learn from it. Returns figures to watch.

        `progress` is how much of the run is done, from 0 to 1.
        """
        from hearts_sdk.rl.training.learning import Twin, gradients

        rate, bonus = (
            float(np.interp(progress, (_STEADY_PART, 1), ends))
            for ends in (_LEARNING_RATE, _ENTROPY_BONUS)
        )
        rng, count = self.rng, len(self.env.tables)
        lineups, past = draw_lineups(count, rng), self.past[rng.integers(len(self.past))]
        players = Twin(self.network.weights), Twin(past.weights)
        decisions, points = play_hand(self.env, lineups, *players, rng)
        order = rng.permutation(len(decisions.chosen))
        watched = defaultdict(list)
        for batch in np.array_split(order, max(1, round(len(order) / _DECISIONS_PER_STEP))):
            slopes, figures = gradients(self.network, decisions.select(np.sort(batch)), bonus)
            for name, weights in self.network.weights.items():
                step = self.optimisers[name].direction(slopes[name]) + _WEIGHT_DECAY * weights
                weights -= rate * step
            for name, figure in figures.items():
                watched[name].append(figure)

        self.hands += count
        if self.hands % _HANDS_PER_PAST_VERSION < count:
            self.past = [*self.past, copy.deepcopy(self.network)][-_PAST_VERSIONS:]
        return {name: float(np.mean(v)) for name, v in watched.items()} | _leads(lineups, points)


def _leads(lineups: Array, points: Array) -> dict[str, float]:
    """How many points fewer than each kind of opponent the learner took, while exploring."""
    leads = {}
    for name, kind in ("past", PAST), ("ducking", DUCKING), ("careful", CAREFUL):
        met = (lineups == kind).any(axis=1)
        if met.any():
            theirs = lineups[met] == kind
            lead = points[met].mean(axis=1, where=theirs) - points[met].mean(axis=1, where=~theirs)
            leads[f"lead over {name}"] = float(lead.mean())
    return leads
