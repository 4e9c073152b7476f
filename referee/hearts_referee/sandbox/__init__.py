"""The sandbox that strangers' bots are built and run in. docs/security.md has its promises.

A `Program` whose `sandbox` is set comes here by itself, through `build.built` and `process.launch`.

    confined    a bot's build and its run
    cell        one confined command, from start to clean-up
    mounts      the files and environment that it sees, as bubblewrap's arguments
    seccomp     the system calls that it may make
    cgroup      its caps on memory, processes and CPU, and the freezer
    meter       the fair clock
    harvest     takes a build's files out, trusting none of them
    runtime     the read-only Python and packages inside
    packages    what the host has added to the runtime
    selftest    tries each guarantee, with `probe` as the bot; `verdict` remembers a pass
    inventory   the languages and packages that bots can use
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hearts_referee.sandbox.inventory import Inventory


def require_sandbox(tell: Callable[[str], object] = lambda _: None) -> None:
    """Raise `HostError`, saying how to mend it, unless every guarantee holds on this machine.

    A pass is remembered until the machine restarts or the sandbox's parts change.
    """
    from hearts_referee.sandbox.verdict import require

    require(tell)


def installed() -> Inventory:
    """The languages and packages that a sandboxed bot can use. Raises as `require_sandbox` does."""
    from hearts_referee.sandbox.inventory import take_inventory

    require_sandbox()
    return take_inventory()
