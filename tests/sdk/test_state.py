import copy
import subprocess
import sys
from random import Random as Dice

import pytest

from hearts_sdk import PRESETS, IllegalMoveError, PossibleStates, Rules, State
from hearts_sdk.settings import Moon
from in_process import Random, play_records
from positions import move_at_random

FIELDS = "hand legal is_passing seat hand_number direction passed received plays played_by points"
SUITS = [" ".join(rank + suit for rank in "23456789TJQKA") for suit in "CDHS"]


def facts(view):
    return [getattr(view, name) for name in [*FIELDS.split(), "scores"]]


@pytest.mark.parametrize(
    "rules",
    [*PRESETS.values(), Rules(moon=Moon.SHOOTER_SUBTRACTS, jack_of_diamonds=-10, no_tricks=-5)],
)
def test_a_state_shows_and_scores_what_the_referee_does(rules):
    seen = {}

    class Spy(Random):
        def pass_cards(self, view):
            seen[view.hand_number, view.seat, "pass"] = facts(view)
            return super().pass_cards(view)

        def play(self, view):
            seen[view.hand_number, view.seat, len(view.plays)] = facts(view)
            return super().play(view)

        def hand_ended(self, view):
            seen[view.hand_number, view.seat, "end"] = facts(view)
            assert facts(PossibleStates(view).sample().view(view.seat)) == facts(view)

    (record,) = play_records([Spy] * 4, rules=rules._replace(max_hands=4))
    shown, scores = {}, (0, 0, 0, 0)
    for number, hand in enumerate(record["hands"], 1):
        state = State(hand["dealt"], rules, number, scores)
        while state.is_passing:
            shown[number, state.turn, "pass"] = facts(state.view())
            state.pass_cards(hand["passed"][state.turn])
        for card in hand["plays"].split():
            if len(state.legal) > 1:
                shown[number, state.turn, len(state.plays)] = facts(state.view())
            state.play(card)
        shown |= {(number, seat, "end"): facts(state.view(seat)) for seat in range(4)}
        assert state.is_over
        scores = state.scores
    assert shown == seen
    assert (list(scores), record["faults"]) == (record["scores"], [])


def test_a_moon():
    state = State(SUITS, hand_number=4, scores=(1, 2, 3, 4))
    while not state.is_over:
        state.play(state.legal[0])
    assert (state.points, state.scores) == ((0, 26, 26, 26), (1, 28, 29, 30))
    with pytest.raises(IllegalMoveError, match="the hand is over"):
        state.play("2C")


@pytest.mark.parametrize("duplicate", [State.copy, copy.copy, copy.deepcopy])
def test_playing_a_copy_leaves_the_original(duplicate):
    rng = Dice(1)
    state = State.deal(rng)
    while not state.is_over:
        before, twin = [facts(state.view(seat)) for seat in range(4)], duplicate(state)
        for _ in range(min(5, 52 - len(twin.plays))):
            move_at_random(twin, rng)
        assert [facts(state.view(seat)) for seat in range(4)] == before
        move_at_random(state, rng)


def test_a_sample_at_the_pass_begins_with_the_viewer_and_plays_out():
    rng = Dice(2)
    state = PossibleStates(State.deal(rng).view(2)).sample()
    assert state.turn == 2
    gift = state.legal[:3]
    state.pass_cards(gift)
    assert state.view(3).received == ()  # not until all have chosen
    while state.is_passing:
        move_at_random(state, rng)
    assert state.view(3).received == gift
    while not state.is_over:
        move_at_random(state, rng)
    assert sum(state.points) in (26, 78)


@pytest.mark.parametrize("cards", ["2C 3C", "2C 2C 3C", "2C 3C 4C 4C", "2C 3C 4D", ""])
def test_a_wrong_pass_is_refused_and_changes_nothing(cards):
    state = State(SUITS)
    with pytest.raises(IllegalMoveError, match=r"seat 0 cannot pass .*three of 2C 3C"):
        state.pass_cards(cards)
    assert state.turn == 0


def test_wrong_plays_and_deals_are_refused():
    with pytest.raises(IllegalMoveError, match="must pass three"):
        State(SUITS).play("2C")
    with pytest.raises(IllegalMoveError, match="cannot play 3C: it must play one of 2C"):
        State(SUITS, hand_number=4).play("3c")
    with pytest.raises(ValueError, match="four hands of 13"):
        State(SUITS[:3])
    with pytest.raises(ValueError, match="nobody holds 2S"):
        State([*SUITS[:3], SUITS[3].replace("2S", "2C")])


def test_a_bot_that_does_not_look_ahead_does_not_import_it():
    code = "import sys; from hearts_sdk import Bot, serve; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "hearts_sdk.view" in modules
    assert not {"hearts_sdk.state", "hearts_sdk.sampling", "hearts_sdk.notation"} & set(modules)
