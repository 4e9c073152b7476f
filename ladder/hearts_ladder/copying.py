"""Copies a ladder to another database, of either kind."""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import sqlalchemy as sa

from hearts_ladder.database import Database
from hearts_ladder.entries import active_versions
from hearts_ladder.schema import metadata, uploads
from hearts_referee.errors import HostError, InputError

_ROWS_AT_ONCE = 200  # a row may hold a match's records, of a megabyte or so


def copy_ladder(source: Database, target: Database) -> int:
    """Copies one moment of a ladder, all its rows or none, and returns their number.

    The source may be in use meanwhile. Results are copied even if bots' files have been lost, but
    that is then an error, so that nobody takes the copy for a whole one.
    """
    if target.holds_ladder():
        raise InputError(f"{target.name} holds a ladder already. Copy to a new database.")
    rows, new = 0, [path for path in target.own_paths() if not path.exists()]
    try:
        with source.reading() as reading, target.creating() as writing:
            for table in metadata.sorted_tables:
                for batch in _batches(reading, table):
                    writing.execute(sa.insert(table), [row._asdict() for row in batch])
                    rows += len(batch)
            # After the rows: files are written before a row names them, so none can be missed.
            _copy_files(source, target)
            playing = active_versions(reading)
    except BaseException:
        if not target.holds_ladder():  # it would look like a backup, and keep a full disk full
            target.close()
            for path in new:
                with suppress(OSError):
                    shutil.rmtree(path) if path.is_dir() else path.unlink()
        raise
    if lost := [version.name for version in playing if not (target.files / version.hash).is_dir()]:
        raise HostError(
            f"{target.name} has all the results, but not the files of {', '.join(lost[:5])}"
            f"{' and others' * (len(lost) > 5)}, which are missing from {source.files}."
        )
    return rows


def _batches(connection: sa.Connection, table: sa.Table) -> Iterator[Sequence[sa.Row[Any]]]:
    at_once = 1 if table is uploads else _ROWS_AT_ONCE  # an upload may be 100 MB
    query = sa.select(table).order_by(*table.primary_key).execution_options(yield_per=at_once)
    return connection.execute(query).partitions()


def _copy_files(source: Database, target: Database) -> None:
    if source.files == target.files or not source.files.exists():
        return
    try:
        target.files.mkdir(mode=0o700, parents=True, exist_ok=True)  # other people's source
        for path in sorted(source.files.iterdir()):
            copy = target.files / path.name
            if path.is_file():
                shutil.copyfile(path, copy)
            elif not path.name.startswith(".new-"):
                try:
                    shutil.copytree(path, copy, symlinks=True, dirs_exist_ok=True)
                except OSError:
                    if path.exists():
                        raise
                    shutil.rmtree(copy, ignore_errors=True)  # an old version, just now cleared away
    except OSError as error:
        raise HostError(f"Cannot copy the bots' files to {target.files}: {error}") from error
