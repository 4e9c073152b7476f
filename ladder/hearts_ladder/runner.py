"""Runs pending matches on an executor, and writes each result exactly once."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from queue import Empty, SimpleQueue

import sqlalchemy as sa

from hearts_ladder.database import Database
from hearts_ladder.executors import ATTEMPTS
from hearts_ladder.job import Job, play
from hearts_ladder.match import Result
from hearts_ladder.match_log import finish
from hearts_ladder.schema import MatchState, matches
from hearts_referee.errors import HostError
from hearts_referee.text import printable
from hearts_referee.workers import Pool

# So many matches set aside in a row mean that the host is at fault, and not some table.
_MOST_SET_ASIDE = 3
# Pauses before each new try of a write: enough to ride out a restart of the database's server.
_WRITE_PAUSES = (0.1, 0.5, 1, 2, 4, 8)


@dataclass
class Runner:
    """A failure of a worker is never a result: the match is tried again, and then set aside.

    `run` plays a list of jobs. A caller that never ends uses `start` and `collect` instead.
    """

    database: Database
    executor: Executor
    in_flight: int  # for `run`; on a `Pool`, at least twice its workers, so that none waits for us
    advance: Callable[[float], object] = lambda _: None  # by this many games
    finished: Callable[[Result], object] = lambda _: None
    now: Callable[[], float] = time.time
    sleep: Callable[[float], object] = time.sleep
    # Called in the transaction that writes a result, to keep more of it.
    also_write: Callable[[sa.Connection, Job, Result], object] = lambda *_: None
    gave_up: Callable[[Job, str], object] = lambda *_: None  # with the last error
    _running: dict[Future[Result], tuple[Job, Executor]] = field(default_factory=dict, init=False)
    _done: SimpleQueue[Future[Result]] = field(default_factory=SimpleQueue, init=False)
    _failures: Counter[str] = field(default_factory=Counter, init=False)
    _shown: dict[str, float] = field(default_factory=dict, init=False)
    _set_aside: list[str] = field(default_factory=list, init=False)
    _in_a_row: int = field(default=0, init=False)

    def running(self, executor: Executor | None = None) -> list[Job]:
        """The jobs whose results are not yet written: all, or those on one executor."""
        return [job for job, where in self._running.values() if executor in (None, where)]

    def start(self, job: Job, executor: Executor | None = None) -> None:
        """Starts a match that is written as pending. Another `executor` is an express lane."""
        executor = executor or self.executor
        if isinstance(executor, Pool):  # which can also tell how far a match has got
            moved = partial(self._moved, job.match.key)
            future = executor.stream(partial(play, job), moved, job.deadline)
        else:
            future = executor.submit(play, job)
        self._running[future] = job, executor
        future.add_done_callback(self._done.put)

    def collect(self, timeout: float) -> tuple[Job, Result] | None:
        """Waits for one match to end, and returns it if it gave a result.

        If the result cannot be written this raises `HostError`, and keeps it for the next call.
        """
        try:
            future = self._done.get(timeout=timeout)
        except Empty:
            return None
        job, executor = self._running[future]
        error = future.exception()
        try:
            if error is None:
                self._write(partial(self._keep, job, future.result()))
            else:
                self._failed(job, executor, str(error) or type(error).__name__)
        except HostError:
            self._done.put(future)
            raise
        del self._running[future]
        shown = self._shown.pop(job.match.key, 0.0)
        self.advance(-shown if error else job.match.games - shown)
        if error:
            return None
        self._in_a_row = 0
        self._failures.pop(job.match.key, None)
        self.finished(future.result())
        return job, future.result()

    def run(self, jobs: Iterable[Job]) -> None:
        """Takes jobs only as there is room, so `jobs` may choose each from the results so far."""
        waiting, job = iter(jobs), None
        try:
            while self._in_a_row < _MOST_SET_ASIDE:
                while len(self._running) < self._room() and (job := job or next(waiting, None)):
                    if not self._has_cores_for(job):
                        break
                    self.start(job)
                    job = None
                if not self._running:
                    break
                self.collect(timeout=1.0)  # a cluster may have grown meanwhile
        except KeyboardInterrupt:
            with suppress(HostError):
                while not self._done.empty():
                    self.collect(timeout=0)
            raise
        finally:
            for future in self._running:
                future.cancel()
        if self._set_aside:
            listed = "".join(f"\n  {line}" for line in self._set_aside[-10:])
            raise HostError(
                f"{len(self._set_aside)} of the matches failed {ATTEMPTS} times and are set aside "
                f"until the next run; no bot is blamed.{listed}"
            )

    def _workers(self) -> int:
        return self.executor.capacity if isinstance(self.executor, Pool) else 0

    def _room(self) -> int:
        return max(self.in_flight, 2 * self._workers())

    def _has_cores_for(self, job: Job) -> bool:
        """A match that spreads beyond its worker waits, or bots would share cores on the clock."""
        taken = sum(each.seatings_at_once for each in self.running())
        wanted = job.seatings_at_once
        return wanted == 1 or not taken or taken + wanted <= self._workers()

    def _keep(self, job: Job, result: Result, connection: sa.Connection) -> None:
        if finish(connection, job.match, result, self.now()):
            self.also_write(connection, job, result)

    def _failed(self, job: Job, executor: Executor, reason: str) -> None:
        key = job.match.key
        self._failures[key] += 1
        if self._failures[key] < ATTEMPTS:
            self.start(job, executor)
            return
        pending = sa.update(matches).filter_by(key=key, state=MatchState.PENDING)
        stored = printable(reason[:2000])  # a database refuses a NUL, or half a character
        change = pending.values(state=MatchState.SET_ASIDE, last_error=stored)
        self._write(lambda connection: connection.execute(change))
        del self._failures[key]
        self._in_a_row += 1
        self._set_aside.append(f"{key}: {reason}")
        self.gave_up(job, reason)

    def _write(self, change: Callable[[sa.Connection], object]) -> None:
        """Safe to repeat even if a commit arrived and only its answer was lost."""
        for pause in (*_WRITE_PAUSES, None):
            try:
                self.database.keep_coordinating()
                with self.database.writing() as connection:
                    change(connection)
                return
            except HostError:
                if pause is None:
                    raise
                self.sleep(pause)

    def _moved(self, key: str, games: float) -> None:
        self._shown[key] = self._shown.get(key, 0.0) + games
        self.advance(games)
