"""What an author's class sees and may do, through the referee's real tables."""

import subprocess
import sys

import pytest

import plain_rules
from hearts_sdk import DECK, STANDARD, BatchBot, Bot, serve
from hearts_sdk.answers import answerer_for
from hearts_sdk.protocol import messages
from in_process import Random, play_outcomes, play_records

SHORT = STANDARD._replace(max_hands=4)


def beside_three(kind, **options):
    return play_outcomes([kind, Random, Random, Random], **({"rules": SHORT} | options))


def test_a_view_agrees_with_itself():
    checked = []

    class Checker(Random):
        def play(self, view):
            assert sorted([*view.hand, *view.plays, *view.unseen]) == list(DECK)
            assert list(view.legal) == sorted(set(view.legal) & set(view.hand))
            assert [c for trick in view.tricks for c in trick.cards] + [*view.trick] == [
                *view.plays
            ]
            assert view.trick_number == len(view.tricks) + 1 == 14 - len(view.hand)
            assert view.points == tuple(
                sum(trick.points for trick in view.tricks if trick.taker == s) for s in range(4)
            )
            assert sum(view.scores) in range(26 * (view.hand_number - 1), 999, 52)
            assert view.hearts_broken == any(card.suit == "H" for card in view.plays)
            assert set(view.received) <= {*view.hand, *view.plays}
            assert len(view.passed) == len(view.received) == (view.hand_number < 4) * 3
            assert not set(view.passed) & set(view.hand)
            followers = [card for card in view.trick if card.suit == view.suit_led]
            assert view.winning_card == max(followers, default=None)
            voids = {
                (seat, view.plays[at // 4 * 4].suit)
                for at, seat in enumerate(view.played_by)
                if view.plays[at].suit != view.plays[at // 4 * 4].suit
            }
            assert voids == {(seat, suit) for seat in range(4) for suit in view.voids[seat]}
            checked.append(view)
            return super().play(view)

    assert [game.faults for game in beside_three(Checker, boards=6)] == [()] * 6
    assert len(checked) > 150


def test_hooks_see_every_event_once_and_in_order():
    diaries = []

    class Diarist(Random):
        def __init__(self):
            self.events = []
            diaries.append(self.events)

        def hand_started(self, view):
            self.events.append((" ".join(view.hand), view.plays, view.scores))

        def card_played(self, seat, card):
            self.events.append((seat, card))

        def hand_ended(self, view):
            self.events.append(view.points)

    records = play_records([Diarist, Random, Random, Random], boards=5, rules=SHORT)
    assert len(diaries) == 5
    for record in records:
        events, scores = [], (0, 0, 0, 0)
        for number, hand in enumerate(record["hands"], 1):
            events.append((hand["dealt"][0], (), scores))
            seats = []
            plain_rules.check_hand(SHORT.settings(), number, hand, lambda s, *_: seats.append(s))  # noqa: B023
            events += [*zip(seats, hand["plays"].split(), strict=True), tuple(hand["points"])]
            scores = tuple(map(sum, zip(scores, hand["points"], strict=True)))
        assert events in diaries


def raise_in_game_three(view):
    if view.game == 3:
        raise KeyError("my mistake")


class FailsInPlay(Random):
    def play(self, view):
        raise_in_game_three(view)
        return super().play(view)


class FailsInHook(Random):
    def hand_ended(self, view):
        raise_in_game_three(view)


class FailsInBatch(BatchBot):
    def decide(self, views):
        for view in views:
            raise_in_game_three(view)
            yield view.legal[:3] if view.is_passing else view.legal[0]


@pytest.mark.parametrize("kind", [FailsInPlay, FailsInHook, FailsInBatch])
def test_an_exception_fails_its_own_game_and_carries_its_traceback(kind):
    games = beside_three(kind, boards=12)
    assert [game.board for game in games if game.faults] == [3]
    text = games[3].faults[0].failure.message
    assert "raise_in_game_three" in text
    assert text.endswith("KeyError: 'my mistake'\n")
    assert "hearts_sdk" not in text


def decide(answerer, *views):
    return answerer.decide(messages.DecideRequest(views=[messages.View(**v) for v in views]))


def test_a_very_long_error_keeps_its_type_and_its_line():
    class Wordy(Bot):
        def play(self, view):
            raise KeyError("x" * 5000)

    error = decide(answerer_for(Wordy), {"phase": "PHASE_PLAY"}).errors[0]
    assert "in play" in error
    assert "\nKeyError: 'xxx" in error


def test_a_failure_in_a_batch_does_not_change_the_dice_of_the_others():
    class Dicey(BatchBot):
        def decide(self, views):
            moves = [view.rng.choice(DECK) for view in views]
            for view in views:
                raise_in_game_three(view)
            return moves

    views = [{"game": game, "seed": game} for game in range(4)]
    answerer = answerer_for(Dicey)
    assert decide(answerer, *views).moves == [*decide(answerer, *views[:3]).moves, ""]


def test_a_batch_bot_with_only_game_ended_asks_for_the_last_call():
    kind = type("Tidy", (BatchBot,), {"game_ended": lambda self, game: None})
    assert answerer_for(kind).wants_ended_hands
    assert not answerer_for(FailsInBatch).wants_ended_hands


def test_an_error_after_a_restart_says_that_state_was_lost():
    kind = type("Planner", (Bot,), {"play": lambda self, view: self.plan})
    views = {"game": 0, "hand_number": 1}, {"game": 1, "hand_number": 1, "passed": "2D 3D 4D"}
    errors = decide(answerer_for(kind), *views).errors
    assert ["missed the start" in errors[index] for index in (0, 1)] == [False, True]
    assert errors[1].endswith("no attribute 'plan'\n")


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        (lambda view: None, "returned None"),
        (lambda view: 3, "returned 3"),
        (lambda view: sys.exit(4), "SystemExit: 4"),
        (lambda view: view.legal[:2], "when asked for one card to play"),
        (lambda view: "\ud800\x1b[2J", r'answered "?\x1b[2J"'),
    ],
)
def test_a_wrong_kind_of_answer_is_explained(body, complaint):
    (game,) = beside_three(type("Wrong", (Random,), {"play": staticmethod(body)}))
    assert complaint in game.faults[0].failure.message


def test_answers_may_be_text_and_notes_reach_the_record():
    class Chatty(Bot):
        def pass_cards(self, view):
            view.note("x" * 500)
            return ", ".join(view.legal[:3]).lower()

        def play(self, view):
            return view.legal[0].replace("T", "10")

    (record,) = play_records([Chatty, Random, Random, Random], rules=SHORT)
    assert record["faults"] == []
    assert record["hands"][0]["notes"] == [{"seat": 0, "trick": 0, "text": "x" * 200}]
    assert "notes" not in record["hands"][3]


def test_serve_wants_the_class():
    with pytest.raises(TypeError, match=r"serve\(MyBot\)"):
        serve(Random())


def test_a_bot_imports_nothing_heavy():
    code = "import sys, hearts_sdk; print({'numpy', 'trio', 'typer', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_notes_on_a_pass_are_recorded_by_seat_whatever_the_order_of_calls():
    class Noting(Random):
        def pass_cards(self, view):
            view.note("passed")
            return super().pass_cards(view)

    for record in play_records([Noting] * 4, boards=6, rules=STANDARD._replace(max_hands=1)):
        assert [note["seat"] for note in record["hands"][0]["notes"]] == [0, 1, 2, 3]
