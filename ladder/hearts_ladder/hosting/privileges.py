"""How a process that root has started becomes nobody, and can still load its own code."""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from hearts_referee.errors import HostError, InputError

DEFAULT_USER = "nobody"
_CLONE_NEWNS = 0x20000
_MS_BIND, _MS_REC, _MS_PRIVATE = 0x1000, 0x4000, 0x40000
_PR_SET_NO_NEW_PRIVS = 38


def is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def ids_of(user: str) -> tuple[int, int]:
    import pwd

    try:
        found = pwd.getpwnam(user)
    except KeyError:
        raise InputError(f"This machine has no user {user!r} for the site to run as.") from None
    if not (found.pw_uid and found.pw_gid):
        raise InputError(f"The site does not run as {user}, who has root's rights.")
    return found.pw_uid, found.pw_gid


def become(user: str, code: Collection[Path], tell: Callable[[str], object]) -> None:
    """Gives up root for good. Files already open stay open. Call it before starting any thread.

    A Python under root's home, as pyenv and uv make, is out of that user's reach. This process
    alone then sees an empty folder in place of the home, with just the `code` folders in it.
    """
    uid, gid = ids_of(user)
    closed: dict[Path, list[Path]] = {}
    for folder in _outermost(code):
        if barrier := next(filter(_is_closed, reversed(folder.parents)), None):
            closed.setdefault(barrier, []).append(folder)
    try:
        if closed:
            _show_only(closed)
    except (OSError, AttributeError):
        tell(
            f"The site runs as {user}, who cannot reach {min(closed)}, so it has only the code "
            "that it has loaded. If a page fails, install Python and Hearts Arena under /opt."
        )
    try:
        os.setgroups([])
        os.setgid(gid)
        os.setuid(uid)
    except OSError as error:
        raise HostError(f"The site cannot become {user}: {error.strerror}.") from None
    if sys.platform == "linux":
        _call("prctl", *map(ctypes.c_ulong, (_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)))
    os.chdir("/")


def _outermost(paths: Iterable[Path]) -> list[Path]:
    folders = {Path(os.path.abspath(path)) for path in paths if path.is_dir()}
    folders |= {folder.resolve() for folder in folders}
    return [folder for folder in folders if folders.isdisjoint(folder.parents)]


def _is_closed(folder: Path) -> bool:
    return not folder.stat().st_mode & 0o001


def _show_only(closed: dict[Path, list[Path]]) -> None:
    _call("unshare", _CLONE_NEWNS)
    _mount("none", "/", None, _MS_REC | _MS_PRIVATE)
    os.umask(0o022)
    for barrier, folders in closed.items():
        handles = [os.open(folder, os.O_PATH) for folder in folders]
        _mount("tmpfs", barrier, b"tmpfs", 0, b"mode=755")
        for folder, handle in zip(folders, handles, strict=True):
            folder.mkdir(parents=True)
            _mount(f"/proc/self/fd/{handle}", folder, None, _MS_BIND | _MS_REC)
            os.close(handle)


def _mount(
    source: str, target: str | Path, kind: bytes | None, flags: int, options: bytes | None = None
) -> None:
    _call("mount", os.fsencode(source), os.fsencode(target), kind, ctypes.c_ulong(flags), options)


def _call(name: str, *arguments: object) -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*arguments):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
