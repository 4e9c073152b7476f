"""Plays two bots on the same deals against the same field, until it is clear which is better."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from copy import deepcopy
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from hearts_referee.boards import SEATINGS
from hearts_referee.confidence import Estimate
from hearts_referee.log import LogFolder
from hearts_referee.margins import Difference, Margins
from hearts_referee.match import stream_match
from hearts_referee.outcome import Outcome
from hearts_referee.program import Program, marked_names
from hearts_referee.records import RecordWriter
from hearts_referee.spec import MOST_IN_FLIGHT, MatchSpec, Report
from hearts_referee.tally import Tally
from hearts_referee.workers import default_jobs

EQUAL_WITHIN = 0.1  # points a hand
GAMES_A_BOARD = 2 * SEATINGS
# A round starts 32 processes, which takes about as long as fast bots need for this many boards.
# It is also a whole number of trips through the six orders round the table.
_FIRST_BOARDS = 24

Progress = Callable[[int], AbstractContextManager[Callable[[float], object]]]
"""Entered for each round, with its number of games. It gives a function to count them with."""


class Verdict(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    EQUAL = "equal"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Comparison:
    """Where things stand after a round. Pairs are (new, old)."""

    verdict: Verdict
    programs: tuple[Program, ...]
    """The new bot, the old one, and the three of the field."""
    games: int
    """Of both bots together."""
    hands: int
    """Those that both played."""
    differing_hands: int
    points_saved: Estimate
    places_gained: Estimate
    differences: tuple[Difference, ...]
    tallies: tuple[Tally, Tally]
    """In each, the compared bot is the first."""
    logs: Path | None

    @property
    def new_faulted(self) -> bool:
        return bool(self.tallies[0].bots[0].faults)


def plan_rounds(most_games: int) -> Iterator[range]:
    """The boards of each round. Each doubles the total, until memory would begin to grow."""
    played, most = 0, most_games // GAMES_A_BOARD
    while played < most:
        size = min(played or _FIRST_BOARDS, MOST_IN_FLIGHT // 6 * 6, most - played)
        yield range(played, played + size)
        played += size


def judge(points_saved: Estimate, new_faulted: bool = False) -> Verdict:
    low, high = points_saved.low, points_saved.high
    if low is None or high is None:
        return Verdict.UNDECIDED
    if high <= 0:
        return Verdict.WORSE
    if new_faulted:
        return Verdict.UNDECIDED
    if low >= 0:
        return Verdict.BETTER
    return Verdict.EQUAL if max(-low, high) <= EQUAL_WITHIN else Verdict.UNDECIDED


def compare_bots(
    spec: MatchSpec,
    old: Program,
    jobs: int | None = None,
    progress: Progress = lambda _: nullcontext(lambda _: None),
) -> Iterator[Comparison]:
    """Compare the first of `spec.programs` with `old`, in at most `spec.games` games in all.

    Yields after each round, and ends at a verdict or once the new bot has faulted.
    """
    new, *field = spec.programs
    if new.name == old.name:
        names = marked_names(new.name)
        new, old = replace(new, name=names[0]), replace(old, name=names[1])
    if any(program.address for program in (new, old, *field)):
        jobs = 1  # a bot that is already running can sit at only one table at a time
    margins, tallies = Margins(spec.rules), (Tally(), Tally())
    logs = LogFolder([program.name for program in (new, old, *field)])

    def play(side: int, boards: range, take: Callable[[Outcome], object]) -> None:
        def report(news: Report) -> None:
            tallies[side].add(news)
            for outcome in news.outcomes:
                take(outcome)
            for bot, output in enumerate(news.output):
                logs.write(bot + 1 if bot else side, output)
            advance(news.progress)

        part = replace(
            spec,
            programs=((new, old)[side], *field),
            first_board=boards.start,
            games=len(boards) * SEATINGS,
            record=True,
        )
        stream_match(part, report, jobs or default_jobs(), must_start=boards.start == 0)

    waiting: dict[int, Outcome] = {}
    for boards in plan_rounds(spec.games):
        # Games are judged by whole rounds: those that finish first are not a fair sample.
        with progress(len(boards) * GAMES_A_BOARD) as advance:
            play(0, boards, lambda game: waiting.setdefault(game.index, game))
            play(1, boards, lambda game: margins.add(waiting.pop(game.index), game))
        points_saved, faulted = margins.points_saved(), bool(tallies[0].bots[0].faults)
        verdict = judge(points_saved, faulted)
        yield Comparison(
            verdict=verdict,
            programs=(new, old, *field),
            games=boards.stop * GAMES_A_BOARD,
            hands=margins.hands.total(),
            differing_hands=margins.differing_hands,
            points_saved=points_saved,
            places_gained=margins.places_gained(),
            differences=margins.differences(),
            tallies=deepcopy(tallies),
            logs=logs.path,
        )
        if faulted or verdict != Verdict.UNDECIDED:
            return


def temporary_record() -> Path:
    """Where the differences go if the user names no file, since finding them again is slow."""
    return Path(tempfile.mkdtemp(prefix="hearts-compare-"), "differences.jsonl")


def write_differences(comparison: Comparison, writer: RecordWriter) -> None:
    """Write two games for each of the differences: the new bot's, and then the old one's."""
    games = (game for difference in comparison.differences for game in difference.games)
    for index, game in enumerate(games):
        # The writer sorts by these two. The records themselves keep their own.
        writer.add(replace(game, board=index // SEATINGS, seating=index % SEATINGS))
