"""The two kinds of bot that an author can write."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from hearts_sdk.cards import Card
from hearts_sdk.view import View

Move = str | Iterable[str]
"""A card to play, or three cards to pass."""


class Bot:
    """Plays one game. `serve` makes an instance for each, so state on `self` is safe.

    A decision with one legal answer is not asked, but the three optional hooks see every event.
    If the process is restarted after a crash, each game gets a new instance, whose hooks are run
    from the start of the current hand.
    """

    def pass_cards(self, view: View) -> Iterable[str]:
        """Choose three of `view.legal` to pass."""
        raise NotImplementedError(f"{type(self).__name__} needs a pass_cards(self, view) method")

    def play(self, view: View) -> str:
        """Choose one of `view.legal` to play."""
        raise NotImplementedError(f"{type(self).__name__} needs a play(self, view) method")

    def hand_started(self, view: View) -> None:
        """Called first in each hand, with the cards as dealt."""

    def card_played(self, seat: int, card: Card) -> None:
        """Called for every card, your own too, before your next decision."""

    def hand_ended(self, view: View) -> None:
        """Called last in each hand; `view.points` is what it scored."""


class BatchBot:
    """Answers all pending decisions at once, as a neural network likes to.

    `serve` makes one instance, before the clock starts. Views come from many games: keep any state
    under `view.game`.
    """

    def decide(self, views: Sequence[View]) -> Iterable[Move]:
        """One move for each view, in order: three cards if `view.is_passing`, otherwise one.

        If this raises, each view is asked again alone, so that only those to blame fail.
        """
        raise NotImplementedError(f"{type(self).__name__} needs a decide(self, views) method")

    def hand_ended(self, view: View) -> None:
        """Called with the last view of each hand."""

    def game_ended(self, game: int) -> None:
        """Called with the key of each game that is over."""
