"""Tries each of the sandbox's guarantees, with a small bot that misbehaves on purpose."""

from __future__ import annotations

import json
import os
import secrets
import shlex
import shutil
import socket
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import trio

from hearts_referee.errors import HostError
from hearts_referee.limits import Limits
from hearts_referee.log import Log
from hearts_referee.outcome import Cause
from hearts_referee.sandbox import cgroup, mounts
from hearts_referee.sandbox.cell import Cell, confine
from hearts_referee.sandbox.runtime import open_to_all, runtime_folder
from hearts_referee.sandbox.seccomp import compiled_filter
from hearts_referee.shell import run_plainly, scratch_folder

_SMALL = Limits(memory_bytes=64 << 20, processes=8, scratch_bytes=1 << 20)
_PROBE_SECONDS = 60
_BUBBLEWRAP = "Install your distribution's own bubblewrap, and see that `bwrap` on the PATH is it."
_KERNEL = "The kernel did not keep to a cgroup's setting. Use your distribution's own kernel."


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    advice: str = ""
    """If it failed: what is wrong, and how to mend it."""


def run_checks(tell: Callable[[str], object] = lambda _: None) -> list[Check]:
    """What the sandbox needs, and then, if all of that is there, what it promises."""
    checks = [
        _attempt("bubblewrap is installed", lambda: mounts.tool("bwrap", "bubblewrap")),
        _attempt("libseccomp is installed", compiled_filter),
        _attempt("cgroups can be made", cgroup.homes),
    ]
    if all(check.passed for check in checks):
        checks.append(_attempt("the runtime is ready", lambda: runtime_folder(tell)))
    if all(check.passed for check in checks):
        tried: list[Check] = []
        checks.append(_attempt("a sandbox starts", lambda: run_plainly(lambda: _probe(tried))))
        checks += tried
    return checks


def _attempt(name: str, step: Callable[[], object]) -> Check:
    try:
        step()
    except (HostError, OSError) as error:
        return Check(name, False, str(error))
    return Check(name, True)


async def _probe(checks: list[Check]) -> None:
    def note(name: str, passed: object, advice: str = _BUBBLEWRAP) -> None:
        checks.append(Check(name, bool(passed), "" if passed else advice))

    mark, log = secrets.token_hex(8), Log()
    with (
        scratch_folder() as folder,
        socket.create_server(("127.0.0.1", 0)) as listener,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE, env=os.environ | {"MARK": mark}),
    ):
        source, canary = folder / "source", folder / "canary"
        (source / "start").mkdir(parents=True)
        shutil.copy(Path(__file__).with_name("probe.py"), source / "start")
        canary.write_text(mark)
        open_to_all(folder)  # so that only the sandbox stands in the way
        aims = canary, listener.getsockname()[1], mark, _SMALL.scratch_bytes, _SMALL.processes
        command = shlex.join(["exec", "python", "probe.py", "look_around", *map(str, aims)])
        async with confine(command, source, _SMALL, log.write) as cell:
            cell.meter.begin(_PROBE_SECONDS)
            while b"}\n" not in log.contents() and cell.returncode is None:
                await trio.sleep(0.01)
            found, users = _findings(log), _host_users(cell)
            cores, counted, frozen = await _time_spinners(cell)
        note("the host's files are out of sight", not found["read the canary"])
        note("the runtime is read-only", not found["writable"])
        note("there is no network", not found["connected"])
        note("other processes are out of sight", found["processes"] <= 2)
        note("the host's environment is out of sight", not found["saw the mark"])
        note("a bot is not root", "0" not in users.values() and users and not found["privileged"])
        note("system calls are filtered", found["filtered"])
        note("scratch space is capped", not found["overfilled"])
        note("processes are capped", 2 <= found["children"] <= _SMALL.processes, _KERNEL)
        note("CPU is capped at one core", cores <= 1, _KERNEL)
        note("children's CPU time is counted", counted, _KERNEL)
        note("a bot is frozen off turn", frozen, _KERNEL)
        left = [path for path in cell.group.folders if path.exists()]
        note("nothing is left behind", not left, f"Processes survive in {left}. {_KERNEL}")

        log, command = Log(), f"python probe.py look_again {_SMALL.memory_bytes}"
        async with confine(command, source, _SMALL, log.write) as cell:
            failure = await cell.run_to_end(_PROBE_SECONDS)
        found = _findings(log)
        note("scratch space starts empty", not found["scratch"])
        note("memory is capped", failure and failure.cause == Cause.MEMORY, _KERNEL)
        advice = f"{found['import error']}. Install hearts-arena with pip in a virtual environment."
        note("the SDK loads", not found["import error"], advice)


def _findings(log: Log) -> dict[str, Any]:
    try:
        found: dict[str, Any] = json.loads(log.contents().partition(b"\n")[0])
    except ValueError:
        raise HostError(f"Python does not run in the sandbox:\n{log.last_lines()}") from None
    return found


def _host_users(cell: Cell) -> dict[str, str]:
    """By pid, the user that the host sees in each process inside."""
    users = {}
    for pid in (cell.group.unified / "cgroup.procs").read_text().split():
        lines = Path("/proc", pid, "status").read_text().splitlines()
        status = {key: values for key, *values in map(str.split, lines)}
        if len(status["NSpid:"]) > 1:
            users[pid] = status["Uid:"][1]
    return users


async def _time_spinners(cell: Cell) -> tuple[float, bool, bool]:
    """The cores that two detached children use, whether that shows, and whether frost stops it."""
    group, began = cell.group, time.monotonic()
    before = group.cpu_seconds()
    cell.close_input()  # which sets them off
    await trio.sleep(0.4)
    with trio.move_on_after(_PROBE_SECONDS):
        while group.cpu_seconds() - before < 0.05 and cell.returncode is None:
            await trio.sleep(0.02)
    used = group.cpu_seconds() - before
    # The cap is kept period by period, so a short spell can be over by one.
    cores = used / (time.monotonic() - began + 0.15)
    cell.meter.end()
    with trio.move_on_after(_PROBE_SECONDS):
        while not group.is_frozen() and cell.returncode is None:
            await trio.sleep(0.005)
    before = group.cpu_seconds()
    await trio.sleep(0.05)
    return cores, used >= 0.05, group.is_frozen() and group.cpu_seconds() - before < 0.01
