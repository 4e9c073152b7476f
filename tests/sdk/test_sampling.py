import inspect
from collections import Counter
from itertools import combinations
from math import factorial
from random import Random

import pytest
from scipy.stats import chisquare

from hearts_sdk import (
    DECK,
    PRESETS,
    STANDARD,
    Direction,
    IllegalMoveError,
    PossibleStates,
    State,
    View,
    parse_cards,
    sampling,
)
from hearts_sdk import rules as rulebook
from positions import ALL_RULES, played_to


def could_be(view, hands):
    """The definition: with these cards still held, the hand so far replays legally."""
    whole = [list(hand) for hand in hands]
    for card, seat in zip(view.plays, view.played_by, strict=True):
        whole[seat].append(card)
    if not set(view.passed) <= set(whole[(view.seat + view.direction) % 4]):
        return False
    state = State(whole, view.rules._replace(passing=(Direction.NONE,)))
    try:
        for card in view.plays:
            state.play(card)
    except IllegalMoveError:
        return False
    return (state.played_by, state.turn) == (view.played_by, view.seat)


def every_layout(view):
    """By brute force."""
    left, across, right = ((view.seat + step) % 4 for step in (1, 2, 3))
    for first in combinations(view.unseen, 13 - view.played_by.count(left)):
        rest = [card for card in view.unseen if card not in first]
        for second in combinations(rest, 13 - view.played_by.count(across)):
            third = tuple(card for card in rest if card not in second)
            by_seat = {view.seat: view.hand, left: first, across: second, right: third}
            if could_be(view, hands := tuple(by_seat[seat] for seat in range(4))):
                yield hands


def holders(view, card):
    hidden, bit = PossibleStates(view).hidden, parse_cards(card)[0].bit
    return [name for name in ("left", "across", "right") if getattr(hidden, name) & bit]


def test_every_sample_replays_legally_under_every_setting():
    rng = Random(1)
    for rules in ALL_RULES * 2:
        truth = played_to(rng.randrange(52), rng, rules)
        view = truth.view()
        states = PossibleStates(view)
        for state in states[0], states[-1], states.sample(rng), states.sample(rng):
            assert could_be(view, state.hands)
            assert state.view().as_text() == view.as_text()
            assert (state.legal, state.points) == (view.legal, view.points)
        hidden = states.hidden
        for step, possible in enumerate((hidden.left, hidden.across, hidden.right), 1):
            assert all(card.bit & possible for card in truth.hands[(view.seat + step) % 4])


def test_endgames_match_exact_enumeration():
    rng = Random(2)
    for rules in ALL_RULES:
        view = played_to(rng.randrange(43, 52), rng, rules).view()
        assert sorted(state.hands for state in PossibleStates(view)) == sorted(every_layout(view))


def test_draws_are_uniform():
    rng = Random(3)
    views = (played_to(41, rng, STANDARD).view() for _ in range(1000))
    # Two different voids: where dealing card by card to whoever has room is biased.
    view = next(
        view
        for view in views
        if 20 < len(PossibleStates(view)) < 100 and len(set(PossibleStates(view).hidden[2:5])) == 3
    )
    states = PossibleStates(view)
    drawn = Counter(states.sample(rng).hands for _ in range(5000))
    assert set(drawn) == set(every_layout(view))
    assert chisquare(list(drawn.values())).pvalue > 0.01


def test_a_play_is_forbidden_by_single_cards_and_never_by_a_combination():
    """What the method rests on. A new setting that broke it would make samples wrong."""
    rng = Random(4)
    kinds = [card.bit for card in parse_cards("2C 9C 9D 8H 9H 3S QS")]
    moments = [("", ""), ("3C", "3C"), ("3C 4C 5C 6C", ""), ("3C 4C 5C 2H", "")]
    moments += [(f"3C 4C 5C 6C {trick}", trick) for trick in ("7C", "2H", "2S", "2S KS")]
    for rules in ALL_RULES:
        for played, trick in moments:
            cards = [[card.bit for card in parse_cards(text)] for text in (played, trick)]
            moment = *map(sum, cards), rulebook.suit_of(cards[1][0]) if trick else 0
            for hand in (rng.sample(kinds, rng.randint(3, 5)) for _ in range(4)):
                legal = rulebook.legal_cards(rules, sum(hand), *moment)
                for card in hand:
                    pairs = (rulebook.legal_cards(rules, card | each, *moment) for each in hand)
                    assert bool(legal & card) == all(pair & card for pair in pairs)


def test_before_any_play_all_deals_are_possible():
    view = State.deal(Random(5)).view()
    states = PossibleStates(view)
    assert len(states) == factorial(39) // factorial(13) ** 3
    assert states.sample().is_passing
    assert states.sample().hands != states.sample().hands
    with pytest.raises(IndexError):
        states[len(states)]


def test_what_a_play_gives_away():
    hand = "3C 4C 5C 6C 2D 3D 4D 5D 6D 2S 3S 4S"
    passed = View.from_text(hand + " 7D", "2C", passed="AS KS AD", hand_number=2)
    assert holders(passed, "AS") == ["right"]
    led_unbroken = View.from_text(hand, "2C 7C 8C AC 9H")
    assert holders(led_unbroken, "9D") == holders(led_unbroken, "QS") == ["left", "across"]
    assert "right" in holders(led_unbroken, "AH")
    points_at_once = View.from_text(hand + " 7D", "2C 9H")
    assert "right" not in holders(points_at_once, "9D")
    assert "right" in holders(points_at_once, "QS")
    for preset, expected in ("standard", 3), ("hartenjagen", 2):
        kept_the_queen = View.from_text(hand, "2C 7C AC 8C 9S 5S", rules=PRESETS[preset])
        assert len(holders(kept_the_queen, "QS")) == expected
    any_club = View.from_text(hand + " 7D", "9C TC", rules=STANDARD._replace(any_club_opens=True))
    assert holders(any_club, "2C") == ["across"]


def test_numba_compiles_it_unchanged():
    numba = pytest.importorskip("numba")
    import numpy as np

    for module in rulebook, sampling:
        for _, function in inspect.getmembers(module, inspect.isfunction):
            numba.extending.register_jitable(function)

    @numba.njit
    def compiled(rules, seat, hand, passed, direction, plays, played_by, number):
        hidden = sampling.deduce(rules, seat, hand, passed, direction, plays, played_by)
        return hidden, sampling.layout(hidden, number)

    rng = Random(6)
    for rules in ALL_RULES:
        view = played_to(rng.randrange(52), rng, rules).view()
        hidden = PossibleStates(view).hidden
        number = rng.randrange(hidden.layouts)
        passed = sum(card.bit for card in view.passed)
        plays = np.array([card.bit for card in view.plays], np.int64)
        seats = np.array(view.played_by, np.int64)
        got = compiled(rules, view.seat, hidden.hand, passed, +view.direction, plays, seats, number)
        assert got == (hidden, sampling.layout(hidden, number))
        assert sum(got[1]) + sum(plays.tolist()) == sum(card.bit for card in DECK)
