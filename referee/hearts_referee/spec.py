"""What a match is to play, and what comes back. Plain values, to pass between processes."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from hearts_referee.clock import LOCAL_CLOCK, TimeControl
from hearts_referee.outcome import Outcome
from hearts_referee.program import Program
from hearts_sdk.settings import STANDARD, Rules

# Also the most boards that one process of a bot plays. Larger batches gain little, and this keeps
# the referee's memory the same however long the match.
MOST_IN_FLIGHT = 2048


@dataclass(frozen=True)
class MatchSpec:
    programs: tuple[Program, ...]
    """Four, already built."""
    secret: bytes = field(repr=False)
    games: int
    rules: Rules = STANDARD
    time_control: TimeControl = LOCAL_CLOCK
    record: bool = False
    """Whether each outcome carries its record. One with a fault always does."""
    first_board: int = 0
    in_flight: int = MOST_IN_FLIGHT
    """The most games played side by side."""
    hold: Path | None = None
    """While this file exists the table waits between turns, when nobody's clock is running."""


@dataclass(frozen=True)
class Stint:
    """Some boards in one seating: all that one process of each bot ever sees."""

    seating: int
    boards: range
    must_start: bool = False
    """Whether a bot that does not start is the user's error, and not a fault."""


@dataclass(frozen=True)
class Report:
    """What has happened since the last report. Sequences of four are by bot."""

    outcomes: tuple[Outcome, ...]
    progress: float
    """Games' worth played, counting parts of games."""
    decisions: tuple[int, ...]
    seconds: tuple[float, ...]
    """Spent in calls to the bot."""
    output: tuple[bytes, ...]
