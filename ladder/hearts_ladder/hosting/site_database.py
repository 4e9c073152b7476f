"""The site's way into the database, which lets it write accounts and submissions alone."""

from __future__ import annotations

import sqlite3
from contextlib import ExitStack
from pathlib import Path

import sqlalchemy as sa

from hearts_ladder import schema
from hearts_ladder.database import Database, missing_ladder

CONNECTIONS = 8
_WRITABLE = {schema.accounts.name, schema.submissions.name, schema.uploads.name}
_HARMLESS = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
    sqlite3.SQLITE_SAVEPOINT,
    sqlite3.SQLITE_TRANSACTION,
}


class SiteDatabase(Database):
    """Opens all its connections at once, so that its process can then give up the right to."""

    def __init__(self, place: str | Path) -> None:
        super().__init__(place, CONNECTIONS)
        if not super().holds_ladder():
            raise missing_ladder(self)
        with ExitStack() as stack:
            for _ in range(CONNECTIONS):
                connection = stack.enter_context(self._connected())
                connection.scalar(sa.select(schema.ladder.c.id))  # which opens SQLite's side files
                driver = connection.connection.driver_connection
                if isinstance(driver, sqlite3.Connection):
                    driver.execute("PRAGMA temp_store = MEMORY")
                    driver.set_authorizer(_authorize)

    def holds_ladder(self) -> bool:
        return True


def _authorize(action: int, table: str | None, column: str | None, *_: str | None) -> int:
    if action == sqlite3.SQLITE_READ:
        # Reads as NULL.
        return (
            sqlite3.SQLITE_IGNORE if (table, column) == ("ladder", "secret") else sqlite3.SQLITE_OK
        )
    is_write = action in (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE)
    may_write = table in _WRITABLE or (table, column) == ("ladder", "revision")
    return (
        sqlite3.SQLITE_OK
        if action in _HARMLESS or (is_write and may_write)
        else sqlite3.SQLITE_DENY
    )
