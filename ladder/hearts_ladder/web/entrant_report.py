"""What only an account's owner, and the host, may see: its uploads, their steps and its logs."""

from __future__ import annotations

from dataclasses import dataclass

from hearts_ladder.hosting import submissions
from hearts_ladder.hosting.accounts import AccountState
from hearts_ladder.hosting.match_logs import MatchLog, read_match_logs
from hearts_ladder.hosting.refusals import NotFoundError, Refusal
from hearts_ladder.hosting.submissions import STEPS, Submission
from hearts_ladder.hosting.upload_report import (
    Progress,
    Standing,
    Step,
    StepState,
    SubmissionState,
    Upload,
)
from hearts_ladder.web.bot_report import find_version, standing_of
from hearts_ladder.web.refusals import refusal_for
from hearts_ladder.web.visits import Visit
from hearts_referee.errors import InputError


@dataclass(frozen=True)
class Entry:
    """An account and its bot. `playing` follows `chosen` within a second, if the runner runs."""

    name: str
    state: AccountState
    is_host: bool
    bot: int | None
    chosen: int | None
    playing: int | None
    restorable: list[int]
    standing: Standing | None
    paused: str | None
    upload_refusal: Refusal | None


def describe_upload(submission: Submission) -> Upload:
    return Upload(
        submission.id,
        submission.filename,
        submission.size,
        submission.created_at,
        submission.state,
        submission.reason,
        submission.version_number,
        submission.has_upload,
    )


def own_uploads(visit: Visit) -> list[Upload]:
    return [*map(describe_upload, submissions.submissions_of(visit.connection, visit.entrant.id))]


def read_progress(visit: Visit, submission_id: int) -> Progress:
    submission = submissions.read_submission(visit.connection, visit.entrant, submission_id)
    version = visit.overview.versions.get(submission.version_id or 0)
    standing = standing_of(visit.overview, version)
    unrated = version and version.active and not version.paused and not standing
    # After the deadline only the final is played, so no first rating will come.
    settled = submission.settled and not (unrated and not visit.overview.final)
    queued = submission.state == SubmissionState.QUEUED
    return Progress(
        **vars(describe_upload(submission)),
        steps=_steps(submission),
        queued_ahead=submissions.queued_ahead(visit.connection, submission) if queued else 0,
        bot=version.bot_id if version else None,
        standing=standing,
        paused=version.paused if version else None,
        settled=settled,
        holdup=None if settled else visit.overview.holdup,
    )


def _steps(submission: Submission) -> list[Step]:
    begun = [step for step in STEPS if step in submission.logs]
    reached: tuple[str | None, StepState] = None, "done"
    match submission.state:
        case SubmissionState.QUEUED:
            reached = STEPS[0], "waiting"
        case SubmissionState.BUILDING:
            reached = "build" if begun else "unpack", "running"
        case SubmissionState.CHECKING:
            reached = "check", "running"
        case SubmissionState.FAILED:
            reached = submission.failed_step or STEPS[0], "failed"
        case SubmissionState.SUPERSEDED:
            reached = next((step for step in STEPS if step not in begun), None), "skipped"
    at = STEPS.index(reached[0]) if reached[0] in STEPS else len(STEPS)
    later: StepState = "skipped" if submission.settled else "waiting"
    return [
        Step(name, "done" if n < at else reached[1] if n == at else later, log)
        for n, name in enumerate(STEPS)
        for log in [submission.logs.get(name, "")]
    ]


def read_entry(visit: Visit) -> Entry:
    account, connection = visit.entrant, visit.connection
    own = visit.overview.bots.get(visit.own_bot or 0, [])
    playing = next((version for version in own if version.active), None)
    refusal = None
    try:
        submissions.check_may_submit(connection, account, visit.now)
    except InputError as error:
        refusal = refusal_for(error)
    return Entry(
        account.name,
        account.state,
        account.is_host,
        visit.own_bot,
        account.chosen_number,
        playing.number if playing else None,
        sorted(submissions.restorable_versions(connection, account.id)),
        standing_of(visit.overview, playing),
        playing.paused if playing else None,
        refusal,
    )


def read_logs(visit: Visit, bot: int, number: int | None) -> list[MatchLog]:
    account, version = visit.entrant, find_version(visit.overview, bot, number)
    if not account.may_read(version.account_id):
        raise NotFoundError("You have no such bot. A bot's logs are for its owner and the host.")
    return read_match_logs(visit.connection, version.id)
