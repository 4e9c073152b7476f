import signal

import pytest

from hearts_referee import local
from hearts_referee.errors import InputError
from hearts_referee.match import plan_stints
from hearts_referee.outcome import Outcome
from hearts_referee.program import Program
from hearts_referee.records import new_record_file
from hearts_referee.rules_file import describe_rules, read_rules
from hearts_referee.spec import MatchSpec, Report
from hearts_sdk import Rules

SPEC = MatchSpec((Program("bot"),) * 4, b"", games=96)


def test_ctrl_c_in_the_middle_of_a_report_loses_no_counted_game(tmp_path, monkeypatch, request):
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs ignore it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, usual))

    class PressesCtrlC:
        def __format__(self, _):
            signal.raise_signal(signal.SIGINT)
            return "{}"

    four = (1,) * 4
    games = [Outcome(0, n, 1, four, four, four, (0,), (), PressesCtrlC()) for n in range(3)]
    report = Report(tuple(games), 3, four, four, (b"",) * 4)
    monkeypatch.setattr(local, "stream_match", lambda _, take, *__, **___: take(report))
    with new_record_file(tmp_path / "games") as writer:
        played = local.play_locally(SPEC, 1, writer, lambda _: None)
    assert (played.interrupted, played.tally.games) == (True, 3)
    assert (tmp_path / "games").read_text() == "{}\n" * 3


@pytest.mark.parametrize("jobs", [1, 2, 6])
def test_every_stint_that_begins_a_match_insists_that_the_bots_start(jobs):
    insisting = [stint.must_start for stint in plan_stints(SPEC, jobs, must_start=True)]
    assert insisting == [True] * jobs + [False] * (len(insisting) - jobs)


def test_rules_are_described_as_a_file_spells_them():
    rules = Rules.from_settings({"any_club_opens": True, "moon": "off"})
    assert describe_rules(rules) == 'any_club_opens = true, moon = "off"'


@pytest.mark.parametrize("text", ["~nobody-at-all", "x" * 300])
def test_rules_that_no_file_could_hold_get_a_message(text):
    with pytest.raises(InputError, match="neither a file"):
        read_rules(text)
