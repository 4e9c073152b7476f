"""An entrant's requests: upload, withdraw, go back. Here they are only written down.

Nothing in an upload is unpacked or run until the runner takes it up: see `admission`.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import sqlalchemy as sa

from hearts_ladder.database import next_id
from hearts_ladder.entries import read_versions
from hearts_ladder.hosting.accounts import Account, AccountState, choose, read_accounts
from hearts_ladder.hosting.notices import read_status
from hearts_ladder.hosting.refusals import (
    ClosedError,
    NotAllowedError,
    NotFoundError,
    TooLargeError,
    TooOftenError,
    UnavailableError,
)
from hearts_ladder.hosting.settings import MEGABYTE, Settings, read_settings
from hearts_ladder.hosting.upload_report import SubmissionState
from hearts_ladder.schema import accounts, bots, submissions, uploads, versions
from hearts_referee.errors import InputError
from hearts_referee.text import one_line

KEPT_UPLOADS = 10  # an account's latest that passed, and as many that did not
_HOUR = 3600


UNSETTLED = SubmissionState.QUEUED, SubmissionState.BUILDING, SubmissionState.CHECKING
STEPS = "unpack", "build", "check"


@dataclass(frozen=True)
class Submission:
    """All of it is private to its owner and the host."""

    id: int
    account_id: int
    filename: str
    size: int
    state: SubmissionState
    failed_step: str | None
    reason: str | None
    """One line. The failed step's log has the rest."""
    version_id: int | None
    created_at: float
    logs: dict[str, str]
    """By step, for those that have run."""
    version_number: int | None
    has_upload: bool

    @property
    def settled(self) -> bool:
        return self.state not in UNSETTLED


def read_submissions(
    connection: sa.Connection, *conditions: sa.ColumnElement[bool], limit: int | None = None
) -> list[Submission]:
    """Newest first."""
    query = sa.select(
        submissions,
        versions.c.number.label("version_number"),
        uploads.c.submission_id.is_not(None).label("has_upload"),
    ).select_from(submissions.outerjoin(versions).outerjoin(uploads))
    rows = connection.execute(
        query.where(*conditions).order_by(submissions.c.id.desc()).limit(limit)
    )
    return [Submission(**{**row._asdict(), "state": SubmissionState(row.state)}) for row in rows]


def submissions_of(connection: sa.Connection, account_id: int, limit: int = 50) -> list[Submission]:
    return read_submissions(connection, submissions.c.account_id == account_id, limit=limit)


def unsettled(connection: sa.Connection) -> list[Submission]:
    """Oldest first."""
    return read_submissions(connection, submissions.c.state.in_(UNSETTLED))[::-1]


def read_submission(connection: sa.Connection, reader: Account, submission_id: int) -> Submission:
    """Another's submission is refused just as a missing one is."""
    if 0 < submission_id < next_id(connection, submissions):
        for submission in read_submissions(connection, submissions.c.id == submission_id):
            if reader.may_read(submission.account_id):
                return submission
    raise NotFoundError("You have no such submission.")


def read_upload(connection: sa.Connection, submission: Submission) -> bytes:
    content = connection.scalar(sa.select(uploads.c.content).filter_by(submission_id=submission.id))
    if content is None:
        raise NotFoundError(f"That upload is gone: only your latest {KEPT_UPLOADS} are kept.")
    return bytes(content)


def queued_ahead(connection: sa.Connection, submission: Submission) -> int:
    ahead = submissions.c.state == SubmissionState.QUEUED, submissions.c.id < submission.id
    return connection.execute(sa.select(sa.func.count()).where(*ahead)).scalar_one()


def check_may_submit(
    connection: sa.Connection, account: Account, now: float, size: int = 0
) -> None:
    """Raises the refusal that `submit` would, so that it can be sent before the upload is read."""
    settings = _check_may_choose(connection, account, now)
    if problem := read_status(connection).upload_problem:
        raise UnavailableError(f"This ladder cannot take uploads now. {problem}")
    if size > settings.upload_bytes:
        raise TooLargeError(
            f"The upload is over this ladder's limit of {settings.upload_bytes / MEGABYTE:g} MB."
        )
    times = sa.select(submissions.c.created_at).filter_by(account_id=account.id)
    times = times.order_by(submissions.c.id.desc()).offset(settings.uploads_an_hour - 1).limit(1)
    if (oldest := connection.scalar(times)) is not None and (wait := oldest + _HOUR - now) > 0:
        raise TooOftenError(
            f"This ladder takes {settings.uploads_an_hour} uploads an hour from each account. "
            f"Try again in {math.ceil(wait / 60)} min.",
            math.ceil(wait),
        )


def submit(
    connection: sa.Connection, account: Account, content: bytes, filename: str, now: float
) -> Submission:
    """Queues an archive or a `.py` file, in place of any of this account's that is not through."""
    check_may_submit(connection, account, now, len(content))
    if not content:
        raise InputError("The upload is empty.")
    supersede(connection, account.id)
    submission_id = next_id(connection, submissions)
    name = filename.replace("\\", "/").rpartition("/")[2]
    connection.execute(
        sa.insert(submissions).values(
            id=submission_id,
            account_id=account.id,
            filename=one_line(name).encode()[-200:].decode(errors="ignore").strip(". ") or "bot",
            size=len(content),
            state=SubmissionState.QUEUED,
            created_at=now,
            logs={},
        )
    )
    connection.execute(sa.insert(uploads).values(submission_id=submission_id, content=content))
    return read_submission(connection, account, submission_id)


def withdraw(connection: sa.Connection, account: Account, now: float) -> None:
    """Takes the account's bot out of play and out of the standings."""
    _check_may_choose(connection, account, now)
    supersede(connection, account.id)
    choose(connection, account, None, now)


def go_back(connection: sa.Connection, account: Account, number: int, now: float) -> None:
    """Makes one of its versions the one that plays, with the results it had. This ends a pause."""
    _check_may_choose(connection, account, now)
    if number not in restorable_versions(connection, account.id):
        raise NotFoundError(
            f"You have no version {number} to go back to. Only those among your latest "
            f"{KEPT_UPLOADS} uploads are kept; submit its files again to bring an older one back."
        )
    supersede(connection, account.id)
    choose(connection, account, number, now)


def restorable_versions(connection: sa.Connection, account_id: int) -> set[int]:
    """The numbers of the versions whose files are still kept."""
    kept = sa.select(submissions.c.version_id).join(uploads)
    kept = kept.where(submissions.c.account_id == account_id)
    own = read_versions(connection, bots.c.account_id == account_id, versions.c.id.in_(kept))
    return {version.number for version in own}


def supersede(connection: sa.Connection, account_id: int) -> None:
    own = sa.update(submissions).filter_by(account_id=account_id)
    connection.execute(
        own.where(submissions.c.state.in_(UNSETTLED)).values(state=SubmissionState.SUPERSEDED)
    )


def _check_may_choose(connection: sa.Connection, account: Account, now: float) -> Settings:
    (account,) = read_accounts(connection, accounts.c.id == account.id)  # as it is now
    if account.state == AccountState.WAITING:
        raise NotAllowedError("The host has not approved your account yet.")
    if account.state == AccountState.DISABLED:
        raise NotAllowedError("The host has disabled your account.")
    settings = read_settings(connection)
    if settings.is_closed(now):
        raise ClosedError("The deadline has passed, so entries can no longer change.")
    return settings
