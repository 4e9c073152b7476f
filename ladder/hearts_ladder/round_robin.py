"""A run of a ladder from start to end: enter the bots, plan the cycles, play what is missing."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import sqlalchemy as sa

from hearts_ladder.classroom import Marked, absent_students, bench_student, check_class, enter_class
from hearts_ladder.course_export import find_hand_ins
from hearts_ladder.cycles import can_fill_a_table, plan_cycles
from hearts_ladder.database import Database, missing_ladder
from hearts_ladder.entering import Candidate, enter, snapshot_bot, stored_program
from hearts_ladder.entries import (
    ARCHIVE_SOURCE,
    CLASS_SOURCE,
    HOUSE_SOURCE,
    SANDBOX_MARK,
    Version,
    active_versions,
    unpaused_versions,
)
from hearts_ladder.executors import persevere
from hearts_ladder.hosting.settings import Settings, read_settings
from hearts_ladder.job import Job, check_start
from hearts_ladder.match import Match
from hearts_ladder.terms import AskedTerms, Terms, read_terms, set_goal, write_terms
from hearts_referee.errors import HostError, InputError, UnusableBotError
from hearts_referee.limits import Limits
from hearts_referee.program import FILLER, Program, find_bot, require_consent, sample_bot
from hearts_referee.sandbox import require_sandbox
from hearts_referee.spec import MatchSpec
from hearts_referee.text import one_line
from hearts_sdk.rules import SEATS


@dataclass(frozen=True)
class Request:
    """What a run asks for. None keeps what the ladder was last asked for."""

    bots: Sequence[str] = ()
    terms: AskedTerms = field(default_factory=AskedTerms)
    cycles: int | None = None
    table_games: int | None = None
    course_export: Path | None = None  # a class's submissions
    trust: bool = False
    on_cluster: bool = False  # whose workers always use their own sandbox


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
        """Last matches, too few to fill `local_cores`, play some of their seatings side by side."""
        last = len(self.matches) % local_cores
        spread = next((n for n in (4, 2) if n * last <= local_cores), 1)
        for index, match in enumerate(self.matches):
            at_once = spread if len(self.matches) - index <= last else 1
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

    Nothing is written unless every named bot that is new to the ladder builds and starts. A class's
    broken submissions stop nothing.
    """
    terms, settings, playing = _as_it_stands(database, request)
    hidden = tuple(database.own_paths())
    limits = replace(settings.limits, hidden=hidden) if terms.sandboxed else None
    consent = {"sandbox": terms.sandboxed or request.on_cluster, "trust": request.trust}
    programs = [replace(find_bot(text, **consent), sandbox=None) for text in request.bots]
    if request.course_export:
        what = f"{request.course_export} holds other people's bots"
        if playing:
            what += f", {database.name} was made without --sandbox"
        require_consent(what, can_confine=not playing, **consent)
    if any(each.source.startswith((ARCHIVE_SOURCE, CLASS_SOURCE)) for each in playing):
        what = f"{database.name} has bots from archives or a class"
        require_consent(what, can_confine=False, **consent)
    if limits and not request.on_cluster:
        require_sandbox(tell)

    with tempfile.TemporaryDirectory(prefix="hearts-") as folder:
        waiting_room, known = Path(folder), {each.hash for each in playing}
        filler, *named = (
            snapshot_bot(program, waiting_room, database)
            for program in [sample_bot(FILLER), *programs]
        )
        new = {c.hash: replace(c.program, sandbox=limits) for c in named if c.hash not in known}
        for _, error in _failed_starts(new, terms, executor):
            raise error
        marked: list[Marked] = []
        if request.course_export:
            (scratch := waiting_room / "export").mkdir()
            hand_ins = find_hand_ins(request.course_export, scratch, hidden)
            marked = check_class(hand_ins, terms, limits, waiting_room, known, executor, tell)
        elif {*known, *new} <= {filler.hash}:
            raise InputError(f"Name a bot for {FILLER} to play against.")

        with database.coordinating():
            news: list[str] = []
            exists = database.holds_ladder()
            with database.writing() if exists else database.creating() as connection:
                if not exists:
                    write_terms(connection, terms, time.time())
                if read_terms(connection) != terms:
                    raise InputError(f"{database.name} was changed meanwhile. Run this again.")
                _enter_all(connection, named, marked, filler, waiting_room, database, news.append)
                plan = _plan(connection, request, database.files, limits)
            for line in news:
                tell(line)
            if paused := [each.name for each in plan.versions.values() if each.paused]:
                tell(f"Paused, and out of play until `hearts ladder resume`: {', '.join(paused)}.")
            tried = {*new, *(each.hash for each in marked)} - known
            while _bench_unfit_students(database, plan, tried, executor, tell):
                with database.writing() as connection:
                    _enter_all(connection, (), (), filler, waiting_room, database, tell)
                    plan = _plan(connection, request, database.files, limits)
            yield plan


