"""The scheduler and the workers, each run until it is interrupted."""

from __future__ import annotations

import asyncio
import logging
import socket
import tempfile
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import dask
from distributed import Scheduler, Worker

from hearts_ladder.cluster.errand import code_version
from hearts_ladder.cluster.link import Link
from hearts_referee.errors import HostError
from hearts_referee.sandbox import require_sandbox

# Dask always opens a port for its web pages. It serves nothing, and only on loopback.
_NO_PAGES: dict[str, Any] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
_RETRY_SECONDS = 2


def run_scheduler(link: Link, patience: float, tell: Callable[[str], object]) -> None:
    """A worker that is silent for `patience` seconds is taken to be gone."""
    logging.getLogger("distributed").setLevel(logging.ERROR)
    for handler in logging.getLogger("distributed").handlers:
        handler.addFilter(_is_not_about_stopping)
    dask.config.set({"distributed.scheduler.worker-ttl": patience / 2})  # it is checked that often
    security = link.security()

    async def serve() -> None:
        async with Scheduler(
            host=link.host, port=link.port, protocol=link.protocol, security=security, **_NO_PAGES
        ) as scheduler:
            tell(f"The scheduler is listening at {replace(link, port=scheduler.port)}")
            await scheduler.finished()

    try:
        asyncio.run(serve())
    except RuntimeError as error:
        raise HostError(f"Cannot listen at {link}: {error.__cause__ or error}.") from None


def _is_not_about_stopping(record: logging.LogRecord) -> bool:
    error = record.exc_info and record.exc_info[1]
    return not isinstance(error, asyncio.CancelledError | KeyboardInterrupt)


def run_worker(link: Link, jobs: int, port: int, tell: Callable[[str], object]) -> None:
    """Joins the scheduler, and joins again whenever it loses it."""
    security = link.security()
    require_sandbox(tell)
    version = code_version()  # now, in case the files are upgraded under a running worker
    logging.getLogger("distributed").setLevel(logging.CRITICAL + 1)

    async def join(folder: str) -> None:
        async with Worker(
            str(link),
            host=_address_towards(link),
            port=port,
            protocol=link.protocol,
            security=security,
            nthreads=jobs,
            memory_limit=0,  # the sandbox has its own
            local_directory=folder,
            death_timeout=10,
            **_NO_PAGES,
        ) as worker:
            tell(f"Joined {link} as {worker.address}, with {jobs} at a time, version {version}.")
            await worker.finished()

    async def serve(folder: str) -> None:
        told = False
        while True:
            try:
                await join(folder)
                tell(f"Lost {link}.")
                told = False
            except (OSError, RuntimeError) as error:
                if not told:
                    tell(
                        f"Cannot join {link}: {error.__cause__ or error}. Is the scheduler running "
                        "there, with the same certificate? Trying until it answers."
                    )
                told = True
            await asyncio.sleep(_RETRY_SECONDS)

    with tempfile.TemporaryDirectory(prefix="hearts-worker-") as folder:
        asyncio.run(serve(folder))


def _address_towards(link: Link) -> str:
    """This machine's address on its route to the scheduler. No packet is sent."""
    routes = socket.getaddrinfo(link.host, link.port, type=socket.SOCK_DGRAM)
    family, kind, _, _, address = routes[0]
    with socket.socket(family, kind) as probe:
        probe.connect(address)
        return str(probe.getsockname()[0])
