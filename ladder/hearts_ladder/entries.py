"""The bots on a ladder and their versions. A rating belongs to a version."""

from __future__ import annotations

import itertools
from dataclasses import dataclass

import sqlalchemy as sa

from hearts_ladder.database import next_id
from hearts_ladder.schema import accounts, bots, ladder, refusals, versions
from hearts_referee.errors import InputError
from hearts_referee.program import FILLER

# The sample that fills short tables and anchors the scale. A source is "sample:" and a sample's
# name, "account:" and an account's number, or else a bot's full path.
HOUSE_SOURCE = f"sample:{FILLER}"
UPLOAD_SOURCE = "account:"
ARCHIVE_SOURCE, CLASS_SOURCE = "archive:", "class:"  # and then its path, or the student
# A file among a hosted ladder's snapshots. Unlike the database, it is out of the site's reach.
SANDBOX_MARK = "only-in-the-sandbox"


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
    account_id: int | None = None
    owner: str | None = None
    paused: str | None = None  # why; private to its owner

    @property
    def uploaded(self) -> bool:
        """If so it is a stranger's code, and runs in the sandbox or not at all."""
        return self.source.startswith(UPLOAD_SOURCE)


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
        bots.c.account_id,
        accounts.c.name,
        versions.c.paused,
    )
    query = query.select_from(versions.join(bots).outerjoin(accounts))
    query = query.where(*conditions).order_by(versions.c.id)
    return [Version(*row) for row in connection.execute(query)]


def active_versions(connection: sa.Connection) -> list[Version]:
    return read_versions(connection, bots.c.active_number == versions.c.number)


def unpaused_versions(connection: sa.Connection) -> list[Version]:
    """Those that may be given a seat. A paused one stays in the standings."""
    return [version for version in active_versions(connection) if not version.paused]


def add_bot(
    connection: sa.Connection, own_name: str, source: str, account_id: int | None = None
) -> int:
    """Adds a bot with no version yet. If its name is taken it becomes `name #2`, and so on."""
    bot_id = next_id(connection, bots)
    name = _free_name(connection, own_name, bot_id)
    connection.execute(
        sa.insert(bots).values(
            id=bot_id, name=name, own_name=own_name, source=source, account_id=account_id
        )
    )
    return bot_id


def rename(connection: sa.Connection, bot_id: int, own_name: str) -> None:
    _change(connection, bot_id, own_name=own_name, name=_free_name(connection, own_name, bot_id))


def _free_name(connection: sa.Connection, own_name: str, bot_id: int) -> str:
    taken = set(connection.scalars(sa.select(bots.c.name).where(bots.c.id != bot_id)))
    names = itertools.chain([own_name], (f"{own_name} #{n}" for n in itertools.count(2)))
    return next(name for name in names if name not in taken)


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


def deactivate(connection: sa.Connection, bot_id: int) -> None:
    _change(connection, bot_id, active_number=None)


def set_paused(connection: sa.Connection, version_id: int, why: str | None, now: float) -> None:
    change = sa.update(versions).filter_by(id=version_id)
    connection.execute(change.values(paused=why, paused_at=now if why else None))
    note_change(connection)


def move(connection: sa.Connection, bot_id: int, source: str) -> None:
    _change(connection, bot_id, source=source)


def retire(connection: sa.Connection, name: str) -> None:
    """Takes a bot out of play and out of the standings. Its results stay in the fit.

    A class's submission that could not enter is forgotten.
    """
    playing = {version.name: version.bot_id for version in active_versions(connection)}
    own = sa.select(bots.c.source).filter_by(name=name)
    is_its = refusals.c.source.in_(own) if name in playing else refusals.c.name == name
    if connection.execute(sa.delete(refusals).where(is_its)).rowcount and name not in playing:
        return note_change(connection)
    if name not in playing:
        others = ", ".join(sorted(playing)) or "no bots"
        raise InputError(f"No bot named {name!r} is playing. The ladder has {others}.")
    deactivate(connection, playing[name])
    # Or a hosted ladder would put its owner's choice straight back.
    owner = sa.select(bots.c.account_id).filter_by(id=playing[name]).scalar_subquery()
    connection.execute(sa.update(accounts).filter_by(id=owner).values(chosen_number=None))


def _change(connection: sa.Connection, bot_id: int, **values: object) -> None:
    connection.execute(sa.update(bots).where(bots.c.id == bot_id).values(**values))
    note_change(connection)


def note_change(connection: sa.Connection) -> None:
    """Marks all standings worked out so far as out of date."""
    connection.execute(sa.update(ladder).values(changes=ladder.c.changes + 1))


def count_changes(connection: sa.Connection) -> int:
    return int(connection.scalar(sa.select(ladder.c.changes)) or 0)
