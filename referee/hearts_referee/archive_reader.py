"""Reads the files of a zip, a tar or a folder that a stranger made, within limits.

No name from an archive reaches the file system here: contents go to numbered files, and links are
only described.
"""

from __future__ import annotations

import filecmp
import gzip
import io
import os
import posixpath
import re
import stat
import struct
import tarfile
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from hearts_referee.errors import UnusableBotError
from hearts_referee.snapshot import ENVIRONMENT_MARKS, MOST_BYTES, MOST_FILES, is_left_out
from hearts_referee.text import one_line

_CHUNK = 1 << 20
_MOST_HEADER_BYTES = 128 << 10  # for one file of a tar, with its extended attributes
_INDEX_BYTES_A_FILE = 400  # in a zip; about 150 is usual
_LONGEST_PART, _LONGEST_PATH, _DEEPEST = 255, 800, 40  # so that every system can hold the path
_STARTS_OUTSIDE = re.compile(r"/|\.\.(/|$)|[A-Za-z]:/")
_OTHER_FORMATS = {
    b"Rar!": "a RAR archive",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b"BZh": "compressed with bzip2",
    b"\xfd7zXZ": "compressed with xz",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard",
    b"%PDF": "a PDF",
}
# What the standard library raises for bytes that make no sense.
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, struct.error, OSError, EOFError),
    *(ValueError, IndexError, OverflowError, NotImplementedError, RecursionError),
)


@dataclass(frozen=True)
class ArchiveLimits:
    packed_bytes: int = 100 * 10**6
    unpacked_bytes: int = MOST_BYTES
    files: int = MOST_FILES
    seconds: float = 60.0
    """A backstop for headers made to be slow to parse."""


@dataclass(frozen=True)
class Link:
    target: str
    """From the folder that the link is in."""


@dataclass(frozen=True)
class Flaw:
    """Why one entry cannot be read. It refuses its own bot, and no other in a class's archive."""

    problem: str


Content = Path | Link | Flaw | None
"""The file that holds the bytes, a link, a flaw, or None for a device or a pipe."""
Files = dict[PurePosixPath, Content]


class RefusalError(UnusableBotError):
    """Says what is wrong with the thing of this name."""

    def __init__(self, name: object, problem: str = "") -> None:
        super().__init__(f"{shown(name)} {problem}" if problem else name)
        self.problem = problem


def shown(name: object) -> str:
    return one_line(str(name), 120)


@dataclass
class Allowance:
    """Counts files and bytes, and refuses the first one past the limits."""

    name: str
    limits: ArchiveLimits
    files: int = 0
    size: int = 0

    def take(self, size: int) -> None:
        self.files += 1
        self.size += size
        if self.files > self.limits.files:
            raise self.too_many()
        if self.size > self.limits.unpacked_bytes:
            limit = _megabytes(self.limits.unpacked_bytes)
            raise RefusalError(self.name, f"is over the limit of {limit} unpacked.")

    def too_many(self) -> RefusalError:
        return RefusalError(
            self.name,
            f"is over the limit of {self.limits.files:,} files. Leave out what the bot does not "
            "need, such as a virtual environment or .git.",
        )


def read_archive(file: Path, name: str, scratch: Path, limits: ArchiveLimits) -> Files:
    """The files of a zip or tar, known by its bytes. Their contents are put in `scratch`."""
    check_packed_size(file, name, limits)
    with file.open("rb") as raw:
        start = raw.read(512)
        raw.seek(0)
        if is_zip := start.startswith(b"PK"):
            members = _zip_members(raw, Allowance(name, limits))
        elif start.startswith(b"\x1f\x8b"):
            members = _tar_members(gzip.GzipFile(fileobj=raw), Allowance(name, limits))
        elif start[257:262] == b"ustar":
            members = _tar_members(raw, Allowance(name, limits))
        else:
            raise _not_an_archive(name, start)
        files = _keep(members, name, scratch, time.monotonic() + limits.seconds, is_zip)
    if all(isinstance(content, Flaw) for content in files.values()):
        refuse_flaws(files, name)  # such as a password on the whole of it
    return files


def refuse_flaws(files: Files, name: str) -> None:
    for content in files.values():
        if isinstance(content, Flaw):
            raise RefusalError(name, content.problem)


