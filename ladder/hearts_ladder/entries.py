"""The bots on a ladder and their versions. A rating belongs to a version."""

from __future__ import annotations

import itertools
from dataclasses import dataclass

import sqlalchemy as sa

from hearts_ladder.database import next_id
from hearts_ladder.schema import bots, versions
from hearts_referee.errors import InputError
from hearts_referee.program import FILLER

# The sample that fills short tables and anchors the scale. A source is "sample:" and a sample's
# name, or else a bot's full path.
HOUSE_SOURCE = f"sample:{FILLER}"


@dataclass(frozen=True)
class Version:
    id: int
    bot_id: int
    name: str  # no other bot on the ladder has it
    own_name: str
    source: str
    number: int
    hash: str
    active: bool


def read_versions(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Version]:
    query = sa.select(
        versions.c.id,
        versions.c.bot_id,
        bots.c.name,
        bots.c.own_name,
        bots.c.source,
        versions.c.number,
        versions.c.hash,
        sa.func.coalesce(bots.c.active_number, 0) == versions.c.number,
    )
    query = query.join_from(versions, bots).where(*conditions).order_by(versions.c.id)
    return [Version(*row) for row in connection.execute(query)]


def active_versions(connection: sa.Connection) -> list[Version]:
    return read_versions(connection, bots.c.active_number == versions.c.number)


def add_bot(connection: sa.Connection, own_name: str, source: str) -> int:
    """Adds a bot with no version yet. If its name is taken it becomes `name #2`, and so on."""
    taken = set(connection.scalars(sa.select(bots.c.name)))
    names = itertools.chain([own_name], (f"{own_name} #{n}" for n in itertools.count(2)))
    name = next(name for name in names if name not in taken)
    bot_id = next_id(connection, bots)
    connection.execute(
        sa.insert(bots).values(id=bot_id, name=name, own_name=own_name, source=source)
    )
    return bot_id


def add_version(connection: sa.Connection, bot_id: int, content_hash: str, now: float) -> Version:
    """The bot's version with these files, which is new unless it has had them before."""
    known = read_versions(connection, bots.c.id == bot_id)
    for version in known:
        if version.hash == content_hash:
            return version
    version_id = next_id(connection, versions)
    connection.execute(
        sa.insert(versions).values(
            id=version_id, bot_id=bot_id, number=len(known) + 1, hash=content_hash, created_at=now
        )
    )
    return read_versions(connection, versions.c.id == version_id)[0]


def activate(connection: sa.Connection, version: Version) -> None:
    """Makes this the version that plays and stands for its bot."""
    _change(connection, version.bot_id, active_number=version.number)


def move(connection: sa.Connection, bot_id: int, source: str) -> None:
    _change(connection, bot_id, source=source)


def retire(connection: sa.Connection, name: str) -> None:
    """Takes a bot out of play and out of the standings. Its results stay in the fit."""
    playing = {version.name: version.bot_id for version in active_versions(connection)}
    if name not in playing:
        others = ", ".join(sorted(playing)) or "no bots"
        raise InputError(f"No bot named {name!r} is playing. The ladder has {others}.")
    _change(connection, playing[name], active_number=None)


def _change(connection: sa.Connection, bot_id: int, **values: object) -> None:
    connection.execute(sa.update(bots).where(bots.c.id == bot_id).values(**values))
