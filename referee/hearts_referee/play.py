"""One game between a person and three bots."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from hearts_referee.clock import TimeControl
from hearts_referee.connection import Connection
from hearts_referee.deal import Dealer
from hearts_referee.interview import with_bots
from hearts_referee.log import LogFolder
from hearts_referee.outcome import Failure, Fault, Outcome
from hearts_referee.person import PLACES, LeftTheTableError, Person
from hearts_referee.player import BotPlayer
from hearts_referee.program import Program
from hearts_referee.scoresheet import Scoresheet
from hearts_referee.seating import Seating
from hearts_referee.tables import Tables
from hearts_sdk import Rules


@dataclass(frozen=True)
class PlayedGame:
    """It gives away hidden cards, so none of it exists until the game has ended."""

    outcome: Outcome | None
    """None if the person left."""
    interrupted: bool
    faults: tuple[Fault, ...]
    logs: Path | None
    """The folder of bots' output, if there was any."""


def play_person(
    programs: Sequence[Program],
    rules: Rules,
    secret: bytes,
    control: TimeControl,
    say: Callable[[str], object],
    prompt: Callable[[str], str | None],
) -> PlayedGame:
    """The built bots sit left, across and right."""
    faults: list[Fault] = []
    seated: list[Connection] = []

    class Announcing(Scoresheet):
        def fault(self, slot: int, seat: int, position: str, failure: Failure) -> None:
            super().fault(slot, seat, position, failure)
            faults.append(self._faults[slot][-1])
            # Only the cause, since the message may name cards that the bot still holds.
            say(f"{PLACES[seat].capitalize()} faulted ({failure.cause}). A substitute plays on.")

    def play(connections: Sequence[Connection]) -> Outcome:
        seated.extend(connections)
        tables = Tables(rules, Dealer(secret), seating=0, slots=1)
        sheet = Announcing(tables, [PLACES[0], *(program.name for program in programs)], secret)
        bots = [BotPlayer(connection, control) for connection in connections]
        # On board 0 of seating 0, players sit in the order given.
        turns = Seating(tables, sheet, [Person(rules, say, prompt), *bots], boards=[0]).play()
        (outcome,) = (outcome for ended in turns for outcome in ended)
        for bot in bots:
            bot.finish()
        return outcome

    outcome, interrupted = None, False
    try:
        outcome = with_bots(programs, rules, control, play)
    except (LeftTheTableError, KeyboardInterrupt) as leaving:
        interrupted = isinstance(leaving, KeyboardInterrupt)
    logs = LogFolder([program.name for program in programs])
    for bot, connection in enumerate(seated):
        logs.write(bot, connection.log.contents())
    return PlayedGame(outcome, interrupted, tuple(faults), logs.path)
