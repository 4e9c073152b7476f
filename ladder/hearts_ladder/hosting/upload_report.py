"""How far an upload has got, as the site says it and `hearts submit` reads it.

Plain values, so that a worker needs no database for them and an entrant no web server.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

StepState = Literal["waiting", "running", "done", "failed", "skipped"]


class SubmissionState(StrEnum):
    QUEUED = "queued"
    BUILDING = "building"
    CHECKING = "checking"
    ACTIVE = "active"  # it passed and became a version, which a later one may since have replaced
    FAILED = "failed"
    SUPERSEDED = "superseded"  # its owner asked for something else before it was through


@dataclass(frozen=True)
class Standing:
    """A rating with its 95% interval, and its place among the `field`."""

    rank: int
    rating: float
    low: float
    high: float
    games: int
    provisional: bool
    field: int


@dataclass(frozen=True)
class Step:
    name: str
    state: StepState
    log: str


@dataclass(frozen=True)
class Upload:
    """`active` means that it passed and became `version`. `reason` says why one failed."""

    id: int
    filename: str
    size: int
    created_at: float
    state: SubmissionState
    reason: str | None
    version: int | None
    has_source: bool


@dataclass(frozen=True)
class Progress(Upload):
    """`settled` is true once there is nothing to wait for. `holdup` says why waiting is no use."""

    steps: list[Step]
    queued_ahead: int
    bot: int | None
    standing: Standing | None
    paused: str | None
    settled: bool
    holdup: str | None
