"""Runs a bot's commands so that none of their processes outlives the referee."""

from __future__ import annotations

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import trio

from hearts_referee.errors import HostError

# Reads a process group, then waits. Its input ends only when the referee does, even by SIGKILL.
_WATCHDOG = 'read group; read never; [ "$group" ] && kill -9 -"$group"; rm -rf "$0"'
DEFAULT_VARIABLES = {
    # One bot thinks at a time on one core, so more threads would only take time from other tables.
    **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")},
    # A fixed hash seed keeps a bot that loops over a set of cards repeatable.
    "PYTHONHASHSEED": "0",
}
PYTHON_VARIABLES = {
    "PYTHONUNBUFFERED": "1",
    "PYTHONUTF8": "1",
    "PYTHONIOENCODING": "utf-8:backslashreplace",
}

_Result = TypeVar("_Result")


def run_plainly(task: Callable[[], Awaitable[_Result]]) -> _Result:
    """`trio.run`, but raising the error itself, not the groups that nurseries wrap it in."""
    try:
        return trio.run(task)
    except BaseExceptionGroup as group:
        error = first_error(group.subgroup(KeyboardInterrupt) or group)
    raise error


def first_error(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


@contextmanager
def scratch_folder() -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix="hearts-"))
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@asynccontextmanager
async def run_command(
    command: str,
    folder: Path,
    scratch: Path,
    output: Callable[[bytes], object],
    variables: Mapping[str, str] | None = None,
    pass_fds: Sequence[int] = (),
) -> AsyncIterator[trio.Process]:
    """Start a shell command. On leaving, it and its children are killed, and all output is read."""
    watchdog = await _spawn(["sh", "-c", _WATCHDOG, str(scratch)], stderr=subprocess.DEVNULL)
    try:
        process = await _spawn(
            ["sh", "-c", command],
            cwd=folder,
            env=_environment(scratch) | dict(variables or {}),
            stderr=subprocess.STDOUT,
            pass_fds=pass_fds,
        )
        assert watchdog.stdin
        os.write(watchdog.stdin.fileno(), b"%d\n" % process.pid)  # type: ignore[attr-defined]
        async with trio.open_nursery() as nursery:
            reading = trio.CancelScope(shield=True)
            assert process.stdout
            nursery.start_soon(pump, process.stdout, output, reading)
            try:
                yield process
            finally:
                await _end(process)
                # Only a child that left the group can still hold the pipe open.
                reading.deadline = trio.current_time() + 0.2
    finally:
        await _end(watchdog)
        assert watchdog.stdout
        with trio.CancelScope(shield=True):
            await watchdog.stdout.aclose()


async def _spawn(arguments: list[str], **options: object) -> trio.Process:
    try:
        with trio.CancelScope(shield=True):
            # Its own session: Ctrl-C is for the referee, and the whole group can be killed.
            process: trio.Process = await trio.lowlevel.open_process(  # type: ignore[call-overload]
                arguments,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,
                **options,
            )
    except OSError as error:
        raise HostError(f"Cannot start a process: {error}") from error
    return process


async def _end(process: trio.Process) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    assert process.stdin
    with trio.CancelScope(shield=True):
        await process.wait()
        await process.stdin.aclose()


async def pump(
    stream: trio.abc.ReceiveStream, output: Callable[[bytes], object], scope: trio.CancelScope
) -> None:
    """Pass on a command's output until it or the scope ends, and close the stream."""
    with scope:
        async with stream:
            async for data in stream:
                output(bytes(data))


def _environment(scratch: Path) -> dict[str, str]:
    temporary = scratch / "tmp"
    temporary.mkdir(exist_ok=True)
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("HEARTS_")}
    path = f"{_python_folder(scratch)}{os.pathsep}{os.environ.get('PATH', os.defpath)}"
    own = {"PATH": path, "TMPDIR": str(temporary)}
    return DEFAULT_VARIABLES | inherited | PYTHON_VARIABLES | own


def _python_folder(scratch: Path) -> Path:
    """A folder in which `python` and `python3` are this interpreter, which has the SDK."""
    if sys.prefix != sys.base_prefix:
        return Path(sys.executable).parent
    links = scratch / "bin"
    links.mkdir(exist_ok=True)
    for name in "python", "python3":
        (links / name).symlink_to(sys.executable)
    return links


_SIGNAL_HINTS = {
    signal.SIGKILL: ", perhaps for lack of memory",
    signal.SIGSEGV: ", a segmentation fault",
    signal.SIGABRT: ", as after a failed assertion",
}
_CODE_HINTS = {126: " (its command cannot be run)", 127: " (its command was not found)"}
# As sh, bash, env and make word it.
_NOT_FOUND = re.compile(r"([\w.+/-]+)\W?: (?:(?:command )?not found|No such file.*)$", re.M)


def describe_exit(code: int) -> str:
    """Completes a sentence that starts with the name of a process that has ended."""
    # A shell reports its child's signal as 128 plus the number.
    number = -code if code < 0 else code - 128
    if 0 < number < 32:
        name = signal.Signals(number)
        return f"was killed by {name.name}{_SIGNAL_HINTS.get(name, '')}"
    return f"exited with code {code}{_CODE_HINTS.get(code, '')}"


def name_missing_tool(output: str) -> str:
    """A sentence for a command's failure, if its output shows that a program is not installed."""
    tools = [tool for tool in _NOT_FOUND.findall(output) if not set(tool) & set("./")]
    return f" It needs `{tools[-1]}`, which is not installed or not on the PATH." if tools else ""
