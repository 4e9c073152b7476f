"""The connection to one bot, through as many of its processes as a seating needs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from math import inf
from time import monotonic

import trio
from google.protobuf.message import DecodeError

from hearts_referee.clock import NO_CLOCK, Stopwatch, TimeControl
from hearts_referee.line import Line, LineError
from hearts_referee.log import Log
from hearts_referee.outcome import Cause, Failure
from hearts_referee.process import BotProcess, launch
from hearts_referee.program import Program
from hearts_referee.text import one_line
from hearts_sdk import Rules, protocol
from hearts_sdk.protocol import messages

# A server that was frozen for long may wake to find a ping overdue, and hang up. Otherwise one bot
# could make another fault just by taking its time.
_STALE_SECONDS = 10.0


class CallError(Exception):
    """A call brought no usable reply."""

    def __init__(self, failure: Failure, seconds: float = 0.0, stalled: bool = False) -> None:
        self.failure, self.seconds, self.stalled = failure, seconds, stalled


class Connection:
    """`start` and `stop` run in trio; `decide` and `restart` block, and run in a worker thread."""

    def __init__(
        self,
        nursery: trio.Nursery,
        program: Program,
        rules: Rules,
        control: TimeControl,
        echo: Callable[[bytes], object] | None = None,
    ) -> None:
        """`echo` is for debugging: it is given the bot's output at once."""
        self._nursery, self._program, self._control, self._echo = nursery, program, control, echo
        self._greeting = messages.StartRequest(
            protocol_version=protocol.VERSION, rules=protocol.rules_to_message(rules)
        )
        if control != NO_CLOCK:
            self._greeting.time_control.allowance_seconds = control.allowance
            self._greeting.time_control.bank_seconds = control.bank
        self.log = Log()
        self.wants_ended_hands = self.wants_packed_views = self._streams = False
        self.start_failure: Failure | None = None
        self.start_seconds = 0.0
        self._life, self._ended = trio.CancelScope(), trio.Event()
        self._bot: BotProcess
        self._line: Line

    async def start(self) -> None:
        """Launch a process and greet it. Afterwards `start_failure` says if that went wrong."""
        self._life, self._ended = trio.CancelScope(), trio.Event()
        await self._nursery.start(self._live)
        bot, limit = self._bot, self._control.start
        too_slow = f"did not answer at {protocol.ADDRESS_VARIABLE} within {limit:g} s"
        failure: Failure | None = None
        bot.begin_turn(limit, starting=True)
        with trio.move_on_after(self._deadline(limit) or inf) as patience:
            failure = await bot.wait_until_listening() or await self._greet()
        self.start_seconds = bot.end_turn()
        if patience.cancelled_caught or self.start_seconds > limit:
            failure = Failure(Cause.TIMEOUT, too_slow)
            bot.say_if_waiting()
        if failure:
            failure = bot.explain(failure)
            await self.stop()
            message = too_slow if failure.cause == Cause.TIMEOUT else failure.message
            cause = Cause.MEMORY if failure.cause == Cause.MEMORY else Cause.START
            failure = Failure(cause, message, self.log.last_lines())
        self.start_failure = failure

    def _deadline(self, seconds: float) -> float | None:
        return None if seconds == inf or self._bot.keeps_time else seconds

    async def _live(self, task_status: trio.TaskStatus[None]) -> None:
        def output(data: bytes) -> None:
            self.log.write(data)
            if self._echo:
                self._echo(data)

        with self._life:
            async with launch(self._program, output, keyboard=bool(self._echo)) as self._bot:
                self._dial()
                try:
                    task_status.started()
                    while True:
                        self._bot.stopwatch.tick()
                        self._line.tick()
                        await next_beat(Stopwatch.TICK_SECONDS)
                finally:
                    self._line.close()
        self._ended.set()

    def _dial(self) -> None:
        self._line, self._last_used = Line(self._bot.address), monotonic()

    async def _dial_again(self) -> None:
        await trio.lowlevel.checkpoint()
        self._line.close()
        self._dial()

    async def _greet(self) -> Failure | None:
        call = "Start", self._greeting.SerializeToString(), self._deadline(self._control.start + 1)
        try:
            data = await trio.to_thread.run_sync(self._line.call, *call, abandon_on_cancel=True)
            reply = messages.StartResponse.FromString(data)
        except LineError as error:
            return await self._diagnose(error, self._control.start)
        except DecodeError:
            return Failure(Cause.START, "answered with something other than a StartResponse")
        if reply.protocol_version != protocol.VERSION:
            return Failure(
                Cause.START,
                f"speaks protocol version {reply.protocol_version}, not {protocol.VERSION}",
            )
        self.wants_ended_hands, self._streams = reply.wants_ended_hands, reply.streams
        self.wants_packed_views = reply.wants_packed_views
        return None

    async def stop(self, politely: bool = False) -> None:
        if politely and not self._ended.is_set():
            self._line.close()
            await self._bot.dismiss()
        self._life.cancel()
        await self._ended.wait()

    def restart(self) -> Failure | None:
        trio.from_thread.run(self.stop)
        trio.from_thread.run(self.start)
        return self.start_failure

    def drop_replies(self) -> None:
        """After one that does not fit its request, since a stream may be out of step."""
        self._line.end_stream()

    def decide(self, request: bytes, limit: float) -> tuple[messages.DecideResponse, float]:
        """The reply to an encoded request, and the seconds that it took."""
        bot, stalled = self._bot, False
        if bot.keeps_time and monotonic() - self._last_used > _STALE_SECONDS:
            trio.from_thread.run(self._dial_again)
        bot.begin_turn(limit)
        try:
            if self._streams:
                data = self._line.stream(request, self._deadline(limit))
            else:
                data = self._line.call("Decide", request, self._deadline(limit))
            seconds, self._last_used = bot.end_turn(), monotonic()
            if seconds <= limit:
                return messages.DecideResponse.FromString(data), seconds
            failure = _too_slow(limit)
        except LineError as error:
            seconds = bot.end_turn()
            failure = trio.from_thread.run(self._diagnose, error, limit)
            if failure.cause == Cause.TIMEOUT and not bot.keeps_time:
                # The deadline passed, but the host may have taken much of that time.
                stalled = seconds < limit * 0.9
                # On less than a full bank, a bot that is only slow would be asleep by now too.
                if not stalled and limit >= self._control.bank:
                    bot.say_if_waiting()
        except DecodeError:
            self.drop_replies()
            failure = Failure(Cause.ERROR, "answered with something other than a DecideResponse")
        except ValueError:  # the channel was closed under us, because the seating was cancelled
            trio.from_thread.check_cancelled()
            raise
        failure = trio.from_thread.run(self._settle, failure)
        raise CallError(replace(failure, output=self.last_output()), seconds, stalled)

    async def _settle(self, failure: Failure) -> Failure:
        failure = self._bot.explain(failure)
        if failure.cause != Cause.ERROR and self._bot.returncode is not None:
            await self.stop()  # which reads the last of its output
        return failure

    def last_output(self) -> str:
        # What the bot printed just before it answered may still be in the pipe.
        trio.from_thread.run(trio.sleep, 0)
        return self.log.last_lines()

    async def _diagnose(self, error: LineError, limit: float) -> Failure:
        if death := await self._bot.death(within=1.0 if error.cut_off else 0.02):
            return death
        if error.cut_off:
            return Failure(Cause.CRASH, "closed its connection")
        if error.too_slow:
            return _too_slow(limit)
        return Failure(Cause.ERROR, f"failed the call with {error.name}: {one_line(error.details)}")


async def next_beat(seconds: float) -> None:
    """Sleep until a multiple of `seconds`, so that a table's tasks wake together and so seldom."""
    await trio.sleep_until((trio.current_time() // seconds + 1) * seconds)


def _too_slow(limit: float) -> Failure:
    return Failure(Cause.TIMEOUT, f"did not answer in the {limit:.2f} s on its clock")
