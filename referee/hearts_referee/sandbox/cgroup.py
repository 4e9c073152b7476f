"""A bot's control group: its caps, its CPU time, and the means to freeze and kill all of it.

Freezing, killing and CPU time always come from cgroup v2. On a hybrid host the caps come from v1.
"""

from __future__ import annotations

import errno
import fcntl
import os
import re
import secrets
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from hearts_referee.errors import HostError
from hearts_referee.limits import Limits

_CONTROLLERS = ("memory", "pids", "cpu")
_UNIFIED = ""
_REFEREE_GROUP = "hearts-referee"
_BOT_GROUP = re.compile(r"hearts-bot-(\d+)-\w+")
_OWN_PROCESSES = 2  # bubblewrap's
_PERIOD_MICROSECONDS = 100_000
_NEWBORN_SECONDS = 10  # a younger group may not have been claimed yet


def _advice() -> str:
    user = " --user" * (os.geteuid() != 0)
    return (
        f"Start it in a cgroup of its own: `systemd-run{user} --scope -p Delegate=yes hearts ...`, "
        "or Delegate=yes in its systemd unit. A container needs a writable /sys/fs/cgroup, and on "
        "a host with cgroup v1 controllers only root can set the caps."
    )


def own_groups(membership: str, mounts: str) -> dict[str, Path]:
    """A process's groups by controller, from its /proc files `cgroup` and `mountinfo`."""
    paths: dict[str, Path] = {}
    for line in membership.splitlines():
        _, names, path = line.split(":", 2)
        paths |= dict.fromkeys(names.split(","), Path(path))
    found: dict[str, Path] = {}
    for fields in map(str.split, mounts.splitlines()):
        root, point, kind = fields[3], fields[4], fields[fields.index("-") + 1]
        held = {"cgroup2": [_UNIFIED], "cgroup": fields[-1].split(",")}.get(kind, [])
        for name in {_UNIFIED, *_CONTROLLERS}.intersection(held, paths):
            if paths[name].is_relative_to(root):
                found.setdefault(name, point / paths[name].relative_to(root))
    return found


@cache
def homes() -> Mapping[str, Path]:
    """By controller, the group beneath which bots' groups are made: this process's own."""
    own = own_groups(*(Path("/proc/self", name).read_text() for name in ("cgroup", "mountinfo")))
    if _UNIFIED not in own:
        raise HostError(
            "cgroup v2 is not mounted. Boot with systemd.unified_cgroup_hierarchy=1, which is the "
            "default of current distributions."
        )
    if own[_UNIFIED].name == _REFEREE_GROUP:
        own[_UNIFIED] = own[_UNIFIED].parent
    for home in own.values():
        if not os.access(home, os.W_OK):
            raise HostError(f"Cannot make cgroups in {home}. {_advice()}")
    _hand_down(own[_UNIFIED], {name for name in _CONTROLLERS if name not in own})
    found = dict.fromkeys(_CONTROLLERS, own[_UNIFIED]) | own
    sweep(found)
    return found


def _hand_down(home: Path, controllers: set[str]) -> None:
    """Let the groups beneath use v2 controllers."""
    if missing := controllers - set((home / "cgroup.controllers").read_text().split()):
        raise HostError(f"{home} lacks controllers: {', '.join(sorted(missing))}. {_advice()}")
    switch = home / "cgroup.subtree_control"
    for _ in range(20):
        if controllers <= set(switch.read_text().split()):
            return
        try:
            # Only the machine's root group, which has no type, may have both processes and caps
            # beneath it. Elsewhere the processes step down into a group with no caps of its own.
            if (home / "cgroup.type").exists():
                (home / _REFEREE_GROUP).mkdir(exist_ok=True)
                for pid in (home / "cgroup.procs").read_text().split():
                    with suppress(ProcessLookupError):
                        (home / _REFEREE_GROUP / "cgroup.procs").write_text(pid)
            switch.write_text(" ".join(f"+{name}" for name in controllers))
        except OSError as error:
            if error.errno != errno.EBUSY:  # which means that a process was born meanwhile
                raise HostError(f"Cannot use {home}: {error.strerror}. {_advice()}") from None
    raise HostError(f"Other processes keep arriving in {home}. {_advice()}")


def sweep(places: Mapping[str, Path]) -> None:
    """Remove groups whose referee was killed together with its watchdogs."""
    for unified in places[_UNIFIED].iterdir():
        named = _BOT_GROUP.fullmatch(unified.name)
        if named and time.time() - int(named[1]) > _NEWBORN_SECONDS:
            group = Group(places, unified.name)
            with suppress(OSError):
                try:
                    group.claim()
                    group.kill()
                    group.remove()
                finally:
                    group.close()


