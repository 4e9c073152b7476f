"""`hearts submit`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from hearts_cli import options

if TYPE_CHECKING:
    from hearts_ladder.hosting.upload_report import Progress


def submit(
    bot: Annotated[
        str, typer.Argument(metavar="BOT", help="A .py file, or a folder or archive of a bot.")
    ],
    to: Annotated[str, typer.Option(metavar="URL", help="The ladder's address.")],
    wait: Annotated[
        bool, typer.Option("--wait", help="Follow the build and the check to a first rating.")
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """Enter a bot in a hosted ladder, with your token in HEARTS_TOKEN.

    Caches, .git, virtual environments, .env files and what git ignores are not sent. Your last
    version plays on unless this one passes. With --wait, the exit code is 1 if it does not.
    """
    import os
    from contextlib import closing

    import msgspec

    from hearts_cli import output
    from hearts_ladder.remote import TOKEN_VARIABLE, RemoteLadder
    from hearts_ladder.submitting import follow, page_of, submit_bot
    from hearts_referee.program import find_bot
    from hearts_referee.text import printable

    with closing(RemoteLadder(to, os.environ.get(TOKEN_VARIABLE, ""))) as ladder:
        sent = progress = submit_bot(ladder, find_bot(bot, trust=True))  # it is not run here
        told: set[str] = set()
        for progress in follow(ladder, sent) if wait else [sent]:
            for line in _news(progress):
                if line not in told:
                    told.add(line)
                    output.tell(line)
    page = page_of(ladder, progress)
    if as_json:
        output.print_json(msgspec.to_builtins(progress) | {"url": page})
    else:
        print(printable(f"{_outcome(progress)}\n{page}"))
    if progress.state in ("failed", "superseded") or progress.paused:
        raise typer.Exit(1)


def _news(progress: Progress) -> Iterator[str]:
    from textwrap import indent

    yield f"Uploaded {progress.filename}, {progress.size:,} bytes."
    if progress.holdup:
        yield progress.holdup
    elif progress.queued_ahead:
        yield f"In the queue, behind {progress.queued_ahead:,}."
    for step in progress.steps:
        if step.state == "running":
            yield f"{step.name}: running"
        elif step.state in ("done", "failed"):
            yield f"{step.name}: {step.state}\n{indent(step.log, '  ')}".rstrip()
    if progress.version and not progress.settled:
        yield "Waiting for its first match."


def _outcome(progress: Progress) -> str:
    if progress.state == "failed":
        return f"It did not enter: {progress.reason}\nAny earlier version plays on."
    if progress.state == "superseded":
        return "It was set aside, because you asked for something else before it was through."
    if not progress.version:
        return f"It is {progress.state}. Follow it here, or next time add --wait:"
    entered, standing = f"It entered as version {progress.version}", progress.standing
    if progress.paused:
        return f"{entered}, and is paused: {progress.paused}"
    if not standing:
        return f"{entered}."
    return (
        f"{entered}, rated {standing.rating:.0f} ({standing.low:.0f} to {standing.high:.0f}) after "
        f"{standing.games:,} games: number {standing.rank} of {standing.field}"
        f"{', provisional' * standing.provisional}."
    )
