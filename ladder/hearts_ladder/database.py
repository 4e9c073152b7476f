"""Connections to a ladder's database: transactions, the format check and the coordinator's lock.

All that differs between SQLite and PostgreSQL is here.
"""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError

from hearts_ladder import schema
from hearts_referee.errors import HostError, InputError, require_extra

_PATIENCE = 60  # seconds that a writer waits for another
_SMALLEST_DATABASE = 512  # bytes; SQLite would take a file of one byte for an empty one
# PostgreSQL's advisory locks are named by numbers.
_WRITER_LOCK, _COORDINATOR_LOCK = 0x4845415254530001, 0x4845415254530002
_NOT_PERMITTED = "42501", "25006"
# Without these, either end waits for hours on a peer that has vanished, and the lock with it.
_NOTICE_SILENCE = {
    "connect_timeout": "10",
    "keepalives_idle": "15",
    "keepalives_interval": "5",
    "tcp_user_timeout": "30000",
    "options": "-c tcp_keepalives_idle=15 -c tcp_keepalives_interval=5",
}


class Database:
    """A ladder's database, named by a path or a URL. Nothing is touched until it is used."""

    def __init__(self, place: str | Path, connections: int | None = None) -> None:
        """With `connections`, it keeps that many open once it has them, and opens no more."""
        pool = {"pool_size": connections, "max_overflow": 0} if connections else {}
        url = _url(str(place))
        self.path = Path(url.database or "").resolve() if _is_sqlite(url) else None
        without_password = url.difference_update_query(["password"])._replace(password=None)
        self.name = str(without_password if "://" in str(place) else place)
        self.files = (Path(f"{self.path}.bots") if self.path else _server_files(url)).resolve()
        self._engine = _sqlite_engine(self.path, pool) if self.path else _server_engine(url, pool)
        self._lock: sa.Connection | None = None

    def close(self) -> None:
        self._engine.dispose()

    def own_paths(self) -> list[Path]:
        """All that the ladder keeps on this machine."""
        endings = ("", "-wal", "-shm", ".lock") if self.path else ()
        return [self.files, *(Path(f"{self.path}{ending}") for ending in endings)]

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """A consistent snapshot, which holds up no writer."""
        with self._connected() as connection:
            if self.path:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """One transaction. Writers take turns, so each may read, decide and write."""
        with self._connected() as connection:
            if self.path:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.execute(sa.func.pg_advisory_xact_lock(_WRITER_LOCK))
            yield connection
            revision = schema.ladder.c.revision
            connection.execute(sa.update(schema.ladder).values(revision=revision + 1))
            connection.commit()

    @contextmanager
    def coordinating(self) -> Iterator[None]:
        """Makes this process the only one that plays matches. The lock dies with the process."""
        if self.path:
            # A transaction on an empty file is a lock that works wherever SQLite does.
            try:
                lock = sqlite3.connect(f"{self.path}.lock", timeout=0)
            except sqlite3.OperationalError:
                raise InputError(f"Cannot write in {self.path.parent}.") from None
            with closing(lock):
                try:
                    lock.execute("PRAGMA journal_mode = OFF")
                    lock.execute("BEGIN EXCLUSIVE")
                except sqlite3.OperationalError:
                    raise self._taken() from None
                yield
        else:
            self._lock = self._take_server_lock()
            try:
                yield
            finally:
                self._lock.invalidate()  # ends the session, and the lock with it
                self._lock = None

    def _take_server_lock(self) -> sa.Connection:
        try:
            lock = self._engine.connect().execution_options(isolation_level="AUTOCOMMIT")
            # The server may take a moment to notice that the last holder has died.
            for _ in range(10):
                if lock.scalar(sa.func.pg_try_advisory_lock(_COORDINATOR_LOCK)):
                    return lock
                time.sleep(0.1)
        except OperationalError as error:
            raise self._unusable(error) from error
        lock.invalidate()
        raise self._taken()

    def keep_coordinating(self) -> None:
        """A server's lock goes with a lost connection: takes it again, unless another has."""
        if self._lock is None:
            return
        try:
            if not self._lock.invalidated:
                self._lock.exec_driver_sql("SELECT 1")
                return
        except DBAPIError:
            self._lock.invalidate()
        self._lock = self._take_server_lock()

    def _taken(self) -> InputError:
        return InputError(f"Another process is already playing matches on {self.name}.")

    def _unusable(self, error: DBAPIError) -> HostError:
        why = str(error.orig).partition("\nLINE ")[0].strip().rstrip(".")
        return HostError(f"Cannot use {self.name}: {why}.")

    def holds_ladder(self) -> bool:
        """False if it is missing or empty. An older format is upgraded; all else is refused."""
        if self.path and not self._has_file(self.path):
            return False
        try:
            with self.reading() as connection:
                found = self._format(connection)
        except HostError as error:
            if self.path:
                raise InputError(str(error)) from None
            raise
        if found and found != schema.FORMATS[-1]:
            with self.writing() as connection:
                _migrate(connection)
        return found is not None

    @contextmanager
    def creating(self) -> Iterator[sa.Connection]:
        """Makes the tables, in one transaction with what the caller then writes."""
        if self.path:
            try:
                self.path.touch(mode=0o600)  # it holds the secret behind every deal
            except OSError as error:
                raise InputError(f"Cannot create {self.name}: {error.strerror}.") from None
            with self._connected() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        with self.writing() as connection:
            _migrate(connection)
            yield connection

    def _has_file(self, path: Path) -> bool:
        try:
            size = path.stat().st_size
        except FileNotFoundError:
            if not path.parent.is_dir():
                raise InputError(f"There is no folder {path.parent} for {self.name}.") from None
            return False
        except OSError as error:
            raise InputError(f"Cannot open {self.name}: {error.strerror}.") from None
        if not path.is_file():
            raise InputError(f"{self.name} is not a file; a ladder is one, such as ladder.db.")
        if 0 < size < _SMALLEST_DATABASE:
            raise InputError(f"{self.name} is not a ladder: file is not a database.")
        return size > 0

    def _format(self, connection: sa.Connection) -> str | None:
        tables = sa.inspect(connection).get_table_names()
        if not tables:
            return None
        if schema.FORMAT_TABLE not in tables:
            raise InputError(f"{self.name} is not a ladder: it is another program's database.")
        found = str(connection.scalar(sa.text(f"SELECT version_num FROM {schema.FORMAT_TABLE}")))
        if found not in schema.FORMATS:
            raise InputError(
                f"{self.name} is in format {found!r}, from a newer Hearts Arena; this one reads "
                f"up to {schema.FORMATS[-1]!r}. Upgrade hearts-arena to open it."
            )
        return found

    @contextmanager
    def _connected(self) -> Iterator[sa.Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except OperationalError as error:
            raise self._unusable(error) from error
        except DBAPIError as error:
            code = getattr(error.orig, "sqlite_errorcode", None)
            if code == sqlite3.SQLITE_NOTADB:
                raise InputError(f"{self.name} is not a ladder: {error.orig}.") from None
            if code == sqlite3.SQLITE_CORRUPT:
                raise InputError(f"{self.name} is damaged: {error.orig}.") from None
            # A role without the right, a standby, or a URL's option that the driver lacks.
            state = getattr(error.orig, "sqlstate", None)
            if state in _NOT_PERMITTED or not (self.path or error.statement):
                raise InputError(str(self._unusable(error))) from None
            raise


@contextmanager
def open_ladder(place: str | Path) -> Iterator[Database]:
    """The database of a ladder that must already exist."""
    with closing(Database(place)) as database:
        if not database.holds_ladder():
            raise missing_ladder(database)
        yield database


def missing_ladder(database: Database) -> InputError:
    return InputError(
        f"There is no ladder at {database.name}. Name another with --db, or start one with "
        "`hearts ladder run BOT...`."
    )


def next_id(connection: sa.Connection, table: sa.Table) -> int:
    """The first free number in a table. Call it while writing."""
    return int(connection.scalar(sa.select(sa.func.max(table.c.id))) or 0) + 1


def _migrate(connection: sa.Connection) -> None:
    from hearts_ladder.migrations import migrate  # Alembic is slow to import, and rarely needed

    migrate(connection)


def _url(place: str) -> sa.URL:
    if "://" not in place:
        return sa.URL.create("sqlite", database=str(Path(place).expanduser()))
    try:
        url = sa.make_url(place.replace("postgres://", "postgresql://", 1))
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("sqlite", "postgresql") or not url.database:
        # The text is not repeated, as it may hold a password.
        raise InputError("A ladder is a file's path, or a URL such as postgresql://host/name.")
    return url


def _is_sqlite(url: sa.URL) -> bool:
    return url.get_backend_name() == "sqlite"


def _sqlite_engine(path: Path, pool: dict[str, int]) -> sa.Engine:
    # With no isolation level the driver leaves BEGIN to us, so that reads and migrations are
    # transactions too.
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=str(path)),
        connect_args={"isolation_level": None, "timeout": _PATIENCE},
        hide_parameters=True,
        **pool,
    )

    @sa.event.listens_for(engine, "connect")
    def check_references(connection: sqlite3.Connection, _: Any) -> None:
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = FULL")  # a result must survive a power cut

    return engine


def _server_files(url: sa.URL) -> Path:
    """A server's database has no "beside", so its URL may say where bots' files go."""
    if given := url.normalized_query.get("files"):
        return Path(given[0]).expanduser()
    from platformdirs import user_data_path

    return user_data_path("hearts-arena") / f"{quote(url.database or '', safe='')}.bots"


def _server_engine(url: sa.URL, pool: dict[str, int]) -> sa.Engine:
    require_extra("postgres", "psycopg", "PostgreSQL")
    url = url.difference_update_query(["files"]).set(drivername="postgresql+psycopg")
    return sa.create_engine(
        url.set(query=_NOTICE_SILENCE | dict(url.query)),
        pool_pre_ping=True,
        hide_parameters=True,  # an error would otherwise show the ladder's secret
        **pool,
    )
