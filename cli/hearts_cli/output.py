"""Printing: results to standard output, and everything else to standard error."""

from __future__ import annotations

import codecs
import json
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from hearts_referee.errors import HostError
from hearts_referee.text import printable


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def print_records(lines: Iterable[bytes]) -> None:
    try:
        sys.stdout.buffer.writelines(lines)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise  # the reader has had enough, and Typer ends quietly
    except OSError as error:
        raise HostError(f"Cannot write the records: {error.strerror}.") from error


def format_table(headers: Sequence[str], rows: Sequence[Sequence[object]], left: int = 1) -> str:
    """The first `left` columns are text, and the rest are figures."""
    from tabulate import tabulate

    align = ["left"] * left + ["right"] * (len(headers) - left) if rows else None
    return tabulate(rows, headers, colalign=align, disable_numparse=True)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def format_seconds(seconds: float) -> str:
    if seconds < 0.9995e-3:
        return f"{seconds * 1e6:.0f} µs"
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.1f} s"


def tell_apart(names: Sequence[str]) -> list[str]:
    """Number the names that occur more than once."""
    seen: Counter[str] = Counter()
    labels = []
    for name in names:
        seen[name] += 1
        labels.append(f"{name} #{seen[name]}" if names.count(name) > 1 else name)
    return labels


@contextmanager
def progress_bar(
    total: float, unit: str = "games", show: bool = True
) -> Iterator[Callable[[float], None]]:
    """Yields a function that advances a bar with the time left. Only a terminal shows it."""
    if not (show and sys.stderr.isatty()):
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    with Progress(
        BarColumn(),
        TextColumn("{task.completed:,.0f} of {task.total:,.0f} " + unit),
        TimeRemainingColumn(),
        TextColumn("left"),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
        speed_estimate_period=300,
    ) as bar:
        task = bar.add_task("", total=total)
        yield lambda amount: bar.advance(task, amount)


class LiveOutput:
    """Shows bots' output as it comes, each line under its bot's label."""

    def __init__(self, labels: Sequence[str]) -> None:
        self._labels = labels
        self._decoders = [codecs.getincrementaldecoder("utf-8")("replace") for _ in labels]
        self._mid_line: int | None = None  # the bot whose line is unfinished, such as a prompt

    def __call__(self, bot: int, data: bytes) -> None:
        for line in printable(self._decoders[bot].decode(data)).splitlines(keepends=True):
            if self._mid_line != bot:
                sys.stderr.write("\n" * (self._mid_line is not None) + f"[{self._labels[bot]}] ")
            sys.stderr.write(line)
            self._mid_line = None if line.endswith("\n") else bot
        sys.stderr.flush()
