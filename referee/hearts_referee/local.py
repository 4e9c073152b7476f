"""A match that someone runs and watches on their own machine."""

from __future__ import annotations

import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from hearts_referee.errors import InputError
from hearts_referee.log import LogFolder
from hearts_referee.match import stream_match
from hearts_referee.program import FILLER, Program, confined, find_bot, sample_bot
from hearts_referee.records import RecordWriter
from hearts_referee.spec import MatchSpec, Report
from hearts_referee.tally import Tally
from hearts_referee.workers import default_jobs
from hearts_sdk.rules import SEATS

if TYPE_CHECKING:
    from hearts_referee.interview import Echo


@dataclass(frozen=True)
class LocalMatch:
    tally: Tally
    logs: Path | None
    """The folder of bots' output, if there was any."""
    interrupted: bool
    record: Path | None
    """The file that holds every game, each on the line after its index."""


def seat_bots(
    names: Sequence[str], tell: Callable[[str], object], sandbox: bool = False, trust: bool = False
) -> tuple[Program, ...]:
    """Four built bots: those named, and the filler for the rest."""
    if len(names) > SEATS:
        raise InputError(
            f"A table seats four bots, and {len(names)} were named. "
            "`hearts ladder run` plays a round robin of any number."
        )
    programs = [find_bot(name, sandbox=sandbox, trust=trust) for name in names]
    for program in programs:
        if program.address and programs.count(program) > 1:
            raise InputError(f"{program.name} is one process, so it can hold only one seat.")
    programs += [confined(sample_bot(FILLER), sandbox)] * (SEATS - len(programs))
    if sandbox or any(program.build for program in programs):
        from hearts_referee.build import built

        programs = [built(program, tell) for program in programs]
    return tuple(programs)


def play_locally(
    spec: MatchSpec,
    jobs: int | None,
    writer: RecordWriter | None,
    advance: Callable[[float], object],
    echo: Echo | None = None,
) -> LocalMatch:
    """Play a match to its end or to Ctrl-C, keeping whatever has finished."""
    tally, logs = Tally(), LogFolder([program.name for program in spec.programs])

    @_ctrl_c_held()
    def take(report: Report) -> None:
        tally.add(report)
        if writer:
            for outcome in report.outcomes:
                writer.add(outcome)
        for bot, output in enumerate(report.output):
            logs.write(bot, output)
        advance(report.progress)

    # A bot that is already running can sit at only one table at a time.
    if echo or spec.games == 1 or any(program.address for program in spec.programs):
        jobs = 1
    interrupted = False
    try:
        stream_match(spec, take, jobs or default_jobs(), must_start=True, echo=echo)
    except KeyboardInterrupt:
        interrupted = True
    tally.close()
    record = writer.path if writer and not interrupted else None
    return LocalMatch(tally, logs.path, interrupted, record)


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """Or a game could be counted and not recorded, or its line be cut short."""
    held: list[int] = []
    numbers = signal.SIGINT, signal.SIGTERM
    usual = [signal.signal(each, lambda number, _: held.append(number)) for each in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, usual, strict=True):
            signal.signal(number, handler)
    if held:
        signal.raise_signal(held[0])
