"""`hearts verify`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer

from hearts_cli import options, record_options


def verify(
    file: record_options.File, jobs: options.Jobs = None, as_json: options.AsJson = False
) -> None:
    """Referee a record file afresh.

    Checks every deal against the match's secret, every pass and play against the rules, and every
    score and place. Exits with 2, giving the line and the cause, if anything is wrong.
    """
    from dataclasses import asdict

    from hearts_cli.output import count, print_json, tell
    from hearts_referee.record_file import LineError
    from hearts_referee.verify import MOST_PROBLEMS, verify_file
    from hearts_referee.workers import default_jobs

    with _counter() as show:
        verdict = verify_file(file, jobs or default_jobs(), show)
    for line, cause in verdict.problems.items():
        tell(str(LineError(file, line, cause)))
    if len(verdict.problems) == MOST_PROBLEMS:
        tell(f"Stopped at {MOST_PROBLEMS} problems.")
    if as_json:
        problems = [{"line": line, "cause": cause} for line, cause in verdict.problems.items()]
        print_json({"valid": not problems, **asdict(verdict), "problems": problems})
    elif not verdict.problems:
        games, hands = count(verdict.games, "game"), count(verdict.hands, "hand")
        what = "pass, play and score" if verdict.deals_unchecked else "deal, pass, play and score"
        print(f"{games}, {hands}: every {what} is right.")
        if verdict.deals_unchecked:
            print(f"Deals were not checked in {verdict.deals_unchecked:,}, for lack of a secret.")
    if verdict.problems:
        raise typer.Exit(2)


@contextmanager
def _counter() -> Iterator[Callable[[int], object]]:
    """A count and not a bar, since a file's games are not known until it has been read."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console

    with Console(stderr=True).status("") as status:
        yield lambda games: status.update(f"{games:,} games")
