"""The policy network, in NumPy. Training runs the same layers in PyTorch.

One small layer reads each suit, a trunk reads the table and the four suits together, and a head
scores each card from the card's own features, its suit and the trunk. Sharing weights across suits
and cards is what lets so small a network learn from so few hands.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from hearts_sdk import rules as rulebook
from hearts_sdk.cards import cards_in
from hearts_sdk.rl.choices import distinct_choices
from hearts_sdk.rl.clues import SUITS
from hearts_sdk.rl.features import ENCODING, Features, encode
from hearts_sdk.rl.tables import DECK_SIZE, Array, tables_from_views
from hearts_sdk.view import View


class Network:
    """Scores cards. `weights` holds a matrix and a bias for each layer."""

    def __init__(self, weights: Mapping[str, Any]) -> None:
        self.weights = weights

    def forward(self, features: Features) -> tuple[Any, Any]:
        """A score for each card, and the trunk's summary of each position."""
        count = len(features.tables)
        suits = self.relu(self.layer("suit", features.suits.reshape(count * SUITS, -1)))
        trunk = self.layer("suits", suits.reshape(count, -1), self.layer("table", features.tables))
        trunk = self.relu(self.layer("trunk", self.relu(trunk)))
        by_suit = self.layer("suit_to_card", suits).reshape(count, SUITS, -1)
        by_suit = by_suit + self.layer("trunk_to_card", trunk)[:, None]
        rows = features.positions * SUITS + features.numbers % SUITS
        context = self.take(by_suit.reshape(count * SUITS, -1), rows)
        cards = self.relu(self.layer("card", features.cards, context))
        return self.layer("score", self.relu(self.layer("head", cards)))[:, 0], trunk

    def layer(self, name: str, inputs: Any, start: Any = None) -> Any:
        """`inputs` times a layer's matrix, added to `start` or else to the layer's bias."""
        outputs = inputs @ self.weights[name]
        outputs += self.weights[name + "_bias"] if start is None else start
        return outputs

    def relu(self, values: Any) -> Any:
        return np.maximum(values, 0, out=values)

    def take(self, values: Any, rows: Any) -> Any:
        return values[rows]

    def best_cards(self, tables: Array) -> Array:
        """The number of the best card for the seat in turn at each table."""
        features = encode(tables, distinct_choices(tables))
        scores = np.full((len(tables), DECK_SIZE), -np.inf, np.float32)
        scores[features.positions, features.numbers] = self.forward(features)[0]
        return np.asarray(scores.argmax(axis=1))

    def decide(self, views: Sequence[View]) -> list[str]:
        """The best move for each view, as `BatchBot.decide` gives it."""
        tables = tables_from_views(views)
        chosen = np.zeros(len(views), np.int64)
        waiting = np.arange(len(views))
        for _ in range(rulebook.PASS_SIZE):  # a pass is chosen one card at a time
            if not len(waiting):
                break
            cards = 1 << self.best_cards(tables.take(waiting))
            chosen[waiting] |= cards
            seats = tables["turn"][waiting]
            tables["hands"][waiting, seats] ^= cards
            tables["passed"][waiting, seats] |= cards
            tables["legal"][waiting] ^= cards
            waiting = np.flatnonzero(tables["is_passing"])
        return [" ".join(cards_in(cards)) for cards in chosen.tolist()]

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez_compressed(file, encoding=ENCODING, **self.weights)


def load_network(path: Path) -> Network:
    try:
        with np.load(path) as file:
            weights = dict(file)
    except (ValueError, TypeError, EOFError, BadZipFile):
        raise ValueError(f"{path} is not a file of weights, or is damaged") from None
    encoding = weights.pop("encoding", None)
    if encoding != ENCODING:
        raise ValueError(
            f"{path} was trained on feature encoding {encoding}, and this SDK has {ENCODING}"
        )
    # The rounding of a matrix product depends on the size of the batch. In double precision it is
    # too small to change a choice, so games repeat exactly however the referee batches them.
    return Network({name: values.astype(np.float64) for name, values in weights.items()})
