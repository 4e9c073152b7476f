"""A worker's part in a submission: unpack, build, check. Plain values in and out, no database."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from hearts_ladder.hosting.upload_report import SubmissionState
from hearts_ladder.reasons import in_brief
from hearts_referee.archive import ArchiveLimits, unpack_bot
from hearts_referee.build import BuildError, build_log, built
from hearts_referee.check import check_bot
from hearts_referee.check_report import CheckReport
from hearts_referee.clock import TimeControl
from hearts_referee.errors import UnusableBotError
from hearts_referee.limits import Limits
from hearts_referee.snapshot import take_snapshot
from hearts_referee.text import printable
from hearts_sdk.settings import Rules

MOST_LOG_CHARACTERS = 64_000  # for each step; the end is kept
_UPLOAD, _FOLDER = "upload", "bot"


@dataclass(frozen=True)
class Application:
    scratch: Path  # holds the upload, and is removed by the runner however the worker ends
    filename: str
    rules: Rules
    clock: TimeControl
    limits: Limits
    archive_limits: ArchiveLimits
    files: Path  # where the snapshot goes if the bot passes

    @property
    def upload(self) -> Path:
        return self.scratch / _UPLOAD


@dataclass(frozen=True)
class Progress:
    state: SubmissionState
    logs: dict[str, str] = field(default_factory=dict)
    failed_step: str | None = None
    reason: str | None = None
    # Known once it has passed.
    name: str = ""
    hash: str = ""
    pace: float = 0.0


def admit(application: Application, report: Callable[[Progress], object]) -> Progress:
    """Whatever is the bot's fault is in the answer. Only this machine's failures are raised."""
    logs: dict[str, str] = {}

    def log(step: str, *parts: str) -> None:
        text = "\n".join(filter(None, parts)).replace(f"{application.scratch}/", "")
        logs[step] = printable(text).strip()[-MOST_LOG_CHARACTERS:]

    def failed(step: str, why: str, *more: str) -> Progress:
        log(step, *more or [why])
        reason = in_brief(why.replace(f"{application.scratch}/", ""))
        return Progress(SubmissionState.FAILED, logs, step, reason)

    folder = application.scratch / _FOLDER
    try:
        unpacked = unpack_bot(
            application.upload, application.filename, folder, application.archive_limits
        )
    except UnusableBotError as error:
        return failed("unpack", str(error))
    files = sum(path.is_file() for path in folder.rglob("*"))
    log("unpack", f"Found {unpacked.name}, in {files:,} files. It runs as: {unpacked.run}")
    report(Progress(SubmissionState.BUILDING, logs))

    try:
        program = built(replace(unpacked, sandbox=application.limits))
    except BuildError as error:
        return failed("build", str(error), error.log, str(error).partition("\n")[0])
    except UnusableBotError as error:
        return failed("build", str(error))
    if unpacked.build:
        log("build", f"$ {unpacked.build}", build_log(program))
    else:
        log("build", "There is nothing to build.")
    report(Progress(SubmissionState.CHECKING, logs))

    checked = check_bot(replace(program, disposable=True), [application.rules], application.clock)
    if problem := checked.problem:
        return failed("check", in_brief(problem.message, problem.output), str(problem))
    log("check", _summary(checked), *checked.warnings)
    return Progress(
        SubmissionState.ACTIVE,
        logs,
        name=unpacked.name,
        hash=take_snapshot(unpacked, application.files),
        pace=checked.seconds_per_decision or 0.0,
    )


def _summary(checked: CheckReport) -> str:
    return (
        f"Passed. It started in {checked.start_seconds or 0:.1f} s, and made "
        f"{checked.decisions:,} legal decisions in {(checked.seconds_per_decision or 0) * 1e3:.2g} "
        f"ms each, of the {checked.time_control.allowance * 1e3:g} ms allowed."
    )