class Group:
    """One group of the same name in each hierarchy."""

    def __init__(self, places: Mapping[str, Path], name: str | None = None) -> None:
        name = name or f"hearts-bot-{time.time():.0f}-{secrets.token_hex(4)}"
        self._at = {controller: home / name for controller, home in places.items()}
        self.unified = self._at[_UNIFIED]
        self.folders = [*(set(self._at.values()) - {self.unified}), self.unified]
        self._descriptors: list[int] = []
        self._freezer = self._usage = -1
        self._memory_bytes = 0

    def create(self, limits: Limits) -> None:
        self.unified.mkdir()
        self.claim()
        for folder in self.folders[:-1]:
            folder.mkdir()
        if not (self.unified / "cgroup.kill").exists():
            raise HostError("This kernel cannot kill a whole cgroup. Use Linux 5.14 or later.")
        self._cap_memory(limits.memory_bytes)
        self._set("pids.max", limits.processes + _OWN_PROCESSES)
        if self._is_v1("cpu"):
            self._set("cpu.cfs_period_us", _PERIOD_MICROSECONDS)
            self._set("cpu.cfs_quota_us", _PERIOD_MICROSECONDS)
        else:
            self._set("cpu.max", f"{_PERIOD_MICROSECONDS} {_PERIOD_MICROSECONDS}")
        # Kept open, since both are used twice a turn.
        self._freezer = self._open(self.unified / "cgroup.freeze", os.O_WRONLY)
        self._usage = self._open(self.unified / "cpu.stat", os.O_RDONLY)

    def _cap_memory(self, most: int) -> None:
        self._memory_bytes, v1 = most, self._is_v1("memory")
        self._set("memory.limit_in_bytes" if v1 else "memory.max", most)
        swap = "memory.memsw.limit_in_bytes" if v1 else "memory.swap.max"
        if self._file(swap).exists():
            self._set(swap, most if v1 else 0)
        elif re.search(r"SwapTotal:\s+[1-9]", Path("/proc/meminfo").read_text()):
            raise HostError("Swap is on, but cgroups do not count it. Boot with swapaccount=1.")

    def claim(self) -> None:
        """Hold the group against `sweep` for as long as this process lives."""
        fcntl.flock(self._open(self.unified, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)

    def doors(self) -> list[Path]:
        """The files to which a process of one thread writes 0 to join."""
        # Moving a thread, as v1 allows, spares a wait of some milliseconds for a global lock.
        return [folder / "tasks" for folder in self.folders[:-1]] + [self.unified / "cgroup.procs"]

    def freeze(self) -> None:
        os.write(self._freezer, b"1")

    def thaw(self) -> None:
        os.write(self._freezer, b"0")

    def kill(self) -> None:
        (self.unified / "cgroup.kill").write_text("1")

    def is_populated(self) -> bool:
        return "populated 1" in (self.unified / "cgroup.events").read_text()

    def is_frozen(self) -> bool:
        return "frozen 1" in (self.unified / "cgroup.events").read_text()

    def cpu_seconds(self) -> float:
        """Used by all that have ever been in the group."""
        return int(os.pread(self._usage, 40, 0).split()[1]) / 1e6

    def thread_states(self) -> set[str]:
        """As `ps` shows them: R runs or waits for a core, D waits for a disk, S sleeps."""
        states = set()
        for thread in (self.unified / "cgroup.threads").read_text().split():
            with suppress(OSError), open(f"/proc/{thread}/stat", "rb", buffering=0) as file:
                states.add(file.read(128).rpartition(b") ")[2][:1].decode())
        return states

    def lost_a_process_to_memory(self) -> bool:
        """Whether the kernel killed one, for the group's shortage or for the host's."""
        events = "memory.oom_control" if self._is_v1("memory") else "memory.events"
        return self._count(events, "oom_kill") > 0

    def reached_memory_cap(self) -> bool:
        if not self._is_v1("memory"):
            return self._count("memory.events", "oom") > 0
        peaks = self._at["memory"].glob("memory.*max_usage_in_bytes")
        return max(int(peak.read_text()) for peak in peaks) >= 0.97 * self._memory_bytes

    def reached_process_cap(self) -> bool:
        return self._count("pids.events", "max") > 0

    def remove(self) -> None:
        """Raises `OSError` while a process is still dying."""
        for folder in self.folders:
            with suppress(FileNotFoundError):
                folder.rmdir()

    def close(self) -> None:
        self._freezer = self._usage = -1
        while self._descriptors:
            os.close(self._descriptors.pop())

    def _is_v1(self, controller: str) -> bool:
        return self._at[controller] != self.unified

    def _file(self, name: str) -> Path:
        return self._at[name.partition(".")[0]] / name

    def _set(self, name: str, value: object) -> None:
        self._file(name).write_text(str(value))

    def _count(self, name: str, key: str) -> int:
        return int(dict(map(str.split, self._file(name).read_text().splitlines()))[key])

    def _open(self, path: Path, flags: int) -> int:
        self._descriptors.append(os.open(path, flags))
        return self._descriptors[-1]
