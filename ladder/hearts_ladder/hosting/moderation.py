"""What the host does to a running ladder. The runner notices each change by itself."""

from __future__ import annotations

import time
from datetime import datetime
from pathlib import Path

import sqlalchemy as sa

from hearts_ladder import entries, match_log
from hearts_ladder.database import Database, next_id
from hearts_ladder.hosting.accounts import Account, AccountState, set_state
from hearts_ladder.hosting.field import follow_choices
from hearts_ladder.hosting.notices import drop_final, read_final
from hearts_ladder.hosting.refusals import NotFoundError
from hearts_ladder.hosting.settings import Settings, change_settings, is_hosted, read_settings
from hearts_ladder.hosting.state_of_play import describe_time
from hearts_ladder.hosting.submissions import supersede
from hearts_ladder.schema import FINAL_STAGE, MatchState, matches
from hearts_referee.errors import InputError
from hearts_referee.text import one_line


def require_hosted(connection: sa.Connection, name: str) -> None:
    if not is_hosted(connection):
        raise InputError(f"{name} is not a hosted ladder. `hearts ladder serve` makes it one.")


def approve(connection: sa.Connection, account: Account, now: float) -> None:
    """Admits an account that is waiting, or brings back a disabled one with its bot."""
    set_state(connection, account, AccountState.ACTIVE)
    follow_choices(connection, now)


def disable(connection: sa.Connection, account: Account, now: float) -> None:
    """Its bot leaves play and the standings. Its results stay in the fit."""
    set_state(connection, account, AccountState.DISABLED)
    supersede(connection, account.id)
    follow_choices(connection, now)


def resume(connection: sa.Connection, name: str, now: float) -> None:
    paused = {each.name: each for each in entries.active_versions(connection) if each.paused}
    if name not in paused:
        those = ", ".join(sorted(paused)) or "none"
        raise NotFoundError(f"No bot named {one_line(name)!r} is paused. Those that are: {those}.")
    entries.set_paused(connection, paused[name].id, None, now)


def void_match(connection: sa.Connection, match_id: int) -> None:
    """A match of the final is then played again, on other boards."""
    query = sa.select(matches.c.stage, matches.c.state).filter_by(id=match_id)
    found = 0 < match_id < next_id(connection, matches) and connection.execute(query).first()
    if not found:
        raise NotFoundError(f"There is no match {match_id}.")
    if found.state != MatchState.FINISHED:
        how = "is void already" if found.state == MatchState.VOID else "has no result"
        raise InputError(f"Match {match_id} {how}.")
    match_log.void(connection, match_id)
    if found.stage == FINAL_STAGE:
        _refuse_if_frozen(connection)
        out_of_plan = {"cycle": None, "key": matches.c.key + f"/void-{match_id}"}
        connection.execute(sa.update(matches).filter_by(id=match_id).values(out_of_plan))


def close(connection: sa.Connection, deadline: float, final_games: int | None) -> Settings:
    _refuse_if_frozen(connection)
    if read_final(connection):
        raise InputError("The final has begun. `hearts ladder reopen` calls it off.")
    games = read_settings(connection).final_games if final_games is None else final_games
    return change_settings(connection, deadline=deadline, final_games=games)


def reopen(connection: sa.Connection) -> None:
    """Removes the deadline, and voids whatever has been played of the final."""
    _refuse_if_frozen(connection)
    played = sa.select(matches.c.id).filter_by(stage=FINAL_STAGE, state=MatchState.FINISHED)
    for match_id in connection.scalars(played).all():
        void_match(connection, match_id)
    unplayed = sa.delete(matches).where(matches.c.state != MatchState.VOID)
    connection.execute(unplayed.filter_by(stage=FINAL_STAGE))
    drop_final(connection)
    change_settings(connection, deadline=None)


def read_deadline(text: str, now: float) -> float:
    """A time to come, in this machine's zone unless it names one."""
    try:
        deadline = datetime.fromisoformat(text.strip()).timestamp()
    except (ValueError, OverflowError):
        deadline = None
    # A bare date could mean its first minute or its last.
    if deadline is None or ":" not in text:
        raise InputError(
            f"{one_line(text)!r} is not a date with a time. Write it as '2030-06-01 18:00', or "
            "with a zone as 2030-06-01T18:00+02:00."
        )
    if deadline < now:
        raise InputError(f"{describe_time(deadline)} has passed. To close now, leave out --at.")
    return deadline


def backup_place(to: str, database: Database, now: float) -> str:
    """In a folder, a backup is named after the ladder and the time."""
    if "://" in to or not (to.endswith("/") or Path(to).expanduser().is_dir()):
        return to
    stem = database.path.stem if database.path else "ladder"
    return str(Path(to, f"{stem}-{time.strftime('%Y%m%d-%H%M%S', time.gmtime(now))}.db"))


def _refuse_if_frozen(connection: sa.Connection) -> None:
    if (final := read_final(connection)) and final.frozen:
        raise InputError("The final is over, and its results are frozen.")
