"""What a worker does: plain values in, plain values out, and no database."""

from __future__ import annotations

import gzip
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from hearts_ladder.match import WHOLE_WIN, Match, Result, Tally
from hearts_ladder.totals import table_totals
from hearts_referee.build import built
from hearts_referee.clock import TimeControl
from hearts_referee.match import stream_match, try_start
from hearts_referee.outcome import Cause, Fault, Outcome
from hearts_referee.program import Program
from hearts_referee.spec import MatchSpec, Report
from hearts_sdk.settings import Rules


@dataclass(frozen=True)
class Job:
    match: Match
    spec: MatchSpec  # its programs are snapshots, not yet built, by position at the table
    version_numbers: tuple[int, ...]
    seatings_at_once: int = 1  # each in a process of its own; the games are the same


def check_start(program: Program, rules: Rules, clock: TimeControl) -> None:
    """Raises `UnusableBotError` unless this snapshot builds and starts."""
    try_start(_runnable(program), rules, clock)


def play(job: Job, progress: Callable[[float], object] = lambda _: None) -> Result:
    """Plays a match, telling `progress` of each further share of its games."""
    outcomes: list[Outcome] = []

    def gather(report: Report) -> None:
        outcomes.extend(report.outcomes)
        progress(report.progress)

    programs = tuple(map(_runnable, job.spec.programs))
    stream_match(replace(job.spec, programs=programs, record=True), gather, job.seatings_at_once)
    return summed(job, sorted(outcomes, key=lambda outcome: outcome.index))


def _runnable(snapshot: Program) -> Program:
    return replace(built(snapshot), disposable=True)


def summed(job: Job, outcomes: Sequence[Outcome]) -> Result:
    table = job.match.table
    tallies = {version: Tally(games=len(outcomes)) for version in table}
    faults: dict[tuple[int, Cause], tuple[int, Fault]] = {}
    places, lines = [], []
    for outcome in outcomes:
        order = outcome.order
        places.append([place for _, place in sorted(zip(order, outcome.places, strict=True))])
        for seat, position in enumerate(order):
            tallies[table[position]] = tallies[table[position]].plus(_seat_tally(outcome, seat))
        for fault in outcome.faults:
            version = table[order[fault.seat]]
            faults.setdefault((version, fault.failure.cause), (version, fault))
        more = {"match": job.match.key, "bot_versions": [job.version_numbers[p] for p in order]}
        lines.append(f"{(outcome.record or '')[:-1]}, {json.dumps(more)[1:]}\n")
    return Result(
        table_totals(table, [outcome.board for outcome in outcomes], places),
        tallies,
        gzip.compress("".join(lines).encode(), compresslevel=6, mtime=0),
        tuple(faults.values()),
    )


def _seat_tally(outcome: Outcome, seat: int) -> Tally:
    return Tally(
        seats=1,
        wins=WHOLE_WIN // len(outcome.winners) if seat in outcome.winners else 0,
        hands=outcome.hands,
        points=outcome.scores[seat],
        moons=outcome.moons[seat],
        faults=sum(fault.seat == seat for fault in outcome.faults),
    )
