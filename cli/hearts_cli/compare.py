"""`hearts compare`."""

from __future__ import annotations

import sys
from itertools import takewhile
from pathlib import Path
from typing import Annotated

import typer

from hearts_cli import options
from hearts_referee.errors import InputError


def compare(
    new: Annotated[str, typer.Argument(metavar="NEW", help=options.BOT_HELP)],
    old: Annotated[str, typer.Argument(metavar="OLD", help="The bot to beat.")],
    # An option takes one value, so the other bots after --against arrive here.
    more: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="--against BOT")] = None,
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="BOT...", help="Up to three opponents. `heuristic` fills the rest."),
    ] = None,
    games: Annotated[
        int,
        typer.Option(
            min=8, max=options.MOST_GAMES, metavar="N", help="Give up after this many in all."
        ),
    ] = 20_000,
    seed: options.Seed = None,
    rules: options.RulesName = None,
    jobs: options.Jobs = None,
    move_time: options.MoveTime = None,
    record: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="A new file for the games that differ most. [default: a temporary one]",
        ),
    ] = None,
    sandbox: options.Sandbox = False,
    trust: options.Trust = False,
    as_json: options.AsJson = False,
) -> None:
    """Find out whether NEW is better than OLD.

    Each plays the same seats on the same deals against the same opponents, in ever longer rounds,
    until NEW is shown to be better, worse, or equal within 0.1 points a hand.
    """
    from contextlib import ExitStack

    from hearts_cli import compare_report, output
    from hearts_cli.fault_report import consent_flags
    from hearts_referee.boards import secret_from_seed
    from hearts_referee.compare import compare_bots, temporary_record, write_differences
    from hearts_referee.local import seat_bots
    from hearts_referee.records import new_record_file
    from hearts_referee.rules_file import read_rules
    from hearts_referee.spec import MatchSpec

    field = _field(new, old, against or [], more or [])
    seed = options.seed_or_new(seed)
    chosen_rules = read_rules(rules or "standard")
    clock = options.clock(move_time)
    with ExitStack() as files:
        writer = record and files.enter_context(new_record_file(record))
        tables = [seat_bots([bot, *field], output.tell, sandbox, trust) for bot in (new, old)]
        spec = MatchSpec(tables[0], secret_from_seed(seed), games, chosen_rules, clock)
        latest, interrupted = None, False
        try:
            for latest in compare_bots(spec, tables[1][0], jobs, output.progress_bar):
                output.tell(compare_report.progress_line(latest))
        except KeyboardInterrupt:
            interrupted = True
        if latest is None:
            output.tell("Interrupted before the first round was over.")
            raise typer.Exit(1)
        if latest.differences:
            record = record or temporary_record()
            write_differences(latest, writer or files.enter_context(new_record_file(record)))
        elif record:
            output.tell(f"No deal scored differently, so {record} was not written.")
            record = None
    named, flags = [new, old, *field], consent_flags(sandbox, trust)
    compare_report.Summary(spec, seed, latest, record, interrupted, named, flags).show(as_json)
    if interrupted:
        raise typer.Exit(1)


def _field(new: str, old: str, against: list[str], more: list[str]) -> list[str]:
    usage = "Write: hearts compare NEW OLD --against BOT BOT BOT"
    first = list(takewhile(lambda word: not word.startswith("--against"), sys.argv[2:]))
    if more and not against:
        raise InputError(f"`compare` takes two bots, and {2 + len(more)} were named. {usage}")
    if more and (new not in first or first.count(old) <= (new == old)):
        raise InputError(f"Name NEW and OLD before the opponents. {usage}")
    if len(against + more) > 3:
        raise InputError(f"A table has three opponents, and {len(against + more)} were named.")
    return against + more
