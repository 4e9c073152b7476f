"""Takes queued submissions through `admission`, in workers that no match can occupy."""

from __future__ import annotations

import tempfile
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from queue import SimpleQueue

import sqlalchemy as sa

from hearts_ladder.database import Database
from hearts_ladder.hosting.accounts import choose, read_accounts
from hearts_ladder.hosting.admission import Application, Progress, admit
from hearts_ladder.hosting.field import add_upload, follow_choices
from hearts_ladder.hosting.settings import Settings
from hearts_ladder.hosting.submissions import (
    UNSETTLED,
    Submission,
    read_upload,
)
from hearts_ladder.hosting.upload_report import SubmissionState
from hearts_ladder.schema import accounts, submissions
from hearts_ladder.terms import Terms
from hearts_referee.limits import Limits
from hearts_referee.workers import WorkerPool

ATTEMPTS = 3
_URGENT_SECONDS = 20.0  # no table waits for the rest of a long build
_IDLE_WORKERS = 2
_DEADLINE = 3600.0  # for a worker that is stuck; builds and checks have far shorter limits


@dataclass
class _InHand:
    submission: Submission
    worker: WorkerPool  # one to itself, so that it can be ended alone
    scratch: tempfile.TemporaryDirectory[str]
    verdict: Future[Progress]
    news: SimpleQueue[Progress]
    began: float


@dataclass
class Intake:
    database: Database
    terms: Terms
    room: int
    admitted: Callable[[int, float], object]  # with the version, and its seconds a decision
    tell: Callable[[str], object]
    _in_hand: dict[int, _InHand] = field(default_factory=dict, init=False)
    _idle: list[WorkerPool] = field(default_factory=list, init=False)
    _failures: Counter[int] = field(default_factory=Counter, init=False)

    @property
    def in_hand(self) -> int:
        return len(self._in_hand)

    def is_urgent(self, now: float) -> bool:
        return any(now - each.began < _URGENT_SECONDS for each in self._in_hand.values())

    def warm_up(self) -> None:
        """Starts a worker ahead of the first upload."""
        self._idle.append(WorkerPool(1))
        self._idle[-1].submit(exec, f"import {admit.__module__}")

    def close(self) -> None:
        for each in list(self._in_hand.values()):
            self._drop(each)
        for worker in self._idle:
            worker.shutdown(cancel_futures=True)

    def follow_up(self, now: float) -> None:
        """Writes down what the workers have found."""
        for each in list(self._in_hand.values()):
            while not each.news.empty():
                self._write(each.submission, each.news.get(), now)
            if each.verdict.done() and each.news.empty():
                self._conclude(each, now)

    def take_up(
        self, waiting: list[Submission], settings: Settings, limits: Limits, now: float
    ) -> None:
        """`waiting` is all that are unsettled, oldest first. Any other in hand is given up."""
        wanted = {submission.id for submission in waiting}
        for each in [each for key, each in self._in_hand.items() if key not in wanted]:
            self._drop(each)
        for submission in waiting:
            if len(self._in_hand) >= self.room:
                return
            if submission.id not in self._in_hand:
                self._begin(submission, settings, limits, now)

    def turn_away(self, waiting: list[Submission], why: str, now: float) -> None:
        for submission in waiting:
            self._write(submission, _host_failure(submission, why), now)

    def _begin(
        self, submission: Submission, settings: Settings, limits: Limits, now: float
    ) -> None:
        scratch = tempfile.TemporaryDirectory(prefix="hearts-", ignore_cleanup_errors=True)
        application = Application(
            Path(scratch.name).resolve(),
            submission.filename,
            self.terms.rules,
            self.terms.clock,
            limits,
            settings.archive_limits,
            self.database.files,
        )
        with self.database.reading() as connection:
            application.upload.write_bytes(read_upload(connection, submission))
        worker = self._idle.pop() if self._idle else WorkerPool(1)
        news: SimpleQueue[Progress] = SimpleQueue()
        verdict = worker.stream(partial(admit, application), news.put, _DEADLINE)
        self._in_hand[submission.id] = _InHand(submission, worker, scratch, verdict, news, now)

    def _conclude(self, each: _InHand, now: float) -> None:
        submission = each.submission
        if error := each.verdict.exception():
            self.tell(f"Submission {submission.id} met a failure of this machine: {error!r}")
            self._failures[submission.id] += 1
            if self._failures[submission.id] >= ATTEMPTS:
                why = "The host failed each time that it tried this upload, and has the details."
                self._write(submission, _host_failure(submission, why), now)
                del self._failures[submission.id]
        else:
            self._write(submission, each.verdict.result(), now)
        self._drop(each)

    def _drop(self, each: _InHand) -> None:
        if each.verdict.done() and len(self._idle) < _IDLE_WORKERS:
            self._idle.append(each.worker)
        else:
            each.worker.shutdown(cancel_futures=True)
        each.scratch.cleanup()
        del self._in_hand[each.submission.id]

    def _write(self, submission: Submission, progress: Progress, now: float) -> None:
        with self.database.writing() as connection:
            version_id = record_progress(connection, submission, progress, now)
        if version_id:
            self.admitted(version_id, progress.pace)
            self.tell(f"Submission {submission.id}, {progress.name}, is in play.")
        elif progress.reason:
            self.tell(f"Submission {submission.id} failed: {progress.reason}")


def _host_failure(submission: Submission, why: str) -> Progress:
    return Progress(SubmissionState.FAILED, {**submission.logs, "build": why}, "build", why)


def record_progress(
    connection: sa.Connection, submission: Submission, progress: Progress, now: float
) -> int | None:
    """Returns the version, if this put one in play. A superseded submission stays as it is."""
    this = sa.update(submissions).filter_by(id=submission.id)
    changed = connection.execute(
        this.where(submissions.c.state.in_(UNSETTLED)).values(
            state=progress.state,
            logs=progress.logs,
            failed_step=progress.failed_step,
            reason=progress.reason,
        )
    )
    if not changed.rowcount or progress.state != SubmissionState.ACTIVE:
        return None
    version = add_upload(connection, submission.account_id, progress.name, progress.hash, now)
    connection.execute(this.values(version_id=version.id))
    (account,) = read_accounts(connection, accounts.c.id == submission.account_id)
    choose(connection, account, version.number, now)
    follow_choices(connection, now)
    return version.id
