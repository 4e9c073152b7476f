"""What a worker does: plain values in, plain values out, and no database."""

from __future__ import annotations

import gzip
import json
import shutil
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from hearts_ladder.match import Match, Result, Tally
from hearts_ladder.totals import table_totals
from hearts_referee.build import built
from hearts_referee.clock import TimeControl
from hearts_referee.errors import HostError
from hearts_referee.match import play_match, try_start
from hearts_referee.outcome import Cause, Fault, Outcome
from hearts_referee.program import Program
from hearts_referee.spec import MatchSpec
from hearts_sdk.settings import Rules

_LEAST_FREE_BYTES = 1 << 20


@dataclass(frozen=True)
class Job:
    match: Match
    spec: MatchSpec  # its programs are snapshots, not yet built, by position at the table
    version_numbers: tuple[int, ...]
    seatings_at_once: int = 1  # each in a process of its own; the games are the same

    @property
    def deadline(self) -> float:
        """Seconds after which the worker, not any bot, must be stuck.

        Bots that use every second of their clocks, and fail in every game, still take less.
        """
        rules, clock = self.spec.rules, self.spec.time_control
        hands = min(rules.max_hands, 1 + rules.end_score / 3)  # twice the usual length
        a_game = hands * 56 * clock.allowance + 4 * 2 * (clock.start + clock.bank + 5)
        return 3600 + 4 * self.match.games * a_game  # builds, and a busy host's wall clock


def check_start(program: Program, rules: Rules, clock: TimeControl) -> None:
    """Raises `UnusableBotError` unless this snapshot builds and starts."""
    try_start(_runnable(program), rules, clock)


def play(job: Job, progress: Callable[[float], object] = lambda _: None) -> Result:
    """Plays a match, telling `progress` of each further share of its games."""
    began = time.monotonic()
    _require_disk_room()
    spec = replace(job.spec, programs=tuple(map(_runnable, job.spec.programs)), record=True)
    played = play_match(spec, job.seatings_at_once, progress)
    result = summed(job, played.outcomes)
    if result.faults:
        _require_disk_room()
    table = job.match.table
    timings = zip(table, played.seconds, played.decisions, strict=True)
    return replace(
        result,
        logs={version: log for version, log in zip(table, played.logs, strict=True) if log},
        pace={version: seconds / asked for version, seconds, asked in timings if asked},
        seconds=time.monotonic() - began,
    )


def _require_disk_room() -> None:
    """On a full disk bots cannot make sockets or write, and it would look like their fault."""
    folder = tempfile.gettempdir()
    if shutil.disk_usage(folder).free < _LEAST_FREE_BYTES:
        raise HostError(f"The disk that holds {folder} is full.")


def _runnable(snapshot: Program) -> Program:
    return replace(built(snapshot), disposable=True)


def summed(job: Job, outcomes: Sequence[Outcome]) -> Result:
    table = job.match.table
    tallies = {version: Tally(games=len(outcomes)) for version in table}
    faults: dict[tuple[int, Cause], tuple[int, Fault]] = {}
    fault_games: dict[tuple[int, Cause], int] = {}
    places, lines = [], []
    for outcome in outcomes:
        order = outcome.order
        places.append([place for _, place in sorted(zip(order, outcome.places, strict=True))])
        for seat, position in enumerate(order):
            tallies[table[position]] = tallies[table[position]].plus(_seat_tally(outcome, seat))
        for fault in outcome.faults:
            version = table[order[fault.seat]]
            faults.setdefault((version, fault.failure.cause), (version, fault))
            fault_games.setdefault((version, fault.failure.cause), outcome.index)
        more = {"match": job.match.key, "bot_versions": [job.version_numbers[p] for p in order]}
        lines.append(f"{(outcome.record or '')[:-1]}, {json.dumps(more)[1:]}\n")
    return Result(
        table_totals(table, [outcome.board for outcome in outcomes], places),
        tallies,
        gzip.compress("".join(lines).encode(), compresslevel=6, mtime=0),
        tuple(faults.values()),
        tuple(fault_games.values()),
    )


def _seat_tally(outcome: Outcome, seat: int) -> Tally:
    return Tally(
        seats=1,
        wins=outcome.share_of_win(seat),
        hands=outcome.hands,
        points=outcome.scores[seat],
        moons=outcome.moons[seat],
        faults=sum(fault.seat == seat for fault in outcome.faults),
    )
