"""The bots in play: the house's, and the version that each account has chosen."""

from __future__ import annotations

import time
from pathlib import Path

import sqlalchemy as sa

from hearts_ladder import entries
from hearts_ladder.database import Database
from hearts_ladder.hosting.accounts import AccountState
from hearts_ladder.hosting.settings import change_settings, is_hosted
from hearts_ladder.schema import accounts, bots, ladder, versions
from hearts_ladder.terms import AskedTerms, read_terms, write_terms
from hearts_referee.errors import HostError, InputError
from hearts_referee.program import Program, sample_bot, sample_names
from hearts_referee.snapshot import take_snapshot


def open_for_hosting(database: Database, asked: AskedTerms | None = None) -> bool:
    """Makes the ladder if it is missing, and a hosted one if it is not. True if it did either.

    From then on the samples play for the house, and every bot runs in the sandbox.
    """
    asked = asked or AskedTerms()
    exists = database.holds_ladder()
    if exists:
        with database.reading() as connection:
            check_terms(connection, asked, database.name)
            if is_hosted(connection):
                return False
    with database.writing() if exists else database.creating() as connection:
        # Asked again, as another command may have got here first.
        if connection.scalar(sa.select(ladder.c.id)) is None:
            write_terms(connection, asked.for_new_ladder(), time.time())
        check_terms(connection, asked, database.name)
        if not is_hosted(connection):
            connection.execute(sa.update(ladder).values(sandboxed=True))
            change_settings(connection)
            # A ladder with a field of its own gets only those that first matches need.
            samples = [sample_bot(name) for name in sample_names()]
            house = [each for each in samples if not (exists and each.build)]
            _seat_the_house(connection, house, database.files)
    return True


def check_terms(connection: sa.Connection, asked: AskedTerms, name: str) -> None:
    terms = read_terms(connection)
    if terms.seeded:
        raise InputError(
            f"{name} was made with --seed, so its deals can be guessed and it cannot be hosted. "
            "Name a new ladder with --db."
        )
    asked.check(terms, name)


def _seat_the_house(connection: sa.Connection, house: list[Program], files: Path) -> None:
    present = {version.source for version in entries.read_versions(connection)}
    for sample in house:
        if (source := f"sample:{sample.name}") not in present:
            try:
                content_hash = take_snapshot(sample, files)
            except OSError as error:
                raise HostError(f"Cannot keep bots' files in {files}: {error.strerror}.") from error
            bot_id = entries.add_bot(connection, sample.name, source)
            version = entries.add_version(connection, bot_id, content_hash, time.time())
            entries.activate(connection, version)
    (files / entries.SANDBOX_MARK).touch()
    files.chmod(0o700)  # it will hold other people's source


def add_upload(
    connection: sa.Connection, account_id: int, name: str, content_hash: str, now: float
) -> entries.Version:
    """The version of an account's one bot that has these files. The bot takes their name."""
    bot = connection.execute(sa.select(bots).filter_by(account_id=account_id)).first()
    if bot is None:
        source = f"{entries.UPLOAD_SOURCE}{account_id}"
        bot_id = entries.add_bot(connection, name, source, account_id)
        return entries.add_version(connection, bot_id, content_hash, now)
    if bot.own_name != name:
        entries.rename(connection, bot.id, name)
    return entries.add_version(connection, bot.id, content_hash, now)


def unmet_choices(connection: sa.Connection) -> list[sa.Row[int, int | None]]:
    """The bots whose owners' wishes are not yet in force, each with the version wished for."""
    is_wanted = sa.and_(
        versions.c.bot_id == bots.c.id,
        versions.c.number == accounts.c.chosen_number,
        accounts.c.state == AccountState.ACTIVE,
    )
    query = sa.select(bots.c.id, versions.c.id.label("version_id"))
    query = query.select_from(bots.join(accounts).outerjoin(versions, is_wanted))
    differs = bots.c.active_number.is_distinct_from(versions.c.number)
    return list(
        connection.execute(query.where(differs | (versions.c.paused_at < accounts.c.chosen_at)))
    )


def follow_choices(connection: sa.Connection, now: float) -> None:
    """Puts each account's chosen version in play. Choosing one that is paused ends the pause."""
    for bot_id, version_id in unmet_choices(connection):
        if version_id is None:
            entries.deactivate(connection, bot_id)
        else:
            (version,) = entries.read_versions(connection, versions.c.id == version_id)
            entries.activate(connection, version)
            entries.set_paused(connection, version_id, None, now)
