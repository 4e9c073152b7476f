"""Turns an author's bot into answers to the protocol's calls."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Callable, Iterable
from math import inf
from typing import Any

from hearts_sdk import packed, protocol
from hearts_sdk.bot import BatchBot, Bot
from hearts_sdk.cards import Card
from hearts_sdk.hooks import HOOKS, Narrator
from hearts_sdk.protocol import messages
from hearts_sdk.settings import STANDARD
from hearts_sdk.view import View

# sys.exit() in a decision would otherwise end the serving thread and leave the call hanging.
_FAILURES = (Exception, SystemExit)
_MISSED_THE_START = (
    "This instance missed the start of its game, as happens when another game's crash or timeout\n"
    "restarts the bot. Set up what you keep on self in __init__ or hand_started.\n"
)
_PASS = messages.PHASE_PASS
_games_and_phases = packed.reader("game", "phase").iter_unpack
_Clock = tuple[float, float]


class Answerer:
    """The two calls of the protocol, apart from how they arrive."""

    def __init__(self) -> None:
        self.rules, self.allowance = STANDARD, inf

    def start(self, request: messages.StartRequest) -> messages.StartResponse:
        self.rules = protocol.rules_from_message(request.rules)
        self.allowance = request.time_control.allowance_seconds or inf
        return messages.StartResponse(protocol_version=protocol.VERSION)

    def decide(self, request: messages.DecideRequest) -> messages.DecideResponse:
        raise NotImplementedError


class _PythonBot(Answerer):
    def __init__(self, wants_ended_hands: bool) -> None:
        super().__init__()
        self.wants_ended_hands = wants_ended_hands
        # A hook that fails has no decision of its own, so it fails that game's next one.
        self._failed_hooks: dict[int, str] = {}

    def start(self, request: messages.StartRequest) -> messages.StartResponse:
        reply = super().start(request)
        reply.wants_ended_hands, reply.wants_packed_views = self.wants_ended_hands, True
        return reply

    def decide(self, request: messages.DecideRequest) -> messages.DecideResponse:
        for (data,) in packed.split(request.packed_ended_hands or _pack(request.ended_hands)):
            view = View(data, self.rules)
            try:
                self._hand_ended(view)
            except _FAILURES:
                self._failed_hooks[view.game] = _report_error()
        for game in request.ended_games:
            self._failed_hooks.pop(game, None)
            self._game_ended(game)
        views, reply = request.packed_views or _pack(request.views), messages.DecideResponse()
        self._answer(views, (self.allowance, request.bank_seconds), reply)
        if self._failed_hooks:
            for index, (game, _) in enumerate(_games_and_phases(views)):
                if game in self._failed_hooks:
                    reply.errors[index] = self._failed_hooks.pop(game)
        return reply

    def _answer(self, views: bytes, clock: _Clock, reply: messages.DecideResponse) -> None:
        raise NotImplementedError

    def _hand_ended(self, view: View) -> None:
        raise NotImplementedError

    def _game_ended(self, game: int) -> None:
        raise NotImplementedError


class _PerGame(_PythonBot):
    def __init__(self, kind: type[Bot]) -> None:
        super().__init__(any(getattr(kind, hook) is not getattr(Bot, hook) for hook in HOOKS))
        self._kind = kind
        self._bots: dict[int, Bot] = {}
        self._latecomers: set[int] = set()
        self._narrators: dict[int, Narrator] = {}

    def start(self, request: messages.StartRequest) -> messages.StartResponse:
        # A bot started by hand outlives a seating, and game keys are used again.
        self._bots.clear()
        self._latecomers.clear()
        self._narrators.clear()
        self._failed_hooks.clear()
        return super().start(request)

    def _answer(self, views: bytes, clock: _Clock, reply: messages.DecideResponse) -> None:
        # This loop is most of what a simple bot costs, hence the local names.
        bots, rules, hooked, passing = self._bots, self.rules, self.wants_ended_hands, _PASS
        moves: list[str] = []
        for (game, phase), (data,) in zip(
            _games_and_phases(views), packed.split(views), strict=True
        ):
            view = View(data, rules, clock)
            try:
                bot = bots.get(game)
                if bot is None:
                    bot = self._join(view)
                if hooked:
                    self._catch_up(view)
                move: Any = bot.pass_cards(view) if phase == passing else bot.play(view)
                if type(move) is not Card:
                    move = _spell(move)
                if view.noted:
                    reply.notes[len(moves)] = _sendable(view.noted)
            except _FAILURES:
                move = ""
                late = game in self._latecomers
                reply.errors[len(moves)] = _MISSED_THE_START * late + _report_error()
            moves.append(move)
        reply.moves.extend(moves)

    def _join(self, view: View) -> Bot:
        if view.passed or view.hand_number > 1:
            self._latecomers.add(view.game)
        bot = self._bots[view.game] = self._kind()
        return bot

    def _catch_up(self, view: View) -> None:
        if view.game not in self._narrators:
            bot = self._bots[view.game] if view.game in self._bots else self._join(view)
            self._narrators[view.game] = Narrator(bot)
        self._narrators[view.game].catch_up(view)

    _hand_ended = _catch_up

    def _game_ended(self, game: int) -> None:
        self._bots.pop(game, None)
        self._latecomers.discard(game)
        self._narrators.pop(game, None)


class _AllAtOnce(_PythonBot):
    def __init__(self, kind: type[BatchBot]) -> None:
        # Only a bot that wants ended hands is called after its last decision.
        hooks = "hand_ended", "game_ended"
        super().__init__(any(getattr(kind, hook) is not getattr(BatchBot, hook) for hook in hooks))
        self._bot = kind()

    def _answer(self, views: bytes, clock: _Clock, reply: messages.DecideResponse) -> None:
        batch = [View(data, self.rules, clock) for (data,) in packed.split(views)]
        if not batch:
            return
        moves = self._try(batch, reply, 0)
        if moves is None and len(batch) > 1:
            # New views, or what the failed call drew from each rng would change the answers.
            batch = [View(data, self.rules, clock) for (data,) in packed.split(views)]
            alone = (self._try([view], reply, index) for index, view in enumerate(batch))
            moves = [move[0] if move else "" for move in alone]
        reply.moves.extend(moves or [""])
        for index, view in enumerate(batch):
            if view.noted:
                reply.notes[index] = _sendable(view.noted)

    def _try(
        self, views: list[View], reply: messages.DecideResponse, index: int
    ) -> list[str] | None:
        try:
            moves = [m if type(m) is Card else _spell(m) for m in self._bot.decide(views[:])]
            if len(moves) != len(views):
                raise ValueError(f"decide gave {len(moves)} moves for {len(views)} views")
        except _FAILURES:
            error = _report_error()
            if len(views) == 1:
                reply.errors[index] = error
            return None
        return moves

    def _hand_ended(self, view: View) -> None:
        self._bot.hand_ended(view)

    def _game_ended(self, game: int) -> None:
        try:
            self._bot.game_ended(game)
        except _FAILURES:
            _report_error()


def _pack(views: Iterable[messages.View]) -> bytes:
    """For a caller that sends readable views, as a person with grpcurl would."""
    return b"".join(map(packed.pack_message, views))


def answerer_for(kind: Callable[[], Bot | BatchBot]) -> Answerer:
    """What answers calls for a bot class."""
    if isinstance(kind, type) and issubclass(kind, Bot):
        return _PerGame(kind)
    if isinstance(kind, type) and issubclass(kind, BatchBot):
        return _AllAtOnce(kind)
    raise TypeError(
        f"serve takes a subclass of Bot or BatchBot, as in serve(MyBot), and was given {kind!r}"
    )


def _spell(move: Any) -> str:
    try:
        text = move if isinstance(move, str) else " ".join(move)
    except TypeError:
        raise TypeError(
            f"a bot returns one card to play, or three to pass, and this one returned {move!r:.80}"
        ) from None
    return text if text.isascii() and len(text) < 80 else _sendable(text[:80])


def _report_error() -> str:
    """Print the exception being handled, from the author's code down, and return its end."""
    error = sys.exception()
    assert error is not None
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__package__") == __package__:
        frames = frames.tb_next
    parts = traceback.format_exception(type(error), error, frames)
    print(*parts, sep="", end="", file=sys.stderr)
    # Or a long message would push out its own type, and the line that raised it.
    text = "".join(part if len(part) < 600 else f"{part[:600]}...\n" for part in parts)
    return text.encode(errors="replace")[-protocol.MOST_ERROR_BYTES :].decode(errors="ignore")


def _sendable(text: str) -> str:
    """Protobuf refuses lone surrogates, which would fail the whole reply."""
    return text.encode(errors="replace").decode()
