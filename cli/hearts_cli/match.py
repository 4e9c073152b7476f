"""`hearts match`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from hearts_cli import options


def match(
    bots: Annotated[list[str], typer.Argument(metavar="BOT", help=options.BOT_HELP)],
    games: Annotated[
        int, typer.Option(min=1, max=options.MOST_GAMES, metavar="N", help="Games to play.")
    ] = 96,
    seed: options.Seed = None,
    rules: options.RulesName = None,
    jobs: options.Jobs = None,
    move_time: options.MoveTime = None,
    record: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the games to a new .jsonl or .jsonl.gz file."),
    ] = None,
    debug: Annotated[
        bool,
        typer.Option("--debug", help="One game at a time, no clock, and bots' output shown live."),
    ] = False,
    sandbox: options.Sandbox = False,
    trust: options.Trust = False,
    as_json: options.AsJson = False,
) -> None:
    """Play up to four bots against each other.

    Every deal is played four times, once with each bot in each seat. `heuristic` fills empty
    seats. Each decision may take 1 s unless --move-time says otherwise.
    """
    from contextlib import nullcontext
    from dataclasses import replace

    from hearts_cli import match_report, output
    from hearts_cli.fault_report import consent_flags
    from hearts_referee.boards import secret_from_seed
    from hearts_referee.clock import NO_CLOCK
    from hearts_referee.local import play_locally, seat_bots
    from hearts_referee.records import new_record_file
    from hearts_referee.rules_file import read_rules
    from hearts_referee.spec import MatchSpec

    seed = options.seed_or_new(seed)
    chosen_rules = read_rules(rules or "standard")
    clock = options.clock(move_time)
    with new_record_file(record) if record else nullcontext() as writer:
        programs = seat_bots(bots, output.tell, sandbox, trust)
        labels = output.tell_apart([program.name for program in programs])
        spec = MatchSpec(programs, secret_from_seed(seed), games, chosen_rules, clock, bool(record))
        if debug:
            spec = replace(spec, time_control=NO_CLOCK, in_flight=1)
        with output.progress_bar(games, show=not debug) as advance:
            echo = output.LiveOutput(labels) if debug else None
            played = play_locally(spec, jobs, writer, advance, echo)
    flags = consent_flags(sandbox, trust)
    summary = match_report.Summary(spec, seed, bots, labels, played, flags)
    summary.show(as_json)
    if played.interrupted:
        raise typer.Exit(1)
