"""Asks a bot for decisions, and works out which of them to blame when a call fails."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from hearts_referee import wire
from hearts_referee.clock import Clock, Pace, TimeControl
from hearts_referee.connection import CallError, Connection
from hearts_referee.deal import Array
from hearts_referee.latest_passes import LatestPasses
from hearts_referee.outcome import Cause, Failure
from hearts_referee.seating import Answers
from hearts_referee.text import one_line, printable
from hearts_sdk.protocol import messages

_FAULTS_TO_FORFEIT = 3
_MOST_STALLS = 10
_PYTHON_FRAME = re.compile(r'^  File ".*\n(?: .*\n)*', re.MULTILINE)


class BotPlayer:
    """A `seating.Player` that is a bot process.

    Only a decision that fails alone is a fault. When a call of many fails, each of its views is
    asked by itself: that takes two restarts to find one bad position, where halving would take ten.
    """

    def __init__(self, connection: Connection, control: TimeControl) -> None:
        self._connection = connection
        self._clock, self.pace = Clock(control), Pace()
        self.decisions, self.seconds = 0, 0.0
        self._forfeit = connection.start_failure
        self._needs_restart = False
        self._faults_running = self._stalls = 0
        self._ended_hands: list[Array] = []
        self._ended_games: list[int] = []
        self._passes = LatestPasses()

    @property
    def wants_ended_hands(self) -> bool:
        return self._connection.wants_ended_hands and not self._forfeit

    @property
    def seconds_per_decision(self) -> float:
        return 0.0 if self._forfeit else self.pace.seconds_per_decision

    def hands_ended(self, views: Array) -> None:
        self._ended_hands.append(views)

    def games_ended(self, keys: list[int]) -> None:
        self._ended_games += keys
        self._passes.drop(keys)

    def last_output(self) -> str:
        return self._connection.last_output()

    def decide(self, views: Array) -> Answers:
        answers = Answers()
        while (done := len(answers.moves)) < len(views):
            part = views[done : done + self.pace.call_size]
            if len(part) == 1 or self._forfeit:
                self._ask_alone(part[:1], answers)
            else:
                self._ask_together(part, answers)
            self._passes.keep(part[: len(answers.moves) - done])
        return answers

    def finish(self) -> None:
        """Deliver the last events. The games are over, so nothing can fault now."""
        if self.wants_ended_hands and not self._needs_restart:
            request = self._request(b"")
            # An allowance for each byte: in effect, as long as any call may take.
            try:
                self._connection.decide(request, self._clock.limit(len(request) + 1))
            except CallError:
                return

    def _ask_together(self, views: Array, answers: Answers) -> None:
        try:
            self.call(views, answers)
        except CallError as lost:
            faults = len(answers.failures)
            for index in range(len(views)):
                self._ask_alone(views[index : index + 1], answers)
            if len(answers.failures) == faults and not lost.stalled:
                # Charged only now, or the innocent views would have been asked on an empty bank.
                self._clock.charge_lost_call(lost.seconds)
                self.pace.too_many(len(views))

    def _ask_alone(self, view: Array, answers: Answers) -> None:
        try:
            self.call(view, answers)
        except CallError as lost:
            if lost.stalled and self._stalls < _MOST_STALLS:
                self._stalls += 1
                return self._ask_alone(view, answers)
            answers.failures[len(answers.moves)] = lost.failure
            answers.moves.append("")
            self._clock.refill()
            if self._needs_restart and not self._forfeit:
                self._faults_running += 1
                if self._faults_running == _FAULTS_TO_FORFEIT:
                    reason = f"forfeited after three faults running: it {lost.failure.message}"
                    self._forfeit = replace(lost.failure, message=reason, forfeit=True)

    def call(self, views: Array, answers: Answers) -> None:
        """One try at these views, restarting the bot if need be. Raises `CallError`."""
        if self._needs_restart and not self._forfeit:
            self._forfeit = self._connection.restart()
            self._needs_restart = False
            self._ended_hands.clear()  # the new process never knew those hands
            self._passes.all_forgotten()
        if self._forfeit:
            raise CallError(self._forfeit)
        count = len(views)
        request = self._request(self._encode(views))
        try:
            if (again := self._passes.forgotten(views)) is not None:
                # On a clock of its own: the bot has paid for these once.
                limit = Clock(self._clock.control).limit(len(again))
                self._connection.decide(self._encode(again), limit)
            reply, seconds = self._connection.decide(request, self._clock.limit(count))
        except CallError as lost:
            # After a timeout too: the bot is still thinking, and its late reply must go nowhere.
            self._needs_restart = lost.failure.cause != Cause.ERROR
            raise
        self._clock.charge(count, seconds)
        self.pace.measure(count, seconds)
        self.decisions += count
        self.seconds += seconds
        self._faults_running = 0
        self._read(reply, count, answers)

    def _encode(self, rows: Array, into: str = "views") -> bytes:
        return wire.encode(rows, into, self._connection.wants_packed_views)

    def _request(self, views: bytes) -> bytes:
        rest = messages.DecideRequest(ended_games=self._ended_games, bank_seconds=self._clock.bank)
        request = views + rest.SerializeToString()
        if self._ended_hands:
            request += self._encode(np.concatenate(self._ended_hands), "ended_hands")
        self._ended_hands, self._ended_games = [], []
        return request

    def _read(self, reply: messages.DecideResponse, count: int, answers: Answers) -> None:
        if len(reply.moves) != count:
            self._connection.drop_replies()
            message = f"gave {len(reply.moves)} moves for {count} views"
            raise CallError(Failure(Cause.ERROR, message, self.last_output()))
        first = len(answers.moves)
        answers.moves += reply.moves[:]
        for index, note in reply.notes.items():
            if index < count:
                answers.notes[first + index] = note
        for index, error in reply.errors.items():
            if index < count:
                detail = printable(error[-2000:]).strip()
                message = "failed with " + (_reason_in(detail) or "no reason")
                answers.failures[first + index] = Failure(Cause.ERROR, message, detail)


def _reason_in(trace: str) -> str:
    """Its last line or, in a Python traceback, all that follows the last frame."""
    *frames, ending = _PYTHON_FRAME.split(trace)
    return one_line(ending if frames else trace.rpartition("\n")[2])
