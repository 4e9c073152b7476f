"""Turns what someone handed in into a clean bot folder, and packs a bot to be handed in.

However the files were packed, and on whatever system, the folder and so its version are the same.
Messages name what the user named, and never a path of the host's.
"""

from __future__ import annotations

import atexit
import codecs
import os
import posixpath
import re
import shlex
import shutil
import tempfile
import unicodedata
import zipfile
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path, PurePosixPath

from hearts_referee.archive_reader import (
    Allowance,
    ArchiveLimits,
    Files,
    Link,
    RefusalError,
    check_packed_size,
    clean_path,
    plain_path,
    read_archive,
    refuse_flaws,
    same_content,
    shown,
)
from hearts_referee.errors import HostError
from hearts_referee.program import (
    ARCHIVE_ENDINGS,
    MANIFEST,
    Program,
    plain_name,
    read_program,
    run_alone,
    write_manifest,
)
from hearts_referee.snapshot import ENVIRONMENT_MARKS, copy_bot, is_left_out

__all__ = ["LIMITS", "ArchiveLimits", "assemble_bot", "pack_bot", "unpack_bot", "unpack_for_now"]

LIMITS = ArchiveLimits()
_MOST_WRAPPINGS = 3  # archives within archives
_MOST_LINK_STEPS = 8
_LONGEST_SOURCE = 8 << 20
# Only these have their line ends mended. Data that merely looks like text may be read by offset.
_SOURCE = re.compile(
    r".*\.(py|pyi|sh|bash|toml|json|ya?ml|ini|cfg|xml|md|rst|proto|[cm]?js|ts|go|mod|sum|c|cc|cpp"
    r"|cxx|h|hh|hpp|mk|cmake|java|kt|scala|gradle|rs|cs|rb|pl|lua|jl|hs|r)"
    r"|(gnu)?makefile|(readme|license|requirements|cmakelists)(\.txt)?",
    re.IGNORECASE,
)
_SERVES = re.compile(rb"^[^#\n]*\bserve\w{0,20} ?\(", re.MULTILINE)
# Files that give a better reason than "no bot" when they are all there is.
_NEAR_MISSES = (".ipynb", ".rar", ".7z", ".bz2", ".xz", ".zst")


def unpack_bot(file: Path, name: str, folder: Path, limits: ArchiveLimits = LIMITS) -> Program:
    """Makes the new `folder` of a zip, a tar or a `.py` file that its owner calls `name`.

    Nothing is run. On `UnusableBotError` or `HostError`, nothing is left behind.
    """
    own = PurePosixPath(plain_path(name).replace("\0", "")).name[-60:]
    if own.lower().endswith((".py", ".py.txt")):
        check_packed_size(file, own, limits)
        return assemble_bot({PurePosixPath(own): file}, own, folder, limits)
    return assemble_bot(file, own or "the upload", folder, limits)


def unpack_for_now(file: Path) -> Program:
    """An archive's bot, in a folder that lasts as long as this process."""
    scratch = tempfile.mkdtemp(prefix="hearts-")
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    program = unpack_bot(file, file.name, Path(scratch, "bot"))
    return replace(program, archive=file.resolve(), disposable=True)


def pack_bot(
    program: Program, target: Path, limits: ArchiveLimits = LIMITS, avoid: Collection[Path] = ()
) -> None:
    """Writes a zip of what a snapshot would hold. The same files give the same bytes."""
    with tempfile.TemporaryDirectory(prefix="hearts-") as scratch:
        copy = Path(scratch, "bot")
        copy_bot(program, copy, [target, *avoid])
        with zipfile.ZipFile(target, "w") as archive:
            for path in sorted(path for path in copy.rglob("*") if path.is_file()):
                info = zipfile.ZipInfo(path.relative_to(copy).as_posix())
                info.compress_type = zipfile.ZIP_DEFLATED
                info.external_attr = path.stat().st_mode << 16
                with path.open("rb") as content, archive.open(info, "w") as packed:
                    shutil.copyfileobj(content, packed)
    check_packed_size(target, program.name, limits)


def assemble_bot(
    handed_in: Files | Path, name: str, folder: Path, limits: ArchiveLimits = LIMITS
) -> Program:
    """Finds the bot among some files, or in an archive, and makes the new `folder` of it."""
    try:
        folder.mkdir(parents=True)
        try:
            with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".new-") as scratch:
                return _assemble(handed_in, name, folder, Path(scratch), limits)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
    except OSError as error:
        raise HostError(f"Cannot unpack {shown(name)}: {error.strerror}.") from error


def _assemble(
    handed_in: Files | Path, name: str, folder: Path, scratch: Path, limits: ArchiveLimits
) -> Program:
    for _ in range(_MOST_WRAPPINGS + 1):
        if isinstance(handed_in, Path):
            handed_in = read_archive(handed_in, name, Path(tempfile.mkdtemp(dir=scratch)), limits)
        refuse_flaws(handed_in, name)
        files = _own_files(handed_in, name)
        inner = _ending_in(files, ARCHIVE_ENDINGS) or _ending_in(files, _NEAR_MISSES)[:1]
        if start := _starting_file(files, name, has_inner=bool(inner)):
            _write(files, start, name, folder, limits)
            return read_program(folder, shown(name))
        if len(inner) > 1:
            raise RefusalError(name, f"holds several archives: {_some(inner)}. Keep one.")
        if not inner:
            found = f"only {_some(files)}" if files else "no files"
            raise RefusalError(name, f"has no {MANIFEST} and no .py file: it holds {found}.")
        handed_in, name = files[inner[0]], inner[0].name
    raise RefusalError(name, "lies in too many archives, one inside another. Pack it only once.")


