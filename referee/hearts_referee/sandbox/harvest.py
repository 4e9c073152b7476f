"""Takes the files that a build left out of its sandbox, trusting none of them."""

from __future__ import annotations

import os
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from hearts_referee.limits import Limits, describe_bytes
from hearts_referee.sandbox.mounts import BOT, SOURCE
from hearts_referee.sandbox.runtime import open_to_all
from hearts_referee.text import one_line

LAYOUT = 1
"""Part of an entry's key in the cache. Raise it when `lay_out_start` changes."""
COPIED_BYTES = 16 << 20
_LONGEST_PATH, _MOST_DEPTH = 1024, 64
_PAGE = os.sysconf("SC_PAGE_SIZE")


class HarvestError(Exception):
    """Completes a sentence that starts with the build's command."""


def harvest(built: Path, target: Path, limits: Limits) -> None:
    """Copy plain files, folders, and links that stay inside. Every process must have ended."""
    target.mkdir()
    size = 0
    for count, (name, facts) in enumerate(_walk(built), 1):
        size += facts.st_size  # not the space taken: a sparse file would grow when copied
        if count > limits.build_files or size > limits.build_bytes:
            most = f"{limits.build_files:,} files or {describe_bytes(limits.build_bytes)}"
            raise HarvestError(f"left more than a bot may hold: {most}")
        if stat.S_ISDIR(facts.st_mode):
            (target / name).mkdir()
        elif stat.S_ISLNK(facts.st_mode):
            (target / name).symlink_to(_inner_link(name, os.readlink(built / name)))
        elif stat.S_ISREG(facts.st_mode):
            (built / name).chmod(0o600)
            shutil.copyfile(built / name, target / name)
            (target / name).chmod(0o755 if facts.st_mode & 0o100 else 0o644)
            # Numba's cache and Python's bytecode are valid only for a source of the same age.
            os.utime(target / name, ns=(facts.st_mtime_ns, facts.st_mtime_ns))


def _walk(root: Path) -> Iterator[tuple[PurePosixPath, os.stat_result]]:
    pending = [PurePosixPath()]
    while pending:
        folder = pending.pop()
        (root / folder).chmod(0o700)
        with os.scandir(root / folder) as entries:
            for entry in entries:
                name, facts = folder / entry.name, entry.stat(follow_symlinks=False)
                if len(os.fsencode(name)) > _LONGEST_PATH or len(name.parts) > _MOST_DEPTH:
                    raise HarvestError(f"left too long a path: {one_line(str(name), 80)}")
                yield name, facts
                if stat.S_ISDIR(facts.st_mode):
                    pending.append(name)


def _inner_link(name: PurePosixPath, text: str) -> str:
    """The link, rewritten to climb only real folders, so that no chain of links can lead out."""
    here = BOT / name.parent
    there = os.path.normpath(here / text)
    if not PurePosixPath(there).is_relative_to(BOT) or len(os.fsencode(there)) > _LONGEST_PATH:
        link = one_line(f"{name} -> {text}")
        raise HarvestError(f"left a link that leads outside the bot's folder: {link}")
    return os.path.relpath(there, here)


def lay_out_start(entry: Path) -> None:
    """Make `start`, which each run gets a copy of, from `bot`, at no cost in space.

    A bot must be able to write in its folder, as Numba does even to read its cache. But a copy
    takes time and the bot's memory, so the largest files are only linked to.
    """
    bot, start = entry / "bot", entry / "start"
    sizes: dict[str, tuple[int, str]] = {}
    shutil.copytree(
        bot,
        start,
        symlinks=True,
        copy_function=lambda old, new: sizes.setdefault(old, (os.path.getsize(old), new)),
    )
    copied = 0
    for old, (size, new) in sorted(sizes.items(), key=lambda item: item[1]):
        if copied + (space := -(-size // _PAGE) * _PAGE) <= COPIED_BYTES:
            copied += space
            os.link(old, new)
        else:
            os.symlink(f"{SOURCE}/{os.path.relpath(old, entry)}", new)
    links = sum(stat.S_ISLNK(facts.st_mode) for facts in map(os.lstat, start.rglob("*")))
    (entry / "room").write_text(str(copied + links * _PAGE))  # a long link takes a page
    open_to_all(entry)
