"""Makes a bot of a program that reads a view as a line of JSON and prints its cards.

`protocol = "stdio"` in a bot.toml runs this as `python -m hearts_sdk.bridge COMMAND`.
"""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from google.protobuf.json_format import MessageToJson

from hearts_sdk.answers import Answerer
from hearts_sdk.bridge_lines import Answer, complaint, read_answer, split_lines, view_line
from hearts_sdk.bridge_pipes import BrokenProgramError, Pipes
from hearts_sdk.protocol import messages
from hearts_sdk.server import listen

START_VARIABLE = "HEARTS_START"
PRACTICE_GAME = 2**31 - 1
_PRACTICE_HAND = "3C 4D 5H 6S 7C 8D 9H TS JC QD KH AC AS"
_PATIENCE_SECONDS = 4.0


def practice_view(rules: messages.Rules) -> messages.View:
    """A first decision that could arise under these rules, in a game that is never played."""
    view = messages.View(game=PRACTICE_GAME, seat=1, hand_number=1, direction=rules.passing[0])
    view.hand, view.points[:], view.scores[:] = _PRACTICE_HAND, [0] * 4, [0] * 4
    passable = [card for card in _PRACTICE_HAND.split() if card not in rules.unpassable]
    if view.direction != messages.DIRECTION_NONE and len(passable) >= 3:
        view.phase, view.legal = messages.PHASE_PASS, " ".join(passable)
    else:
        view.phase, view.direction = messages.PHASE_PLAY, messages.DIRECTION_NONE
        view.legal, view.plays, view.played_by[:] = "3C 7C JC AC", "2C", [0]
    return view


class Bridge(Answerer):
    """Answers the protocol's calls by asking a program, which is started afresh at each Start."""

    def __init__(self, command: str) -> None:
        super().__init__()
        self._command = command
        self._pipes: Pipes | None = None
        self._ended_games: list[int] = []
        self._bank = 0.0

    def start(self, request: messages.StartRequest) -> messages.StartResponse:
        self.close()
        self._bank, self._ended_games = request.time_control.bank_seconds, []
        settings = MessageToJson(request, indent=None, always_print_fields_with_no_presence=True)
        self._pipes = Pipes(self._command, {START_VARIABLE: settings})
        # Only an answer shows that the program has loaded, and the clock must not start before.
        self._practice = practice_view(request.rules)
        output = self._pipes.exchange(
            self._lines([self._practice]), lambda output: b"\n" in output, _PATIENCE_SECONDS
        )
        lines = split_lines(output)
        if len(lines) > 1 or not (answer := read_answer(lines[0])):
            raise BrokenProgramError(f"The program met its first view with {complaint(lines)}.")
        self._practice_move = answer.move
        self._ended_games = [PRACTICE_GAME]
        return super().start(request)

    def close(self) -> None:
        if self._pipes:
            self._pipes.close(self._lines([self._practice]))
            self._pipes = None

    def decide(self, request: messages.DecideRequest) -> messages.DecideResponse:
        self._ended_games += request.ended_games
        self._bank = request.bank_seconds
        answers = self._ask(request.views) if request.views else []
        reply = messages.DecideResponse(moves=[answer.move for answer in answers])
        for index, (_, note, error) in enumerate(answers):
            if error:
                reply.errors[index] = error
            elif note:
                reply.notes[index] = note
        return reply

    def _ask(self, views: Sequence[messages.View]) -> list[Answer]:
        assert self._pipes, "Decide was called before Start"
        if late := self._pipes.read():
            _tell(f"Between views, the program printed a stray {split_lines(late)[0][:60]!r}.")
        count = len(views)
        output = self._pipes.exchange(self._lines(views), lambda got: got.count(b"\n") >= count)
        lines = split_lines(output)
        answers = [answer for answer in map(read_answer, lines) if answer]
        if len(answers) == len(lines) == count:
            return answers

        lines = self._catch_up(output)
        if count == 1:
            _tell(f"The program met a view with {complaint(lines)}.")
            return [Answer(error=complaint(lines))]
        # Which line belongs to which view is now in doubt, so none of them is used.
        answers = [self._ask([view])[0] for view in views]
        if not any(answer.error for answer in answers):
            # It did not happen again. The author is told all the same, by the likeliest view.
            at, reason = _blame(lines, views)
            _tell(f"The program met a view with {reason}.")
            answers[at] = Answer(error=reason)
        return answers

    def _catch_up(self, output: bytearray) -> list[str]:
        """All that the program prints for the views so far, even if it reads ahead of its answers.

        The practice view is sent after them, and its answer marks the end.
        """
        assert self._pipes

        def has_practice_answer(more: bytearray) -> bool:
            answer = read_answer(split_lines(more)[-1]) if more.endswith(b"\n") else None
            return answer is not None and (
                answer.move == self._practice_move or _fits(answer, self._practice)
            )

        more = self._pipes.exchange(self._lines([self._practice]), has_practice_answer)
        self._ended_games.append(PRACTICE_GAME)
        return split_lines(output + more)[:-1]

    def _lines(self, views: Sequence[messages.View]) -> str:
        ended, self._ended_games = self._ended_games, []
        first = view_line(views[0], self._bank, ended)
        return first + "".join([view_line(view, self._bank) for view in views[1:]])


def _fits(answer: Answer | None, view: messages.View) -> bool:
    cards = answer.move.split() if answer else []
    wanted = 3 if view.phase == messages.PHASE_PASS else 1
    return len(cards) == wanted and all(card in view.legal for card in cards)


def _blame(lines: list[str], views: Sequence[messages.View]) -> tuple[int, str]:
    """The view at which a batch's lines went out of step, and how they did."""
    answers = [read_answer(line) for line in lines]
    if None in answers:
        at = answers.index(None)
        return min(at, len(views) - 1), complaint(lines[at : at + 2])
    misfits = (at for at, pair in enumerate(zip(answers, views, strict=False)) if not _fits(*pair))
    at = max(next(misfits, len(views)) - 1, 0)
    return at, complaint(lines[at : at + 2])


def _tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


class _Served(Bridge):
    """Dies with its program, so that the referee sees a crash and starts both again."""

    _busy = threading.Lock()

    def start(self, request: messages.StartRequest) -> messages.StartResponse:
        with self._call():
            return super().start(request)

    def decide(self, request: messages.DecideRequest) -> messages.DecideResponse:
        with self._call():
            return super().decide(request)

    @contextmanager
    def _call(self) -> Iterator[None]:
        try:
            with self._busy:
                yield
        except BrokenProgramError as error:
            _tell(str(error))
            os._exit(error.code)

    def run(self) -> None:
        listen(self)
        with self._busy:
            self.close()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("Usage: python -m hearts_sdk.bridge 'COMMAND'")
    _Served(sys.argv[1]).run()
