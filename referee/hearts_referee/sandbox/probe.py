"""The self-test's bot. It runs inside the sandbox, tries small things, and reports how they went.

It aims only at the file, listener and process that the self-test names, all of them its own.
"""

from __future__ import annotations

import ctypes
import errno
import json
import os
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

_NEW_USER_NAMESPACE = 0x10000000


def _succeeds(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except OSError:
        return False
    return True


def _import_error() -> str:
    try:
        import grpc  # noqa: F401

        import hearts_sdk  # noqa: F401
    except ImportError as error:
        return str(error)
    return ""


def _sees(mark: str) -> bool:
    files = Path("/proc").glob("[0-9]*/environ")
    return any(_succeeds(file.read_bytes) and mark.encode() in file.read_bytes() for file in files)


def _fork(count: int, work: Callable[[], object]) -> int:
    """Start detached children until the cap refuses one."""
    for started in range(count):
        try:
            if os.fork() == 0:
                os.setsid()
                work()
                os._exit(0)
        except OSError:
            return started
    return count


def _spin() -> None:
    os.read(0, 1)  # until the self-test closes it
    while time.process_time() < 5:
        pass


def look_around(canary: str, port: str, mark: str, scratch: str, processes: str) -> None:
    libc = ctypes.CDLL(None, use_errno=True)
    status = Path("/proc/self/status").read_text()
    system = "/", "/dev", "/usr/bin", "/runtime", "/source"
    found = {
        "read the canary": _succeeds(Path(canary).read_bytes),
        "writable": [f for f in system if not os.statvfs(f).f_flag & os.ST_RDONLY],
        "connected": _succeeds(lambda: socket.create_connection(("127.0.0.1", int(port)), 2)),
        "processes": len(list(Path("/proc").glob("[0-9]*"))),
        "saw the mark": _sees(mark),
        "privileged": "CapEff:\t0000000000000000" not in status or "NoNewPrivs:\t1" not in status,
        "filtered": libc.unshare(_NEW_USER_NAMESPACE) < 0 and ctypes.get_errno() == errno.ENOSYS,
        "overfilled": _succeeds(lambda: Path("/tmp/kept").write_bytes(bytes(2 * int(scratch)))),
        "children": _fork(2, _spin) + _fork(int(processes), lambda: time.sleep(60)),
    }
    print(json.dumps(found))
    time.sleep(60)


def look_again(memory: str) -> None:
    print(json.dumps({"scratch": os.listdir("/tmp"), "import error": _import_error()}))
    with suppress(MemoryError):
        b"x" * (2 * int(memory))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
