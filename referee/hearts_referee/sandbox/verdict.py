"""Remembers that the self-test passed, so that every launch can insist on it."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from hearts_referee.cache import cache_folder, digest, locked
from hearts_referee.errors import HostError

if TYPE_CHECKING:
    from hearts_referee.sandbox.selftest import Check


def require(tell: Callable[[str], object]) -> None:
    try:
        if _has_passed():
            return
        _file().parent.mkdir(parents=True, exist_ok=True)
        with locked(_file().with_suffix(".lock")):
            failed = [] if _has_passed() else [c for c in examine(tell) if not c.passed]
    except OSError as error:
        raise HostError(f"The sandbox cannot be used: {error}") from None
    if failed:
        reasons = "".join(f'\n- The check "{c.name}" failed. {c.advice}' for c in failed)
        raise HostError(f"The sandbox cannot be used. `hearts doctor` tries it again.{reasons}")


def examine(tell: Callable[[str], object]) -> list[Check]:
    """Run the self-test afresh, and remember how it went."""
    from hearts_referee.sandbox.selftest import run_checks

    checks = run_checks(tell)
    if all(check.passed for check in checks):
        _file().write_text(_circumstances())
    elif _file().exists():
        _file().unlink()
    return checks


def _file() -> Path:
    return cache_folder() / "self-test"


def _has_passed() -> bool:
    return sys.platform == "linux" and _file().exists() and _file().read_text() == _circumstances()


def _circumstances() -> str:
    """A pass says nothing about another boot, user, cgroup, container, or version of a part."""
    parts = [shutil.which("bwrap"), sys.executable, *sorted(Path(__file__).parent.glob("*.py"))]
    return digest(
        Path("/proc/sys/kernel/random/boot_id").read_text(),
        Path("/proc/self/cgroup").read_text(),
        os.readlink("/proc/self/ns/user"),
        os.readlink("/proc/self/ns/cgroup"),
        os.geteuid(),
        [(part, os.stat(part).st_mtime_ns) for part in parts if part],
    )
