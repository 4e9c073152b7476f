"""One run of a bot's program, from launch until it listens, and its end."""

from __future__ import annotations

import os
import shutil
import socket
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import trio

from hearts_referee.cache import keep
from hearts_referee.clock import Stopwatch
from hearts_referee.outcome import Cause, Failure
from hearts_referee.program import Program
from hearts_referee.shell import describe_exit, run_command, scratch_folder
from hearts_sdk import protocol

_LONGEST_SOCKET_PATH = 100  # the least that any system allows, near enough
_GOODBYE_SECONDS = 0.5
_LOOKS, _LOOK_SECONDS = 5, 0.02
# For the bot's log, since every report of a fault or of a failed start shows the end of that.
WAITING_ADVICE = (
    b"\n[The bot was waiting, not thinking, as it would in input() or at a breakpoint. "
    b"Only `hearts match --debug` and `hearts ask` lend it the keyboard.]\n"
)


class BotProcess:
    """A launched bot. `process` is None for one that someone else started."""

    keeps_time = False
    """Whether it ends itself when a turn passes its limit, so that calls need no deadline."""

    def __init__(
        self, address: str, output: Callable[[bytes], object], process: trio.Process | None = None
    ) -> None:
        self.address, self._output, self._process = address, output, process
        self.is_ours = process is not None
        self.stopwatch = Stopwatch()
        self._began = 0.0

    @property
    def returncode(self) -> int | None:
        return self._process.returncode if self._process else None

    def begin_turn(self, limit: float, starting: bool = False) -> None:
        self._began = self.stopwatch.now()

    def end_turn(self) -> float:
        """The seconds to charge."""
        return self.stopwatch.now() - self._began

    def explain(self, failure: Failure) -> Failure:
        """The failure that a call met, or the cause behind it. Ask before the bot is stopped."""
        return failure

    def say_if_waiting(self) -> None:
        """For a bot that has not answered in time. The advice goes into its log."""
        if self._process and _is_waiting(self._process.pid):
            self._output(WAITING_ADVICE)

    async def wait_until_listening(self) -> Failure | None:
        # Asking the socket ourselves is quicker than gRPC's own pause between attempts.
        while not (listens := await self._listens()):
            if not self.is_ours:
                return Failure(Cause.START, "is not listening at that address")
            if ended := await self.death(within=0.005):
                hint = "; a Python bot must call serve()" if self.returncode == 0 else ""
                return Failure(Cause.START, f"{ended.message} before it began to listen{hint}")
        return listens if isinstance(listens, Failure) else None

    async def death(self, within: float) -> Failure | None:
        """How the process ended, if it has or soon does."""
        if self.is_ours:
            with trio.move_on_after(within):
                await self._wait()
        code = self.returncode
        return None if code is None else Failure(Cause.CRASH, describe_exit(code))

    async def dismiss(self) -> None:
        """Tell the bot that the referee is done, and give it a moment to save its work."""
        await self._close_input()
        await self.death(within=_GOODBYE_SECONDS)

    async def _listens(self) -> bool | Failure:
        return await _accepts(self.address)

    async def _wait(self) -> None:
        assert self._process
        await self._process.wait()

    async def _close_input(self) -> None:
        if self._process and self._process.stdin:
            await self._process.stdin.aclose()


@asynccontextmanager
async def launch(
    program: Program, output: Callable[[bytes], object], keyboard: bool = False
) -> AsyncIterator[BotProcess]:
    """Start a built bot with fresh scratch space. With `keyboard`, a debugger in it can be used."""
    if program.folder:
        keep(program.folder)
    if limits := program.sandbox:
        from hearts_referee.build import built
        from hearts_referee.sandbox.confined import launch_confined

        # This insists on the self-test. The keyboard is never lent: it is the host's terminal.
        ready = await trio.to_thread.run_sync(built, program)
        assert ready.folder
        async with launch_confined(ready.run, ready.folder.parent, limits, output) as bot:
            yield bot
        return
    if program.address:
        yield BotProcess(program.address, output)
        return
    with scratch_folder() as scratch:
        folder = _working_folder(program, scratch)
        address = _free_address(scratch)
        variables = {protocol.ADDRESS_VARIABLE: address}
        lent = [os.dup(0)] if keyboard else []
        if lent:
            variables[protocol.KEYBOARD_VARIABLE] = str(lent[0])
        try:
            async with run_command(program.run, folder, scratch, output, variables, lent) as child:
                yield BotProcess(address, output, child)
        finally:
            for descriptor in lent:
                os.close(descriptor)


def _is_waiting(pid: int) -> bool:
    """Whether a process and its descendants are all asleep."""
    import psutil

    if not psutil.LINUX:  # elsewhere a thread's state cannot be read
        return False
    with suppress(psutil.Error):
        family = [root := psutil.Process(pid), *root.children(recursive=True)]
        for _ in range(_LOOKS):  # since gRPC's own threads stir now and then
            threads = [psutil.Process(thread.id) for each in family for thread in each.threads()]
            if all(thread.status() == psutil.STATUS_SLEEPING for thread in threads):
                return True
            time.sleep(_LOOK_SECONDS)
    return False


def _working_folder(program: Program, scratch: Path) -> Path:
    own = scratch / "bot"
    if not program.folder:
        own.mkdir()
    elif program.disposable:
        shutil.copytree(program.folder, own, symlinks=True)
    else:
        return program.folder
    return own


def _free_address(scratch: Path) -> str:
    path = str(scratch / "bot.sock")
    # gRPC reads an address as a URI, so a path with unusual characters would not survive.
    plain = path.isascii() and not set(path) & set("%?#, ")
    if hasattr(socket, "AF_UNIX") and plain and len(path) <= _LONGEST_SOCKET_PATH:
        return f"unix:{path}"
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"127.0.0.1:{probe.getsockname()[1]}"


async def _accepts(address: str) -> bool:
    host, _, port = address.rpartition(":")
    try:
        if address.startswith("unix:"):
            stream = await trio.open_unix_socket(address.removeprefix("unix:"))
        else:
            stream = await trio.open_tcp_stream(host.strip("[]"), int(port))
    except (OSError, OverflowError):
        return False
    await stream.aclose()
    return True
