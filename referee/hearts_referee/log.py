"""What bots print. Only the end is kept, however much there is."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from hearts_referee.text import printable

MOST_LOG_BYTES = 256 << 10
_CUT = b"[earlier output was dropped]\n"


class Log:
    """The end of one bot's output."""

    def __init__(self) -> None:
        self._data = bytearray()
        self._written = self._collected = 0

    def write(self, data: bytes) -> None:
        self._written += len(data)
        self._data += data
        del self._data[:-MOST_LOG_BYTES]

    def contents(self) -> bytes:
        return self._since(0)

    def collect(self) -> bytes:
        """What is new since the last time."""
        news, self._collected = self._since(self._collected), self._written
        return news

    def _since(self, mark: int) -> bytes:
        new = self._written - mark
        if new > len(self._data):
            return _CUT + self._data[len(_CUT) :]
        return bytes(self._data[len(self._data) - new :])

    def last_lines(self, count: int = 15) -> str:
        text = printable(self._data[-2000:].decode(errors="replace"))
        return "\n".join(text.rstrip().splitlines()[-count:])


class LogFolder:
    """A capped file for each bot that prints, in a temporary folder made when first needed."""

    def __init__(self, names: Sequence[str]) -> None:
        self.path: Path | None = None
        plain = [re.sub(r"[^\w-]", "_", name) for name in names]
        self._files = [f"{number}-{name}.log" for number, name in enumerate(plain, 1)]
        self._logs = [Log() for _ in names]

    def write(self, bot: int, data: bytes) -> None:
        if not data:
            return
        self.path = self.path or Path(tempfile.mkdtemp(prefix="hearts-logs-"))
        self._logs[bot].write(data)
        with (self.path / self._files[bot]).open("ab") as file:
            if file.tell() + len(data) > MOST_LOG_BYTES:
                file.truncate(0)
                data = self._logs[bot].contents()
            file.write(data)
