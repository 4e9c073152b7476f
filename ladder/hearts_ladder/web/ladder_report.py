"""What an entrant must know before writing a bot, and the shapes of the standings."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from hearts_ladder.hosting.notices import Activity
from hearts_ladder.standings import PROVISIONAL_UNDER
from hearts_ladder.web.visits import Visit, site_of
from hearts_referee.clock import TimeControl


@dataclass(frozen=True)
class LadderLimits:
    upload_bytes: int
    unpacked_bytes: int
    files: int
    uploads_an_hour: int
    memory_bytes: int
    processes: int
    scratch_bytes: int
    build_seconds: float
    build_memory_bytes: int


@dataclass(frozen=True)
class Ladder:
    """`holdup` says why nothing is played, and `upload_problem` why no upload is taken."""

    title: str
    rules: dict[str, Any]
    clock: TimeControl
    limits: LadderLimits
    runtimes: dict[str, dict[str, str]]
    provisional_under: int
    target_games: int
    final_games: int
    joining: bool
    deadline: float | None
    closed: bool
    runner: Activity
    holdup: str | None
    upload_problem: str | None


@dataclass(frozen=True)
class RankedBot:
    """`low` and `high` are the ends of the rating's 95% interval."""

    name: str
    version: int
    rating: float
    low: float
    high: float
    games: int
    provisional: bool
    win_rate: float | None
    points_per_hand: float | None
    moons: int
    faults: int
    hash: str
    owner: str | None = None
    paused: bool = False
    bot_id: int | None = None
    version_id: int | None = None


@dataclass(frozen=True)
class Standings:
    games: int
    bots: list[RankedBot]


@dataclass(frozen=True)
class FinalStandings:
    """Once `frozen`, they never change."""

    frozen: bool
    matches: int
    matches_played: int
    standings: Standings


def describe_ladder(visit: Visit) -> Ladder:
    site, overview = site_of(visit.request), visit.overview
    settings, limits = overview.settings, overview.settings.limits
    return Ladder(
        settings.title,
        site.rules.settings(),
        site.time_control,
        LadderLimits(
            settings.upload_bytes,
            settings.archive_limits.unpacked_bytes,
            settings.archive_limits.files,
            settings.uploads_an_hour,
            limits.memory_bytes,
            limits.processes,
            limits.scratch_bytes,
            limits.build_seconds,
            limits.build_memory_bytes,
        ),
        overview.status.runtimes,
        PROVISIONAL_UNDER,
        settings.target_games,
        settings.final_games,
        settings.joining,
        settings.deadline,
        settings.is_closed(visit.now),
        overview.activity,
        overview.holdup,
        overview.status.upload_problem,
    )
