"""How often one network address may try something."""

from __future__ import annotations

import ipaddress
import math
import threading
from collections import OrderedDict
from collections.abc import Callable

_MOST_ADDRESSES = 50_000


class RateLimit:
    """Each address has `burst` tries, and regains one every `seconds`."""

    def __init__(self, burst: int, seconds: float, clock: Callable[[], float]) -> None:
        self._burst, self._seconds, self._clock = burst, seconds, clock
        self._full_at: OrderedDict[str, float] = OrderedDict()  # when all its tries are back
        self._lock = threading.Lock()

    def take(self, address: str) -> int:
        """Uses a try and returns 0, or returns the seconds until there is one."""
        sender, now = _sender(address), self._clock()
        with self._lock:
            full_at = max(self._full_at.get(sender, now), now)
            wait = full_at - now - (self._burst - 1) * self._seconds
            if wait > 1e-3:  # and not 0, for rounding
                return math.ceil(wait)
            self._full_at[sender] = full_at + self._seconds
            self._full_at.move_to_end(sender)
            if len(self._full_at) > _MOST_ADDRESSES:
                self._full_at.popitem(last=False)
            return 0

    def give_back(self, address: str) -> None:
        """For limits on failures. Taking first keeps simultaneous guesses within the limit."""
        with self._lock:
            if (sender := _sender(address)) in self._full_at:
                self._full_at[sender] -= self._seconds


def _sender(address: str) -> str:
    """One IPv6 customer has a whole /64 to choose from."""
    try:
        six = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(six.ipv4_mapped or six.packed[:8].hex())
