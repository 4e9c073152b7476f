"""Options that several commands share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from hearts_referee.clock import TimeControl

DEFAULT_DB = "ladder.db"
MOST_GAMES = 10**9
MOST_JOBS = 256


def _positive(seconds: float | None) -> float | None:
    if seconds is not None and not 0 < seconds <= 3600:
        raise typer.BadParameter("it must be above 0 and at most 3600 seconds.")
    return seconds


BOT_HELP = "A sample's name, a .py file, a folder with a bot.toml, an archive, or host:port."

Seed = Annotated[
    str | None,
    typer.Option(metavar="S", help="Any text. The same seed gives the same deals. [default: new]"),
]
RulesName = Annotated[
    str | None,
    typer.Option(
        "--rules",
        metavar="R",
        help="standard, hjerter, hartenjagen, or a TOML file. [default: standard]",
    ),
]
Jobs = Annotated[
    int | None,
    typer.Option(
        min=1,
        max=MOST_JOBS,
        metavar="J",
        help="Tables to run at once. [default: what the cores and memory hold]",
    ),
]
MoveTime = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", callback=_positive, help="The allowance for each decision."),
]
Sandbox = Annotated[
    bool, typer.Option("--sandbox", help="Build and run the bots as a hosted ladder does.")
]
Trust = Annotated[
    bool,
    typer.Option("--trust", help="Run other people's code with no sandbox: it can do all you can."),
]
Db = Annotated[str, typer.Option("--db", metavar="PATH_OR_URL", help="The ladder's database.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


def clock(move_time: float | None) -> TimeControl:
    """For play on one's own machine."""
    from dataclasses import replace

    from hearts_referee.clock import LOCAL_CLOCK

    return replace(LOCAL_CLOCK, allowance=move_time or LOCAL_CLOCK.allowance)


def seed_or_new(seed: str | None) -> str:
    import secrets

    # Long enough that a bot cannot search for it, and then work out the hidden cards.
    return secrets.token_hex(8) if seed is None else seed
