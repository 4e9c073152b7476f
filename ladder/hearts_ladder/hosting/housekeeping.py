"""Keeps what may be thrown away under its caps. Results and records are never touched."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Collection
from pathlib import Path

import sqlalchemy as sa

from hearts_ladder.database import Database
from hearts_ladder.hosting.settings import MEGABYTE
from hearts_ladder.hosting.submissions import KEPT_UPLOADS
from hearts_ladder.schema import accounts, bots, match_logs, submissions, uploads, versions
from hearts_referee.cache import cache_folder
from hearts_referee.snapshot import is_version


def disk_problem(database: Database, least_free_bytes: int) -> str | None:
    for place in database.files, Path(tempfile.gettempdir()), cache_folder():
        folder = next(path for path in (place, *place.parents) if path.exists())
        if shutil.disk_usage(folder).free < least_free_bytes:
            return f"The host has under {least_free_bytes / MEGABYTE:,.0f} MB of disk free."
    return None


def drop_old_uploads(connection: sa.Connection) -> None:
    """Each account keeps its latest uploads that passed, as many that did not, and its choice."""
    kind = submissions.c.account_id, submissions.c.version_id.is_(None)
    age = sa.func.row_number().over(partition_by=kind, order_by=submissions.c.id.desc())
    kept = sa.select(submissions.c.id, age.label("age")).join(uploads).subquery()
    chosen = (
        sa.select(sa.func.max(submissions.c.id))
        .select_from(submissions.join(versions).join(accounts))
        .where(versions.c.number == accounts.c.chosen_number)
        .group_by(accounts.c.id)
    )
    too_old = sa.select(kept.c.id).where(kept.c.age > KEPT_UPLOADS, kept.c.id.not_in(chosen))
    if old := connection.scalars(too_old).all():
        connection.execute(sa.delete(uploads).where(uploads.c.submission_id.in_(old)))
        connection.execute(sa.update(submissions).where(submissions.c.id.in_(old)).values(logs={}))
        needed = _needed_versions().with_only_columns(versions.c.id)
        connection.execute(sa.delete(match_logs).where(match_logs.c.version_id.not_in(needed)))


def drop_old_snapshots(database: Database, in_play: Collection[int]) -> None:
    """Call it only while no submission is in hand, since one may be about to name a folder."""
    with database.reading() as connection:
        needed = set(connection.scalars(_needed_versions()))
        needed.update(
            connection.scalars(sa.select(versions.c.hash).where(versions.c.id.in_(in_play)))
        )
    for folder in database.files.glob("*"):
        if is_version(folder.name) and folder.name not in needed:
            # Renamed first, so that half a snapshot is never taken for a whole one.
            folder.rename(folder.with_name(f".new-{folder.name}"))
    for leftover in database.files.glob(".new-*"):
        shutil.rmtree(leftover, ignore_errors=True)


def _needed_versions() -> sa.Select[str]:
    has_upload = versions.c.id.in_(sa.select(submissions.c.version_id).join(uploads))
    is_playing = bots.c.active_number == versions.c.number
    needed = bots.c.account_id.is_(None) | is_playing | has_upload
    return sa.select(versions.c.hash).select_from(versions.join(bots)).where(needed)
