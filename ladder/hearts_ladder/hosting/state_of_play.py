"""A hosted ladder as its host would like it summed up."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from hearts_ladder.entries import active_versions
from hearts_ladder.hosting.accounts import AccountState, read_accounts
from hearts_ladder.hosting.notices import read_final, read_status
from hearts_ladder.hosting.settings import read_settings
from hearts_ladder.hosting.submissions import unsettled
from hearts_ladder.schema import MatchState, accounts, matches
from hearts_referee.text import one_line

_SET_ASIDE_SHOWN = 5


def describe_time(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(moment))


def list_accounts(connection: sa.Connection) -> list[dict[str, Any]]:
    playing = {version.account_id: version for version in active_versions(connection)}
    return [
        {
            "name": account.name,
            "state": account.state.value,
            "admin": account.is_host,
            "revoked": not account.has_token,
            "bot": bot.name if (bot := playing.get(account.id)) else None,
            "version": bot.number if bot else None,
            "paused": bool(bot and bot.paused),
            "created_at": account.created_at,
        }
        for account in read_accounts(connection)
    ]


def describe_state(connection: sa.Connection, now: float) -> Iterator[str]:
    status, settings = read_status(connection), read_settings(connection)
    if status.is_alive(now):
        yield f"The runner is {status.activity}. {status.problem or ''}".rstrip()
    else:
        yield "The runner is not running. `hearts ladder serve` starts it."
    if status.upload_problem:
        yield f"Uploads are refused. {status.upload_problem}"
    if final := read_final(connection):
        played = f"has played {final.matches_played:,} of its {final.matches:,} matches"
        yield f"The final {'is over' if final.frozen else played}."
    elif settings.deadline is not None:
        yield f"The deadline is {describe_time(settings.deadline)}."
    if waiting := read_accounts(connection, accounts.c.state == AccountState.WAITING):
        yield f"Waiting for approval: {', '.join(account.name for account in waiting)}."
    if uploads := unsettled(connection):
        yield f"Submissions not yet through: {len(uploads)}."
    for version in active_versions(connection):
        if version.paused:
            yield f"{version.name} is paused. {one_line(version.paused)}"
    set_aside = sa.select(matches.c.id, matches.c.last_error).filter_by(state=MatchState.SET_ASIDE)
    latest = set_aside.order_by(matches.c.id.desc()).limit(_SET_ASIDE_SHOWN)
    for match_id, error in connection.execute(latest):
        yield f"Match {match_id} was set aside: {one_line(error)}"
