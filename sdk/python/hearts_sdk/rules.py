"""The rules of Hearts, as pure functions on card sets.

They branch only on the settings, never on the cards. So the same code judges one position given
integers, thousands at once given NumPy arrays, and compiles under Numba.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

from hearts_sdk import cards
from hearts_sdk.cards import ALL_CLUBS, ALL_HEARTS, ALL_SPADES
from hearts_sdk.settings import Direction, Moon, QueenForced, Rules, Ties

# An integer, or an array of them. NumPy is not named because bots must not have to import it.
Ints: TypeAlias = Any

SEATS = 4
HAND_SIZE = 13
PASS_SIZE = 3
MOON_POINTS = 26

OPENER = cards.TWO_OF_CLUBS.bit
QUEEN = cards.QUEEN_OF_SPADES.bit
JACK = cards.JACK_OF_DIAMONDS.bit
ABOVE_QUEEN = cards.KING_OF_SPADES.bit | cards.ACE_OF_SPADES.bit
PENALTY_CARDS = ALL_HEARTS | QUEEN


def pass_direction(rules: Rules, hand_number: int) -> Direction:
    """Where cards go in a game's hand, counting from 1."""
    return rules.passing[(hand_number - 1) % len(rules.passing)]


def passable_cards(rules: Rules, hand: Ints) -> Ints:
    return hand & ~rules.unpassable


def legal_cards(rules: Rules, hand: Ints, played: Ints, trick: Ints, led: Ints) -> Ints:
    """The cards of `hand` that may be played.

    `played` is every card played in this hand, the current `trick` included. `led` is the whole
    suit that was led, or 0 for the leader.
    """
    leads = _either(played == 0, _openings(rules, hand), _leads(rules, hand, played))
    return _either(led == 0, leads, _follows(rules, hand, played, trick, led))


def _openings(rules: Rules, hand: Ints) -> Ints:
    return hand & (ALL_CLUBS if rules.any_club_opens else OPENER)


def _leads(rules: Rules, hand: Ints, played: Ints) -> Ints:
    if not rules.may_lead_queen:
        hand = _if_possible(hand, ~QUEEN)
    if not rules.must_break_hearts:
        return hand
    unbroken = _if_possible(hand, ~ALL_HEARTS)
    if rules.hearts_instead_of_queen:
        unbroken = _either(unbroken == QUEEN, hand, unbroken)
    return _either(hearts_are_broken(rules, played), hand, unbroken)


def _follows(rules: Rules, hand: Ints, played: Ints, trick: Ints, led: Ints) -> Ints:
    legal = _if_possible(hand, led)
    if not rules.points_on_first_trick:
        legal = _either(played == trick, _if_possible(legal, ~PENALTY_CARDS), legal)
    if rules.queen_forced == QueenForced.ALWAYS:
        legal = _if_possible(legal, QUEEN)
    elif rules.queen_forced == QueenForced.WHEN_SAFE:
        safe = (led != ALL_SPADES) | (trick & ABOVE_QUEEN != 0)
        legal = _either(safe, _if_possible(legal, QUEEN), legal)
    return legal


def hearts_are_broken(rules: Rules, played: Ints) -> Ints:
    return played & (PENALTY_CARDS if rules.queen_breaks_hearts else ALL_HEARTS) != 0


def suit_of(card: Ints) -> Ints:
    """The whole suit of a one-card set."""
    # Four ranks apart is a factor of 16, which is 1 modulo 15: what remains is the suit's bit.
    return card % 15 * ALL_CLUBS


def takes_lead(card: Ints, trick: Ints, led: Ints) -> Ints:
    """Whether a one-card set beats all the cards already in the trick."""
    return card & led > trick & led


def penalty_points(taken: Ints) -> Ints:
    """1 for each heart and 13 for the queen."""
    return ((taken & ALL_HEARTS) >> 2) % 15 + 13 * (taken & QUEEN != 0)


def shot_the_moon(rules: Rules, taken: Ints) -> Ints:
    return (taken & PENALTY_CARDS == PENALTY_CARDS) & (rules.moon != Moon.OFF)


def hand_points(rules: Rules, taken: Ints, moon: Ints) -> Ints:
    """What a seat scores for the cards it took. `moon` is whether any seat shot the moon."""
    penalty = penalty_points(taken)
    with_moon = MOON_POINTS - penalty if rules.moon == Moon.OTHERS_ADD else -penalty
    without_moon = penalty + rules.no_tricks * (taken == 0)
    return _either(moon, with_moon, without_moon) + rules.jack_of_diamonds * (taken & JACK != 0)


def game_is_over(rules: Rules, hands_played: Ints, peak: Ints, leaders: Ints) -> Ints:
    """Whether a game ends here.

    `peak` is the highest score after any hand so far, since a score can fall again while a tie is
    played off. `leaders` is how many players share the lowest score.
    """
    decided = (leaders == 1) | (rules.ties == Ties.DRAW)
    return (hands_played >= rules.max_hands) | ((peak >= rules.end_score) & decided)


def places(scores: Sequence[float]) -> tuple[int, ...]:
    """Each seat's place, from 1. Equal scores share the better place."""
    ranked = sorted(scores)
    return tuple(ranked.index(score) + 1 for score in scores)


def _if_possible(hand: Ints, wanted: Ints) -> Ints:
    """The wanted cards of a hand or, if it has none, all of it."""
    some = hand & wanted
    return some | hand * (some == 0)


def _either(condition: Ints, yes: Ints, no: Ints) -> Ints:
    return no + (yes - no) * condition
