"""What `check` found. Plain values, to pass between processes."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass, field

from hearts_referee.clock import TimeControl


@dataclass(frozen=True)
class Problem:
    """Why a bot did not pass. Its texts come partly from the bot, so show them as text."""

    kind: str
    """`build`, `slow`, `batch`, or the cause of a fault: see `outcome.Cause`."""
    message: str
    """Whole sentences that name the bot."""
    position: str = ""
    """The decision that failed, in words."""
    view: str = ""
    """The same decision, as a call to `View.from_text`."""
    output: str = ""
    """The bot's traceback, or the end of its log."""

    def __str__(self) -> str:
        lines = [self.message, textwrap.indent(self.position, "  ")]
        if self.output:
            lines += ["  Its last output:", textwrap.indent(self.output, "    ")]
        if self.view:
            lines += ["  The position, for a Python test:", textwrap.indent(self.view, "    ")]
        return "\n".join(filter(None, lines))


@dataclass(frozen=True)
class CheckReport:
    """A check stops at the first problem, so the figures cover what came before it."""

    name: str
    time_control: TimeControl
    problem: Problem | None = None
    warnings: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    """Those that the bot was asked under, in words."""
    start_seconds: float | None = None
    """The slowest start."""
    decisions: int = 0
    seconds_per_decision: float | None = None
    largest_call: int = 0
    """In views."""
    rare_positions: dict[str, int] = field(default_factory=dict)
    """How often each kind was asked."""

    @property
    def passed(self) -> bool:
        return self.problem is None
