"""`hearts play`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from hearts_cli import options


def play(
    bots: Annotated[list[str] | None, typer.Argument(metavar="BOT", help=options.BOT_HELP)] = None,
    rules: options.RulesName = None,
    seed: options.Seed = None,
    move_time: options.MoveTime = None,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the game to a new .jsonl file.")
    ] = None,
    sandbox: options.Sandbox = False,
    trust: options.Trust = False,
) -> None:
    """Play a game yourself, against three bots.

    They sit on your left, across and on your right, in the order named. `heuristic` fills empty
    seats.
    """
    from contextlib import nullcontext

    from hearts_cli.fault_report import Offender, consent_flags, tell_of_logs, with_fillers
    from hearts_cli.output import tell
    from hearts_cli.play_screen import Screen
    from hearts_referee.boards import secret_from_seed
    from hearts_referee.errors import InputError
    from hearts_referee.local import seat_bots
    from hearts_referee.play import play_person
    from hearts_referee.records import new_record_file
    from hearts_referee.rules_file import read_rules

    if bots and len(bots) > 3:
        raise InputError(f"You play against three bots, and {len(bots)} were named.")
    seed, chosen_rules = options.seed_or_new(seed), read_rules(rules or "standard")
    clock = options.clock(move_time)
    with new_record_file(record) if record else nullcontext() as writer:
        programs = seat_bots(bots or [], tell, sandbox, trust)[:3]
        screen = Screen([program.name for program in programs])
        screen.welcome(chosen_rules)
        played = play_person(
            programs, chosen_rules, secret_from_seed(seed), clock, screen.say, screen.prompt
        )
        if writer and played.outcome:
            writer.add(played.outcome)
    screen.farewell(played.outcome, seed)
    line = played.outcome.record if played.outcome else None
    game = (record, 1) if record and line else line
    arguments, flags = with_fillers(bots or []), consent_flags(sandbox, trust)
    for fault in played.faults:
        Offender(screen.names[fault.seat], arguments[fault.seat - 1], flags).tell_fault(fault, game)
    tell_of_logs(played.logs)
    if played.interrupted:
        raise typer.Exit(1)
