"""One command in the sandbox, from its start until nothing of it is left."""

from __future__ import annotations

import json
import os
import re
import stat
import subprocess
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import IO

import trio

from hearts_referee.errors import HostError
from hearts_referee.limits import Limits, describe_bytes
from hearts_referee.outcome import Cause, Failure
from hearts_referee.sandbox import cgroup, mounts
from hearts_referee.sandbox.meter import Meter
from hearts_referee.sandbox.runtime import runtime_folder
from hearts_referee.sandbox.seccomp import compiled_filter
from hearts_referee.shell import describe_exit, pump
from hearts_referee.text import printable

# Outside the cgroup. Its input ends when the referee does, even by SIGKILL.
_WATCHDOG = """
read never
echo 1 > "$0/cgroup.kill"
for group; do
    for try in $(seq 200); do [ -d "$group" ] && ! rmdir "$group" || break; sleep 0.05; done
done
"""
# Joins the cgroups before anything is forked. A host out of memory kills bots before the referee.
_ENTER = """
while [ "$1" != -- ]; do echo 0 > "$1" || exit; shift; done; shift
echo 500 > /proc/self/oom_score_adj
ulimit -c 0
umask 022
exec "$@"
"""
# Inside. Whatever fails before "ready" is the host's failure, since no code of the bot's has run.
_READY = b"ready\n"
_BEGIN = f'cp -RPp {mounts.SOURCE}/start/. . && echo ready && read go && exec sh -c "$0"'
_SET_UP_SECONDS = 120
_SHORT_OF_MEMORY_BYTES = 128 << 20


class Cell:
    """A running sandbox. Its command is frozen until the `meter` begins a turn."""

    def __init__(self, limits: Limits, stack: ExitStack) -> None:
        self.limits, self._stack = limits, stack
        self.group = cgroup.Group(cgroup.homes())
        self.meter = Meter(self.group)
        self._process: subprocess.Popen[bytes] | None = None
        self._ended = trio.Event()
        self._folders: dict[str, int] = {}
        self.returncode: int | None = None

    async def wait(self) -> None:
        await self._ended.wait()

    def close_input(self) -> None:
        assert self._process
        assert self._process.stdin
        self._process.stdin.close()

    @property
    def folder(self) -> Path:
        """The command's working folder, readable even after its end. Trust nothing in it."""
        return Path(f"/proc/self/fd/{self._folders[mounts.BOT]}")

    def pin_socket(self, descriptor: int) -> bool | None:
        """Point a descriptor at the bot's socket, so that the bot cannot swap it for another.

        None if there is nothing at its address yet, and False if that is no socket.
        """
        folder = self._folders[mounts.SOCKET_FOLDER]
        try:
            found = os.open(mounts.SOCKET_NAME, os.O_PATH | os.O_NOFOLLOW, dir_fd=folder)
        except OSError:
            return None
        if is_socket := stat.S_ISSOCK(os.fstat(found).st_mode):
            os.dup2(found, descriptor, inheritable=False)
        os.close(found)
        return is_socket

    def explain(self, failure: Failure) -> Failure:
        """A failure with its true cause, if the bot ran into a cap."""
        limits = self.limits
        if self.group.lost_a_process_to_memory():
            if not self.group.reached_memory_cap():
                raise HostError("This machine ran out of memory. Run fewer jobs at once.")
            most = describe_bytes(limits.memory_bytes)
            return Failure(Cause.MEMORY, f"used more than its {most} of memory", failure.output)
        if failure.cause == Cause.TIMEOUT and _host_is_short_of_memory():
            raise HostError("This machine is too short of memory to keep time. Run fewer jobs.")
        if self.group.reached_process_cap():
            cap = f"reaching its limit of {limits.processes} processes and threads"
        elif full := [name for name in ("/tmp", mounts.BOT) if self._is_full(name)]:
            cap = f"filling its {describe_bytes(limits.scratch_bytes)} of space in {full[0]}"
        else:
            return failure
        return Failure(failure.cause, f"{failure.message}, after {cap}", failure.output)

    async def run_to_end(self, seconds: float) -> Failure | None:
        """Run a command that is not a bot, and then end whatever it left running."""
        self.close_input()
        turn = self.meter.begin(seconds, asleep_rate=1)
        await self.wait()
        self.meter.end()
        await self._empty()
        if turn.overran:
            return self.explain(Failure(Cause.TIMEOUT, f"took over {seconds:g} s"))
        if self.returncode:
            return self.explain(Failure(Cause.CRASH, describe_exit(self.returncode)))
        return None

    def _is_full(self, folder: str) -> bool:
        return os.fstatvfs(self._folders[folder]).f_bavail == 0

    def _spawn(self, command: str, source: Path, building: bool) -> tuple[IO[bytes], int]:
        """Returns the command's output, and the file in which bubblewrap reports its pid."""
        group, stack = self.group, self._stack
        watchdog = _popen(
            ["sh", "-c", _WATCHDOG, str(group.unified), *map(str, group.folders)],
            subprocess.DEVNULL,
        )
        stack.callback(group.close)
        stack.enter_context(watchdog)  # leaving closes its input, and waits while it cleans up
        self._watchdog = watchdog
        group.create(self.limits)
        start, options = mounts.plan(runtime_folder(), source, self.limits, watchdog.pid, building)
        # Options go in a file, since a bot can read its sandbox's command line.
        contents = b"".join(os.fsencode(option) + b"\0" for option in options)
        lent = arguments, rules, info = [self._file(x) for x in (contents, compiled_filter(), b"")]
        start += ["--args", str(arguments), "--seccomp", str(rules), "--info-fd", str(info)]
        enter = ["sh", "-c", _ENTER, "sh", *map(str, group.doors()), "--"]
        self._process = _popen([*enter, *start, "sh", "-c", _BEGIN, command], subprocess.PIPE, lent)
        stack.enter_context(self._process)
        stack.callback(self._process.kill)
        assert self._process.stdout
        os.fchmod(self._process.stdout.fileno(), 0o622)  # so that /dev/stderr can be opened
        return self._process.stdout, info

    def _file(self, contents: bytes) -> int:
        descriptor = self._keep(os.memfd_create("sandbox"))
        os.pwrite(descriptor, contents, 0)
        return descriptor

    def _keep(self, descriptor: int) -> int:
        self._stack.callback(os.close, descriptor)
        return descriptor

    async def _set_up(self, output: trio.abc.ReceiveStream, info: int) -> None:
        said = b""
        with trio.move_on_after(_SET_UP_SECONDS):
            while not said.endswith(_READY) and (more := await output.receive_some()):
                said += more
        if not said.endswith(_READY):
            raise HostError(_explain_set_up(printable(said[-1000:].decode(errors="replace"))))
        pid = json.loads(os.pread(info, 4096, 0))["child-pid"]
        for name in mounts.BOT, mounts.SOCKET_FOLDER, "/tmp":
            self._folders[name] = self._keep(os.open(f"/proc/{pid}/root{name}", os.O_PATH))
        self.meter.begin(0)
        self.meter.end()  # setting up is not the bot's time
        assert self._process
        assert self._process.stdin
        os.write(self._process.stdin.fileno(), b"go\n")

    async def _notice_end(self) -> None:
        assert self._process
        await trio.lowlevel.wait_readable(self._keep(os.pidfd_open(self._process.pid)))
        self.returncode = self._process.wait()
        self._ended.set()

    async def _empty(self) -> None:
        self.group.kill()
        with trio.fail_after(_SET_UP_SECONDS, shield=True):
            while self.group.is_populated():
                await trio.sleep(0.002)

    async def _clear_away(self) -> None:
        self.meter.close()
        # If this fails, the watchdog goes on trying.
        with suppress(OSError, trio.TooSlowError):
            await self._empty()
            self.group.remove()
            self._watchdog.kill()


