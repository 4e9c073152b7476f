"""Starts bots outside a match, so that they can be asked about any views."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import trio

from hearts_referee.clock import TimeControl
from hearts_referee.connection import Connection
from hearts_referee.errors import UnusableBotError
from hearts_referee.outcome import Failure
from hearts_referee.player import BotPlayer
from hearts_referee.program import Program
from hearts_referee.shell import name_missing_tool, run_plainly
from hearts_sdk import Rules

_Result = TypeVar("_Result")


def interview(
    program: Program,
    rules: Rules,
    control: TimeControl,
    questions: Callable[[BotPlayer, Connection], _Result],
    echo: Callable[[bytes], object] | None = None,
) -> _Result:
    """Start a built bot, run `questions`, which may block, and end the bot again.

    Raises `UnusableBotError` if it does not start. With `echo`, its output is passed on at once
    and it gets the keyboard.
    """

    def ask(connections: Sequence[Connection]) -> _Result:
        return questions(BotPlayer(connections[0], control), connections[0])

    return with_bots([program], rules, control, ask, echo)


def with_bots(
    programs: Sequence[Program],
    rules: Rules,
    control: TimeControl,
    work: Callable[[Sequence[Connection]], _Result],
    echo: Callable[[bytes], object] | None = None,
) -> _Result:
    """The same for several bots. Ctrl-C does not wait for `work`, which may be at a prompt."""

    async def start(name: str, connection: Connection) -> None:
        await connection.start()
        if connection.start_failure:
            raise start_error(name, connection.start_failure)

    async def run() -> _Result:
        async with trio.open_nursery() as nursery:
            connections = [Connection(nursery, each, rules, control, echo) for each in programs]
            async with trio.open_nursery() as starts:
                for program, connection in zip(programs, connections, strict=True):
                    starts.start_soon(start, program.name, connection)
            result = await trio.to_thread.run_sync(work, connections, abandon_on_cancel=True)
            async with trio.open_nursery() as endings:
                for connection in connections:
                    endings.start_soon(partial(connection.stop, politely=True))
        return result

    return run_plainly(run)


def start_error(name: str, failure: Failure) -> UnusableBotError:
    output = f" Its last output:\n{failure.output}" if failure.output else ""
    missing = name_missing_tool(failure.output)
    return UnusableBotError(f"{name} did not start: it {failure.message}.{missing}{output}")
