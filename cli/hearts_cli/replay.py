"""`hearts replay`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from hearts_cli import options, record_options


def replay(
    file: record_options.File,
    game: record_options.Game = None,
    hand: record_options.Hand = None,
    trick: record_options.Trick = None,
    seat: Annotated[
        int | None, typer.Option(min=0, max=3, metavar="S", help="Show only what this seat saw.")
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="PAGE", help="Write a web page that needs no network.")
    ] = None,
    browse: Annotated[bool, typer.Option("--open", help="Show the page in a browser.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Show a recorded game, in the terminal or as a web page.

    The page holds a card table to step through, and the other seatings of the same board. Without
    --game, the file's first game is shown.
    """
    import msgspec

    from hearts_cli.output import print_json, tell
    from hearts_referee.errors import InputError
    from hearts_referee.replay import page
    from hearts_referee.replay.story import read_stories
    from hearts_referee.replay.terminal import describe_game

    if trick is not None and not hand:
        raise InputError("--trick needs --hand as well.")
    if as_json and (hand or seat is not None or html or browse):
        raise InputError("--json prints a whole game, so it goes only with --game.")
    game, stories = read_stories(file, game, hand, bool(html or browse), tell)
    if html or browse:
        path = page.save_page(html, page.render_stories(stories, game, hand, trick, seat))
        print(path)
        if browse and not page.open_page(path):
            tell("No browser could be started. Open that file in one.")
    elif as_json:
        print_json(msgspec.to_builtins(stories[game]))
    else:
        print(describe_game(stories[game], hand, trick, seat))
