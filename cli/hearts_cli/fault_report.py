"""What `match`, `compare`, `play` and `ladder run` say about a bot that faults or is slow."""

from __future__ import annotations

import shlex
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hearts_cli.output import count, format_seconds, tell
from hearts_referee.clock import LADDER_CLOCK
from hearts_referee.outcome import Cause, Fault, name_moment
from hearts_referee.program import FILLER
from hearts_referee.records import set_aside
from hearts_referee.tally import BotTally


@dataclass(frozen=True)
class Offender:
    label: str
    argument: str
    """The bot, as a command takes it."""
    flags: Sequence[str] = ()
    """What any command needs to run it."""

    def tell_faults(self, bot: BotTally, record: Path | None = None) -> None:
        """Its first of each kind. `record` is a file that holds every game of the match."""
        for cause, (game, fault) in bot.first_faults.items():
            assert game.record
            source = (record, game.index + 1) if record else game.record
            board = f"board {game.board}, seating {game.seating}, "
            self.tell_fault(fault, source, board, bot.faults[cause])

    def tell_fault(
        self, fault: Fault, game: tuple[Path, int] | str | None, board: str = "", times: int = 1
    ) -> None:
        """`game` is a file and a line of it, or the record itself, or None if it has no record."""
        failure = fault.failure
        lines = [
            f"\n{self.label} {failure.message}.",
            f"  {board}{name_moment(fault.hand, fault.trick)}: {fault.position}",
        ]
        if times > 1:
            lines.append(f"  This is the first of {count(times, f'{failure.cause} fault')}.")
        if failure.output:
            lines += ["  Its last output:", textwrap.indent(failure.output, "    ")]
        if game and failure.cause != Cause.START:
            file, line = (set_aside(game), 1) if isinstance(game, str) else game
            where = f"--game {line} --hand {fault.hand} --trick {fault.trick} --seat {fault.seat}"
            command = ["hearts", "ask", self.argument, str(file), *where.split(), *self.flags]
            lines.append(f"  Ask it again with: {shlex.join(command)}")
        tell("\n".join(lines))


def consent_flags(sandbox: bool, trust: bool) -> list[str]:
    return ["--sandbox"] * sandbox + ["--trust"] * trust


def with_fillers(named: Sequence[str]) -> list[str]:
    """Bots as a command takes them, with enough after them to fill any table."""
    return [*named, *[FILLER] * 3]


def tell_of_logs(folder: Path | None) -> None:
    if folder:
        tell(f"\nThe bots' output is in {folder}")


def tell_if_slow(label: str, bot: BotTally) -> None:
    if bot.seconds_per_decision > LADDER_CLOCK.allowance:
        tell(
            f"\n{label} takes {format_seconds(bot.seconds_per_decision)} a decision: too "
            f"slow for a ladder, which allows {format_seconds(LADDER_CLOCK.allowance)}."
        )
