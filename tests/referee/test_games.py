"""Whole games through the tables, the wire and the SDK, against a plain reading of the rules."""

from collections import Counter
from hashlib import sha256, shake_256
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import plain_rules
from hearts_referee.boards import order_at, secret_from_seed
from hearts_referee.deal import Dealer
from hearts_referee.outcome import rank
from hearts_sdk import DECK, PRESETS, STANDARD, Rules
from in_process import FixedDealer, Random, play_records
from strategies import any_rules


def check_with_every_view(rules, boards, secret):
    asked = {}

    class Watched(Random):
        def play(self, view):
            asked[view.game, view.hand_number, len(view.plays)] = view.seat, set(view.legal)
            return super().play(view)

    for game, record in enumerate(play_records([Watched] * 4, boards, rules, Dealer(secret))):
        assert record["faults"] == []
        plain_rules.check_game(rules.settings(), record)
        for number, hand in enumerate(record["hands"], 1):

            def on_turn(seat, plays, legal, key=(game, number)):
                expected = (seat, set(legal)) if len(legal) > 1 else None
                assert asked.get((*key, len(plays))) == expected

            plain_rules.check_hand(rules.settings(), number, hand, on_turn)


@settings(max_examples=25)
@given(any_rules, st.binary(max_size=4))
def test_whole_games_under_any_settings(rules, secret):
    check_with_every_view(rules, 8, secret)


@pytest.mark.parametrize("preset", PRESETS)
def test_whole_games_under_each_preset(preset):
    check_with_every_view(PRESETS[preset], 20, preset.encode())


def test_a_tie_is_played_off_even_if_scores_fall_back_below_the_end():
    rules = Rules.from_settings({"end_score": 20, "ties": "play_on", "jack_of_diamonds": -30})
    records = play_records(boards=1000, rules=rules)
    for record in records:
        plain_rules.check_game(rules.settings(), record)
    assert any(max(record["scores"]) < 20 for record in records)


@pytest.mark.parametrize("swap", [False, True], ids=["13 hearts", "12 hearts and the queen"])
def test_a_hand_of_only_points_can_play_to_the_first_trick(swap):
    suits = [" ".join(card for card in DECK if card.suit == suit) for suit in "CDHS"]
    if swap:
        suits[2:] = suits[2].replace("2H", "QS"), suits[3].replace("QS", "2H")
    rules = Rules.from_settings({"passing": ["none"], "max_hands": 1})
    (record,) = play_records(rules=rules, dealer=FixedDealer(*suits))
    plain_rules.check_game(rules.settings(), record)
    assert record["scores"] == [0, 26, 26, 26]


@pytest.mark.parametrize("scores", set(permutations([20, 20, 60, 104])))
def test_a_tie_is_a_draw_in_any_seat_order(scores):
    places, winners = rank(scores, [])
    assert places == tuple({20: 1, 60: 3, 104: 4}[score] for score in scores)
    assert winners == tuple(seat for seat in range(4) if scores[seat] == 20)


def test_offenders_share_last_place_and_never_win():
    assert rank([5, 9, 50, 104], [0, 1]) == ((4, 4, 1, 2), (2,))
    assert rank([5, 9, 50, 104], range(4)) == ((4, 4, 4, 4), ())


def test_every_bot_holds_every_seat_and_has_every_neighbour():
    for board in range(6):
        seats = zip(*(order_at(board, seating) for seating in range(4)), strict=True)
        assert all(sorted(bots) == [0, 1, 2, 3] for bots in seats)
    assert len({order_at(board, seating) for board in range(6) for seating in range(4)}) == 24


def test_deals_follow_the_documented_method():
    secret = sha256(b"hearts seed demo").digest()
    stream = shake_256(secret + b"deal 1 2").digest(416)
    deck = sorted(DECK, key=lambda c: int.from_bytes(stream[c.number * 8 :][:8], "little"))
    records = play_records(boards=2, dealer=Dealer(secret_from_seed("demo")))
    assert records[1]["hands"][1]["dealt"] == [
        " ".join(sorted(deck[at : at + 13])) for at in range(0, 52, 13)
    ]


def test_every_card_goes_to_every_seat_about_equally():
    records = play_records(boards=800, rules=STANDARD._replace(max_hands=1))
    dealt = [record["hands"][0]["dealt"] for record in records]
    counts = Counter((s, card) for hands in dealt for s in range(4) for card in hands[s].split())
    assert len(counts) == 208
    assert all(150 < count < 250 for count in counts.values())


def test_games_do_not_depend_on_how_many_are_in_flight():
    rules = STANDARD._replace(end_score=30)
    assert play_records(boards=9, rules=rules, slots=2) == play_records(boards=9, rules=rules)
