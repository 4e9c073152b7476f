"""Plays one stint: starts four bots, runs their games, and ends them."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable

import trio

from hearts_referee.connection import Connection, next_beat
from hearts_referee.deal import Dealer
from hearts_referee.interview import Echo, running
from hearts_referee.outcome import Outcome
from hearts_referee.player import BotPlayer
from hearts_referee.scoresheet import Scoresheet
from hearts_referee.seating import Seating
from hearts_referee.shell import run_plainly
from hearts_referee.spec import MatchSpec, Report, Stint
from hearts_referee.tables import Tables

_REPORT_SECONDS = 0.2
_HOLD_SECONDS = 0.1


def play_stint(
    spec: MatchSpec, stint: Stint, report: Callable[[Report], object], echo: Echo | None = None
) -> None:
    """Report on the games several times a second. `echo` gets each bot's output as it comes."""
    run_plainly(_Table(spec, stint, report, echo).run)


class _Table:
    """Processes, output and reports belong to trio. The games run in one thread, since going to a
    thread and back for each call would cost a third as much again as the call."""

    def __init__(
        self, spec: MatchSpec, stint: Stint, report: Callable[[Report], object], echo: Echo | None
    ) -> None:
        self._spec, self._stint, self._report, self._echo = spec, stint, report, echo
        self._connections: list[Connection] = []
        self._players: list[BotPlayer] = []
        self._finished: deque[Outcome] = deque()
        self._progress = 0.0
        self._reported = (0.0, [0] * len(spec.programs), [0.0] * len(spec.programs))

    async def run(self) -> None:
        spec, must_start = self._spec, self._stint.must_start
        bots = running(spec.programs, spec.rules, spec.time_control, self._echo, must_start)
        try:
            async with bots as self._connections, trio.open_nursery() as nursery:
                nursery.start_soon(self._keep_reporting)
                await trio.to_thread.run_sync(self._play)
                nursery.cancel_scope.cancel()
        finally:
            if self._players:
                self._send_report()

    def _play(self) -> None:
        spec, boards = self._spec, self._stint.boards
        slots = min(spec.in_flight, len(boards))
        tables = Tables(spec.rules, Dealer(spec.secret), self._stint.seating, slots)
        names = [program.name for program in spec.programs]
        sheet = Scoresheet(tables, names, spec.secret, every_game=spec.record)
        self._players = [BotPlayer(each, spec.time_control) for each in self._connections]
        seating = Seating(tables, sheet, self._players, boards)
        for outcomes in seating.play():
            trio.from_thread.check_cancelled()
            self._finished += outcomes
            self._progress = seating.progress
            while spec.hold and spec.hold.exists():
                trio.from_thread.run(trio.sleep, _HOLD_SECONDS)
        for player in self._players:
            player.finish()

    async def _keep_reporting(self) -> None:
        while True:
            await next_beat(_REPORT_SECONDS)
            if self._players:
                self._send_report()

    def _send_report(self) -> None:
        progress, decisions, seconds = self._reported
        self._reported = now = (
            self._progress,
            [player.decisions for player in self._players],
            [player.seconds for player in self._players],
        )
        self._report(
            Report(
                outcomes=tuple(self._finished.popleft() for _ in range(len(self._finished))),
                progress=now[0] - progress,
                decisions=tuple(new - old for new, old in zip(now[1], decisions, strict=True)),
                seconds=tuple(new - old for new, old in zip(now[2], seconds, strict=True)),
                output=tuple(connection.log.collect() for connection in self._connections),
            )
        )