def check_packed_size(file: Path, name: str, limits: ArchiveLimits) -> None:
    if file.stat().st_size > limits.packed_bytes:
        raise RefusalError(name, f"is over the limit of {_megabytes(limits.packed_bytes)} packed.")


def read_folder(folder: Path, name: str, limits: ArchiveLimits) -> Files:
    """A folder's files, as if it had been packed. No link in it is followed."""
    files: Files = {}
    allowance, waiting = Allowance(name, limits), [folder]
    while waiting:
        inside = sorted(waiting.pop().iterdir())
        if any(path.name in ENVIRONMENT_MARKS for path in inside):
            continue
        for path in (path for path in inside if not is_left_out(path.name)):
            own, status = clean_path(path.relative_to(folder).as_posix(), name), path.lstat()
            if stat.S_ISDIR(status.st_mode):
                waiting.append(path)
            else:
                allowance.take(status.st_size)
                _add(files, own, content_of(path))
    return files


def content_of(path: Path) -> Content:
    return Link(os.readlink(path)) if path.is_symlink() else path if path.is_file() else None


def _not_an_archive(name: str, start: bytes) -> RefusalError:
    kind = next((kind for mark, kind in _OTHER_FORMATS.items() if start.startswith(mark)), None)
    if not start:
        return RefusalError(name, "is empty.")
    if name.lower().endswith(".ipynb"):
        return RefusalError(name, "is a notebook. Save the bot's code as a .py file instead.")
    return RefusalError(
        name,
        f"is {f'{kind}, ' if kind else ''}not a .zip, .tar.gz or .py file. A bot of several files, "
        "or in another language, is a folder with a bot.toml, or a .zip of one.",
    )


_Read = Callable[[int], bytes]
_Member = tuple[str, _Read | Link | Flaw | None]


def _keep(
    members: Iterator[_Member], name: str, scratch: Path, deadline: float, is_zip: bool
) -> Files:
    files: Files = {}
    while True:
        with _reading(name):
            member = next(members, None)
        if member is None:
            return files
        if time.monotonic() > deadline:
            raise RefusalError(name, "takes too long to unpack.")
        text, read = member
        path, flaw = _place(text, name)
        if flaw:
            files[path] = flaw
        elif text.endswith(("/", "\\")) or not path.parts:
            continue
        elif not callable(read):
            _add(files, path, read)
        else:
            content = scratch / f"{len(files)}{'-again' * (path in files)}"
            try:
                _save(read, content, name)
                _add(files, path, content)
            except RefusalError as error:
                if not is_zip:
                    raise  # a tar is one stream, so nothing after the damage can be trusted
                files[path] = Flaw(error.problem)


def _place(text: str, name: str) -> tuple[PurePosixPath, Flaw | None]:
    """A flawed path is good only for telling whose it is."""
    try:
        return clean_path(text, name), None
    except RefusalError as error:
        path = PurePosixPath(plain_path(text[: 2 * _LONGEST_PATH]))
        if _STARTS_OUTSIDE.match(str(path)) or not path.parts:
            raise  # it is in nobody's folder
        return PurePosixPath(*path.parts[:_DEEPEST]), Flaw(error.problem)


def _save(read: _Read, content: Path, name: str) -> None:
    with content.open("wb") as kept:
        while True:
            with _reading(name):  # and not the writing, which only the host can fail
                data = read(_CHUNK)
            if not kept.write(data):
                return


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise RefusalError(name, _damaged(error)) from None


def _damaged(error: Exception) -> str:
    return f"is damaged or cut short ({shown(error)}). Pack it again."


def _add(files: Files, path: PurePosixPath, content: Content) -> None:
    if not same_content(files.setdefault(path, content), content):
        files[path] = Flaw(f"holds two different files named {shown(path)}.")


def same_content(one: Content, other: Content) -> bool:
    if isinstance(one, Path) and isinstance(other, Path) and one != other:
        filecmp.clear_cache()  # it goes by size and time, and a scratch file may be written again
        return filecmp.cmp(one, other, shallow=False)
    return one == other


def plain_path(text: str) -> str:
    """The same for a path from Windows, which has backslashes, or macOS, which splits accents."""
    return unicodedata.normalize("NFC", text.replace("\\", "/"))


