"""Checks that every game in a record file was dealt, played and scored by its rules."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import TypeAlias

from hearts_referee.boards import order_at
from hearts_referee.record import Record, RecordError, parse_record
from hearts_referee.record_file import LineError, read_lines
from hearts_referee.rerun import Rerun
from hearts_referee.workers import WorkerPool
from hearts_sdk import Rules

MOST_PROBLEMS = 10
# Some ten thousand hands: enough to hide NumPy's cost for each call, and few enough for the cache.
_BATCH_BYTES = 2 << 20
# Shorter files are done before a worker would have started.
_BATCHES_ALONE = 12

_Lines: TypeAlias = list[tuple[int, bytes]]


@dataclass
class Verdict:
    """The counts are of games found true."""

    games: int = 0
    hands: int = 0
    faults: int = 0
    deals_unchecked: int = 0
    """Games whose records hold no secret."""
    problems: dict[int, str] = field(default_factory=dict)
    """Causes, by line."""

    def add(self, other: Verdict) -> None:
        self.games += other.games
        self.hands += other.hands
        self.faults += other.faults
        self.deals_unchecked += other.deals_unchecked
        self.problems = dict(sorted((self.problems | other.problems).items())[:MOST_PROBLEMS])


def verify_file(
    path: Path, jobs: int = 1, show: Callable[[int], object] = lambda _: None
) -> Verdict:
    """Stops early once it has `MOST_PROBLEMS`. `show` is told the count of games so far."""
    verdict = Verdict()
    for part in _verdicts(_batches(path, verdict), jobs):
        verdict.add(part)
        show(verdict.games)
        if len(verdict.problems) == MOST_PROBLEMS:
            break
    return verdict


def _batches(path: Path, verdict: Verdict) -> Iterator[tuple[bytes, _Lines]]:
    """Each comes with the line before it. Damage to the file itself goes into `verdict`."""
    before, size = b"", 0
    lines: _Lines = []
    try:
        for number, line in read_lines(path):
            lines.append((number, line))
            size += max(len(line), 500)  # so that a flood of tiny lines also fills a batch
            if size >= _BATCH_BYTES:
                yield before, lines
                before, lines, size = line, [], 0
    except LineError as error:
        verdict.problems[error.line] = error.cause
    yield before, lines


def _verdicts(batches: Iterator[tuple[bytes, _Lines]], jobs: int) -> Iterator[Verdict]:
    first = list(islice(batches, _BATCHES_ALONE))
    if jobs == 1 or len(first) < _BATCHES_ALONE:
        yield from (_verify(*batch) for batch in chain(first, batches))
        return
    with WorkerPool(jobs) as pool:
        running: deque[Future[Verdict]] = deque()
        for batch in chain(first, batches):
            running.append(pool.submit(_verify, *batch))
            if len(running) > 2 * jobs:
                yield running.popleft().result()
        yield from (future.result() for future in running)


def _verify(before: bytes, lines: _Lines) -> Verdict:
    verdict = Verdict()
    by_rules: dict[Rules, dict[int, Record]] = defaultdict(dict)
    try:
        earlier = parse_record(before)
    except RecordError:
        earlier = None
    for number, line in lines:
        try:
            record = parse_record(line)
            if earlier:
                _check_seats(earlier, record)
            by_rules[record.rules][number] = earlier = record
        except RecordError as error:
            verdict.problems[number], earlier = str(error), None
    for records in by_rules.values():
        problems = Rerun(list(records.values())).problems
        for index, (number, record) in enumerate(records.items()):
            if index in problems:
                verdict.problems[number] = problems[index]
            else:
                verdict.games += 1
                verdict.hands += len(record.hands)
                verdict.faults += len(record.faults)
                verdict.deals_unchecked += not record.secret
    return verdict


def _check_seats(earlier: Record, record: Record) -> None:
    """Names that were swapped would give a result to the wrong bot, yet leave the play legal."""
    if (
        earlier.seating is None
        or record.seating != earlier.seating + 1
        or not record.shares_board_with(earlier)
        or sorted(record.seats) != sorted(earlier.seats)
    ):
        return
    names = dict(zip(order_at(earlier.board, earlier.seating), earlier.seats, strict=True))
    if record.seats != tuple(names[bot] for bot in order_at(record.board, record.seating)):
        raise RecordError(
            "its seats are not those of the game before, turned by one: in one of the two, "
            "the names are out of order"
        )
