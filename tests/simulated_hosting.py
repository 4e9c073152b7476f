"""The real runner on a real database, with made-up games that take virtual time."""

import itertools
import json
import random
from concurrent.futures import Future
from dataclasses import replace
from types import SimpleNamespace

from hearts_ladder.database import Database
from hearts_ladder.hosting import accounts, notices, submissions
from hearts_ladder.hosting.admission import Progress
from hearts_ladder.hosting.continuous import ContinuousRunner
from hearts_ladder.hosting.field import open_for_hosting
from hearts_ladder.hosting.intake import record_progress
from hearts_ladder.hosting.settings import change_settings
from hearts_ladder.hosting.upload_report import SubmissionState
from hearts_ladder.job import check_start, summed
from hearts_referee.boards import order_at
from hearts_referee.errors import UnusableBotError
from hearts_referee.outcome import Cause, Failure, Fault, Outcome, rank
from hearts_referee.program import read_program
from hearts_referee.snapshot import take_snapshot
from simulated_ladder import new_ladder


class Workers:
    def __init__(self, club, capacity):
        self.club, self.capacity = club, capacity

    def submit(self, task, *arguments):
        future = Future()
        if getattr(task, "func", None) is check_start:
            task, arguments = task.func, task.args
        if task is not check_start:
            self.club.started.append(arguments[0])
            self.club.in_play.append(
                (self.club.now + arguments[0].match.games, arguments[0], future)
            )
        elif arguments[0].name in self.club.cannot_start:
            future.set_exception(UnusableBotError(f"{arguments[0].name} did not start."))
        else:
            future.set_result(None)
        return future


class Club:
    """A hosted ladder with the three fast house bots. A game takes a second."""

    def __init__(self, place, folder, **settings):
        self.folder, self.now, self.told = folder, 1e9, []
        self.started, self.in_play, self.tokens = [], [], {}
        self.cannot_start, self.always_faults, self.kills_workers = set(), set(), set()
        self.sandbox = SimpleNamespace(
            is_known=True, problem=None, runtimes={}, look=lambda _: None
        )
        self._numbers, self._rng = itertools.count(), random.Random(0)
        new_ladder(place).close()
        self.database = Database(place)
        open_for_hosting(self.database)
        self.write(change_settings, **{"target_games": 48, "least_free_bytes": 0} | settings)
        self.restart()

    def restart(self):
        self.in_play.clear()
        pools = Workers(self, 2), Workers(self, 99)
        self.runner = ContinuousRunner(
            self.database,
            *pools,
            self.sandbox,
            self.told.append,
            clock=lambda: self.now,
            rng=self._rng,
        )

    def read(self, function, *arguments, **options):
        with self.database.reading() as connection:
            return function(connection, *arguments, **options)

    def write(self, function, *arguments, **options):
        with self.database.writing() as connection:
            return function(connection, *arguments, **options)

    def account(self, name):
        if name not in self.tokens:
            self.tokens[name] = self.write(accounts.invite, name, self.now)
        return self.read(accounts.find_account, name)

    def upload(self, owner):
        self.now += 1
        return self.write(submissions.submit, self.account(owner), b"pass", "bot.py", self.now)

    def admit(self, submission, name):
        source = self.folder / f"bot{next(self._numbers)}"
        source.mkdir()
        (source / "bot.toml").write_text(f'name = "{name}"\nrun = "{source.name}"\n')
        files = take_snapshot(read_program(source), self.database.files)
        passed = Progress(SubmissionState.ACTIVE, {"check": "ok"}, name=name, hash=files)
        return self.write(record_progress, submission, passed, self.now)

    def enter(self, owner, name=None):
        """Returns the new version's id."""
        return self.admit(self.upload(owner), name or owner)

    def tick(self, times=2):
        for _ in range(times):
            self.runner.tick(0)

    def end_a_match(self):
        ends, job, future = min(self.in_play, key=lambda each: each[0])
        self.in_play.remove((ends, job, future))
        self.now = max(self.now, ends)
        if self.kills_workers & {program.name for program in job.spec.programs}:
            future.set_exception(OSError("the worker died"))
        else:
            future.set_result(self._result(job))
        self.tick(1)

    def play_until_rest(self):
        for _ in range(500):
            if not self.in_play:
                self.now += 2
                self.tick(4)
                if not self.in_play:
                    return
            self.end_a_match()
        raise AssertionError("the runner never rested")

    @property
    def status(self):
        return self.read(notices.read_status)

    @property
    def standings(self):
        published = self.read(notices.published_standings, self.now)
        return {bot["name"]: bot for bot in published["bots"]}

    def _result(self, job):
        outcomes, names = [], [program.name for program in job.spec.programs]
        failure = Failure(Cause.ERROR, "failed with KeyError", "its private traceback")
        for game in range(job.match.games):
            order = order_at(*divmod(game, 4))
            offenders = [seat for seat in range(4) if names[order[seat]] in self.always_faults]
            faults = tuple(Fault(seat, 1, 2, "a position", failure) for seat in offenders)
            scores = tuple(self._rng.randrange(110) for _ in range(4))
            places, winners = rank(scores, offenders)
            record = json.dumps({"board": game // 4, "places": places})
            outcomes.append(
                Outcome(*divmod(game, 4), 9, scores, (0,) * 4, places, winners, faults, record)
            )
        logs = dict.fromkeys(job.match.table, b"\x1b[2Jthinking\0")
        return replace(summed(job, outcomes), logs=logs)
