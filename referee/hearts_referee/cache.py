"""The folder of what can be made again: builds, and the sandbox's runtime."""

from __future__ import annotations

import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hearts_referee.errors import HostError, InputError

_DEFAULT_GB = 5.0
# By name, since HEARTS_CACHE may be a folder that holds other things too.
_SHELVES = ("builds", "sandboxed", "runtimes", "bots")
# Whatever was used this lately may belong to a match that is still going on.
_IN_USE_SECONDS = 3600


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("HEARTS_CACHE") or user_cache_path("hearts-arena")).resolve()


def most_cache_bytes() -> int:
    text = os.environ.get("HEARTS_CACHE_GB") or _DEFAULT_GB
    try:
        return int(float(text) * 10**9)
    except (ValueError, OverflowError):
        raise InputError(f"HEARTS_CACHE_GB must be a number, not {text!r}.") from None


def digest(*facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]


def cached(shelf: str, key: str, make: Callable[[Path], object]) -> Path:
    """The entry for a key. If there is none, `make` fills a new folder, in one process only."""
    entry = cache_folder() / shelf / key
    if mark_used(entry):
        return entry
    # Private to the host, since it holds other people's bots.
    entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with locked(entry.with_suffix(".lock")):
        if not mark_used(entry):
            with tempfile.TemporaryDirectory(dir=entry.parent, prefix=".new-") as work:
                new = Path(work, "entry")
                new.mkdir()
                make(new)
                (new / "size").write_text(str(_size(new)))
                new.rename(entry)
            evict()
    return entry


def keep(folder: Path) -> None:
    """If a bot's folder is part of an entry, note that it is in use."""
    shelf = folder.parent.parent
    if shelf.name in _SHELVES and shelf.parent == cache_folder() and not mark_used(folder.parent):
        raise HostError(f"{folder} was evicted from the cache while in use. Try again.")


def mark_used(entry: Path) -> bool:
    """Put an entry last in line for eviction. False if there is no such entry."""
    try:
        os.utime(entry)
    except FileNotFoundError:
        return False
    return True


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """One holder at a time, by a lock that dies with its process and leaves no file."""
    import fcntl

    while True:
        with path.open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            if os.fstat(file.fileno()).st_nlink:  # or else the last holder removed it
                try:
                    yield
                finally:
                    path.unlink(missing_ok=True)
                return


def _size(folder: Path) -> int:
    paths = (os.path.join(at, n) for at, folders, files in os.walk(folder) for n in folders + files)
    return sum({each.st_ino: each.st_blocks * 512 for each in map(os.lstat, paths)}.values())


def evict() -> None:
    """Remove the least recently used entries until the rest fit under the cap."""
    now, entries = time.time(), []
    for entry in (path for shelf in _SHELVES for path in (cache_folder() / shelf).glob("*")):
        with suppress(OSError, ValueError):  # another process may be evicting too
            idle = now - entry.stat().st_mtime
            if not entry.name.startswith((".new-", ".old-")):
                entries.append((idle, int((entry / "size").read_text()), entry))
            elif idle > 6 * _IN_USE_SECONDS:  # left by a process that was killed
                shutil.rmtree(entry)
    excess = sum(size for _, size, _ in entries) - most_cache_bytes()
    for idle, size, entry in sorted(entries, reverse=True):
        if excess <= 0 or idle < _IN_USE_SECONDS:
            return
        excess -= size
        with suppress(OSError):
            # Renamed first, so that nobody finds half an entry.
            shutil.rmtree(entry.rename(entry.with_name(f".old-{entry.name}")))
