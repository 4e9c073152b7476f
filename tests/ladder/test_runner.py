import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from hearts_ladder import runner
from hearts_ladder.match_log import read_matches
from hearts_ladder.schema import matches
from hearts_referee.errors import HostError
from simulated_ladder import job_for, made_up_result, new_ladder, plan, play, standings


@pytest.fixture
def ladder(tmp_path):
    return new_ladder(tmp_path / "l.db", "abcdef")


@pytest.fixture
def run(ladder, monkeypatch):
    def run(worker, jobs=None, **options):
        monkeypatch.setattr(runner, "play", worker)
        with ThreadPoolExecutor(2) as executor:
            runner.Runner(ladder, executor, 3, **options).run(jobs or map(job_for, plan(ladder)))

    return run


def test_a_workers_error_is_retried_and_never_a_result(ladder, run, tmp_path):
    tries, progress = Counter(), []

    def flaky(job):
        tries[job.match.key] += 1
        if tries[job.match.key] < 3:
            raise OSError("out of files")
        return made_up_result(job)

    run(flaky, advance=progress.append)
    calm = new_ladder(tmp_path / "calm.db", "abcdef")
    play(calm, plan(calm))
    assert standings(ladder) == standings(calm)
    assert sum(progress) == 60


def test_a_match_that_always_fails_is_set_aside_and_the_rest_go_on(ladder, run):
    cursed = plan(ladder)[0]
    with pytest.raises(HostError, match=f"(?s)1 of the.*set aside.*{cursed.key}: division by zero"):
        run(lambda job: 1 / 0 if job.match == cursed else made_up_result(job))
    with ladder.reading() as connection:
        assert read_matches(connection, matches.c.state == "set_aside") == [cursed]
    assert plan(ladder) == [cursed]


def test_a_result_waits_for_a_database_that_is_away(ladder, run, monkeypatch):
    outages = iter([True, True, False, True])

    def keep_coordinating():
        if next(outages, False):
            raise HostError("connection lost")

    monkeypatch.setattr(ladder, "keep_coordinating", keep_coordinating)
    pauses = []
    run(made_up_result, sleep=pauses.append)
    assert (pauses, standings(ladder)["games"]) == ([0.1, 0.5, 0.1], 60)


def test_a_broken_host_ends_the_run_early(run):
    tried = set()
    with pytest.raises(HostError):
        run(lambda job: tried.add(job.match.key) or 1 / 0)
    assert len(tried) <= 6


def test_only_a_few_matches_are_in_flight(ladder, run):
    finished, ahead = [], []

    def jobs():
        for taken, match in enumerate(plan(ladder), 1):
            ahead.append(taken - len(finished))
            yield job_for(match)

    run(made_up_result, jobs(), finished=finished.append)
    assert (max(ahead), len(finished)) == (3, 15)


def test_a_match_that_spreads_over_the_cores_waits_until_they_are_free(ladder, run):
    jobs = [job_for(match) for match in plan(ladder)[:3]]
    jobs[2] = replace(jobs[2], seatings_at_once=2)
    events = []

    def worker(job):
        events.append(("begins", jobs.index(job)))
        time.sleep(0.2 * (job == jobs[0]))
        events.append(("ends", jobs.index(job)))
        return made_up_result(job)

    run(worker, jobs)
    assert events[-3:] == [("ends", 0), ("begins", 2), ("ends", 2)]
