"""`hearts check`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from hearts_cli import options

if TYPE_CHECKING:
    from hearts_referee.check_report import CheckReport


def check(
    bot: Annotated[str, typer.Argument(metavar="BOT", help=options.BOT_HELP)],
    rules: Annotated[
        str | None,
        typer.Option(metavar="R", help="One preset, or a TOML file. [default: every preset]"),
    ] = None,
    move_time: options.MoveTime = None,
    sandbox: options.Sandbox = False,
    trust: options.Trust = False,
    as_json: options.AsJson = False,
) -> None:
    """Check that a bot builds, starts, plays legally and keeps pace.

    It plays ordinary games and rare deals on a ladder's clock: 20 ms a decision, unless
    --move-time says otherwise. The exit code is 1 if the bot fails.
    """
    from dataclasses import asdict, replace

    from hearts_cli import output
    from hearts_referee.check import check_bot
    from hearts_referee.clock import LADDER_CLOCK
    from hearts_referee.program import find_bot
    from hearts_referee.rules_file import read_rules
    from hearts_referee.text import printable
    from hearts_sdk import PRESETS

    variants = [read_rules(rules)] if rules else PRESETS.values()
    clock = replace(LADDER_CLOCK, allowance=move_time or LADDER_CLOCK.allowance)
    program = find_bot(bot, sandbox=sandbox, trust=trust)
    report = check_bot(program, variants, clock, output.tell)
    if as_json:
        output.print_json({"passed": report.passed} | asdict(report))
    else:
        print(printable(_as_text(report)))
    if not report.passed:
        raise typer.Exit(1)


def _as_text(report: CheckReport) -> str:
    from hearts_cli.output import format_seconds

    clock, rows = report.time_control, []
    if report.start_seconds is not None:
        rows.append(("start-up", f"{format_seconds(report.start_seconds)}, of {clock.start:g} s"))
    if report.passed:
        pace = format_seconds(report.seconds_per_decision or 0.0)
        rows.append(("pace", f"{pace} a decision, of {format_seconds(clock.allowance)}"))
        rows.append(("legality", f"{report.decisions:,} decisions, all legal"))
        rows.append(("rules", ", ".join(report.rules)))
        rows.append(("calls", f"from 1 to {report.largest_call:,} views at a time"))
        rare = [f"{count:,} {kind}" for kind, count in report.rare_positions.items() if count]
        rows += [("" if index else "rare", text) for index, text in enumerate(rare)]
    table = "\n".join(f"{label:10}{text}" for label, text in rows)
    verdict = f"{report.name} {'passes' if report.passed else 'fails'} the check."
    return "\n\n".join(filter(None, [table, *report.warnings, str(report.problem or ""), verdict]))