@asynccontextmanager
async def confine(
    command: str,
    source: Path,
    limits: Limits,
    output: Callable[[bytes], object],
    building: bool = False,
) -> AsyncIterator[Cell]:
    """Start a shell command in a copy of `source / "start"`. On leaving, all its output is read.

    This does not ask whether the self-test has passed, since the self-test uses it.
    """
    with ExitStack() as stack:
        async with trio.open_nursery() as nursery:
            try:
                cell = Cell(limits, stack)
                pipe, info = cell._spawn(command, source, building)
            except OSError as error:
                raise HostError(f"Cannot set up the sandbox: {error}") from error
            stream = trio.lowlevel.FdStream(os.dup(pipe.fileno()))
            stack.callback(stream.close)
            reading = trio.CancelScope(shield=True)
            try:
                await cell._set_up(stream, info)
                nursery.start_soon(pump, stream, output, reading)
                nursery.start_soon(cell._notice_end)
                nursery.start_soon(cell.meter.watch)
                yield cell
            finally:
                await cell._clear_away()
                reading.deadline = trio.current_time() + 1
                nursery.cancel_scope.cancel()


def _popen(
    arguments: list[str], output: int, lent: list[int] | None = None
) -> subprocess.Popen[bytes]:
    # Not through trio, which spawns from a thread that soon ends: --die-with-parent follows the
    # thread. The environment is bare because a bot can read bubblewrap's.
    return subprocess.Popen(
        arguments,
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=subprocess.STDOUT,
        pass_fds=lent or (),
        env={"PATH": os.defpath},
        cwd="/",
        start_new_session=True,
    )


def _host_is_short_of_memory() -> bool:
    import psutil

    return psutil.virtual_memory().available < _SHORT_OF_MEMORY_BYTES


def _explain_set_up(said: str) -> str:
    advice = ""
    if "Unknown option" in said:
        advice = "Install bubblewrap 0.7 or later."
    elif "failed to execute" in said:
        advice = "Install bubblewrap where every user can run it: `apt install bubblewrap`."
    elif "setpriv" in said:
        advice = "Root must be free to become any user. In a container, run as an ordinary user."
    elif re.search("namespace|uid map|RTM_NEWADDR|not permitted|mount:", said):
        advice = (
            "Ordinary users must be allowed to make user namespaces: user.max_user_namespaces "
            "above 0, and on Ubuntu 24.04 an AppArmor profile for bwrap (see docs/security.md). "
            "A container must be privileged."
        )
    reason = said.strip() or "bubblewrap gave no reason."
    return f"The sandbox did not start: {reason}\n{advice}".strip()
