"""`hearts ladder serve`."""

from __future__ import annotations

from enum import StrEnum
from typing import Annotated

import typer

from hearts_cli import options

app = typer.Typer()


class Half(StrEnum):
    SITE = "site"
    RUNNER = "runner"


@app.command()
def serve(
    db: options.Db = options.DEFAULT_DB,
    host: Annotated[
        str, typer.Option("--host", metavar="ADDRESS", help="Where the site listens.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option("--port", min=0, max=65535, metavar="N", help="0 takes any free one.")
    ] = 8000,
    only: Annotated[Half | None, typer.Option(help="Run one half alone.")] = None,
    site_user: Annotated[
        str, typer.Option(metavar="USER", help="Whom the site runs as, if root starts it.")
    ] = "nobody",
    rules: options.RulesName = None,
    move_time: options.MoveTime = None,
    jobs: options.Jobs = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Play the matches on a cluster.")
    ] = None,
) -> None:
    """Host a ladder: its web site, and the runner that admits uploads and plays matches.

    Makes the ladder if there is none, with the sample bots as house players. Uploaded bots are
    built and run in the sandbox, or not at all.
    """
    from hearts_cli.output import tell
    from hearts_ladder.hosting import serving
    from hearts_ladder.terms import AskedTerms
    from hearts_referee.rules_file import read_rules

    terms = AskedTerms(None if rules is None else read_rules(rules), move_time)
    site, runner = only != Half.RUNNER, only != Half.SITE
    service = serving.Service(db, host, port, site, runner, site_user, terms, jobs, cluster)
    try:
        serving.serve(service, tell)
    except KeyboardInterrupt:
        tell("Stopped. Finished matches are kept.")
