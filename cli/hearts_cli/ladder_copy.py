"""`hearts ladder copy`."""

from __future__ import annotations

from typing import Annotated

import typer

from hearts_cli import options

app = typer.Typer()


@app.command()
def copy(
    to: Annotated[
        str, typer.Argument(metavar="TO", help="A new file, or an empty database's URL.")
    ],
    db: options.Db = options.DEFAULT_DB,
) -> None:
    """Copy a ladder and its bots' files to another database, SQLite or PostgreSQL."""
    from contextlib import closing

    from hearts_cli.output import tell
    from hearts_ladder.copying import copy_ladder
    from hearts_ladder.database import Database, open_ladder

    with open_ladder(db) as source, closing(Database(to)) as target:
        rows = copy_ladder(source, target)
    tell(f"Copied {rows:,} rows to {target.name}. Its bots' files are in {target.files}.")
