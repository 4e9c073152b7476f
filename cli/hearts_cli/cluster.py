"""`hearts cluster certificate`, `scheduler` and `worker`."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Annotated

import typer

from hearts_cli import options

app = typer.Typer(help="Play a ladder's matches on several machines.", no_args_is_help=True)

Address = Annotated[
    str, typer.Argument(metavar="ADDRESS", help="The scheduler's host, and :PORT if not 8786.")
]


def _require_dask() -> None:
    from hearts_referee.errors import require_extra

    require_extra("cluster", "distributed", "A cluster")


@app.command()
def certificate() -> None:
    """Make the certificate that each machine of the cluster needs a copy of.

    It goes in your configuration folder, or wherever $HEARTS_CERTIFICATE says. Whoever holds it
    can run code on every machine of the cluster.
    """
    _require_dask()
    from hearts_ladder.cluster.certificate import make_certificate
    from hearts_ladder.cluster.link import certificate_path

    make_certificate(certificate_path())
    print(certificate_path())


@app.command()
def scheduler(
    address: Address = "127.0.0.1",
    patience: Annotated[
        int,
        typer.Option(min=2, metavar="SECONDS", help="The silence after which a worker is dropped."),
    ] = 60,
) -> None:
    """Run the scheduler that workers and `--cluster` connect to."""
    _require_dask()
    from hearts_cli.output import tell
    from hearts_ladder.cluster.link import Link
    from hearts_ladder.cluster.services import run_scheduler

    with suppress(KeyboardInterrupt):
        run_scheduler(Link.from_text(address), patience, tell)


@app.command()
def worker(
    address: Address,
    jobs: options.Jobs = None,
    port: Annotated[
        int,
        typer.Option(min=0, max=65535, help="Where the scheduler reaches this worker; 0 for any."),
    ] = 0,
) -> None:
    """Join this machine to a cluster. It needs the certificate and a working sandbox."""
    _require_dask()
    from hearts_cli.output import tell
    from hearts_ladder.cluster.link import Link
    from hearts_ladder.cluster.services import run_worker
    from hearts_referee.workers import default_jobs

    with suppress(KeyboardInterrupt):
        run_worker(Link.from_text(address), jobs or default_jobs(), port, tell)
    os._exit(0)  # not waiting for matches under way, which the coordinator will start elsewhere
