"""Network addresses, for the site, its entrants and clusters alike."""

import ipaddress


def is_loopback(host: str) -> bool:
    """Only to such a host may a secret go unencrypted."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def host_and_port(host: str, port: int) -> str:
    """As a URL has them, with an IPv6 address in brackets."""
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
