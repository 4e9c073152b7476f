"""`serve` from start to end: the site, the runner, or both."""

from __future__ import annotations

import socket
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass, field

from hearts_ladder.addresses import host_and_port, is_loopback
from hearts_ladder.database import Database
from hearts_ladder.hosting import privileges
from hearts_ladder.hosting.field import check_terms, open_for_hosting
from hearts_ladder.hosting.site_process import SiteProcess, run_site
from hearts_ladder.terms import AskedTerms
from hearts_ladder.web import require_server
from hearts_referee.errors import HostError, InputError

_BACKLOG = 2048
_RETRY_SECONDS = 2.0


@dataclass(frozen=True)
class Service:
    place: str = field(repr=False)
    host: str
    port: int
    site: bool = True
    runner: bool = True
    site_user: str = privileges.DEFAULT_USER
    terms: AskedTerms = field(default_factory=AskedTerms)
    jobs: int | None = None
    cluster: str | None = None


def serve(service: Service, tell: Callable[[str], object]) -> None:
    """Runs until interrupted."""
    with ExitStack() as stack:
        listener = None
        if service.site:
            require_server()
            if privileges.is_root():
                privileges.ids_of(service.site_user)
            listener = stack.enter_context(_listen(service.host, service.port))
        database = stack.enter_context(closing(Database(service.place)))
        _open(database, service, tell)
        if listener and not service.runner:
            database.close()
            _tell_address(listener, tell)
            return run_site(service.place, listener, service.site_user, tell)

        stack.enter_context(database.coordinating())
        site = None
        if listener:
            site = SiteProcess(service.place, listener, service.site_user, tell)
            stack.callback(site.close)
            _tell_address(listener, tell)
        # Imported late, so that the site alone never loads the referee.
        from hearts_ladder.hosting.continuous import running

        runner = stack.enter_context(running(database, service.jobs, service.cluster, tell))
        trouble = None
        while True:
            if site:
                site.keep_alive()
            try:
                runner.tick()
                trouble = None
            except (HostError, OSError) as error:  # such as a database server that is restarting
                if str(error) != trouble:
                    tell(f"{error} The runner keeps trying.")
                trouble = str(error)
                time.sleep(_RETRY_SECONDS)


def _open(database: Database, service: Service, tell: Callable[[str], object]) -> None:
    if not service.runner and database.holds_ladder():
        with database.reading() as connection:
            check_terms(connection, service.terms, database.name)
    elif open_for_hosting(database, service.terms):
        tell(
            f"{database.name} is now a hosted ladder: sample bots play for the house, and every "
            "bot runs in the sandbox.\nAdd an entrant with `hearts ladder invite NAME`, or many "
            "with `hearts ladder join-code`."
        )


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host.strip("[]"), port), family=family, backlog=_BACKLOG)
    except (OSError, TypeError) as error:
        why = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port}: {why}. Choose another --host or --port."
        ) from None


def _tell_address(listener: socket.socket, tell: Callable[[str], object]) -> None:
    host, port = listener.getsockname()[:2]
    tell(f"Serving on http://{host_and_port(host, port)} until Ctrl-C.")
    if not is_loopback(host):
        tell("Tokens cross the network unencrypted. For a public ladder, use a TLS proxy.")
