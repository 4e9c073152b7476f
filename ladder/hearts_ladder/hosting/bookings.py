"""Turns the matchmaker's choices and the final's plan into running matches, and keeps the logs."""

from __future__ import annotations

import secrets
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field

import sqlalchemy as sa

from hearts_ladder.database import Database
from hearts_ladder.entries import Version, active_versions
from hearts_ladder.hosting.match_logs import FaultNote, keep_match_log
from hearts_ladder.hosting.matchmaking import Matchmaker, Pairing, Player
from hearts_ladder.hosting.notices import head_to_head
from hearts_ladder.hosting.right_of_way import RightOfWay
from hearts_ladder.hosting.roster import Roster
from hearts_ladder.job import Job
from hearts_ladder.match import Match, Result
from hearts_ladder.match_log import add_pending
from hearts_ladder.runner import Runner
from hearts_ladder.schema import MAIN_STAGE, MatchState, matches, tallies, versions
from hearts_ladder.terms import Terms
from hearts_referee.boards import derive_secret
from hearts_referee.outcome import Cause
from hearts_referee.spec import MatchSpec
from hearts_referee.text import printable

_HOUR = 3600


@dataclass(frozen=True)
class Field:
    """The versions in play, as the database last had them."""

    versions: dict[int, Version]
    games: Counter[int]  # by version
    recent_games: dict[int, Counter[int]]  # by bot, then by each version from the last hour

    @classmethod
    def read(cls, connection: sa.Connection, now: float) -> Field:
        active = {version.id: version for version in active_versions(connection)}
        is_recent = versions.c.created_at > now - _HOUR
        query = sa.select(versions.c.id, versions.c.bot_id, tallies.c.games, is_recent)
        query = query.join(tallies).where(tallies.c.stage == MAIN_STAGE)
        found = cls(active, Counter(), {})
        for version_id, bot_id, games, recent in connection.execute(
            query.where(is_recent | versions.c.id.in_(active))
        ):
            found.games[version_id] = games
            if recent:
                found.recent_games.setdefault(bot_id, Counter())[version_id] = games
        return found

    def earlier_games(self, version: Version) -> int:
        recent = self.recent_games.get(version.bot_id, Counter())
        return recent.total() - recent[version.id]


