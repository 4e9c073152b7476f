"""A frozen copy of a bot's files, named by their hash."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Collection, Iterator
from fnmatch import translate
from pathlib import Path

from pathspec import GitIgnoreSpec

from hearts_referee.errors import UnusableBotError
from hearts_referee.program import MANIFEST, Program, run_alone, write_manifest

MOST_FILES = 20_000
MOST_BYTES = 500 * 10**6
_LEFT_OUT = re.compile(
    "|".join(
        translate(pattern)
        for pattern in (
            *(".git", ".gitignore", ".hg", ".svn", ".env", ".env.*", ".envrc"),
            *("__pycache__", "*.pyc", ".*_cache", ".cache", ".hypothesis", ".ipynb_checkpoints"),
            *(".DS_Store", "__MACOSX", "._*", "Icon\r", "Thumbs.db", "desktop.ini"),
            *(".idea", ".vscode", "*.swp", "*~"),
        )
    )
)
ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_Ignores = list[tuple[Path, GitIgnoreSpec]]


def take_snapshot(program: Program, store: Path, avoid: Collection[Path] = ()) -> str:
    """Copy a bot into `store / version`, unless it is there already, and return the version.

    `avoid` is for the ladder's own files, which may lie in the bot's folder.
    """
    store.mkdir(mode=0o700, parents=True, exist_ok=True)  # it may hold other people's source
    with tempfile.TemporaryDirectory(dir=store, prefix=".new-") as scratch:
        copy = Path(scratch, "bot")
        copy_bot(program, copy, [store, *avoid])
        # The copy is hashed, not the source, which may be edited meanwhile.
        version = _hash(copy, sorted(path for path in copy.rglob("*") if path.is_file()))
        publish(copy, store / version)
    return version


def content_hash(folder: Path) -> str:
    """The version that a snapshot of this folder would have."""
    return _hash(folder, bot_files(folder))


def publish(finished: Path, place: Path) -> None:
    """Rename a folder into a place named by its content, where a twin may have arrived first."""
    try:
        finished.rename(place)
    except OSError:
        if not place.is_dir():
            raise


def copy_bot(program: Program, copy: Path, avoid: Collection[Path] = ()) -> None:
    """Make `copy` a bot folder that holds what a snapshot holds."""
    copy.mkdir()
    if program.file:
        _copy(program.file, copy / program.file.name)
        write_manifest(copy, program.name, run_alone(Path(program.file.name)))
    elif program.folder:
        for path in bot_files(program.folder, avoid):
            _copy(path, copy / path.relative_to(program.folder))
    else:
        raise UnusableBotError(
            f"{program.name} is a running bot's address. Those are for debugging with "
            "`hearts match`; name the bot's file or folder here."
        )


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(source, os.R_OK):
        raise UnusableBotError(f"Cannot read {source}: permission denied.")
    shutil.copyfile(source, target)
    target.chmod(0o755 if source.stat().st_mode & 0o100 else 0o644)


def bot_files(folder: Path, avoid: Collection[Path] = ()) -> list[Path]:
    """A bot's own files: no caches, secrets, virtual environments, or what git ignores."""
    files, size = [], 0
    for path in _walk(folder, folder, _outer_ignores(folder), {path.resolve() for path in avoid}):
        files.append(path)
        size += path.stat().st_size
        if len(files) > MOST_FILES or size > MOST_BYTES:
            raise UnusableBotError(
                f"{folder} holds more than a bot may: {MOST_FILES:,} files or "
                f"{MOST_BYTES // 10**6} MB. List what it does not need in a .gitignore."
            )
    return sorted(files)


def is_version(name: str) -> bool:
    """Whether a folder of this name is a snapshot."""
    return bool(re.fullmatch("[0-9a-f]{64}", name))


def is_left_out(name: str) -> bool:
    """Whether a file or folder of this name is a cache, a secret or a tool's litter."""
    return bool(_LEFT_OUT.match(name))


def _walk(root: Path, folder: Path, ignores: _Ignores, avoid: set[Path]) -> Iterator[Path]:
    ignores = ignores + _ignores_in(folder)
    for path in folder.iterdir():
        if path == root / MANIFEST:
            pass
        elif is_left_out(path.name) or _is_ignored(path, ignores) or path in avoid:
            continue
        if any((path / mark).exists() for mark in ENVIRONMENT_MARKS):
            continue
        if path.is_symlink():
            target = Path(os.path.realpath(path))
            if not target.is_relative_to(root) or not target.is_file():
                raise UnusableBotError(
                    f"{path} is a link, and does not lead to a file inside the bot's folder. "
                    "Put a copy in its place."
                )
        if path.is_dir():
            yield from _walk(root, path, ignores, avoid)
        elif path.is_file():
            yield path


def _outer_ignores(folder: Path) -> _Ignores:
    """The rules of a repository that the bot's folder is a tracked part of."""
    ignores: _Ignores = []
    for parent in folder, *folder.parents:
        if is_version(parent.name):
            break  # a snapshot is whole already
        if parent != folder:
            ignores = _ignores_in(parent) + ignores
        if (parent / ".git").exists():
            return [] if _is_ignored(folder / MANIFEST, ignores) else ignores
    return []


def _ignores_in(folder: Path) -> _Ignores:
    file = folder / ".gitignore"
    if not file.is_file() or not os.access(file, os.R_OK):
        return []
    lines = file.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    try:
        return [(folder, GitIgnoreSpec.from_lines(lines))]
    except ValueError as error:
        raise UnusableBotError(f"{file}: {error}") from None


def _is_ignored(path: Path, ignores: _Ignores) -> bool:
    for folder, spec in reversed(ignores):
        name = path.relative_to(folder).as_posix() + "/" * path.is_dir()
        if (verdict := spec.check_file(name).include) is not None:
            return verdict
    return False


def _hash(folder: Path, files: list[Path]) -> str:
    whole = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").digest()
        whole.update(os.fsencode(path.relative_to(folder).as_posix()) + b"\0" + digest)
    return whole.hexdigest()
