"""`hearts ladder run`, `standings`, `export` and `retire`."""

from __future__ import annotations

import shlex
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hearts_cli import ladder_copy, ladder_host, ladder_serve, options

MOST_CYCLES = 10_000

app = typer.Typer(help="Rank bots in a round robin, with ratings.", no_args_is_help=True)


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    EXCEL = "excel"
    MARKDOWN = "markdown"


FormatName = Annotated[
    Format,
    typer.Option(
        "--format", help="How to print the standings. excel is CSV with a byte-order mark."
    ),
]


@app.command()
def run(
    bots: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="BOT",
            help="A sample's name, a .py file, a folder with a bot.toml, or an archive.",
        ),
    ] = None,
    db: options.Db = options.DEFAULT_DB,
    course_export: Annotated[
        Path | None,
        typer.Option(
            "--from", metavar="DIR", help="Also enter every submission in a folder, or a zip of it."
        ),
    ] = None,
    cycles: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=MOST_CYCLES,
            metavar="N",
            help="Cycles that the ladder should have in all. [default: as last time, or 1]",
        ),
    ] = None,
    games: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=options.MOST_GAMES,
            metavar="N",
            help="Games at each table of a cycle. [default: as last time, or 24]",
        ),
    ] = None,
    seed: options.Seed = None,
    rules: options.RulesName = None,
    jobs: options.Jobs = None,
    move_time: options.MoveTime = None,
    sandbox: options.Sandbox = False,
    trust: options.Trust = False,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Play on this scheduler's workers.")
    ] = None,
    style: FormatName = Format.TABLE,
    as_json: options.AsJson = False,
) -> None:
    """Enter bots, play the tables that the ladder lacks, and print the standings.

    In a cycle every pair of bots shares a table. Results are kept as they come, so repeating a
    command resumes it, and a bot added or edited later plays only its own tables. Each decision
    may take 20 ms, unless --move-time says otherwise when the ladder is made.
    """
    from contextlib import closing

    from hearts_cli import ladder_report, output
    from hearts_ladder.database import Database
    from hearts_ladder.executors import open_pool
    from hearts_ladder.round_robin import Request, planned
    from hearts_ladder.runner import Runner
    from hearts_ladder.terms import AskedTerms
    from hearts_referee.errors import HostError
    from hearts_referee.rules_file import read_rules

    terms = AskedTerms(None if rules is None else read_rules(rules), move_time, seed, sandbox)
    request = Request(bots or (), terms, cycles, games, course_export, trust, bool(cluster))
    stopped = None
    with closing(Database(db)) as database:
        with (
            open_pool(jobs, cluster, output.tell) as pool,
            planned(database, request, pool, output.tell) as plan,
        ):
            faults = ladder_report.FirstFaults(plan)
            try:
                output.tell(ladder_report.describe_plan(plan))
                with output.progress_bar(plan.games, show=plan.games > 0) as advance:
                    runner = Runner(database, pool, 1, advance, faults.add)
                    runner.run(plan.jobs(1 if cluster else pool.capacity))
            except KeyboardInterrupt:
                stopped = "Interrupted."
            except HostError as error:
                stopped = str(error)
        faults.tell()
        ladder_report.show(database, style, as_json)
    if stopped:
        place = [] if db == options.DEFAULT_DB else ["--db", database.name]
        place += ["--jobs", str(jobs)] * bool(jobs) + ["--cluster", str(cluster)] * bool(cluster)
        resume = shlex.join(["hearts", "ladder", "run", *place, *["--trust"] * trust])
        output.tell(f"{stopped}\nFinished matches are kept. Resume with: {resume}")
        raise typer.Exit(1)


@app.command()
def standings(
    db: options.Db = options.DEFAULT_DB,
    head_to_head: Annotated[
        bool,
        typer.Option("--head-to-head", help="Show how often each bot placed ahead of each other."),
    ] = False,
    style: FormatName = Format.TABLE,
    as_json: options.AsJson = False,
) -> None:
    """Print the ratings, with 95% intervals."""
    from hearts_cli import ladder_report
    from hearts_ladder.database import open_ladder

    with open_ladder(db) as database:
        ladder_report.show(database, style, as_json, head_to_head)


@app.command()
def export(db: options.Db = options.DEFAULT_DB) -> None:
    """Print the record of every finished game, as JSON Lines."""
    from hearts_cli.output import print_records
    from hearts_ladder.database import open_ladder
    from hearts_ladder.export import records

    with open_ladder(db) as database:
        print_records(records(database))


@app.command()
def retire(
    name: Annotated[str, typer.Argument(metavar="NAME", help="As the standings show it.")],
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Take a bot out of play and out of the standings.

    Its games still count for the others. Naming it in `run` brings it back.
    """
    from hearts_cli import output
    from hearts_ladder import entries
    from hearts_ladder.database import open_ladder

    with open_ladder(db) as database, database.writing() as connection:
        entries.retire(connection, name)
    output.tell(f"{name} is retired.")


for _more in ladder_serve, ladder_host, ladder_copy:
    app.add_typer(_more.app)
