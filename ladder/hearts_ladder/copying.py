"""Copies a ladder to another database, of either kind."""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from hearts_ladder.database import Database
from hearts_ladder.schema import metadata
from hearts_referee.errors import HostError, InputError

_ROWS_AT_ONCE = 200  # a row may hold a match's records, of a megabyte or so


def copy_ladder(source: Database, target: Database) -> int:
    """Copies one moment of a ladder, all or nothing, and returns the number of rows.

    The source may be in use meanwhile.
    """
    if target.holds_ladder():
        raise InputError(f"{target.name} holds a ladder already. Copy to a new database.")
    rows = 0
    with target.coordinating(), source.reading() as reading, target.creating() as writing:
        for table in metadata.sorted_tables:
            for batch in _batches(reading, table):
                writing.execute(sa.insert(table), [row._asdict() for row in batch])
                rows += len(batch)
        # After the rows: files are written before a row names them, so none can be missed.
        _copy_files(source, target)
    return rows


def _batches(connection: sa.Connection, table: sa.Table) -> Iterator[Sequence[sa.Row[Any]]]:
    query = sa.select(table).order_by(*table.primary_key).execution_options(yield_per=_ROWS_AT_ONCE)
    return connection.execute(query).partitions()


def _copy_files(source: Database, target: Database) -> None:
    if source.files == target.files or not source.files.exists():
        return
    unfinished = shutil.ignore_patterns(".new-*")
    try:
        shutil.copytree(
            source.files,
            target.files,
            symlinks=True,
            ignore=lambda at, names: unfinished(at, names) if at == str(source.files) else (),
            dirs_exist_ok=True,
        )
    except OSError as error:
        raise HostError(f"Cannot copy the bots' files to {target.files}: {error}") from error
