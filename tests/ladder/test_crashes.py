"""Kills, full disks and lost connections. HEARTS_SOAK_KILLS=100 makes the soak a long one."""

import os
import random
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from hearts_ladder import job, runner
from hearts_ladder.database import Database
from hearts_referee.errors import HostError, InputError
from simulated_ladder import job_for, made_up_result, new_ladder, plan, play, standings
from support import HEARTS, hearts, hearts_json, is_alive, unavailable, write_bot

KILLS = int(os.environ.get("HEARTS_SOAK_KILLS", "3"))
CYCLES = max(3, KILLS * 6 // 10)  # of one table each


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    folder = tmp_path_factory.mktemp("soak")
    (folder / "rules.toml").write_text("max_hands = 1")
    bots = "random", "greedy", "heuristic", write_bot(folder, "lowest")
    options = "--seed", "soak", "--games", 1, "--move-time", 30, "--rules", folder / "rules.toml"
    return "ladder", "run", *bots, *options, "--jobs", 2


def results(place):
    standings = hearts_json("ladder", "standings", "--db", place)
    return standings, hearts("ladder", "export", "--db", place).stdout


def test_a_ladder_killed_at_random_ends_as_a_calm_one(command, new_place, tmp_path, request):
    rng, kills, cycles, bystanders = random.Random(1), Counter(), CYCLES, []
    victims = ["worker", "coordinator", "worker", "coordinator"]
    victims += ["connections"] * new_place.startswith("postgresql")

    def enough():
        return kills["worker"] + kills["coordinator"] >= KILLS and len(kills) == len(set(victims))

    while not enough():
        arguments = [HEARTS, *map(str, command), "--db", new_place, "--cycles", str(cycles)]
        with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
            coordinator = psutil.Process(run.pid)
            if rng.random() < 0.85:  # mostly during play, and sometimes while it starts
                run.stderr.readline()
            while run.poll() is None and not enough():
                time.sleep(rng.uniform(0, 3))
                victim = victims[kills.total() % len(victims)]
                with suppress(psutil.NoSuchProcess, IndexError):
                    bystanders += coordinator.children(recursive=True)
                    if victim == "connections":
                        request.getfixturevalue("postgres").drop_connections()
                    elif victim == "worker":
                        rng.choice(coordinator.children()).kill()
                    elif run.poll() is None:
                        run.kill()
                        run.wait()
                    kills[victim] += 1
            assert b"Traceback" not in run.communicate()[1]
        assert run.returncode in (0, 1, -9)
        cycles += (CYCLES // 3) * (run.returncode == 0 and not enough())
    print(dict(kills), cycles, "matches")
    hearts(*command, "--db", new_place, "--cycles", cycles, timeout=None)
    hearts(*command, "--db", tmp_path / "calm.db", "--cycles", cycles, timeout=None)
    final, records = results(new_place)
    assert (final, records) == results(tmp_path / "calm.db")
    assert final["games"] == len(records.splitlines()) == cycles
    assert not any(bot["faults"] for bot in final["bots"])
    assert not [each for each in bystanders if each.is_running() and is_alive(each.pid)]


def test_a_match_that_keeps_killing_its_worker_is_set_aside_and_reported(tmp_path):
    source = """
    class Mine(Lowest):
        def pass_cards(self, view):
            import psutil
            next(p for p in psutil.Process().parents() if "w.work(" in p.cmdline()[-1]).kill()
            time.sleep(30)
    """
    bot, db = write_bot(tmp_path, "deadly", source), tmp_path / "l.db"
    arguments = "--db", db, "--games", 1, "--jobs", 1, "--move-time", 30
    done = hearts("ladder", "run", bot, *arguments, code=1)
    assert "set aside" in done.stderr
    assert "A worker died" in done.stderr
    assert hearts_json("ladder", "standings", "--db", db)["games"] == 0


def test_a_second_coordinator_is_refused_until_the_first_ends(new_place):
    first, second = new_ladder(new_place), Database(new_place)
    with first.coordinating(), pytest.raises(InputError, match="already playing"):
        second.coordinating().__enter__()
    with second.coordinating():
        pass


def test_a_coordinator_that_lost_its_lock_takes_it_back_or_stops(postgres, tmp_path):
    place = postgres.new_database(tmp_path)
    first, second = new_ladder(place), Database(place)
    with first.coordinating():
        postgres.drop_connections()
        first.keep_coordinating()
        with pytest.raises(InputError, match="already playing"), second.coordinating():
            pass
        postgres.drop_connections()
        with second.coordinating(), pytest.raises(InputError, match="already playing"):
            first.keep_coordinating()


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "none", disk]).returncode:
        unavailable("the right to mount a tmpfs")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(disk):
    with suppress(OSError):
        (disk / "filler").write_bytes(bytes(5 << 20))


def test_a_full_disk_loses_nothing_and_counts_nothing_twice(small_disk, tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "play", made_up_result)
    ladder, calm = (new_ladder(folder / "l.db", "abcdef") for folder in (small_disk, tmp_path))
    play(calm, plan(calm))

    def run(**options):
        with ThreadPoolExecutor(2) as executor:
            runner.Runner(ladder, executor, 3, **options).run(map(job_for, plan(ladder)))

    with pytest.raises(HostError, match="disk is full"):
        run(finished=lambda _: fill(small_disk), sleep=lambda _: None)
    assert 0 < standings(ladder)["games"] < 60
    (small_disk / "filler").unlink()
    run()
    assert standings(ladder) == standings(calm)


def test_no_match_is_played_on_a_full_disk_where_bots_would_be_blamed(small_disk, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(small_disk))
    fill(small_disk)
    with pytest.raises(HostError, match="is full"):
        job.play(job_for(None))
