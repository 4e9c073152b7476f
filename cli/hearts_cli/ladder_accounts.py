"""The host's commands for accounts: `hearts ladder invite`, `approve`, `disable` and the like."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from hearts_cli import options, output

if TYPE_CHECKING:
    from sqlalchemy import Connection

app = typer.Typer()

Name = Annotated[str, typer.Argument(metavar="NAME", help="The account's name.")]


@contextmanager
def changing(db: str, *, create: bool = False) -> Iterator[Connection]:
    """One transaction on a hosted ladder."""
    from hearts_ladder.database import Database, missing_ladder
    from hearts_ladder.hosting.field import open_for_hosting
    from hearts_ladder.hosting.moderation import require_hosted

    with closing(Database(db)) as database:
        if create and open_for_hosting(database):
            output.tell(f"{database.name} is now a hosted ladder. `hearts ladder serve` runs it.")
        elif not database.holds_ladder():
            raise missing_ladder(database)
        with database.writing() as connection:
            require_hosted(connection, database.name)
            yield connection


@app.command()
def invite(
    name: Name,
    db: options.Db = options.DEFAULT_DB,
    admin: Annotated[
        bool, typer.Option("--admin", help="Let it read everyone's source and logs on the site.")
    ] = False,
) -> None:
    """Make an account, and print its token, which is shown only this once."""
    from hearts_ladder.hosting import accounts
    from hearts_ladder.hosting.refusals import NameTakenError

    with changing(db, create=True) as connection:
        try:
            token = accounts.invite(connection, name, time.time(), is_host=admin)
        except NameTakenError as error:
            raise NameTakenError(f"{error} `hearts ladder token` gives it a new token.") from None
    print(token)


@app.command()
def join_code(
    db: options.Db = options.DEFAULT_DB,
    off: Annotated[bool, typer.Option("--off", help="Let nobody else join.")] = False,
) -> None:
    """Print a new code with which people can ask to join. Any earlier code stops working."""
    from hearts_ladder.hosting.accounts import new_join_code
    from hearts_ladder.hosting.settings import change_settings

    with changing(db, create=not off) as connection:
        if off:
            change_settings(connection, join_code_hash=None)
        code = None if off else new_join_code(connection)
    if code:
        print(code)
        output.tell("People enter it at /join, and then wait for `hearts ladder approve NAME`.")
    else:
        output.tell("Joining is off.")


@app.command()
def accounts(db: options.Db = options.DEFAULT_DB, as_json: options.AsJson = False) -> None:
    """List the accounts, and the bot that each has in play."""
    from hearts_ladder.database import open_ladder
    from hearts_ladder.hosting.state_of_play import describe_time, list_accounts

    with open_ladder(db) as database, database.reading() as connection:
        listed = list_accounts(connection)
    if as_json:
        return output.print_json({"accounts": listed})
    rows = [
        [
            each["name"],
            each["state"] + ", admin" * each["admin"] + ", revoked" * each["revoked"],
            f"{each['bot']} v{each['version']}{', paused' * each['paused']}"
            if each["bot"]
            else "-",
            describe_time(each["created_at"]),
        ]
        for each in listed
    ]
    print(output.format_table(["account", "state", "bot", "since"], rows, left=4))


@app.command()
def approve(
    names: Annotated[list[str] | None, typer.Argument(metavar="NAME")] = None,
    everyone: Annotated[bool, typer.Option("--all", help="All who are waiting.")] = False,
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Admit people who used the join code, or bring back disabled accounts."""
    from hearts_ladder.hosting import moderation
    from hearts_ladder.hosting.accounts import AccountState, find_account, read_accounts

    if not names and not everyone:
        raise typer.BadParameter("name an account, or give --all.")
    with changing(db) as connection:
        chosen = [find_account(connection, name) for name in names or ()]
        if everyone:
            chosen += [a for a in read_accounts(connection) if a.state == AccountState.WAITING]
        for account in chosen:
            moderation.approve(connection, account, time.time())
    output.tell(f"Approved: {', '.join(dict.fromkeys(each.name for each in chosen)) or 'nobody'}.")


@app.command()
def disable(name: Name, db: options.Db = options.DEFAULT_DB) -> None:
    """Stop an account from submitting, and take its bot out of play. `approve` undoes it."""
    from hearts_ladder.hosting import moderation
    from hearts_ladder.hosting.accounts import find_account

    with changing(db) as connection:
        account = find_account(connection, name)
        moderation.disable(connection, account, time.time())
    output.tell(f"{account.name} is disabled.")


@app.command()
def revoke(name: Name, db: options.Db = options.DEFAULT_DB) -> None:
    """Make an account's token useless, in browsers too. Its bot plays on."""
    from hearts_ladder.hosting.accounts import find_account, revoke_token

    with changing(db) as connection:
        account = find_account(connection, name)
        revoke_token(connection, account)
    output.tell(f"The token of {account.name} is revoked. `hearts ladder token` makes another.")


@app.command()
def token(name: Name, db: options.Db = options.DEFAULT_DB) -> None:
    """Print a new token for an account. Its old one stops working."""
    from hearts_ladder.hosting.accounts import find_account, replace_token

    with changing(db) as connection:
        new = replace_token(connection, find_account(connection, name))
    print(new)
