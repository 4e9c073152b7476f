"""Which versions are fit to play on this machine, and the programs that run them.

Each is built and started once in every run before it gets a seat, so that a bot which this machine
can no longer run is paused rather than rated for losing.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field, replace
from functools import cache

import sqlalchemy as sa

from hearts_ladder import entries
from hearts_ladder.database import Database
from hearts_ladder.entering import stored_program
from hearts_ladder.entries import Version
from hearts_ladder.job import check_start
from hearts_ladder.match import Result
from hearts_ladder.schema import versions
from hearts_ladder.terms import TABLE_GAMES, Terms
from hearts_referee.errors import UnusableBotError
from hearts_referee.limits import Limits
from hearts_referee.program import Program, sample_names
from hearts_referee.shipped import shipped
from hearts_referee.snapshot import content_hash, is_version

PAUSE_AFTER = TABLE_GAMES  # games running, each with a fault
TRIALS_AT_ONCE = 3  # of which one may be a build
_BENCH_SECONDS = 120.0
_CANNOT_START = "It could not be started: "


@dataclass
class Roster:
    database: Database
    terms: Terms
    executor: Executor
    tell: Callable[[str], object]
    limits: Limits | None = None  # None while there is no sandbox
    _fit: set[int] = field(default_factory=set, init=False)
    _programs: dict[str, Program] = field(default_factory=dict, init=False)
    _trials: dict[Version, Future[None]] = field(default_factory=dict, init=False)
    _benched_until: dict[int, float] = field(default_factory=dict, init=False)
    _faults_running: Counter[int] = field(default_factory=Counter, init=False)

    @property
    def on_trial(self) -> int:
        return len(self._trials)

    def is_ready(self, version: Version, now: float) -> bool:
        return version.id in self._fit and self._may_play(version, now)

    def is_fast_house(self, version: Version) -> bool:
        return version.source.startswith("sample:") and not self._stored(version).build

    def program(self, version: Version) -> Program:
        assert self.limits or version.hash in _sample_hashes()
        return replace(self._stored(version), name=version.name, sandbox=self.limits)

    def passed(self, version_id: int) -> None:
        self._fit.add(version_id)

    def bench(self, version_id: int, now: float) -> None:
        """For a while, so that a table on which workers keep failing does not block the rest."""
        self._benched_until[version_id] = now + _BENCH_SECONDS

    def try_out(self, field: Sequence[Version], now: float, *, builds: bool) -> None:
        """Notes how trials have ended, and begins others, the house's first."""
        for version, trial in list(self._trials.items()):
            if trial.done():
                self._conclude(version, trial.exception(), now)
                del self._trials[version]
        on_trial = {version.id for version in self._trials}
        untried = [v for v in field if v.id not in self._fit and v.id not in on_trial]
        for version in sorted(untried, key=lambda version: version.uploaded):
            if len(self._trials) == TRIALS_AT_ONCE or not self._may_play(version, now):
                continue
            try:
                program = self.program(version)
            except UnusableBotError as error:
                self._conclude(version, error, now)
                continue
            may_build = builds and not any(self._stored(each).build for each in self._trials)
            if may_build or not program.build:
                self._trials[version] = self.executor.submit(
                    check_start, program, self.terms.rules, self.terms.clock
                )

    def note_faults(self, connection: sa.Connection, result: Result, now: float) -> None:
        """Pauses any version that has now faulted in each of its last `PAUSE_AFTER` games."""
        failures = {version_id: fault.failure for version_id, fault in result.faults}
        for version_id, tally in result.tallies.items():
            if tally.faults < tally.seats:
                del self._faults_running[version_id]
                continue
            self._faults_running[version_id] += tally.games
            if (games := self._faults_running[version_id]) >= PAUSE_AFTER:
                failure = failures[version_id]
                why = f"It faulted in each of its last {games} games: it {failure.message}."
                entries.set_paused(connection, version_id, f"{why}\n{failure.output}".strip(), now)
                del self._faults_running[version_id]

    def _may_play(self, version: Version, now: float) -> bool:
        # Known by their files, since the database is not trusted to say what may run unconfined.
        may_run = self.limits is not None or version.hash in _sample_hashes()
        return may_run and not version.paused and self._benched_until.get(version.id, 0) <= now

    def _stored(self, version: Version) -> Program:
        if not is_version(version.hash):
            raise UnusableBotError(f"The database names no folder of files for {version.name}.")
        if version.hash not in self._programs:
            self._programs[version.hash] = stored_program(self.database.files, version)
        return self._programs[version.hash]

    def _conclude(self, version: Version, error: BaseException | None, now: float) -> None:
        if error is None:
            self._fit.add(version.id)
        elif isinstance(error, UnusableBotError):
            with self.database.writing() as connection:
                entries.set_paused(connection, version.id, f"{_CANNOT_START}{error}", now)
            self._benched_until[version.id] = now + 1  # until the field is read again
            self.tell(f"{version.name} is paused. {error}")
        else:
            self.bench(version.id, now)
            self.tell(f"{version.name} waits, as this machine failed to try it: {error!r}")


def forgive_failed_starts(connection: sa.Connection, now: float) -> None:
    """The host may have mended the machine since, so each run tries those bots again."""
    for version in entries.read_versions(connection, versions.c.paused.startswith(_CANNOT_START)):
        entries.set_paused(connection, version.id, None, now)


@cache
def _sample_hashes() -> set[str]:
    return {content_hash(shipped("sample_bots") / name) for name in sample_names()}
