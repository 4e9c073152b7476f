"""How far a submission has got. Apart from `submissions`, so that a worker needs no database."""

from enum import StrEnum


class SubmissionState(StrEnum):
    QUEUED = "queued"
    BUILDING = "building"
    CHECKING = "checking"
    ACTIVE = "active"  # it passed and became a version, which a later one may since have replaced
    FAILED = "failed"
    SUPERSEDED = "superseded"  # its owner asked for something else before it was through
