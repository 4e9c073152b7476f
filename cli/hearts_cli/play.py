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
    from dataclasses import replace

    from hearts_cli.output import tell
    from hearts_cli.play_screen import Screen
    from hearts_referee.boards import secret_from_seed
    from hearts_referee.clock import LOCAL_CLOCK
    from hearts_referee.errors import InputError
    from hearts_referee.local import seat_bots
    from hearts_referee.person import LeftTheTableError
    from hearts_referee.play import play_person
    from hearts_referee.records import new_record_file
    from hearts_referee.rules_file import read_rules

    if bots and len(bots) > 3:
        raise InputError(f"You play against three bots, and {len(bots)} were named.")
    seed, chosen_rules = options.seed_or_new(seed), read_rules(rules or "standard")
    clock = replace(LOCAL_CLOCK, allowance=move_time or LOCAL_CLOCK.allowance)
    with new_record_file(record) if record else nullcontext() as writer:
        programs = seat_bots(bots or [], tell, sandbox, trust)[:3]
        screen = Screen([program.name for program in programs])
        screen.welcome(chosen_rules)
        try:
            outcome = play_person(
                programs, chosen_rules, secret_from_seed(seed), clock, screen.say, screen.prompt
            )
        except (LeftTheTableError, KeyboardInterrupt) as leaving:
            screen.farewell(None, seed)
            raise typer.Exit(1 if isinstance(leaving, KeyboardInterrupt) else 0) from None
        if writer:
            writer.add(outcome)
    screen.farewell(outcome, seed)
