"""What the runner publishes, so that no page has to fit ratings or ask the sandbox."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from hearts_ladder.entries import count_changes
from hearts_ladder.schema import FINAL_STAGE, MAIN_STAGE, head_to_heads, notices, rating_history
from hearts_ladder.standings import Standings, read_standings

HEARTBEAT_SECONDS = 5.0
_HISTORY_STEP = 1.1  # a version gets a new point when its games have grown by this factor


class Activity(StrEnum):
    STARTING = "starting"
    PLAYING = "playing"
    RESTING = "resting"  # every bot has the target number of games, or the final is over
    PAUSED = "paused"  # see `Status.problem`
    STOPPED = "stopped"


@dataclass(frozen=True)
class Status:
    """The runner's last word. All of it is public."""

    at: float = 0.0
    activity: Activity = Activity.STOPPED
    problem: str | None = None
    """Why no match is starting."""
    upload_problem: str | None = None
    """Why uploads are refused: the sandbox's problem, or a disk that is nearly full."""
    sandbox_problem: str | None = None
    runtimes: dict[str, dict[str, str]] = field(default_factory=dict)
    matches: int = 0
    """In play."""

    def is_alive(self, now: float) -> bool:
        return self.activity != Activity.STOPPED and now - self.at < 6 * HEARTBEAT_SECONDS


@dataclass(frozen=True)
class Final:
    frozen: bool
    """Every match is played, and these standings never change again."""
    matches: int
    matches_played: int
    standings: dict[str, Any]


def read_status(connection: sa.Connection) -> Status:
    body = _read(connection, "status")
    status = Status(**body)
    return replace(status, activity=Activity(status.activity))


def write_status(connection: sa.Connection, status: Status) -> None:
    _write(connection, "status", asdict(status))


def read_final(connection: sa.Connection) -> Final | None:
    """None until the final has begun."""
    body = _read(connection, FINAL_STAGE)
    return Final(**body) if body else None


def write_final(connection: sa.Connection, final: Final) -> None:
    _write(connection, FINAL_STAGE, asdict(final))


def drop_final(connection: sa.Connection) -> None:
    connection.execute(sa.delete(notices).filter_by(name=FINAL_STAGE))


def published_standings(connection: sa.Connection, now: float) -> dict[str, Any]:
    """What `standings --json` prints, at most a few seconds old.

    It is fitted here only if the ladder has changed with no runner to publish it.
    """
    body = _read(connection, MAIN_STAGE)
    is_current = body and body["changes"] == count_changes(connection)
    if is_current or (body and read_status(connection).is_alive(now)):
        return dict(body["standings"])
    return read_standings(connection).as_public_json()


def head_to_head(connection: sa.Connection, version_id: int) -> dict[int, tuple[float, int]]:
    """By opposing version: the share of meetings in which this one placed ahead, and how many."""
    rows = connection.scalar(sa.select(head_to_heads.c.opponents).filter_by(version_id=version_id))
    return {other: (share, meetings) for other, share, meetings in rows or ()}


def publish_standings(
    connection: sa.Connection, standings: Standings, changes: int, now: float
) -> None:
    """`changes` is `count_changes` as it was when `standings` were read."""
    _write(connection, MAIN_STAGE, {"changes": changes, "standings": standings.as_public_json()})
    rows = connection.execute(sa.select(*head_to_heads.c["version_id", "games"]))
    published = {row.version_id: row.games for row in rows}
    for bot in standings.bots:
        version_id, games = bot.version.id, bot.tally.games
        if games == published.get(version_id, 0):
            continue
        opponents = standings.fit.opponents(version_id)
        connection.execute(sa.delete(head_to_heads).filter_by(version_id=version_id))
        connection.execute(
            sa.insert(head_to_heads).values(version_id=version_id, games=games, opponents=opponents)
        )
        last = sa.select(sa.func.max(rating_history.c.games)).filter_by(version_id=version_id)
        if games > _HISTORY_STEP * (connection.scalar(last) or 0):
            point = {"version_id": version_id, "games": games, "at": now, **asdict(bot.rating)}
            connection.execute(sa.insert(rating_history), point)


def _read(connection: sa.Connection, name: str) -> dict[str, Any]:
    return connection.scalar(sa.select(notices.c.body).filter_by(name=name)) or {}


def _write(connection: sa.Connection, name: str, body: dict[str, Any]) -> None:
    connection.execute(sa.delete(notices).filter_by(name=name))
    connection.execute(sa.insert(notices).values(name=name, body=body))
