"""A bot's build and its run, in the sandbox."""

from __future__ import annotations

import os
import shutil
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from math import inf
from pathlib import Path

import trio

from hearts_referee.limits import Limits
from hearts_referee.outcome import Cause, Failure
from hearts_referee.process import WAITING_ADVICE, BotProcess
from hearts_referee.program import Program
from hearts_referee.sandbox import packages
from hearts_referee.sandbox.cell import Cell, confine
from hearts_referee.sandbox.harvest import HarvestError, harvest
from hearts_referee.sandbox.meter import ASLEEP_RATE, Turn
from hearts_referee.sandbox.runtime import open_to_all, runtime_folder, runtime_version


def system_version(program: Program, tell: Callable[[str], object]) -> object:
    """Changes with whatever a build in the sandbox may have been compiled against."""
    if program.folder and (program.folder / "package.json").exists():
        packages.add_for_node_starter(tell)
    libraries = Path("/etc/ld.so.cache")
    return runtime_version(runtime_folder(tell)), libraries.exists() and libraries.stat().st_mtime


async def build_confined(
    command: str, entry: Path, limits: Limits, output: Callable[[bytes], object]
) -> str | None:
    """Replace `entry / "bot"` with what the command makes of it, or say how the command failed."""
    (entry / "bot").rename(entry / "start")
    open_to_all(entry)
    async with confine(command, entry, limits.for_build(), output, building=True) as cell:
        if failure := await cell.run_to_end(limits.build_seconds):
            return failure.message
        shutil.rmtree(entry / "start")
        try:
            harvest(cell.folder, entry / "bot", limits)
        except HarvestError as error:
            return str(error)
    return None


@asynccontextmanager
async def launch_confined(
    command: str, entry: Path, limits: Limits, output: Callable[[bytes], object]
) -> AsyncIterator[BotProcess]:
    async with confine(command, entry, limits, output) as cell:
        # The address is a descriptor of ours, into which the bot's socket is put once it exists.
        pin = os.open(os.devnull, os.O_PATH)
        try:
            yield _ConfinedBot(cell, pin, output)
        finally:
            os.close(pin)


class _ConfinedBot(BotProcess):
    keeps_time = True

    def __init__(self, cell: Cell, pin: int, output: Callable[[bytes], object]) -> None:
        super().__init__(f"unix:/proc/self/fd/{pin}", output)
        self._cell, self._pin, self.is_ours = cell, pin, True
        self._turn = Turn(inf, ASLEEP_RATE)

    @property
    def returncode(self) -> int | None:
        return self._cell.returncode

    def begin_turn(self, limit: float, starting: bool = False) -> None:
        self._turn = self._cell.meter.begin(limit, 1 if starting else ASLEEP_RATE)

    def end_turn(self) -> float:
        self._cell.meter.end()
        return self._turn.seconds

    def explain(self, failure: Failure) -> Failure:
        if self._turn.overran:
            turn = self._turn
            how = "thought for" if turn.cpu > turn.limit else "sat idle, and so used"
            message = f"{how} more than the {turn.limit:.2f} s on its clock"
            failure = Failure(Cause.TIMEOUT, message)
            if turn.cpu < turn.limit / 2:
                self._output(WAITING_ADVICE)
        return self._cell.explain(failure)

    async def _listens(self) -> bool | Failure:
        pinned = self._cell.pin_socket(self._pin)
        if pinned is False:
            return Failure(Cause.START, "put something other than a socket at its address")
        with trio.move_on_after(0.1):  # a bot need never accept
            return bool(pinned) and await super()._listens()
        return False

    async def _wait(self) -> None:
        with self._cell.meter.thawed():
            await self._cell.wait()

    async def _close_input(self) -> None:
        self._cell.close_input()
