"""A run of a ladder from start to end: enter the bots, plan the cycles, play what is missing."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import sqlalchemy as sa

from hearts_ladder.cycles import plan_cycles
from hearts_ladder.database import Database, missing_ladder
from hearts_ladder.entering import Candidate, enter, snapshot_bot, stored_program
from hearts_ladder.entries import HOUSE_SOURCE, Version, active_versions
from hearts_ladder.job import Job, check_start
from hearts_ladder.match import Match
from hearts_ladder.terms import AskedTerms, Terms, read_terms, set_goal, write_terms
from hearts_referee.errors import HostError, InputError, UnusableBotError
from hearts_referee.program import FILLER, Program, find_bot, sample_bot
from hearts_referee.spec import MatchSpec
from hearts_sdk.rules import SEATS


@dataclass(frozen=True)
class Request:
    """What a run asks for. None keeps what the ladder was last asked for."""

    bots: Sequence[str] = ()
    terms: AskedTerms = field(default_factory=AskedTerms)
    cycles: int | None = None
    table_games: int | None = None


@dataclass(frozen=True)
class Plan:
    """The matches that a ladder lacks, and what it takes to play them."""

    terms: Terms
    matches: list[Match]
    versions: dict[int, Version]
    programs: dict[int, Program]

    @property
    def games(self) -> int:
        return sum(match.games for match in self.matches)

    def jobs(self, local_cores: int = 1) -> Iterator[Job]:
        """With too few matches for `local_cores`, each plays some of its seatings side by side."""
        at_once = next((n for n in (4, 2) if n * len(self.matches) <= local_cores), 1)
        for match in self.matches:
            spec = MatchSpec(
                tuple(self.programs[version] for version in match.table),
                self.terms.match_secret(match.key),
                match.games,
                self.terms.rules,
                self.terms.clock,
            )
            numbers = tuple(self.versions[version].number for version in match.table)
            yield Job(match, spec, numbers, at_once)


@contextmanager
def planned(
    database: Database, request: Request, executor: Executor, tell: Callable[[str], object]
) -> Iterator[Plan]:
    """Makes or extends a ladder, and holds its lock while the caller plays the plan.

    Nothing is written unless every bot that is new to the ladder builds and starts.
    """
    programs = [find_bot(text) for text in request.bots]
    with tempfile.TemporaryDirectory(prefix="hearts-") as waiting_room:
        filler, *named = (
            snapshot_bot(program, Path(waiting_room), database)
            for program in [sample_bot(FILLER), *programs]
        )
        terms, playing = _terms_and_field(database, request)
        files = {each.hash for each in playing} | {candidate.hash for candidate in named}
        if files <= {filler.hash}:
            raise InputError(f"Name a bot for {FILLER} to play against.")
        new = {c.hash: c.program for c in named if all(c.hash != each.hash for each in playing)}
        _check_starts(new.values(), terms, executor)

        with database.coordinating():
            news: list[str] = []
            exists = database.holds_ladder()
            with database.writing() if exists else database.creating() as connection:
                if not exists:
                    write_terms(connection, terms, time.time())
                request.terms.check(read_terms(connection), database.name)
                _enter_all(connection, named, filler, database.files, news.append)
                plan = _plan(connection, request, database.files)
            for line in news:
                tell(line)
            # A bot that this machine can no longer run would otherwise be rated for losing.
            old = [plan.programs[v] for v in plan.programs if plan.versions[v].hash not in new]
            try:
                _check_starts(old, terms, executor)
            except UnusableBotError as error:
                raise UnusableBotError(
                    f"{error}\nMend it and name it again, or use `hearts ladder retire`."
                ) from None
            yield plan


def _terms_and_field(database: Database, request: Request) -> tuple[Terms, list[Version]]:
    if not database.holds_ladder():
        if not request.bots:
            raise missing_ladder(database)
        return request.terms.for_new_ladder(), []
    with database.reading() as connection:
        terms = read_terms(connection)
        request.terms.check(terms, database.name)
        return terms, active_versions(connection)


def _check_starts(programs: Iterable[Program], terms: Terms, executor: Executor) -> None:
    checks = [executor.submit(check_start, each, terms.rules, terms.clock) for each in programs]
    for check in checks:
        check.result()


def _enter_all(
    connection: sa.Connection,
    named: Sequence[Candidate],
    filler: Candidate,
    files: Path,
    tell: Callable[[str], object],
) -> None:
    try:
        enter(connection, named, files, time.time(), tell)
        playing = active_versions(connection)
        if len(playing) < SEATS and all(version.source != HOUSE_SOURCE for version in playing):
            tell(f"{FILLER} joins the ladder, to fill the table.")
            enter(connection, [filler], files, time.time(), tell)
    except OSError as error:
        raise HostError(f"Cannot keep the bots' files in {files}: {error.strerror}.") from error


def _plan(connection: sa.Connection, request: Request, files: Path) -> Plan:
    matches = plan_cycles(connection, *set_goal(connection, request.cycles, request.table_games))
    versions = {version.id: version for version in active_versions(connection)}
    programs = {
        version: replace(stored_program(files, versions[version]), name=versions[version].name)
        for version in sorted({version for match in matches for version in match.table})
    }
    return Plan(read_terms(connection), matches, versions, programs)
