"""Finds out whether a bot is fit to play: that it builds, starts, plays legally and keeps pace."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from statistics import median
from time import monotonic
from typing import NamedTuple

from hearts_referee import check_games, wire
from hearts_referee.build import built
from hearts_referee.check_games import RARE_HANDS, RARE_POSITIONS, FaultError
from hearts_referee.check_report import CheckReport, Problem
from hearts_referee.clock import LADDER_CLOCK, TimeControl
from hearts_referee.connection import CallError, Connection
from hearts_referee.deal import Array
from hearts_referee.errors import UnusableBotError
from hearts_referee.explain import describe_position
from hearts_referee.interview import with_bots
from hearts_referee.outcome import Cause, Failure, name_moment
from hearts_referee.player import BotPlayer
from hearts_referee.program import Program
from hearts_referee.rules_file import describe_rules
from hearts_referee.seating import Answers
from hearts_referee.spec import MOST_IN_FLIGHT
from hearts_sdk import PRESETS, Rules, View

_GAMES = 24
_HANDS_IN_A_GAME = 11  # about, under the presets
_DECISIONS_IN_A_HAND = 11
_MOST_HANDS = 16  # under rules that make games very long
# A bot that would think for longer than this over whole games gets fewer and shorter ones.
_GAMES_SECONDS = 4.0
_FULL_CALL_SECONDS = 0.5
# Under each set of rules, the bot may use this many allowances, kept within these seconds.
_PATIENCE, _LEAST_SECONDS, _MOST_SECONDS = 500, 10.0, 60.0
# Restarts and a busy host are not on the bot's clock, yet the check must end.
_WALL_TIME_FACTOR = 6


def check_bot(
    program: Program,
    variants: Iterable[Rules] = PRESETS.values(),
    control: TimeControl = LADDER_CLOCK,
    tell: Callable[[str], object] = lambda _: None,
) -> CheckReport:
    """Build a bot and ask it about games under each of the variants, in a process for each.

    Whatever the bot does wrong is in the report; only a `HostError` is raised. The deals are always
    the same, and the first variant is checked the most thoroughly.
    """
    try:
        program = built(program, tell)
    except UnusableBotError as error:
        return CheckReport(program.name, control, Problem("build", str(error)))
    found, problem = _Findings(program.name, control), None
    for rules in variants:
        try:
            problem = with_bots([program], rules, control, partial(_examine, found, rules))
        except UnusableBotError as error:
            problem = Problem(Cause.START.value, str(error))
        if problem := problem or found.too_slow():
            break
    return found.report(problem)


class _Call(NamedTuple):
    seconds: float
    views: int

    def each(self) -> float:
        return self.seconds / self.views


def _pace(calls: Sequence[_Call]) -> float:
    return sum(call.seconds for call in calls) / sum(call.views for call in calls)


@dataclass
class _Findings:
    name: str
    control: TimeControl
    rules: list[str] = field(default_factory=list)
    starts: list[float] = field(default_factory=list)
    calls: list[list[_Call]] = field(default_factory=list)
    """By process."""
    rare: dict[str, int] = field(default_factory=lambda: dict.fromkeys(RARE_POSITIONS, 0))
    warnings: list[str] = field(default_factory=list)

    @property
    def pace(self) -> float | None:
        """Seconds a decision, but for each process's slowest: the bank is there for warming up."""
        calls = [call for own in self.calls for call in sorted(own, key=_Call.each)[:-1] or own]
        return _pace(calls) if calls else None

    def too_slow(self) -> Problem | None:
        pace, allowance = self.pace or 0.0, self.control.allowance
        if pace <= allowance:
            return None
        return Problem(
            "slow",
            f"{self.name} takes {pace * 1e3:,.1f} ms a decision and is allowed "
            f"{allowance * 1e3:g} ms, which empties its bank.",
        )

    def report(self, problem: Problem | None) -> CheckReport:
        sizes = [call.views for own in self.calls for call in own]
        share = (self.pace or 0.0) / self.control.allowance
        if not problem and share > 0.75:
            self.warnings.append(
                f"{self.name} uses {share:.0%} of its time, and may time out on a slower machine."
            )
        return CheckReport(
            name=self.name,
            time_control=self.control,
            problem=problem,
            warnings=tuple(dict.fromkeys(self.warnings)),
            rules=tuple(self.rules),
            start_seconds=max(self.starts, default=None),
            decisions=sum(sizes),
            seconds_per_decision=self.pace,
            largest_call=max(sizes, default=0),
            rare_positions=self.rare,
        )


def _examine(found: _Findings, rules: Rules, connections: Sequence[Connection]) -> Problem | None:
    thorough = not found.rules
    found.rules.append(describe_rules(rules))
    found.starts.append(connections[0].start_seconds)
    bot = _Examinee(connections[0], rules, found)
    try:
        _play_games(bot, rules, thorough)
        if thorough and not bot.lost and not found.too_slow():
            _send_full_calls(bot, rules)
    except FaultError as fault:
        return _at_position(found, bot.view_of(fault.game), fault.failure)
    except _OutOfTimeError as why:
        found.warnings.append(f"The check stopped before its last games: {why}.")
    return _lost_call(found, *bot.lost) if bot.lost else None


