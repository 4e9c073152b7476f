"""Positions and illegal moves, in a player's words."""

from __future__ import annotations

from hearts_referee.text import one_line
from hearts_sdk import QUEEN_OF_SPADES, Card, MalformedCardError, View, parse_cards
from hearts_sdk.rules import PASS_SIZE


def describe_position(view: View) -> str:
    holding = f"holding {' '.join(view.hand)}"
    if view.is_passing:
        return f"passing {view.direction.name.lower()}, {holding}"
    trick = f"after {' '.join(view.trick)}" if view.trick else "on lead"
    return f"{trick}, {holding}; legal: {' '.join(view.legal)}"


def why_not_legal(view: View, answer: str) -> str:
    """Completes a sentence that starts with the name of whoever gave this illegal answer."""
    wanted = "three cards to pass" if view.is_passing else "one card to play"
    try:
        cards = parse_cards(answer[:100])
    except MalformedCardError:
        cards = ()
    wrong = [card for card in cards if card not in view.legal]
    if len(cards) != (PASS_SIZE if view.is_passing else 1):
        return f'answered "{one_line(answer, 40)}" when asked for {wanted}'
    if not wrong:
        return f"answered {' '.join(cards)} when asked for {wanted}, all different"
    verb = "passed" if view.is_passing else "played"
    return f"{verb} {wrong[0]}, which is not legal: {_reason(view, wrong[0])}"


def _reason(view: View, card: Card) -> str:
    """Names the rule behind a verdict that `view.legal` has already given."""
    legal = " ".join(view.legal)
    if card not in view.hand:
        return "it does not hold that card"
    if view.is_passing:
        return "these rules do not let it be passed"
    if not view.plays:
        return f"the first trick opens with {'a club' if view.rules.any_club_opens else '2C'}"
    led = view.suit_led
    if led is None:
        return "the queen may not be led" if card == QUEEN_OF_SPADES else "hearts are not broken"
    if card.suit != led and view.legal[0].suit == led:
        return f"{led.name.lower()} were led and it holds {legal}"
    if view.legal == (QUEEN_OF_SPADES,):
        return "these rules force it to play the queen"
    return "points may not be played to the first trick"
