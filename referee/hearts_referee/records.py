"""Record files: JSON Lines, a game to a line. docs/records.md has the format."""

from __future__ import annotations

import gzip
import io
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from hearts_referee.errors import HostError, InputError
from hearts_referee.outcome import Outcome

FORMAT_VERSION = 1
_GZIP_LEVEL = 4  # a tenth larger than the default's output, in a quarter of the time


class RecordWriter:
    """Writes games in order of board and seating, so a seed gives one file whatever the jobs."""

    def __init__(self, path: Path, file: io.BufferedIOBase, spool: io.BufferedRandom) -> None:
        self.path, self._file, self._spool = path, file, spool
        self.written = 0
        # Games that finished early wait on disk: by index, each one's offset and size.
        self._early: dict[int, tuple[int, int]] = {}

    def add(self, outcome: Outcome) -> None:
        line = f"{outcome.record}\n".encode()
        self._early[outcome.index] = self._spool.seek(0, io.SEEK_END), len(line)
        self._spool.write(line)
        while self.written in self._early:
            self._write(self.written)
        if not self._early:
            self._spool.truncate(0)

    def write_the_rest(self) -> None:
        """For a match that was cut short, and so has gaps."""
        for index in sorted(self._early):
            self._write(index)

    def _write(self, index: int) -> None:
        offset, size = self._early.pop(index)
        self._spool.seek(offset)
        self._file.write(self._spool.read(size))
        self.written += 1


@contextmanager
def new_record_file(path: Path) -> Iterator[RecordWriter]:
    """Create a record file, never replacing one. It is removed again if no game is written."""
    try:
        raw = path.open("xb")
    except FileExistsError:
        raise InputError(f"{path} already exists. Give the record another name.") from None
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    writer = None
    try:
        with ExitStack() as stack:
            file: io.BufferedIOBase = stack.enter_context(raw)
            if path.suffix.lower() == ".gz":
                file = stack.enter_context(gzip.GzipFile("", "wb", _GZIP_LEVEL, raw, mtime=0))
            writer = RecordWriter(path, file, stack.enter_context(tempfile.TemporaryFile()))
            stack.callback(writer.write_the_rest)
            yield writer
    except OSError as error:
        raise HostError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        if not (writer and writer.written):
            path.unlink(missing_ok=True)


def set_aside(record: str) -> Path:
    """A new temporary record file that holds one game, such as one to ask again."""
    try:
        with tempfile.NamedTemporaryFile(
            suffix=".jsonl", prefix="hearts-game-", delete=False
        ) as file:
            file.write(f"{record}\n".encode())
    except OSError as error:
        raise HostError(f"Cannot write a temporary record: {error.strerror}.") from None
    return Path(file.name)