def _as_it_stands(database: Database, request: Request) -> tuple[Terms, Settings, list[Version]]:
    if not database.holds_ladder():
        if not (request.bots or request.course_export):
            raise missing_ladder(database)
        return request.terms.for_new_ladder(), Settings(), []
    with database.reading() as connection:
        terms = read_terms(connection)
        request.terms.check(terms, database.name)
        if not terms.sandboxed and (database.files / SANDBOX_MARK).exists():
            raise InputError(
                f"{database.files} holds a hosted ladder's uploads, but {database.name} does not "
                "ask for the sandbox. It has been altered, or is not the database of that folder."
            )
        return terms, read_settings(connection), active_versions(connection)


def _failed_starts(
    programs: Mapping[str, Program], terms: Terms, executor: Executor
) -> Iterator[tuple[str, UnusableBotError]]:
    starts = {
        files: partial(check_start, program, terms.rules, terms.clock)
        for files, program in programs.items()
    }
    for files, start in persevere(executor, starts):
        try:
            start.result()
        except UnusableBotError as error:
            yield files, error


def _bench_unfit_students(
    database: Database,
    plan: Plan,
    tried: set[str],
    executor: Executor,
    tell: Callable[[str], object],
) -> bool:
    """Starts each bot whose hash is not yet in `tried`, or one that this machine can no longer run
    would be rated for losing. True if a student's was taken out of play; any other stops the run.
    """
    seated = {plan.versions[version].hash: program for version, program in plan.programs.items()}
    untried = {files: program for files, program in seated.items() if files not in tried}
    tried.update(untried)
    failed = dict(_failed_starts(untried, plan.terms, executor))
    unfit = [version for version in plan.versions.values() if version.hash in failed]
    for version in unfit:
        if not version.source.startswith(CLASS_SOURCE):
            advice = "Mend it and name it again, or use `hearts ladder retire`."
            raise UnusableBotError(f"{failed[version.hash]}\n{advice}")
    for version in unfit:
        with database.writing() as connection:
            why = bench_student(connection, version, failed[version.hash])
        tell(f"{version.name} is out of play until --from finds that it passes. {why}")
    return bool(unfit)


def _enter_all(
    connection: sa.Connection,
    named: Sequence[Candidate],
    marked: Sequence[Marked],
    filler: Candidate,
    waiting_room: Path,
    database: Database,
    tell: Callable[[str], object],
) -> None:
    files = database.files
    try:
        enter(connection, named, files, time.time(), tell)
        enter_class(connection, marked, waiting_room, files, time.time())
        if marked and (absent := absent_students(connection, marked)):
            tell(
                f"Not handed in this time, but still listed: {one_line(', '.join(absent), 300)}. "
                "`hearts ladder retire NAME` removes a row."
            )
        has_filler = any(each.source == HOUSE_SOURCE for each in active_versions(connection))
        if len(unpaused_versions(connection)) < SEATS and not has_filler:
            tell(f"{FILLER} joins the ladder, to fill the table.")
            enter(connection, [filler], files, time.time(), tell)
    except OSError as error:
        raise HostError(f"Cannot keep the bots' files in {files}: {error.strerror}.") from error


def _plan(connection: sa.Connection, request: Request, files: Path, limits: Limits | None) -> Plan:
    goal = set_goal(connection, request.cycles, request.table_games)
    versions = {version.id: version for version in active_versions(connection)}
    field = unpaused_versions(connection)
    if len(field) < len(versions) and not can_fill_a_table(field):
        raise InputError("Too many bots are paused to fill a table. See `hearts ladder status`.")
    matches = plan_cycles(connection, *goal)
    programs = {
        version: replace(
            stored_program(files, versions[version]), name=versions[version].name, sandbox=limits
        )
        for version in sorted({version for match in matches for version in match.table})
    }
    return Plan(read_terms(connection), matches, versions, programs)
