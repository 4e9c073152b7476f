"""What a sandboxed bot may use."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path


@dataclass(frozen=True)
class Limits:
    """A bot also gets one core's worth of CPU time, however many processes share it."""

    memory_bytes: int = 1 << 30
    """Files in its scratch space count too."""
    processes: int = 128
    """Threads count too."""
    scratch_bytes: int = 64 << 20
    build_seconds: float = 300
    build_memory_bytes: int = 2 << 30
    build_bytes: int = 600 * 10**6
    """The most that its folder may hold after the build; also the build's scratch space."""
    build_files: int = 30_000
    hidden: tuple[Path, ...] = ()
    """The host's private folders, to be covered even if they lie inside one that bots can see."""

    def for_build(self) -> Limits:
        return replace(self, memory_bytes=self.build_memory_bytes, scratch_bytes=self.build_bytes)


def describe_bytes(count: int) -> str:
    """A size in the unit that it was most likely chosen in."""
    for name, unit in ("GiB", 1 << 30), ("MiB", 1 << 20):
        if count >= unit and count % unit == 0:
            return f"{count // unit} {name}"
    return f"{count / 10**6:g} MB"
