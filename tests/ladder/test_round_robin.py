from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from hearts_ladder import entries, round_robin
from hearts_ladder.hosting import moderation
from hearts_referee.errors import InputError
from simulated_hosting import Club


@pytest.fixture
def club(tmp_path, monkeypatch):
    monkeypatch.setattr(round_robin, "require_sandbox", lambda _: None)
    monkeypatch.setattr(round_robin, "check_start", lambda *_: None)
    club = Club(tmp_path / "ladder.db", tmp_path)
    yield club
    club.database.close()


def seated(club):
    with (
        ThreadPoolExecutor(1) as pool,
        round_robin.planned(club.database, round_robin.Request(), pool, club.told.append) as plan,
    ):
        return {program.name for job in plan.jobs() for program in job.spec.programs}


def test_a_paused_bot_sits_out_until_it_is_resumed(club):
    ann, _ = club.enter("ann"), club.enter("ben")
    everyone = seated(club)
    club.write(entries.set_paused, ann, "It always faults.", club.now)
    assert seated(club) == everyone - {"ann"} != everyone
    assert club.told[-1].endswith("`hearts ladder resume`: ann.")
    club.write(moderation.resume, "ann", club.now)
    assert seated(club) == everyone


def test_with_the_filler_paused_a_short_field_is_refused(club):
    (filler,) = (each for each in club.read(entries.active_versions) if each.name == "heuristic")
    club.write(entries.set_paused, filler.id, "It could not be started.", club.now)
    with pytest.raises(InputError, match="Too many bots are paused"):
        seated(club)


@pytest.mark.parametrize(
    ("cores", "spread"), [(1, [1] * 5), (2, [1, 1, 1, 1, 2]), (4, [1, 1, 1, 1, 4]), (10, [2] * 5)]
)
def test_the_last_matches_take_the_cores_that_would_be_idle(club, cores, spread):
    club.enter("ann")
    with (
        ThreadPoolExecutor(1) as pool,
        round_robin.planned(club.database, round_robin.Request(), pool, club.told.append) as plan,
    ):
        five = replace(plan, matches=plan.matches[:1] * 5)
        assert [job.seatings_at_once for job in five.jobs(cores)] == spread
