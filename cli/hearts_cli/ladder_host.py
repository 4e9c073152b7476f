"""The host's commands for the ladder itself: settings, voiding, backups and the final."""

from __future__ import annotations

import time
from typing import Annotated, Any

import typer

from hearts_cli import ladder_accounts, options, output
from hearts_cli.ladder_accounts import changing

app = typer.Typer()
app.add_typer(ladder_accounts.app)

_MEBIBYTE = 1 << 20
_LONGEST_TITLE = 80


def _number(name: str, least: int, most: int, about: str) -> Any:
    return typer.Option(name, min=least, max=most, metavar="N", help=about)


@app.command()
def settings(
    db: options.Db = options.DEFAULT_DB,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The site's name.")] = None,
    target_games: Annotated[
        int | None,
        _number("--target-games", 1, options.MOST_GAMES, "Rest once every bot has this many."),
    ] = None,
    upload_mb: Annotated[int | None, _number("--upload-mb", 1, 100, "The largest upload.")] = None,
    uploads_an_hour: Annotated[
        int | None, _number("--uploads-an-hour", 1, 10_000, "From each account.")
    ] = None,
    memory_mib: Annotated[int | None, _number("--memory-mib", 128, 10**6, "For each bot.")] = None,
    least_free_mb: Annotated[
        int | None, _number("--least-free-mb", 10, 10**9, "Pause with less free disk than this.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Change a hosted ladder's limits, also while it runs, and print them."""
    from hearts_ladder.hosting.settings import MEGABYTE, change_settings
    from hearts_referee.text import one_line

    if title is not None and not (title.strip() and len(title) <= _LONGEST_TITLE):
        raise typer.BadParameter(f"--title takes 1 to {_LONGEST_TITLE} characters.")
    asked = {
        "title": title and one_line(title),
        "target_games": target_games,
        "upload_bytes": upload_mb and upload_mb * MEGABYTE,
        "uploads_an_hour": uploads_an_hour,
        "memory_bytes": memory_mib and memory_mib * _MEBIBYTE,
        "least_free_bytes": least_free_mb and least_free_mb * MEGABYTE,
    }
    changes = {key: value for key, value in asked.items() if value}
    with changing(db) as connection:
        now = change_settings(connection, **changes)
    shown = {
        "title": now.title,
        "target_games": now.target_games,
        "upload_mb": now.upload_bytes // MEGABYTE,
        "uploads_an_hour": now.uploads_an_hour,
        "memory_mib": now.memory_bytes // _MEBIBYTE,
        "least_free_mb": now.least_free_bytes // MEGABYTE,
    }
    if as_json:
        return output.print_json(shown)
    rows = [[f"--{key.replace('_', '-')}", value] for key, value in shown.items()]
    print(output.format_table(["setting", "value"], rows, left=2))


@app.command()
def status(db: options.Db = options.DEFAULT_DB) -> None:
    """Print what the runner is doing, and whatever needs the host's attention."""
    from hearts_ladder.database import open_ladder
    from hearts_ladder.hosting.moderation import require_hosted
    from hearts_ladder.hosting.state_of_play import describe_state
    from hearts_referee.text import printable

    with open_ladder(db) as database, database.reading() as connection:
        require_hosted(connection, database.name)
        print(printable("\n".join(describe_state(connection, time.time()))))


@app.command()
def resume(
    name: Annotated[str, typer.Argument(metavar="BOT", help="As the standings show it.")],
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Give a paused bot another chance."""
    from hearts_ladder.hosting import moderation

    with changing(db) as connection:
        moderation.resume(connection, name, time.time())
    output.tell(f"{name} plays again.")


@app.command()
def void(
    matches: Annotated[list[int], typer.Argument(metavar="MATCH", help="As the site numbers it.")],
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Take matches out of the ratings, for good. Their records are kept."""
    from hearts_ladder.hosting.moderation import void_match

    with changing(db) as connection:
        for match in dict.fromkeys(matches):
            void_match(connection, match)
    output.tell(f"Void: {', '.join(map(str, matches))}.")


@app.command()
def backup(
    to: Annotated[
        str, typer.Argument(metavar="TO", help="A new file, or a folder to make one in.")
    ],
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Copy one moment of a ladder, with its bots' files, also while it runs."""
    from contextlib import closing

    from hearts_ladder.copying import copy_ladder
    from hearts_ladder.database import Database, open_ladder
    from hearts_ladder.hosting.moderation import backup_place

    with (
        open_ladder(db) as source,
        closing(Database(backup_place(to, source, time.time()))) as target,
    ):
        copy_ladder(source, target)
    print(target.name)
    output.tell(f"Keep {target.files} with it.")


@app.command()
def close(
    db: options.Db = options.DEFAULT_DB,
    at: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="Such as '2030-06-01 18:00'. [default: now]"),
    ] = None,
    games: Annotated[
        int | None,
        _number("--games", 0, 100_000, "For each finalist; 0 for no final. [default: 1000]"),
    ] = None,
) -> None:
    """Close submissions at a deadline, after which the runner plays the final."""
    from hearts_ladder.hosting import moderation
    from hearts_ladder.hosting.state_of_play import describe_time

    deadline = time.time() if at is None else moderation.read_deadline(at, time.time())
    with changing(db) as connection:
        games = moderation.close(connection, deadline, games).final_games
    final = f"the runner plays a final of at least {output.count(games, 'game')} a bot"
    then = final if games else "there is no final"
    output.tell(f"Submissions close at {describe_time(deadline)}, and then {then}.")


@app.command()
def reopen(db: options.Db = options.DEFAULT_DB) -> None:
    """Remove the deadline, and call off a final that is not yet over."""
    from hearts_ladder.hosting import moderation

    with changing(db) as connection:
        moderation.reopen(connection)
    output.tell("Submissions are open.")


@app.command()
def final(
    db: options.Db = options.DEFAULT_DB,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print the standings as CSV.")] = False,
    excel: Annotated[bool, typer.Option("--excel", help="As CSV with a byte-order mark.")] = False,
    games: Annotated[
        bool, typer.Option("--records", help="Print its games instead, as JSON Lines.")
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """Print the final's standings, which come from its own games alone."""
    from hearts_cli.ladder_report import print_csv
    from hearts_ladder.database import open_ladder
    from hearts_ladder.export import records
    from hearts_ladder.hosting.notices import read_final
    from hearts_ladder.schema import FINAL_STAGE
    from hearts_ladder.spreadsheet import standings_csv
    from hearts_referee.errors import InputError

    with open_ladder(db) as database:
        with database.reading() as connection:
            found = read_final(connection)
        if found is None:
            raise InputError("The final has not begun. `hearts ladder close` sets its time.")
        if not found.frozen:
            output.tell(f"Not over: {found.matches_played:,} of {found.matches:,} matches so far.")
        if games:
            output.print_records(records(database, FINAL_STAGE))
        elif as_json:
            output.print_json(found.standings | {"frozen": found.frozen})
        elif as_csv or excel:
            print_csv(standings_csv(found.standings["bots"]), excel, "--excel")
        else:
            print(_final_table(found.standings["bots"]))


def _final_table(bots: list[dict[str, Any]]) -> str:
    rows = [
        [
            rank,
            bot["name"],
            bot["owner"] or "the house",
            f"{bot['rating']:.0f}",
            f"{bot['low']:.0f} to {bot['high']:.0f}",
            f"{bot['games']:,}",
        ]
        for rank, bot in enumerate(bots, 1)
    ]
    return output.format_table(["#", "bot", "owner", "rating", "95% interval", "games"], rows, 3)
