"""`hearts new`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from hearts_cli import options


def new(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="Where to write the bot, which takes its name.")
    ],
    language: Annotated[
        str, typer.Option("--lang", metavar="L", help="python, node, go, cpp or java.")
    ] = "python",
    as_json: options.AsJson = False,
) -> None:
    """Write a small working bot to start from.

    The folder may exist already. Nothing in it is overwritten.
    """
    from hearts_cli import output
    from hearts_referee.starter import create_starter
    from hearts_referee.text import printable

    starter = create_starter(folder, language)
    for path in starter.kept:
        output.tell(f"Kept your {path}.")
    if as_json:
        output.print_json(
            {"name": starter.name, "folder": str(folder), "source": str(starter.source)}
        )
    else:
        print(
            printable(f"Created {starter.name}. Its two choices are in {starter.source}. Play it:")
        )
        print(printable(f"  hearts match {starter.argument}"))