def _play_games(bot: _Examinee, rules: Rules, thorough: bool) -> None:
    """One hand alone, which shows the bot's pace, and then the games that there is time for."""
    for _ in check_games.play(bot, rules, range(_GAMES, _GAMES + 1), seating=3, hands=1):
        pass
    pace = median(map(_Call.each, bot.calls)) if bot.calls else 0.0
    affordable = _GAMES_SECONDS / max(pace * _DECISIONS_IN_A_HAND, 1e-9)  # in hands
    whole = thorough and affordable >= len(RARE_HANDS) * _HANDS_IN_A_GAME
    hands = _MOST_HANDS if whole else max(check_games.rare_hand_number(rules), 3)
    games = int(affordable / min(hands, _HANDS_IN_A_GAME))
    boards = range(max(len(RARE_HANDS), min(games, _GAMES)))
    for _ in check_games.play(bot, rules, boards, seating=0, hands=hands):
        pass
    bot.finish()


def _send_full_calls(bot: _Examinee, rules: Rules) -> None:
    """The pass and the first plays of as many games as a match would ask this bot at once.

    Small calls overstate the cost of a view, so the size is worked out again from each larger one.
    """
    boards, latest = range(_GAMES + 1, _GAMES + 1), bot.calls
    bot.splits_calls = False
    with suppress(_OutOfTimeError):
        while latest and not bot.lost and (size := _games_that_fit(latest)) > 2 * len(boards):
            boards, earlier = range(boards.stop, boards.stop + size), len(bot.calls)
            for _ in check_games.play(bot, rules, boards, seating=1, hands=1):
                if len(bot.calls) >= earlier + 2:
                    break
            latest = bot.calls[earlier:]


def _games_that_fit(calls: Sequence[_Call]) -> int:
    return max(2, min(MOST_IN_FLIGHT, int(_FULL_CALL_SECONDS / max(_pace(calls), 1e-9))))


def _at_position(found: _Findings, view: View, failure: Failure) -> Problem:
    moment = name_moment(view.hand_number, 0 if view.is_passing else view.trick_number)
    message = f"{found.name} {failure.message}."
    # Then this position is only where the bank ran out. One call alone may be warming up.
    if failure.cause == Cause.TIMEOUT and len(found.calls[-1]) > 1 and (slow := found.too_slow()):
        message += f" {slow.message}"
    return Problem(
        kind=failure.cause.value,
        message=message,
        position=f"Rules: {found.rules[-1]}. {moment.capitalize()}: {describe_position(view)}",
        view=view.as_text(),
        output=failure.output,
    )


def _lost_call(found: _Findings, views: int, failure: Failure) -> Problem | None:
    message = f"{found.name} {failure.message} in a call of {views:,} views"
    if failure.cause == Cause.TIMEOUT:
        found.warnings.append(f"{message}. A match would restart it and ask fewer at a time.")
        return None
    return Problem(
        "batch", f"{message}, though none of them fails when asked alone.", output=failure.output
    )


class _OutOfTimeError(Exception):
    """The check has asked for as long as it may. The message says where the time went."""


class _Examinee(BotPlayer):
    """Keeps notes on each call, including the lost ones that a match would quietly make good."""

    def __init__(self, connection: Connection, rules: Rules, found: _Findings) -> None:
        super().__init__(connection, found.control)
        self._rules, self._rare = rules, found.rare
        patience = min(max(_PATIENCE * found.control.allowance, _LEAST_SECONDS), _MOST_SECONDS)
        self._name, self._patience = found.name, patience
        self._deadline = monotonic() + patience * _WALL_TIME_FACTOR
        self._views: Array
        self.calls: list[_Call] = []
        found.calls.append(self.calls)
        self.lost: tuple[int, Failure] | None = None
        self.splits_calls = True

    def view_of(self, game: int) -> View:
        """The decision that was last asked in a game."""
        return wire.read(self._views[self._views["game"] == game], self._rules)[0]

    def decide(self, views: Array) -> Answers:
        self._views = views
        if not self.splits_calls:
            self.pace.call_size = len(views)
        answers = super().decide(views)
        if len(rare := views[views["game"] < len(RARE_HANDS)]):
            for view in wire.read(rare, self._rules):
                for kind, applies in RARE_POSITIONS.items():
                    self._rare[kind] += applies(view)
        return answers

    def call(self, views: Array, answers: Answers) -> None:
        if answers.failures:  # the first will end the check, so do not wait for more
            answers.moves += [""] * len(views)
            return
        if self.seconds > self._patience:
            raise _OutOfTimeError(f"{self._name} is slow")
        if monotonic() > self._deadline:
            raise _OutOfTimeError("this machine is busy, or the bot was often restarted")
        before = self.seconds
        try:
            super().call(views, answers)
        except CallError as lost:
            self._patience -= lost.seconds
            if lost.failure.cause == Cause.TIMEOUT and not self.splits_calls:
                raise _OutOfTimeError from None  # a match would not have sent so many
            known = self.lost and self.lost[1].cause != Cause.TIMEOUT
            if len(views) > 1 and not lost.stalled and not known:
                self.lost = len(views), lost.failure
            raise
        self.calls.append(_Call(self.seconds - before, len(views)))
