"""What a sandboxed bot may use."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    memory_bytes: int = 1 << 30
    processes: int = 128
    """Threads count too."""
    scratch_bytes: int = 64 << 20
