"""Starts bots and ends them again: for a stint, or to ask them about any views."""

from __future__ import annotations

import os
import re
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import TypeAlias, TypeVar

import trio

from hearts_referee.clock import TimeControl
from hearts_referee.connection import Connection
from hearts_referee.errors import HostError, UnusableBotError
from hearts_referee.outcome import Failure
from hearts_referee.player import BotPlayer
from hearts_referee.program import MANIFEST, Program
from hearts_referee.shell import first_error, name_missing_tool, run_plainly
from hearts_sdk import Rules

Echo: TypeAlias = Callable[[int, bytes], object]
"""Given a bot's index and its output, as it comes. A bot that has one also gets the keyboard."""

_Result = TypeVar("_Result")


def interview(
    program: Program,
    rules: Rules,
    control: TimeControl,
    questions: Callable[[BotPlayer, Connection], _Result],
    echo: Echo | None = None,
) -> _Result:
    """Start a built bot, run `questions`, which may block, and end the bot again.

    Raises `UnusableBotError` if it does not start.
    """

    def ask(connections: Sequence[Connection]) -> _Result:
        return questions(BotPlayer(connections[0], control), connections[0])

    return with_bots([program], rules, control, ask, echo)


def with_bots(
    programs: Sequence[Program],
    rules: Rules,
    control: TimeControl,
    work: Callable[[Sequence[Connection]], _Result],
    echo: Echo | None = None,
) -> _Result:
    """The same for several bots. Ctrl-C does not wait for `work`, which may be at a prompt."""

    async def run() -> _Result:
        async with running(programs, rules, control, echo) as connections:
            return await trio.to_thread.run_sync(work, connections, abandon_on_cancel=True)

    return run_plainly(run)


@asynccontextmanager
async def running(
    programs: Sequence[Program],
    rules: Rules,
    control: TimeControl,
    echo: Echo | None = None,
    must_start: bool = True,
) -> AsyncIterator[list[Connection]]:
    """Built bots, started side by side. With `must_start`, raises if one of them does not."""

    async def start(program: Program, connection: Connection) -> None:
        await connection.start()
        if connection.start_failure and must_start:
            raise _start_error(program, connection.start_failure)

    try:
        async with trio.open_nursery() as nursery:
            connections = [
                Connection(nursery, program, rules, control, echo and partial(echo, bot))
                for bot, program in enumerate(programs)
            ]
            async with trio.open_nursery() as starts:
                for program, connection in zip(programs, connections, strict=True):
                    starts.start_soon(start, program, connection)
            yield connections
            async with trio.open_nursery() as endings:
                for connection in connections:
                    endings.start_soon(partial(connection.stop, politely=True))
    except* OSError as errors:
        raise HostError(f"This machine failed while running bots: {first_error(errors)}") from None


def _start_error(program: Program, failure: Failure) -> UnusableBotError:
    output = f" Its last output:\n{failure.output}" if failure.output else ""
    hint = name_missing_tool(failure.output)
    if program.file and _misses_a_neighbour(program.file, failure.output):
        folder = f"a folder with a {MANIFEST}: `hearts new` writes one"
        if program.file.with_name(MANIFEST).exists():
            folder = f"its folder, {program.file.parent}"
        hint = f" A .py file runs alone, without the files beside it. To bring them, name {folder}."
    return UnusableBotError(f"{program.name} did not start: it {failure.message}.{hint}{output}")


def _misses_a_neighbour(file: Path, output: str) -> bool:
    names = re.findall(r"(?:No module named|No such file or directory:) '([^'/][^']*)'", output)
    return any(
        os.path.exists(f"{file.parent}/{name}{end}") for name in names for end in ("", ".py")
    )