def clean_path(text: str, name: str) -> PurePosixPath:
    """A path that is safe to write beneath a folder. `name` is what holds it."""
    path = PurePosixPath(plain_path(text[: 2 * _LONGEST_PATH]))
    if text in ("/", "\\"):  # Dropbox lists the archive's own top
        return PurePosixPath()
    if _STARTS_OUTSIDE.match(str(path)) or ".." in path.parts:
        raise RefusalError(name, f"holds a path that leads outside it: {shown(text)}")
    sizes = [len(os.fsencode(part)) for part in path.parts] or [0]
    too_long = max(len(text), sum(sizes)) > _LONGEST_PATH or max(sizes) > _LONGEST_PART
    if too_long or len(sizes) > _DEEPEST or "\0" in text:
        raise RefusalError(name, f"holds a path that is too long, deep or odd: {shown(text)}")
    return path


class _Metered(io.RawIOBase):
    """Refuses to be read past `left` more bytes. Both formats' readers believe any header."""

    def __init__(self, file: IO[bytes] | gzip.GzipFile, left: int, refusal: RefusalError) -> None:
        self._file, self.left, self._refusal = file, left, refusal

    def read(self, size: int = -1) -> bytes:
        if size > self.left:
            raise self._refusal
        data = self._file.read(self.left if size < 0 else size)
        self.left -= len(data)
        return data

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._file.seek(offset, whence)

    def seekable(self) -> bool:
        return True


def _zip_members(raw: IO[bytes], allowance: Allowance) -> Iterator[_Member]:
    limits = allowance.limits
    metered = _Metered(raw, _CHUNK + limits.files * _INDEX_BYTES_A_FILE, allowance.too_many())
    with zipfile.ZipFile(metered) as archive:
        metered.left = 2 * (limits.packed_bytes + limits.unpacked_bytes)
        for info in archive.infolist():
            if not info.filename.endswith(("/", "\\")):
                allowance.take(info.file_size)  # zipfile reads no more, and then checks the sum
        for info in archive.infolist():
            for content in _zip_content(archive, info):
                yield _zip_name(info), content


def _zip_content(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Iterator[_Read | Link | Flaw]:
    """Holds the entry open while it is read. A folder yields nothing."""
    kind = stat.S_IFMT(info.external_attr >> 16)
    if info.flag_bits & 1:
        yield Flaw("is encrypted. Pack it again with no password.")
    elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile inflates the other methods in one piece, however large.
        yield Flaw("uses a rare compression. Pack it again with Deflate.")
    elif kind != stat.S_IFDIR and not info.external_attr & stat.FILE_ATTRIBUTE_DIRECTORY:
        try:
            with archive.open(info) as content:
                is_link = kind == stat.S_IFLNK
                yield Link(os.fsdecode(content.read(_LONGEST_PATH))) if is_link else content.read
        except _DAMAGE as error:
            yield Flaw(_damaged(error))


def _zip_name(info: zipfile.ZipInfo) -> str:
    """A name not flagged as UTF-8 should be in code page 437, but macOS and Linux omit the flag."""
    if not info.flag_bits & 0x800:
        with suppress(UnicodeError):
            return info.filename.encode("cp437").decode()
    return info.filename


def _tar_members(raw: IO[bytes] | gzip.GzipFile, allowance: Allowance) -> Iterator[_Member]:
    refusal = RefusalError(allowance.name, "is damaged: it holds more than its headers say.")
    metered = _Metered(raw, _MOST_HEADER_BYTES, refusal)
    folders = Allowance(allowance.name, allowance.limits)
    with tarfile.open(fileobj=metered, mode="r|", encoding="utf-8") as archive:
        while info := archive.next():
            if info.size < 0:
                raise refusal
            (folders if info.isdir() else allowance).take(info.size)
            metered.left = info.size + _MOST_HEADER_BYTES
            if info.isdir():
                yield f"{info.name}/", None
            elif info.issym():
                yield info.name, Link(info.linkname)
            elif info.islnk():  # named from the top of the archive
                depth = len(PurePosixPath(plain_path(info.name)).parts) - 1
                yield info.name, Link(posixpath.join("../" * depth, info.linkname))
            else:
                content = archive.extractfile(info) if info.isfile() else None
                yield info.name, content.read if content else None
            metered.left = _MOST_HEADER_BYTES
    metered.left = 2 * _CHUNK
    metered.read(_CHUNK)  # gzip checks its sum at the very end, after the padding


def _megabytes(size: int) -> str:
    return f"{size / 10**6:,g} MB"
