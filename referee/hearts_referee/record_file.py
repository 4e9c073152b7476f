"""Finds games in a record file, holding only a few lines at a time. A game's number is its line."""

from __future__ import annotations

import gzip
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import IO

from hearts_referee.errors import InputError
from hearts_referee.record import Record, RecordError, parse_record

# More than the longest game that any rules allow, with the longest note on every card.
MOST_LINE_BYTES = 160 << 20
# A board's seatings are written together: four of them, or eight when two bots are compared.
_NEIGHBOURS = 7


class LineError(InputError):
    def __init__(self, path: Path, line: int, cause: object) -> None:
        super().__init__(f"{path}, line {line}: {cause}.")
        self.line, self.cause = line, str(cause)


@contextmanager
def blaming(path: Path, line: int) -> Iterator[None]:
    """Give a record's errors their file and line."""
    try:
        yield
    except RecordError as error:
        raise LineError(path, line, error) from None


def read_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """Each line that is not blank, with its number. The path `-` is standard input."""
    number, empty = 1, True
    try:
        with ExitStack() as stack:
            file: IO[bytes] | gzip.GzipFile = sys.stdin.buffer
            if str(path) != "-":
                file = stack.enter_context(path.open("rb", buffering=1 << 18))
            if path.suffix.lower() == ".gz":
                file = stack.enter_context(gzip.GzipFile(fileobj=file))
            for number in count(1):
                if not (line := file.readline(MOST_LINE_BYTES + 1)):
                    break
                if len(line) > MOST_LINE_BYTES:
                    raise LineError(path, number, f"it is over {MOST_LINE_BYTES >> 20} MiB long")
                if not line.isspace():
                    empty = False
                    yield number, line
    except EOFError:
        raise LineError(path, number, "the compressed file is cut short") from None
    except (gzip.BadGzipFile, zlib.error) as error:
        raise LineError(path, number, f"it cannot be read as gzip ({error})") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if empty:
        raise InputError(f"{path} holds no games.")


def read_game(path: Path, game: int | None) -> tuple[int, Record]:
    """A game and its number; without a number, the first."""
    number, line = _reach(path, read_lines(path), game, {})
    with blaming(path, number):
        return number, parse_record(line)


def read_board(
    path: Path, game: int | None, warn: Callable[[str], object]
) -> tuple[int, dict[int, Record]]:
    """A game's number, and by number all the games of its board. Damage elsewhere only warns."""
    lines, near = read_lines(path), dict[int, bytes]()
    game, line = _reach(path, lines, game, near)
    with blaming(path, game):
        board = {game: parse_record(line)}
    try:
        for _, (number, line) in zip(range(_NEIGHBOURS), lines, strict=False):
            near[number] = line
    except LineError as error:
        warn(str(error))
    for number, line in near.items():
        try:
            if (other := parse_record(line)).shares_board_with(board[game]):
                board[number] = other
        except RecordError as error:
            warn(str(LineError(path, number, error)))
    return game, dict(sorted(board.items()))


def require_hand(game: int, record: Record, hand: int | None) -> None:
    if hand and hand > len(record.hands):
        raise InputError(f"Game {game} has no hand {hand}: its last is hand {len(record.hands)}.")


def _reach(
    path: Path, lines: Iterator[tuple[int, bytes]], game: int | None, before: dict[int, bytes]
) -> tuple[int, bytes]:
    """Read on to a game's line, leaving the few just before it in `before`."""
    last = 0
    for last, line in lines:
        if game in (None, last):
            return last, line
        if game and last > game:
            raise LineError(path, game, "it is blank, and a game's number is that of its line")
        if game and last >= game - _NEIGHBOURS:
            before[last] = line
    raise InputError(f"{path} has no game {game}: its last is game {last}.")
