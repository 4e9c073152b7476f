"""Runs a bot's `build` command, once for each version of its files."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import trio

import hearts_sdk
from hearts_referee.cache import cache_folder, cached, digest
from hearts_referee.errors import HostError, UnusableBotError
from hearts_referee.limits import Limits
from hearts_referee.log import Log
from hearts_referee.program import Program, run_alone
from hearts_referee.sandbox import require_sandbox
from hearts_referee.shell import (
    describe_exit,
    name_missing_tool,
    run_command,
    run_plainly,
    scratch_folder,
)
from hearts_referee.snapshot import content_hash, copy_bot
from hearts_referee.text import printable

_BUILD_SECONDS = 600
_MOST_COMMAND_BYTES = 100_000  # Linux refuses an argument of 128 KiB
_DOWNLOADS = re.compile(r"\b(pip3?|npm|yarn|conda|apt|apt-get) (install|ci|add)\b|\bgo get\b")
_NO_NETWORK = " Sandboxed builds have no network: bring the packages, or ask the host to add them."


class BuildError(UnusableBotError):
    """The message ends with the last lines of the build's output."""

    log = ""
    """The output, as far as a `Log` keeps it."""


def built(program: Program, tell: Callable[[str], object] = lambda _: None) -> Program:
    """The bot, ready to run. It is built in a copy, so its own folder never changes."""
    try:
        if program.sandbox:
            return _built_for_sandbox(program, program.sandbox, tell)
        if not program.build or not program.folder:
            return program
        key = digest(content_hash(program.folder), program.build, _python_version())
        entry = cached("builds", key, partial(_fill, program, tell))
    except OSError as error:
        raise HostError(f"Cannot build in {cache_folder()}: {error}") from error
    return replace(program, folder=entry / "bot", build=None)


def build_log(program: Program) -> str:
    """What the build printed, given what `built` returned. Empty if there was no build."""
    if entry := _entry_of(program):
        with suppress(FileNotFoundError):
            return (entry / "log").read_text(encoding="utf-8")
    return ""


def _entry_of(program: Program) -> Path | None:
    shelf = cache_folder() / ("sandboxed" if program.sandbox else "builds")
    folder = program.folder
    return folder.parent if folder and folder.parent.parent == shelf else None


def _built_for_sandbox(program: Program, limits: Limits, tell: Callable[[str], object]) -> Program:
    """Even with nothing to build, the sandbox is shown a snapshot, never the bot's own folder."""
    if program.address:
        raise UnusableBotError(f"{program.name} is running already, so it cannot be sandboxed.")
    if len(program.run.encode()) > _MOST_COMMAND_BYTES:
        raise UnusableBotError(f"The run command of {program.name} is too long. Use a script.")
    require_sandbox(tell)
    if _entry_of(program):
        return program
    from hearts_referee.sandbox.confined import system_version
    from hearts_referee.sandbox.harvest import LAYOUT

    if program.file:
        files = digest(program.file.name, program.file.read_bytes())
        program = replace(program, run=run_alone(Path(program.file.name)))
    else:
        assert program.folder
        files = content_hash(program.folder)
    recipe = program.build and (program.build, system_version(program, tell))
    key = digest(files, recipe, replace(limits, hidden=()), LAYOUT)
    entry = cached("sandboxed", key, partial(_fill, program, tell))
    return replace(program, folder=entry / "bot", file=None, build=None)


@cache
def _python_version() -> str:
    """What a build may have compiled against: Numba's cache, for one, holds parts of the SDK."""
    from importlib import metadata

    numba = [package.version for package in metadata.distributions(name="numba")]
    sdk = content_hash(Path(hearts_sdk.__file__).parent)
    return f"{sys.prefix} {sys.version} {numba} {sdk}"


def _fill(program: Program, tell: Callable[[str], object], entry: Path) -> None:
    copy_bot(program, entry / "bot")
    if program.build:
        tell(f"Building {program.name}: {program.build}")
        _build(program, program.build, entry)
    if program.sandbox:
        from hearts_referee.sandbox.harvest import lay_out_start

        lay_out_start(entry)


def _build(program: Program, command: str, entry: Path) -> None:
    log = Log()
    if program.sandbox:
        from hearts_referee.sandbox.confined import build_confined

        how = run_plainly(partial(build_confined, command, entry, program.sandbox, log.write))
    else:
        how = run_plainly(partial(_build_trusted, command, entry / "bot", log.write))
    text = printable(log.contents().decode(errors="replace"))
    if how:
        output = log.last_lines(30)
        why = f"`{command}` {how}.{name_missing_tool(output)}"
        if program.sandbox and _DOWNLOADS.search(command):
            why += _NO_NETWORK
        error = BuildError(f"{program.name} did not build: {why}\n{output}".rstrip())
        error.log = text
        raise error
    (entry / "log").write_text(text, encoding="utf-8")


async def _build_trusted(
    command: str, folder: Path, output: Callable[[bytes], object]
) -> str | None:
    with scratch_folder() as scratch:
        async with run_command(command, folder, scratch, output) as process:
            assert process.stdin
            await process.stdin.aclose()
            with trio.move_on_after(_BUILD_SECONDS):
                code = await process.wait()
                return describe_exit(code) if code else None
    return f"took over {_BUILD_SECONDS} s"
