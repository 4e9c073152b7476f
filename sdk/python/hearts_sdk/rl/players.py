"""Simple players in compiled code, for playouts and as sparring partners.

Each returns a legal card for the seat in turn, and looks at nothing that the seat cannot see.
"""

from __future__ import annotations

from hearts_sdk import rules as rulebook
from hearts_sdk.cards import ALL_HEARTS, ALL_SPADES
from hearts_sdk.rl.bits import above, below, highest, lowest, number, size
from hearts_sdk.rl.clues import unseen_cards
from hearts_sdk.rl.compiling import inner
from hearts_sdk.rl.tables import Table
from hearts_sdk.rules import ABOVE_QUEEN, PENALTY_CARDS, QUEEN, SEATS


@inner
def ducking_card(table: Table) -> int:
    """Ducks every trick that it can and dumps the queen, much as the sample `greedy` does."""
    legal: int = table.legal
    high_spades = legal & (QUEEN | ABOVE_QUEEN)
    if table.is_passing:
        return highest(high_spades or legal)
    if not table.led:
        return lowest(legal)
    if not legal & table.led:
        return highest(legal & QUEEN or high_spades or legal & ALL_HEARTS or legal)
    ducks = legal & below(highest(table.trick & table.led))
    if ducks:
        return highest(ducks & QUEEN or ducks)
    others = legal & ~QUEEN or legal
    return highest(others) if size(table.trick) == SEATS - 1 else lowest(others)


@inner
def careful_card(table: Table) -> int:
    """Also counts cards, sheds high ones while that is safe, and draws out the queen."""
    legal: int = table.legal
    if not legal & (legal - 1):
        return legal
    hand = table.hands[table.turn]
    unseen = unseen_cards(table)
    if legal & table.led:
        return _follow(table, unseen)
    leads = not table.led and not table.is_passing
    best, best_worth = 0, -1e9
    while legal:
        card = lowest(legal)
        legal ^= card
        worth = _as_lead(card, hand, unseen) if leads else _burden(card, hand, unseen, table.led)
        if worth > best_worth:
            best, best_worth = card, worth
    return best


@inner
def grabbing_card(table: Table) -> int:
    """Goes for the moon: takes what it can, and throws away its low cards."""
    legal: int = table.legal
    harmless = legal & ~PENALTY_CARDS or legal
    if table.is_passing:
        return lowest(legal)
    if table.led:
        wins = legal & table.led & above(highest(table.trick & table.led))
        return highest(wins) if wins else lowest(harmless)
    unseen = unseen_cards(table)
    best, fewest = 0, 99
    while legal:
        card = lowest(legal)
        legal ^= card
        higher = size(unseen & rulebook.suit_of(card) & above(card))
        threats = higher * (3 if card & PENALTY_CARDS else 1)
        if threats < fewest:
            best, fewest = card, threats
    return best


@inner
def _follow(table: Table, unseen: int) -> int:
    legal: int = table.legal
    ducks = legal & below(highest(table.trick & table.led))
    if ducks & QUEEN:
        return QUEEN
    others = legal & ~QUEEN
    last, clean = size(table.trick) == SEATS - 1, not table.trick & PENALTY_CARDS
    if last and (clean or not ducks):
        return highest(others)
    if table.led == ALL_SPADES and unseen & QUEEN:
        return highest(ducks or others & ~ABOVE_QUEEN or others)
    all_will_follow = size(unseen & table.led) >= 7 or table.played == table.trick
    if clean and all_will_follow and table.led != ALL_HEARTS:
        return highest(others)
    return highest(ducks) if ducks else lowest(others)


@inner
def _as_lead(card: int, hand: int, unseen: int) -> float:
    suit = rulebook.suit_of(card)
    lower, higher = size(unseen & suit & below(card)), size(unseen & suit & above(card))
    if card == QUEEN or (card & ABOVE_QUEEN and unseen & QUEEN):
        return -20.0 if lower or not higher else 5.0
    worth = -10.0 if not higher else -6.0 * lower / (lower + higher)
    if suit == ALL_SPADES and (hand | unseen) & QUEEN:
        worth += -4.0 if hand & (QUEEN | ABOVE_QUEEN) else 5.0
    elif suit != ALL_HEARTS and lower + higher >= 8:
        worth = 0.1 * lower
    return float(worth - 0.3 * size(hand & suit))


@inner
def _burden(card: int, hand: int, unseen: int, led: int) -> float:
    """How glad the seat would be to pass or discard a card."""
    suit = rulebook.suit_of(card)
    guards = size(hand & suit & below(card))
    if card == QUEEN:
        return 100.0 if led or guards < 4 else -5.0
    if suit == ALL_SPADES and (hand | unseen) & QUEEN:
        return 50.0 if card & ABOVE_QUEEN and guards < 4 else -10.0 + number(card) / 52
    lower, out = size(unseen & suit & below(card)), size(unseen & suit)
    return float(10.0 * lower / (out + 1) - 1.2 * guards + (suit == ALL_HEARTS))
