"""Works out a game's events from the views that a bot is sent."""

from __future__ import annotations

from hearts_sdk.bot import Bot
from hearts_sdk.cards import card_set
from hearts_sdk.packed import pack
from hearts_sdk.protocol import messages
from hearts_sdk.rules import SEATS, passable_cards
from hearts_sdk.settings import Direction
from hearts_sdk.view import View

HOOKS = ("hand_started", "card_played", "hand_ended")


class Narrator:
    """Calls one bot's hooks, once for each event and in order."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._hand_number = 0
        self._cards_told = 0

    def catch_up(self, view: View) -> None:
        """Tell the bot all that has happened up to this view."""
        if view.hand_number != self._hand_number:
            self._hand_number, self._cards_told = view.hand_number, 0
            self._bot.hand_started(_as_dealt(view))
        news = slice(self._cards_told, None)
        for seat, card in zip(view.played_by[news], view.plays[news], strict=True):
            self._cards_told += 1
            self._bot.card_played(seat, card)
        if _has_ended(view):
            self._bot.hand_ended(view)


def _has_ended(view: View) -> bool:
    return not view.hand


def _as_dealt(view: View) -> View:
    """The same seat's view, wound back to the deal."""
    own = [card for card, seat in zip(view.plays, view.played_by, strict=True) if seat == view.seat]
    dealt = card_set([*view.hand, *own, *view.passed]) & ~card_set(view.received)
    scored = view.points if _has_ended(view) else (0,) * SEATS
    passing = view.direction != Direction.NONE
    data = pack(
        game=view.game,
        # Not view.seed, or the hook's dice would be those of the decision that follows it.
        seed=view.seed ^ 0x5EED,
        phase=messages.PHASE_PASS if passing else messages.PHASE_PLAY,
        seat=view.seat,
        hand_number=view.hand_number,
        direction=view.direction,
        hand=dealt,
        legal=passable_cards(view.rules, dealt) if passing else 0,
        scores=[score - points for score, points in zip(view.scores, scored, strict=True)],
    )
    return View(data, view.rules)
