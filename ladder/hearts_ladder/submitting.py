"""Sends a bot to a ladder, and follows it to its first rating."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Struct

from hearts_ladder.hosting.refusals import Refusal
from hearts_ladder.hosting.upload_report import Progress
from hearts_ladder.remote import RemoteLadder, error_for
from hearts_referee.archive import ArchiveLimits, pack_bot, unpack_bot
from hearts_referee.errors import HostError
from hearts_referee.program import Program

_POLL_SECONDS = 0.5
_PATIENCE_SECONDS = 20  # for a site or a runner that is restarting


class _Limits(Struct):
    upload_bytes: int
    unpacked_bytes: int
    files: int


class _Ladder(Struct):
    limits: _Limits


class _Account(Struct):
    upload_refusal: Refusal | None


def submit_bot(ladder: RemoteLadder, program: Program) -> Progress:
    """Uploads nothing that the ladder would refuse for its size, its form or its sender."""
    # Unsigned and first, so that a mistyped address never sees the token.
    stated = ladder.ask("GET", "ladder", _Ladder, signed=False).limits
    if refusal := ladder.ask("GET", "account", _Account).upload_refusal:
        raise error_for(refusal)
    limits = ArchiveLimits(stated.upload_bytes, stated.unpacked_bytes, stated.files)
    name = f"{program.name.replace('/', '-')}.zip"
    with tempfile.TemporaryDirectory(prefix="hearts-") as scratch:
        archive = Path(scratch, "bot.zip")
        pack_bot(program, archive, limits)
        unpack_bot(archive, name, Path(scratch, "bot"), limits)  # as the ladder will
        with archive.open("rb") as content:
            return ladder.ask("POST", "submissions", Progress, files={"file": (name, content)})


def follow(
    ladder: RemoteLadder,
    progress: Progress,
    clock: Callable[[], float] = time.monotonic,
    sleep: Callable[[float], object] = time.sleep,
) -> Iterator[Progress]:
    """Yields each change until it is settled. Raises `HostError` if waiting has become no use."""
    yield progress
    last_hope = clock()
    while not progress.settled:
        sleep(_POLL_SECONDS)
        try:
            latest = ladder.ask("GET", f"submissions/{progress.id}", Progress)
        except HostError as error:
            trouble: str | None = str(error)
        else:
            if latest != progress:
                yield latest
            progress, trouble = latest, latest.holdup
        if not trouble:
            last_hope = clock()
        elif clock() - last_hope > _PATIENCE_SECONDS:
            raise HostError(f"{trouble} Your upload is kept: see {page_of(ladder, progress)}")


def page_of(ladder: RemoteLadder, progress: Progress) -> str:
    return f"{ladder.address}/submissions/{progress.id}"
