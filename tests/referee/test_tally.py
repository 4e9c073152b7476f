import numpy as np
import pytest

from hearts_referee.log import MOST_LOG_BYTES, LogFolder
from hearts_referee.match import plan_stints
from hearts_referee.spec import MOST_IN_FLIGHT, MatchSpec
from hearts_referee.tally import Mean


@pytest.mark.parametrize("boards", [3, 6, 24])
def test_intervals_cover_the_truth_nineteen_times_in_twenty(boards):
    rng, covered = np.random.default_rng(boards), 0
    for _ in range(2000):
        mean = Mean()
        for hands, luck in zip(rng.integers(36, 52, boards), rng.normal(size=boards), strict=True):
            mean.add(hands * (6.5 + luck), hands)
        covered += abs(mean.value - 6.5) < mean.margin
    assert 0.93 < covered / 2000 < 0.97


@pytest.mark.parametrize("games", [1, 3, 5, 96, 8001, 50_002])
@pytest.mark.parametrize("jobs", [1, 2, 3, 16])
def test_stints_play_exactly_the_games_asked_for(games, jobs):
    stints = list(plan_stints(MatchSpec((), b"", games), jobs))
    assert sorted(b * 4 + s.seating for s in stints for b in s.boards) == list(range(games))
    assert min(jobs, games) <= len(stints)
    assert max(len(stint.boards) for stint in stints) <= MOST_IN_FLIGHT


def test_a_log_file_is_capped_and_keeps_its_end():
    logs = LogFolder(["../odd name"])
    for number in range(40):
        logs.write(0, b"x" * 50_000 + b"%d" % number)
    (file,) = logs.path.iterdir()
    assert file.stat().st_size <= MOST_LOG_BYTES
    assert file.read_bytes().startswith(b"[earlier output was dropped]")
    assert file.read_bytes().endswith(b"x39")
