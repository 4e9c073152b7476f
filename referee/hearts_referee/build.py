"""Runs a bot's `build` command, once for each version of its files."""

from __future__ import annotations

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from importlib import metadata
from pathlib import Path

import trio
from platformdirs import user_cache_path

import hearts_sdk
from hearts_referee.errors import HostError, UnusableBotError
from hearts_referee.log import Log
from hearts_referee.program import Program
from hearts_referee.shell import (
    describe_exit,
    name_missing_tool,
    run_command,
    run_plainly,
    scratch_folder,
)
from hearts_referee.snapshot import content_hash, copy_bot, publish

_BUILD_SECONDS = 600


def cache_folder() -> Path:
    return Path(os.environ.get("HEARTS_CACHE") or user_cache_path("hearts-arena"))


def built(program: Program, tell: Callable[[str], object] = lambda _: None) -> Program:
    """The bot, ready to run. It is built in a copy, so its own folder never changes."""
    if not program.build or not program.folder:
        return program
    key = f"{content_hash(program.folder)} {_python_version()}"
    place = cache_folder() / "builds" / hashlib.sha256(key.encode()).hexdigest()[:32]
    if not place.is_dir():
        tell(f"Building {program.name}: {program.build}")
        try:
            place.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=place.parent, prefix=".new-") as work:
                copy = Path(work, "bot")
                copy_bot(program, copy)
                _build(program.name, program.build, copy)
                publish(copy, place)
        except OSError as error:
            raise HostError(f"Cannot build in {place.parent}: {error}") from error
    return replace(program, folder=place, build=None)


@cache
def _python_version() -> str:
    """What a build may have compiled against: Numba's cache, for one, holds parts of the SDK."""
    numba = [package.version for package in metadata.distributions(name="numba")]
    sdk = content_hash(Path(hearts_sdk.__file__).parent)
    return f"{sys.prefix} {sys.version} {numba} {sdk}"


def _build(name: str, command: str, folder: Path) -> None:
    log = Log()

    async def run() -> int | None:
        with scratch_folder() as scratch:
            async with run_command(command, folder, scratch, log.write) as process:
                assert process.stdin
                await process.stdin.aclose()
                with trio.move_on_after(_BUILD_SECONDS):
                    await process.wait()
                return process.returncode

    code = run_plainly(run)
    if code != 0:
        how = f"took over {_BUILD_SECONDS} s" if code is None else describe_exit(code)
        output = log.last_lines(30)
        why = f"`{command}` {how}.{name_missing_tool(output)}"
        raise UnusableBotError(f"{name} did not build: {why}\n{output}".rstrip())