def _own_files(files: Files, name: str) -> dict[PurePosixPath, Path]:
    """What a snapshot would keep, with each link turned into the file that it leads to."""
    environments = {
        path.parts[: path.parts.index(mark)]
        for path in files
        for mark in ENVIRONMENT_MARKS
        if mark in path.parts[1:]
    }
    own = {
        clean_path(str(path), name): _follow(path, files, name)
        for path in sorted(files, key=str)
        if not any(map(is_left_out, path.parts))
        and not any(path.parts[:depth] in environments for depth in range(1, len(path.parts)))
    }
    if _ending_in(own, (".py", MANIFEST, f"{MANIFEST}.txt", *ARCHIVE_ENDINGS)):
        return own
    # Notepad adds .txt, and so do systems that refuse to take or send a script.
    renamed = set(_ending_in(own, (".py.txt",)))
    return {path.with_suffix("") if path in renamed else path: file for path, file in own.items()}


def _follow(path: PurePosixPath, files: Files, name: str) -> Path:
    place, content = path, files[path]
    if content is None:
        raise RefusalError(name, f"holds {shown(path)}, which is a device or a pipe, not a file.")
    for _ in range(_MOST_LINK_STEPS):
        if isinstance(content, Link):
            place = PurePosixPath(posixpath.normpath(place.parent / plain_path(content.target)))
            content = files.get(place)
    if not isinstance(content, Path):
        where = "outside it" if place.is_absolute() or ".." in place.parts else "to no file in it"
        raise RefusalError(
            name, f"holds a link, {shown(path)}, that leads {where}. Put a copy in its place."
        )
    if not os.access(content, os.R_OK):
        raise RefusalError(name, f"holds {shown(path)}, which cannot be read: permission denied.")
    return content


def _starting_file(
    files: dict[PurePosixPath, Path], name: str, has_inner: bool
) -> PurePosixPath | None:
    """The topmost bot.toml, or else the Python file that is the bot."""
    # Notepad adds .txt, and Windows then hides it.
    found = [path for path in files if path.name.lower() in (MANIFEST, f"{MANIFEST}.txt")]
    scripts = [] if found else _ending_in(files, (".py",))
    found = found or [path for path in scripts if _SERVES.search(_head(files[path]))]
    if not found and (has_inner or not scripts):
        return None
    found = found or scripts
    depth = min(len(path.parts) for path in found)
    first, *others = (path for path in found if len(path.parts) == depth)
    if others:
        mend = f"Keep one, or add a {MANIFEST} that says which to run." if scripts else "Keep one."
        raise RefusalError(name, f"holds more than one bot: {_some([first, *others])}. {mend}")
    return first


def _write(
    files: dict[PurePosixPath, Path],
    start: PurePosixPath,
    name: str,
    folder: Path,
    limits: ArchiveLimits,
) -> None:
    top = start.parent.parts
    own = {
        PurePosixPath(*path.parts[len(top) :]): content
        for path, content in files.items()
        if path.parts[: len(top)] == top and path != start
    }
    is_script = start.name.lower().endswith(".py")
    own[PurePosixPath(start.name if is_script else MANIFEST)] = files[start]
    _check_names(own, name)
    allowance = Allowance(name, limits)  # again, since each link has become a copy
    for content in own.values():
        allowance.take(content.stat().st_size)
    for path, content in own.items():
        _copy_mended(content, folder / path)
    if is_script:
        has_modules = len(_ending_in(own, (".py",))) > 1
        run = f"python -- {shlex.quote(start.name)}" if has_modules else run_alone(Path(start.name))
        write_manifest(folder, plain_name(start.stem), run)


def _check_names(files: dict[PurePosixPath, Path], name: str) -> None:
    """Refuses names that would be one file on some systems, so that every host has the same bot."""
    folded: dict[str, PurePosixPath] = {}
    for path in files:
        other = folded.setdefault(str(path).casefold(), path)
        if not same_content(files[other], files[path]):
            raise RefusalError(name, f"holds {_some([other, path])}, which differ only in case.")
    for parent in {
        parent for own in {path.parent for path in files} for parent in (own, *own.parents)
    }:
        if str(parent).casefold() in folded or str(parent).casefold() == MANIFEST:
            raise RefusalError(name, f"holds {shown(parent)} as a folder, where a file belongs.")


def _copy_mended(content: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    head = _head(content)
    text = head.removeprefix(codecs.BOM_UTF8)
    is_source = _SOURCE.fullmatch(target.name) or text.startswith(b"#!")
    if is_source and b"\0" not in text and len(head) < _LONGEST_SOURCE:
        text = text.replace(b"\r\n", b"\n")
        if target.name == MANIFEST:  # it names files, whose accents have been composed
            composed = unicodedata.normalize("NFC", text.decode(errors="surrogateescape"))
            text = composed.encode(errors="surrogateescape")
        target.write_bytes(text)
    else:
        shutil.copyfile(content, target)
    target.chmod(0o755)  # run bits are often lost, and a spare one does no harm


def _head(file: Path) -> bytes:
    with file.open("rb") as content:
        return content.read(min(file.stat().st_size, _LONGEST_SOURCE))


def _ending_in(paths: Iterable[PurePosixPath], endings: tuple[str, ...]) -> list[PurePosixPath]:
    return [path for path in paths if path.name.lower().endswith(endings)]


def _some(paths: Collection[PurePosixPath], most: int = 4) -> str:
    more = f" and {len(paths) - most:,} more" if len(paths) > most else ""
    return ", ".join(shown(path) for path in list(paths)[:most]) + more
