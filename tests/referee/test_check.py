import pickle
from itertools import chain, repeat

import pytest

from hearts_referee import check_games
from hearts_referee.check import check_bot
from hearts_referee.check_games import RARE_HANDS, RARE_POSITIONS
from hearts_referee.clock import TimeControl
from hearts_referee.program import find_bot
from hearts_sdk import PRESETS, STANDARD, Direction, Rules, View
from in_process import LocalPlayer, Random
from support import write_bot

# Roomy, so that a busy machine fails no bot.
ROOMY = TimeControl(allowance=0.5, bank=10, start=60)
ONE_HAND = Rules(max_hands=1, passing=(Direction.NONE,))

COUNTER = """
class Mine(Lowest):
    hands, scores = 0, (0, 0, 0, 0)

    def hand_started(self, view):
        self.hands += 1
        assert (view.hand_number, view.scores) == (self.hands, self.scores)
        self.seen, self.seat = [], view.seat

    def card_played(self, seat, card):
        self.seen.append(card)

    def hand_ended(self, view):
        self.scores = view.scores

    def play(self, view):
        assert (tuple(self.seen), self.seat) == (view.plays, view.seat)
        return view.legal[0]
"""


def check(folder, source, variants=(ONE_HAND,), control=ROOMY):
    return check_bot(find_bot(str(write_bot(folder, "mine", source))), variants, control)


def test_a_bot_that_keeps_state_passes(tmp_path):
    report = check(tmp_path, COUNTER, [Rules(max_hands=5)])
    assert report.passed, report.problem
    assert all(report.rare_positions[kind] for kind in RARE_POSITIONS)
    assert report.largest_call > 24
    assert 0 < report.seconds_per_decision < report.start_seconds
    assert pickle.loads(pickle.dumps(report)) == report


def test_the_rare_deals_reach_every_seat_and_rare_position():
    asked = []

    class Spy(Random):
        def play(self, view):
            asked.append(view)
            return super().play(view)

    for seating in 0, 3:
        boards = range(len(RARE_HANDS))
        for _ in check_games.play(LocalPlayer(Spy, STANDARD), ONE_HAND, boards, seating, 1):
            pass
    assert {view.seat for view in asked} == {0, 1, 2, 3}
    first_trick = [view for view in asked if view.trick_number == 1]
    assert any(len(view.legal) == 13 and "QS" in view.legal for view in first_trick)
    assert any(len(view.legal) == 12 and "QS" in view.hand for view in first_trick)
    assert any(view.trick_number == 2 and not view.trick and "AH" in view.legal for view in asked)


def test_an_error_under_a_later_variant_comes_with_its_position(tmp_path):
    source = """
    class Mine(Lowest):
        def play(self, view):
            if not view.rules.may_lead_queen and view.trick_number == 5:
                raise KeyError("too Dutch")
            return view.legal[0]
    """
    problem = check(tmp_path, source, [ONE_HAND, PRESETS["hartenjagen"]]).problem
    assert (problem.kind, problem.message) == ("error", "mine failed with KeyError: 'too Dutch'.")
    assert "Rules: hartenjagen. Hand 1, trick 5" in problem.position
    assert "mine.py" in problem.output
    view = eval(problem.view, {"View": View})
    assert (view.rules, view.trick_number) == (PRESETS["hartenjagen"], 5)


def test_a_bot_that_cannot_take_a_full_call_fails_however_dear_its_small_ones(tmp_path):
    source = """
    class Mine(BatchBot):
        def decide(self, views):
            time.sleep(0.01)
            if len(views) > 100:
                os._exit(3)
            return [view.legal[0] for view in views]
    """
    problem = check(tmp_path, source).problem
    assert problem.kind == "batch"
    assert "exited with code 3 in a call of" in problem.message


def test_a_hang_ends_the_check_at_its_position(tmp_path):
    source = """
    class Mine(Lowest):
        def play(self, view):
            time.sleep(1000 * (len(view.legal) == 13 and view.legal[0].suit == HEARTS))
            return view.legal[0]
    """
    problem = check(tmp_path, source, control=TimeControl(0.02, 0.7, 60)).problem
    assert problem.kind == "timeout"
    assert "3H 4H 5H" in problem.position


@pytest.mark.parametrize("stuck", ["input()", "while True: pass", "think(0.05)"])
def test_only_a_bot_that_waits_is_told_about_the_keyboard(tmp_path, stuck):
    source = f"""
    def think(seconds):
        end = time.process_time() + seconds
        while time.process_time() < end:
            pass

    class Mine(Lowest):
        def play(self, view):
            {stuck}
            return view.legal[0]
    """
    problem = check(tmp_path, source, control=TimeControl(0.001, 0.8, 60)).problem
    assert problem.kind == "timeout"
    assert ("--debug" in problem.output) == (stuck == "input()")


def test_an_error_of_several_lines_keeps_its_type(tmp_path):
    source = r"""
    class Mine(Lowest):
        def play(self, view):
            try:
                return {}[0]
            except KeyError:
                raise ValueError("no plan\n  for this\ntrick")
    """
    problem = check(tmp_path, source).problem
    assert problem.message == "mine failed with ValueError: no plan for this trick."


def test_a_slow_bot_fails_although_its_bank_lasted(tmp_path):
    source = """
    class Mine(Lowest):
        def play(self, view):
            time.sleep(0.002)
            return view.legal[0]
    """
    report = check(tmp_path, source, [ONE_HAND] * 2, TimeControl(0.001, 30, 60))
    assert (report.problem.kind, len(report.rules)) == ("slow", 1)
    assert report.seconds_per_decision > 0.002


def test_the_asking_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr("hearts_referee.check._MOST_SECONDS", 0.3)
    source = """
    class Mine(Lowest):
        def play(self, view):
            time.sleep(0.1)
            return view.legal[0]
    """
    report = check(tmp_path, source)
    assert report.passed
    assert report.decisions <= 4
    assert report.warnings == ("The check stopped before its last games: mine is slow.",)


@pytest.mark.parametrize(("seconds", "warned"), [(100, False), (1000, True)])
def test_time_that_the_host_takes_is_not_blamed_on_the_bot(tmp_path, monkeypatch, seconds, warned):
    monkeypatch.setattr("hearts_referee.check.monotonic", chain([0], repeat(seconds)).__next__)
    monkeypatch.setattr("hearts_referee.check.MOST_IN_FLIGHT", 8)
    report = check(tmp_path, "class Mine(Lowest): pass")
    assert report.passed
    assert ["machine is busy" in warning for warning in report.warnings] == [True] * warned


@pytest.mark.parametrize(
    ("lines", "kind"),
    [('run = "echo oh dear"', "start"), ('run = "true"\nbuild = "echo oh dear; false"', "build")],
)
def test_a_bot_that_does_not_build_or_start_is_reported(tmp_path, lines, kind):
    (tmp_path / "bot.toml").write_text(f'name = "mine"\n{lines}')
    report = check_bot(find_bot(str(tmp_path)))
    assert (report.passed, report.problem.kind) == (False, kind)
    assert str(report.problem).endswith("\noh dear")