@dataclass
class Bookings:
    database: Database
    terms: Terms
    runner: Runner
    express: Executor  # for first matches, which wait for no other
    express_room: int  # for quick bots, and as much again for slow ones
    cores: int
    roster: Roster
    matchmaker: Matchmaker
    tell: Callable[[str], object]
    right_of_way: RightOfWay | None  # None on a cluster, whose tables use other cores
    _made_for: dict[str, int] = field(default_factory=dict, init=False)
    # By version, its matches set aside since it last finished one.
    _suspicion: Counter[int] = field(default_factory=Counter, init=False)

    def __post_init__(self) -> None:
        self.runner.also_write, self.runner.gave_up = self._keep_more, self._gave_up

    def resume(self, connection: sa.Connection) -> None:
        """Forgets the matches that an earlier run left unfinished, and recalls who has met whom."""
        unfinished = sa.delete(matches).filter_by(stage=MAIN_STAGE, state=MatchState.PENDING)
        connection.execute(unfinished.filter_by(cycle=None))
        for version in active_versions(connection):
            for other, (_, meetings) in head_to_head(connection, version.id).items():
                self.matchmaker.meetings[version.id][other] = meetings

    def start_first_matches(self, field: Field, now: float) -> None:
        players = self._players(field, now)
        for newcomer in [player for player in players if not player.games and not player.house]:
            if len(self.first_matches(self.matchmaker.is_slow(newcomer.id))) >= self.express_room:
                continue
            if pairing := self.matchmaker.first_match(newcomer, players):
                self._start_new(pairing, field, self.express)

    def first_matches(self, slow: bool) -> list[Job]:
        jobs = self.runner.running(self.express)
        return [job for job in jobs if self.matchmaker.is_slow(*job.match.table) == slow]

    def make_way(self, cores: int, now: float) -> None:
        """Holds enough tables to leave so many cores free, a slow bot's first match last of all."""
        if self.right_of_way:
            tables = [*self.runner.running(self.runner.executor), *self.first_matches(slow=True)]
            excess = len(tables) + cores - self.cores if cores else 0
            self.right_of_way.hold([job.match.key for job in tables[: max(0, excess)]], now)

    def start_matches(self, field: Field, target: int, room: int, now: float) -> None:
        for _ in range(room - len(self.runner.running(self.runner.executor))):
            pairing = self.matchmaker.next_match(self._players(field, now), target)
            if pairing is None:
                return
            self._start_new(pairing, field, self.runner.executor)

    def start_planned(self, planned: list[Match], field: Field, room: int, now: float) -> None:
        """Starts the first of these whose bots are ready, and takes them off the list."""
        free = room - len(self.runner.running(self.runner.executor))
        ready = {player.id for player in self._players(field, now)} if free > 0 else set()
        for match in [match for match in planned if ready.issuperset(match.table)][:free]:
            self.runner.start(self._job(match, field))
            planned.remove(match)

    def _players(self, field: Field, now: float) -> Sequence[Player]:
        booked: Counter[int] = Counter()
        for job in self.runner.running():
            booked.update(dict.fromkeys(job.match.table, job.match.games))
        return [
            Player(
                version.id,
                field.games[version.id] + booked[version.id],
                house=not version.uploaded,
                fast_house=self.roster.is_fast_house(version),
                earlier_games=field.earlier_games(version),
            )
            for version in field.versions.values()
            if self.roster.is_ready(version, now)
        ]

    def _start_new(self, pairing: Pairing, field: Field, executor: Executor) -> None:
        key = f"{MAIN_STAGE}/{secrets.token_hex(8)}"
        match = Match(key, MAIN_STAGE, None, 0, pairing.games, pairing.table)
        job = self._job(match, field)
        with self.database.writing() as connection:
            add_pending(connection, [match])
        self._made_for[key] = pairing.made_for
        self.runner.start(job, executor)

    def _job(self, match: Match, field: Field) -> Job:
        # Salted with what is never stored, so that neither the database nor a backup of it tells
        # a deal to come, and a restored ladder never repeats one that has been published.
        secret = derive_secret(self.terms.match_secret(match.key), secrets.token_hex(32))
        seated = [field.versions[version_id] for version_id in match.table]
        programs = tuple(map(self.roster.program, seated))
        rules, clock = self.terms.rules, self.terms.clock
        hold = self.right_of_way.flag(match.key) if self.right_of_way else None
        spec = MatchSpec(programs, secret, match.games, rules, clock, hold=hold)
        return Job(match, spec, tuple(version.number for version in seated))

    def _keep_more(self, connection: sa.Connection, job: Job, result: Result) -> None:
        self._made_for.pop(job.match.key, None)
        self.matchmaker.measured(result.pace)
        for version_id, fault in result.faults:
            if fault.failure.cause not in (Cause.ILLEGAL, Cause.ERROR):
                self.matchmaker.lost_time(version_id, result.seconds, job.match.games)
        if job.match.stage == MAIN_STAGE:
            self.roster.note_faults(connection, result, self.runner.now())
        this = sa.select(matches.c.id).filter_by(key=job.match.key)
        match_id = connection.execute(this).scalar_one()
        for version_id in result.tallies:
            del self._suspicion[version_id]
            output = printable(result.logs.get(version_id, b"").decode(errors="replace"))
            keep_match_log(connection, version_id, match_id, _notes(result, version_id), output)

    def _gave_up(self, job: Job, reason: str) -> None:
        self.tell(f"Match {job.match.key} is set aside, and no bot is blamed: {reason}")
        made_for = self._made_for.pop(job.match.key, job.match.table[-1])
        self._suspicion.update(set(job.match.table))
        suspect = max(job.match.table, key=lambda each: (self._suspicion[each], each == made_for))
        self.roster.bench(suspect, self.runner.now())


def _notes(result: Result, version_id: int) -> list[FaultNote]:
    return [
        FaultNote(
            game + 1,
            fault.hand,
            fault.trick,
            fault.failure.cause,
            fault.failure.message,
            fault.position,
            fault.failure.output,
        )
        for (offender, fault), game in zip(result.faults, result.fault_games, strict=True)
        if offender == version_id
    ]
