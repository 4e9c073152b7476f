"""Remembers that the self-test passed, so that every launch can insist on it."""

from __future__ import annotations

import os
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from hearts_referee.cache import cache_folder, digest, locked
from hearts_referee.errors import HostError

if TYPE_CHECKING:
    from hearts_referee.sandbox.selftest import Check

_NEEDS_LINUX = "The sandbox needs Linux. Use a Linux virtual machine."
_KEPT_SECONDS = 7 * 24 * 3600


def require(tell: Callable[[str], object]) -> None:
    if sys.platform != "linux":
        raise HostError(_NEEDS_LINUX)
    try:
        if _file().exists():
            return
        _file().parent.mkdir(parents=True, exist_ok=True)
        with locked(_file().with_suffix(".lock")):
            failed = [] if _file().exists() else [c for c in examine(tell) if not c.passed]
    except OSError as error:
        raise HostError(f"The sandbox cannot be used: {error}") from None
    if failed:
        reasons = "".join(f'\n- The check "{c.name}" failed. {c.advice}' for c in failed)
        raise HostError(f"The sandbox cannot be used. `hearts doctor` tries it again.{reasons}")


def examine(tell: Callable[[str], object]) -> list[Check]:
    """Run the self-test afresh, and remember how it went."""
    if sys.platform != "linux":
        raise HostError(_NEEDS_LINUX)
    from hearts_referee.sandbox.selftest import run_checks

    checks = run_checks(tell)
    with suppress(OSError):  # then it is only run again
        _remember(all(check.passed for check in checks))
    return checks


def _remember(passed: bool) -> None:
    file = _file()
    file.parent.mkdir(parents=True, exist_ok=True)
    for other in file.parent.iterdir():
        if other == file or time.time() - other.stat().st_mtime > _KEPT_SECONDS:
            other.unlink()
    if passed:
        file.touch()


def _file() -> Path:
    """A pass says nothing about another boot, user, cgroup, container, or version of a part."""
    parts = [shutil.which("bwrap"), sys.executable, *sorted(Path(__file__).parent.glob("*.py"))]
    circumstances = digest(
        Path("/proc/sys/kernel/random/boot_id").read_text(),
        Path("/proc/self/cgroup").read_text(),
        os.readlink("/proc/self/ns/user"),
        os.readlink("/proc/self/ns/cgroup"),
        os.geteuid(),
        [(part, os.stat(part).st_mtime_ns) for part in parts if part],
    )
    return cache_folder() / "self-tests" / circumstances
