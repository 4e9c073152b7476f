"""The site, in a process of its own that is never root."""

from __future__ import annotations

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import hearts_ladder
import hearts_referee
import hearts_sdk
from hearts_ladder.hosting import privileges
from hearts_ladder.hosting.site_database import SiteDatabase
from hearts_ladder.web import serve_site
from hearts_referee.errors import HostError, InputError

_GRACE_SECONDS = 8.0
_START_SECONDS = 60.0  # a site that exits with an error this soon would only do so again


def run_site(
    place: str,
    listener: socket.socket,
    user: str,
    tell: Callable[[str], object],
    then: Callable[[], object] = lambda: None,
) -> None:
    """Serves in this process until told to stop. If that is root's, it becomes `user` first."""

    def before_serving() -> None:
        if privileges.is_root():
            privileges.become(user, _code_folders(), tell)
        then()

    with closing(SiteDatabase(place)) as database:
        host, port = listener.getsockname()[:2]
        serve_site(database, host, port, [listener], before_serving=before_serving)


def _code_folders() -> list[Path]:
    # Not sys.prefix: a Python may be installed straight into a home folder.
    packages = hearts_ladder, hearts_referee, hearts_sdk
    return [*map(Path, filter(None, sys.path)), *(Path(each.__path__[0]) for each in packages)]


class SiteProcess:
    """The site as a child, which ends when its parent does, however that dies."""

    def __init__(
        self, place: str, listener: socket.socket, user: str, tell: Callable[[str], object]
    ) -> None:
        self._orders = {"place": place, "listener": listener.fileno(), "user": user}
        self._listener, self._tell = listener, tell
        self._start()

    def keep_alive(self) -> None:
        if (code := self._child.poll()) is None:
            return
        self.close()
        if code > 0 and time.monotonic() - self._began < _START_SECONDS:
            raise HostError("The site could not start.")
        self._tell(f"The site ended with code {code}, and is started again.")
        self._start()

    def close(self) -> None:
        with suppress(OSError, subprocess.TimeoutExpired):
            assert self._child.stdin
            self._child.stdin.close()
            self._child.wait(_GRACE_SECONDS)
        self._child.kill()
        self._child.wait()

    def _start(self) -> None:
        self._began = time.monotonic()
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            pass_fds=[self._listener.fileno()],
            start_new_session=True,  # Ctrl-C is for the parent
            bufsize=0,
        )
        assert self._child.stdin
        # Not as arguments, which anyone can read: a database's URL may hold a password.
        self._child.stdin.write(json.dumps(self._orders).encode() + b"\n")


def _live_as_child() -> None:
    def end_with_parent() -> None:
        os.read(0, 1)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(_GRACE_SECONDS)
        os._exit(1)

    def tell(message: str) -> None:
        print(message, file=sys.stderr)

    if not (line := sys.stdin.readline()):
        return
    orders = json.loads(line)
    listener = socket.socket(fileno=orders["listener"])
    watch = threading.Thread(target=end_with_parent, daemon=True)
    try:
        run_site(orders["place"], listener, orders["user"], tell, then=watch.start)
    except (InputError, HostError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    _live_as_child()
