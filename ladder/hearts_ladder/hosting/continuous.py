"""A hosted ladder's runner: one loop that admits uploads, keeps matches going, and publishes."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from random import Random

import sqlalchemy as sa

from hearts_ladder.cycles import can_fill_a_table
from hearts_ladder.database import Database
from hearts_ladder.executors import open_pool
from hearts_ladder.hosting import housekeeping
from hearts_ladder.hosting.bookings import Bookings, Field
from hearts_ladder.hosting.field import follow_choices, unmet_choices
from hearts_ladder.hosting.final import advance_final
from hearts_ladder.hosting.intake import Intake
from hearts_ladder.hosting.matchmaking import Matchmaker
from hearts_ladder.hosting.notices import Activity, Final, Status, read_final
from hearts_ladder.hosting.publisher import Publisher
from hearts_ladder.hosting.right_of_way import RightOfWay
from hearts_ladder.hosting.roster import TRIALS_AT_ONCE, Roster, forgive_failed_starts
from hearts_ladder.hosting.sandbox_watch import SandboxWatch
from hearts_ladder.hosting.settings import Settings, read_settings
from hearts_ladder.hosting.submissions import Submission, unsettled
from hearts_ladder.match import Match
from hearts_ladder.runner import Runner
from hearts_ladder.schema import ladder
from hearts_ladder.terms import read_terms
from hearts_referee.cache import evict
from hearts_referee.errors import HostError
from hearts_referee.workers import Pool, WorkerPool, default_jobs

TICK_SECONDS = 0.1
_TIDY_SECONDS = 60.0


@dataclass(frozen=True)
class _Reading:
    """The database at one revision, so that an idle tick costs one small query."""

    revision: int
    settings: Settings
    field: Field
    waiting: list[Submission]
    final: Final | None


class ContinuousRunner:
    """Call `tick` for as long as the ladder should run. The caller holds the coordinator's lock."""

    def __init__(
        self,
        database: Database,
        pool: Pool,
        express: Pool,
        sandbox: SandboxWatch,
        tell: Callable[[str], object],
        *,
        cores: int = 2,
        on_cluster: bool = False,
        clock: Callable[[], float] = time.time,
        rng: Random | None = None,
    ) -> None:
        self._database, self._pool, self._sandbox, self._tell = database, pool, sandbox, tell
        self._clock, self._on_cluster = clock, on_cluster
        with database.reading() as connection:
            terms = read_terms(connection)
        self._runner = Runner(database, pool, 0, now=clock)
        self._roster = Roster(database, terms, pool if on_cluster else express, tell)
        self._matchmaker = Matchmaker(rng or Random())
        self._bookings = Bookings(
            database,
            terms,
            self._runner,
            express,
            _room(cores),
            cores,
            self._roster,
            self._matchmaker,
            tell,
            None if on_cluster else RightOfWay(),
        )
        self.intake = Intake(database, terms, _room(cores), self._admitted, tell)
        self._publisher = Publisher(database, clock)
        self._reading: _Reading | None = None
        self._final_matches: list[Match] = []
        self._finalists: set[int] = set()
        self._tidied_at = clock()
        with database.writing() as connection:
            self._bookings.resume(connection)
            forgive_failed_starts(connection, clock())
        self._publisher.announce(Status(activity=Activity.STARTING))

    def tick(self, patience: float = TICK_SECONDS) -> None:
        """Waits up to `patience` for a match to end, and then does whatever is due."""
        ended = self._runner.collect(patience)
        now = self._clock()
        self.intake.follow_up(now)
        self._sandbox.look(now)
        reading = self._read(now)
        disk = housekeeping.disk_problem(self._database, reading.settings.least_free_bytes)
        problem = disk or (self._play(reading, now) if self._sandbox.is_known else None)
        wanted = self.intake.in_hand + len(self._bookings.first_matches(slow=False))
        self._bookings.make_way((wanted + self._roster.on_trial) * self._is_urgent(now), now)
        # A newcomer is waiting for its first rating.
        is_first = ended and any(
            reading.field.games[version] == ended[0].match.games for version in ended[0].match.table
        )
        self._publisher.refit(at_once=bool(is_first))
        self._announce(problem, disk)
        if abs(now - self._tidied_at) >= _TIDY_SECONDS:
            self._tidied_at = now
            self._tidy()

    def close(self) -> None:
        self.intake.close()
        if self._bookings.right_of_way:
            self._bookings.right_of_way.close()
        with suppress(HostError):
            self._publisher.refit(at_once=True)
            stopped = replace(self._publisher.status, activity=Activity.STOPPED, matches=0)
            self._publisher.announce(stopped)

    def _is_urgent(self, now: float) -> bool:
        return self.intake.is_urgent(now) or bool(self._bookings.first_matches(slow=False))

    def _read(self, now: float) -> _Reading:
        with self._database.reading() as connection:
            revision = connection.execute(sa.select(ladder.c.revision)).scalar_one()
            if self._reading and self._reading.revision == revision:
                return self._reading
            if not unmet_choices(connection):
                self._reading = _Reading(
                    revision,
                    read_settings(connection),
                    Field.read(connection, now),
                    unsettled(connection),
                    read_final(connection),
                )
                return self._reading
        with self._database.writing() as connection:
            follow_choices(connection, now)
        return self._read(now)

    def _play(self, reading: _Reading, now: float) -> str | None:
        """Starts what there is room for. Returns why nothing can be played, if that is so."""
        settings, field, no_sandbox = reading.settings, reading.field, self._sandbox.problem
        limits = replace(settings.limits, hidden=tuple(self._database.own_paths()))
        self._roster.limits = limits if self._on_cluster or not no_sandbox else None
        if not no_sandbox:
            self.intake.take_up(reading.waiting, settings, limits, now)
        elif not settings.is_closed(now):  # after which their authors could not upload again
            self.intake.turn_away(reading.waiting, f"The host has no sandbox. {no_sandbox}", now)
        if reading.final and reading.final.frozen:
            return None
        self._database.keep_coordinating()
        self._roster.try_out(list(field.versions.values()), now, builds=not self._is_urgent(now))
        if settings.is_closed(now) and settings.final_games and not reading.waiting:
            return self._play_final(reading, now)
        self._finalists = set()
        if not no_sandbox:
            self._bookings.start_first_matches(field, now)
        self._bookings.start_matches(field, settings.target_games, self._pool.capacity, now)
        return None

    def _play_final(self, reading: _Reading, now: float) -> str | None:
        if self._roster.limits is None:
            return "The final needs the sandbox."
        field = [version for version in reading.field.versions.values() if not version.paused]
        if not can_fill_a_table(field):
            return "The final has too few bots to fill a table."
        running = {job.match.key for job in self._runner.running()}
        ids = {version.id for version in field}
        if ids != self._finalists or not (self._final_matches or running):
            with self._database.writing() as connection:
                if read_settings(connection) != reading.settings:  # the host has just changed them
                    return None
                left = advance_final(connection, reading.settings.final_games)
            if not reading.final:
                self._tell(f"Submissions are closed, and the final begins with {len(ids)} bots.")
            if not left:
                self._tell("The final is over. `hearts ladder final` prints its standings.")
            self._finalists = ids
            self._final_matches = [match for match in left if match.key not in running]
        self._bookings.start_planned(self._final_matches, reading.field, self._pool.capacity, now)
        return None

    def _announce(self, problem: str | None, disk: str | None) -> None:
        matches = len(self._runner.running())
        if problem and problem != self._publisher.status.problem:
            self._tell(f"The ladder is paused. {problem}")
        if problem:
            activity = Activity.PAUSED
        elif matches:
            activity = Activity.PLAYING
        elif self._roster.on_trial or not self._sandbox.is_known:
            activity = Activity.STARTING
        else:
            activity = Activity.RESTING
        sandbox = self._sandbox.problem
        self._publisher.announce(
            Status(
                0.0, activity, problem, sandbox or disk, sandbox, self._sandbox.runtimes, matches
            )
        )

    def _admitted(self, version_id: int, pace: float) -> None:
        self._roster.passed(version_id)
        self._matchmaker.measured({version_id: pace})

    def _tidy(self) -> None:
        evict()  # or a cache that filled the disk would wait for a build that cannot begin
        with self._database.writing() as connection:
            housekeeping.drop_old_uploads(connection)
        if not self.intake.in_hand and not self._roster.on_trial:
            in_play = {version for job in self._runner.running() for version in job.match.table}
            housekeeping.drop_old_snapshots(self._database, in_play)


def _room(cores: int) -> int:
    """For submissions at once: enough that a few long builds keep no quick bot waiting."""
    return cores + 4


@contextmanager
def running(
    database: Database, jobs: int | None, cluster: str | None, tell: Callable[[str], object]
) -> Iterator[ContinuousRunner]:
    """Holds the workers. Leaving ends every match in play, unrated."""
    cores = jobs or default_jobs()
    with ExitStack() as stack:
        pool = stack.enter_context(open_pool(jobs, cluster, tell))
        # Workers beyond the cores are fair, as the sandbox charges a bot for its own CPU time.
        express = stack.enter_context(WorkerPool(2 * _room(cores) + TRIALS_AT_ONCE + 1))
        sandbox = SandboxWatch(express, tell)
        sandbox.look(time.time())
        runner = ContinuousRunner(
            database, pool, express, sandbox, tell, cores=cores, on_cluster=cluster is not None
        )
        stack.enter_context(closing(runner))
        runner.intake.warm_up()
        yield runner
