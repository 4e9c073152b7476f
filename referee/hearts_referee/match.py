"""Plays a match, in this process or spread over workers."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from math import ceil, lcm
from queue import SimpleQueue
from typing import TYPE_CHECKING

from hearts_referee.boards import SEATINGS, boards_in
from hearts_referee.clock import TimeControl
from hearts_referee.log import Log
from hearts_referee.outcome import Outcome
from hearts_referee.program import Program
from hearts_referee.spec import MOST_IN_FLIGHT, MatchSpec, Report, Stint
from hearts_referee.workers import WorkerPool
from hearts_sdk.settings import Rules

if TYPE_CHECKING:
    from hearts_referee.interview import Echo


@dataclass(frozen=True)
class MatchResult:
    """Sequences of four are by bot."""

    outcomes: tuple[Outcome, ...]
    """By board, then seating."""
    decisions: tuple[int, ...]
    seconds: tuple[float, ...]
    logs: tuple[bytes, ...]


def play_match(
    spec: MatchSpec, jobs: int = 1, progress: Callable[[float], object] = lambda _: None
) -> MatchResult:
    """A whole match, kept in memory: what a ladder gives its workers to do."""
    outcomes: list[Outcome] = []
    logs = [Log() for _ in spec.programs]
    decisions, seconds = [0] * len(logs), [0.0] * len(logs)

    def gather(report: Report) -> None:
        outcomes.extend(report.outcomes)
        progress(report.progress)
        for bot, log in enumerate(logs):
            log.write(report.output[bot])
            decisions[bot] += report.decisions[bot]
            seconds[bot] += report.seconds[bot]

    stream_match(spec, gather, jobs)
    outcomes.sort(key=lambda outcome: outcome.index)
    contents = tuple(log.contents() for log in logs)
    return MatchResult(tuple(outcomes), tuple(decisions), tuple(seconds), contents)


def stream_match(
    spec: MatchSpec,
    report: Callable[[Report], object],
    jobs: int = 1,
    must_start: bool = False,
    echo: Echo | None = None,
) -> None:
    """Play a match of any length, calling `report` in this thread as games finish.

    With `must_start`, a bot that cannot start in the first stints raises `UnusableBotError`.
    With `echo`, which needs one job, bots' output is passed on at once and they get the keyboard.
    """
    stints = plan_stints(spec, jobs, must_start)
    jobs = min(jobs, spec.games)
    if jobs == 1:
        for stint in stints:
            _play_stint(spec, stint, report, echo)
        return
    news: SimpleQueue[Report | Future[None]] = SimpleQueue()
    running: deque[Future[None]] = deque()
    with WorkerPool(jobs) as pool:
        while True:
            # A slow stint holds back those far after it, so that few games wait out of order.
            while len(running) < 2 * jobs + SEATINGS and (following := next(stints, None)):
                running.append(pool.stream(partial(_play_stint, spec, following), news.put))
                running[-1].add_done_callback(news.put)
            if not running and news.empty():
                return
            if isinstance(item := news.get(), Report):
                report(item)
                continue
            item.result()
            while running and running[0].done():
                running.popleft().result()


def plan_stints(spec: MatchSpec, jobs: int, must_start: bool = False) -> Iterator[Stint]:
    """Split a match into as few stints as keep every job busy, since each starts four bots."""
    boards = boards_in(spec.games, 0)
    even = lcm(SEATINGS, jobs) // SEATINGS  # this many parts share out evenly
    parts = min(boards, ceil(boards / MOST_IN_FLIGHT / even) * even)
    for part in range(parts):
        first, last = boards * part // parts, boards * (part + 1) // parts
        for seating in range(SEATINGS):
            end = min(last, boards_in(spec.games, seating))
            if own := range(spec.first_board + first, spec.first_board + end):
                # All that begin at once, or one could finish games before another had failed.
                yield Stint(seating, own, must_start and part * SEATINGS + seating < jobs)


def _play_stint(
    spec: MatchSpec, stint: Stint, report: Callable[[Report], object], echo: Echo | None = None
) -> None:
    # Imported late, so that a process that only hands out work never loads NumPy, gRPC or trio.
    from hearts_referee.stint import play_stint

    play_stint(spec, stint, report, echo)


def try_start(program: Program, rules: Rules, control: TimeControl) -> float:
    """The seconds that a built bot takes to start. Raises `UnusableBotError` if it does not."""
    from hearts_referee.interview import interview

    return interview(program, rules, control, lambda _, connection: connection.start_seconds)
