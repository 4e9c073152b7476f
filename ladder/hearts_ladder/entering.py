"""Turns bots named on a command line into a ladder's bots and versions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from hearts_ladder import entries
from hearts_ladder.database import Database
from hearts_ladder.entries import Version
from hearts_referee.errors import UnusableBotError
from hearts_referee.program import Program, read_program, sample_bot, sample_names
from hearts_referee.snapshot import take_snapshot


@dataclass(frozen=True)
class Candidate:
    """A snapshot of a bot, not yet on the ladder."""

    program: Program
    source: str
    hash: str


def snapshot_bot(program: Program, waiting_room: Path, database: Database) -> Candidate:
    # A ladder kept in its bot's folder is no part of the bot, which must not learn its secret.
    content_hash = take_snapshot(program, waiting_room, avoid=database.own_paths())
    is_sample = program.name in sample_names() and program == sample_bot(program.name)
    source = f"sample:{program.name}" if is_sample else _path_text(program.file or program.folder)
    if program.archive:
        source = entries.ARCHIVE_SOURCE + _path_text(program.archive)
    return Candidate(read_program(waiting_room / content_hash), source, content_hash)


def _path_text(path: Path | None) -> str:
    return str(path).encode(errors="backslashreplace").decode()  # a path may hold any bytes


def stored_program(files: Path, version: Version) -> Program:
    if not (files / version.hash).is_dir():
        raise UnusableBotError(
            f"The files of {version.name} are missing from {files}. That folder belongs beside "
            "the ladder: put it back, or name the bot again."
        )
    return read_program(files / version.hash)


def enter(
    connection: sa.Connection,
    candidates: Sequence[Candidate],
    files: Path,
    now: float,
    tell: Callable[[str], object],
) -> None:
    """Makes each candidate the playing version of its bot.

    A bot is known by its name and where it comes from, or else by having the very files of one
    that is playing. So an edit makes a new version, a move changes nothing, and a namesake from
    elsewhere is another bot.
    """
    known = {(v.own_name, v.source): v for v in entries.read_versions(connection)}

    def order(candidate: Candidate) -> tuple[bool, str, bool, str]:
        # Edits come first, so that a copy of the old files is not mistaken for the edited bot.
        # The rest keeps the order of arguments from changing the deals.
        name, source = candidate.program.name, candidate.source
        return (name, source) not in known, name, not source.startswith("sample:"), source

    playing = {version.bot_id: version for version in entries.active_versions(connection)}
    for candidate in sorted({order(each): each for each in candidates}.values(), key=order):
        name, source = candidate.program.name, candidate.source
        if not (files / candidate.hash).is_dir():
            take_snapshot(candidate.program, files)
        twin = next(
            (version for version in playing.values() if version.hash == candidate.hash), None
        )
        if (name, source) in known:
            bot_id = known[name, source].bot_id
        elif twin:
            _meet_twin(connection, twin, source, tell)
            continue
        else:
            bot_id = entries.add_bot(connection, name, source)
        version = entries.add_version(connection, bot_id, candidate.hash, now)
        entries.activate(connection, version)
        before, playing[bot_id] = playing.get(bot_id), version
        if before and before.id != version.id:
            tell(
                f"{version.name} has changed: version {version.number} replaces "
                f"version {before.number} in the standings."
            )
        elif not before and version.name != name:
            tell(f"Another bot is named {name}, so {source} plays as {version.name}.")


def _meet_twin(
    connection: sa.Connection, twin: Version, source: str, tell: Callable[[str], object]
) -> None:
    has_moved = Path(twin.source).is_absolute() and not Path(twin.source).exists()
    if has_moved or source == entries.HOUSE_SOURCE:
        entries.move(connection, twin.bot_id, source)
    else:
        tell(f"{source} has the same files as {twin.name}, so they play as one bot.")
