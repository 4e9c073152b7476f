"""How the members of a cluster find and trust one another."""

from __future__ import annotations

import os
import ssl
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import dask
from distributed import Security
from platformdirs import user_config_path

from hearts_ladder.addresses import host_and_port, is_loopback
from hearts_referee.errors import InputError

PORT = 8786

dask.config.set(
    {
        # These would be served without TLS or any sign-in.
        "distributed.scheduler.http.routes": [],
        "distributed.worker.http.routes": [],
        # Dask only passes messages here, and its upkeep would take CPU from the bots.
        "distributed.worker.profile.enabled": False,
        "distributed.scheduler.work-stealing": False,
        "distributed.scheduler.active-memory-manager.start": False,
        "distributed.admin.tick.interval": "1s",
        "distributed.admin.tick.limit": "1h",
        "distributed.admin.system-monitor.interval": "10s",
        "distributed.admin.large-graph-warning-threshold": "1TB",  # a bot's files go that way
        "distributed.comm.tls.min-version": 1.3,
        "distributed.comm.timeouts.connect": "10s",
    }
)


def certificate_path() -> Path:
    given = os.environ.get("HEARTS_CERTIFICATE")
    return Path(given or user_config_path("hearts-arena") / "cluster.pem").expanduser().resolve()


@dataclass(frozen=True)
class Link:
    """A scheduler's address."""

    host: str
    port: int
    tls: bool

    @classmethod
    def from_text(cls, text: str) -> Link:
        """`host[:port]`, with TLS unless it is `tcp://` on loopback."""
        try:
            parts = urlsplit(text if "://" in text else f"tls://{text}")
            host, port = parts.hostname, PORT if parts.port is None else parts.port
        except ValueError:
            host = None
        if not host or parts.scheme not in ("tls", "tcp"):
            raise InputError(f"{text!r} is not a scheduler's address, such as arena.lan:{PORT}.")
        if parts.scheme == "tcp" and not is_loopback(host):
            raise InputError(
                f"{text} is unencrypted, and would let anyone on the network run code here. "
                "Leave out tcp://, which is allowed only on loopback."
            )
        return cls(host, port, parts.scheme == "tls")

    @property
    def protocol(self) -> str:
        return "tls" if self.tls else "tcp"

    def __str__(self) -> str:
        return f"{self.protocol}://{host_and_port(self.host, self.port)}"

    def security(self) -> Security:
        if not self.tls:
            return Security(require_encryption=False)
        path = certificate_path()
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_cert_chain(path)
        except OSError as error:
            why = "it holds no key and certificate" if isinstance(error, ssl.SSLError) else None
            raise InputError(
                f"Cannot use the cluster's certificate, {path}: {why or error.strerror}. Make one "
                "with `hearts cluster certificate`, and copy it to each machine."
            ) from None
        roles = {f"tls_{role}_cert": str(path) for role in ("client", "scheduler", "worker")}
        return Security(require_encryption=True, tls_ca_file=str(path), **roles)
