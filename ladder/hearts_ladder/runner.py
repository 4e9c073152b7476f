"""Keeps an executor busy with pending matches, and writes each result as it comes."""

from __future__ import annotations

import time
from collections import Counter, deque
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field
from functools import partial
from queue import SimpleQueue

from hearts_ladder.database import Database
from hearts_ladder.job import Job, play
from hearts_ladder.match import Result
from hearts_ladder.match_log import finish
from hearts_referee.errors import HostError
from hearts_referee.workers import WorkerPool

ATTEMPTS = 3
# So many matches given up in a row mean that the host is at fault, and not some table.
_MOST_GIVEN_UP = 3


@dataclass
class Runner:
    """A failure of a worker is never a result: the match is tried again, or stays pending."""

    database: Database
    executor: Executor
    in_flight: int  # a few more than the workers, so that none waits for the coordinator
    advance: Callable[[float], object] = lambda _: None  # by this many games
    finished: Callable[[Result], object] = lambda _: None
    now: Callable[[], float] = time.time
    _shown: dict[str, float] = field(default_factory=dict, init=False)

    def run(self, jobs: Iterable[Job]) -> None:
        """Takes jobs only as there is room, so `jobs` may choose each from the results so far."""
        waiting, again = iter(jobs), deque[Job]()
        running: dict[Future[Result], Job] = {}
        done: SimpleQueue[Future[Result]] = SimpleQueue()
        failures: Counter[str] = Counter()
        given_up: list[Exception] = []
        in_a_row = 0
        try:
            while in_a_row < _MOST_GIVEN_UP:
                while len(running) < self.in_flight and (
                    job := again.popleft() if again else next(waiting, None)
                ):
                    running[future := self._submit(job)] = job
                    future.add_done_callback(done.put)
                if not running:
                    break
                job = running.pop(future := done.get())
                shown = self._shown.pop(job.match.key, 0.0)
                try:
                    result = future.result()
                except Exception as error:
                    self.advance(-shown)
                    failures[job.match.key] += 1
                    if failures[job.match.key] < ATTEMPTS:
                        again.append(job)
                    else:
                        given_up.append(error)
                        in_a_row += 1
                    continue
                in_a_row = 0
                with self.database.writing() as connection:
                    finish(connection, job.match, result, self.now())
                self.advance(job.match.games - shown)
                self.finished(result)
        finally:
            for future in running:
                future.cancel()
        if given_up:
            raise HostError(
                f"{len(given_up)} of the matches failed {ATTEMPTS} times and stay unplayed; no bot "
                f"is blamed. The last error: {str(given_up[-1]) or type(given_up[-1]).__name__}"
            ) from given_up[-1]

    def _submit(self, job: Job) -> Future[Result]:
        if isinstance(self.executor, WorkerPool):  # which can also tell how far a match has got
            return self.executor.stream(partial(play, job), partial(self._moved, job.match.key))
        return self.executor.submit(play, job)

    def _moved(self, key: str, games: float) -> None:
        self._shown[key] = self._shown.get(key, 0.0) + games
        self.advance(games)
