"""A ladder's web site and JSON API. It runs no bots, and writes only accounts and submissions.

serving   app, guards (headers, body sizes, other sites), rate_limits, visits (who is asking),
          refusals (statuses), rendering (templates and figures), chart, rules_text
reading   overview (kept between requests), results (matches), moments (worst deals), and
          ladder_report, bot_report and entrant_report, whose values pages and the API share
routes    ladder_pages, entrant_pages and api; entrants is what the last two both do
"""

from __future__ import annotations

import gc
import os
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from hearts_referee.errors import require_extra

if TYPE_CHECKING:
    from fastapi import FastAPI

    from hearts_ladder.database import Database

_NICENESS = -10


def require_server() -> None:
    for module in "fastapi", "jinja2", "python_multipart", "uvicorn":
        require_extra("server", module, "The site")


def create_app(database: Database) -> FastAPI:
    """The site of a ladder that exists, as an ASGI application."""
    require_server()
    from hearts_ladder.web.app import build_app

    return build_app(database)


def serve_site(
    database: Database,
    host: str,
    port: int,
    sockets: list[socket.socket] | None = None,
    before_serving: Callable[[], object] = lambda: None,
) -> None:
    """Serves the site, on `sockets` if they are given, until the process is told to stop.

    `before_serving` is called once the site has read its own files, and may give up privileges.
    """
    app = create_app(database)
    import uvicorn

    config = uvicorn.Config(
        app,
        host=host,
        port=port,
        # Believed only from loopback, or from the addresses in FORWARDED_ALLOW_IPS.
        proxy_headers=True,
        # Someone will paste a token into an address, and it must not be kept.
        access_log=False,
        log_level="warning",
        server_header=False,
        loop="asyncio",
        ws="none",
        timeout_graceful_shutdown=5,
    )
    config.load()
    app.openapi()  # slow the first time, and every other reader would wait
    for listener in sockets or ():
        # asyncio does this only for its own sockets. Without it a body waits 40 ms for its headers
        # to be acknowledged.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    _put_readers_first()
    before_serving()
    uvicorn.Server(config).run(sockets)


def _put_readers_first() -> None:
    # Bots fill every core, and lose nothing by waiting: their clocks count CPU time. Only root may.
    with suppress(OSError, AttributeError):
        os.nice(_NICENESS)
        # Linux may first share the cores equally among sessions, and every bot has its own.
        if os.getsid(0) == os.getpid():
            Path("/proc/self/autogroup").write_text(str(_NICENESS))
    # A quick page gives up the interpreter at each query, and would wait 5 ms to get it back
    # from a thread that is drawing a replay.
    sys.setswitchinterval(0.0005)
    # Looking through all that has been imported would stall every reader for a tenth of a second.
    gc.freeze()
