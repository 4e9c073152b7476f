"""Puts a recorded decision to a bot again."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from hearts_referee.clock import NO_CLOCK
from hearts_referee.connection import Connection
from hearts_referee.errors import InputError
from hearts_referee.explain import why_not_legal
from hearts_referee.interview import Echo, interview
from hearts_referee.outcome import Cause, Failure
from hearts_referee.player import BotPlayer
from hearts_referee.program import Program, marked_names
from hearts_referee.record import Record, RecordedFault, parse_record
from hearts_referee.record_file import blaming, read_game, read_lines, require_hand
from hearts_referee.rerun import PlayedHand, hands_of
from hearts_referee.spelling import read_moves
from hearts_referee.text import one_line
from hearts_referee.turn import Turn
from hearts_sdk import Card
from hearts_sdk.cards import cards_in
from hearts_sdk.protocol import MOST_NOTE_CHARACTERS
from hearts_sdk.rules import SEATS


@dataclass(frozen=True)
class Question:
    """One decision in a recorded game."""

    game: int
    record: Record
    hands: list[PlayedHand]
    turn: Turn

    @property
    def fault(self) -> RecordedFault | None:
        """The seat's fault, if it came at this decision or before."""
        fault, turn = self.record.fault_of(self.turn.seat), self.turn
        if fault and fault.hand and (fault.hand, fault.trick) <= (turn.hand, turn.trick):
            return fault
        return None

    def faulted_at(self, turn: Turn) -> bool:
        return bool(self.fault and (self.fault.hand, self.fault.trick) == (turn.hand, turn.trick))

    @property
    def note(self) -> str:
        notes = self.record.hands[self.turn.hand - 1].notes
        own = (n.text for n in notes if (n.seat, n.trick) == (self.turn.seat, self.turn.trick))
        return one_line(next(own, ""), MOST_NOTE_CHARACTERS)


@dataclass(frozen=True)
class Reply:
    move: tuple[Card, ...]
    """Empty if there is a `failure`."""
    note: str = ""
    failure: Failure | None = None


@dataclass(frozen=True)
class Asked:
    reply: Reply
    earlier: int = 0
    """How many decisions were asked first."""
    changed: tuple[Turn, ...] = ()
    """Those of them that the bot now answers otherwise."""


def find_question(
    path: Path, name: str, game: int | None, hand: int | None, trick: int | None, seat: int | None
) -> Question:
    """The decision at a position. Without a hand and trick, the first fault of the named bot."""
    if (hand is None) != (trick is None):
        raise InputError("Give both --hand and --trick (0 for the pass), or neither for a fault.")
    if hand is None or trick is None:
        game, record, fault = _first_fault(path, name, game, seat)
        hand, trick, seat = fault.hand or 1, fault.trick, fault.seat
    else:
        game, record = read_game(path, game)
        require_hand(game, record, hand)
        seat = _settle_seat(record, name, hand, trick) if seat is None else seat
    with blaming(path, game):
        hands = hands_of(record)
    for turn in hands[hand - 1].turns:
        if (turn.trick, turn.seat) == (trick, seat):
            return Question(game, record, hands, turn)
    raise InputError(f"Hand {hand} of game {game} has no pass. Its first decision is --trick 1.")


def _seats_of(record: Record, name: str) -> list[int]:
    names = name, *marked_names(name)
    return [seat for seat, sitter in enumerate(record.seats) if sitter in names]


def _settle_seat(record: Record, name: str, hand: int, trick: int) -> int:
    seats = _seats_of(record, name) or list(range(SEATS))
    faulted = [f.seat for f in record.faults if (f.hand, f.trick) == (hand, trick)]
    for candidates in seats, [seat for seat in faulted if seat in seats]:
        if len(candidates) == 1:
            return candidates[0]
    raise InputError(f"Say which --seat to ask about: {', '.join(map(record.who, seats))}.")


def _first_fault(
    path: Path, name: str, game: int | None, seat: int | None
) -> tuple[int, Record, RecordedFault]:
    for number, record in [read_game(path, game)] if game else _games_with_faults(path):
        seats = _seats_of(record, name) if seat is None else [seat]
        if game and not seats:  # a bot under another name, such as host:port
            seats = list(range(SEATS))
        if faults := [fault for fault in record.faults if fault.seat in seats and fault.hand]:
            return number, record, min(faults, key=lambda fault: (fault.hand, fault.trick))
    who = name if seat is None else f"seat {seat}"
    raise InputError(
        f"{f'Game {game} of ' if game else ''}{path} holds no fault by {who}. "
        "Name a decision, as in: --game 1 --hand 3 --trick 5"
    )


def _games_with_faults(path: Path) -> Iterator[tuple[int, Record]]:
    for number, line in read_lines(path):
        if not line.rstrip().endswith(b'"faults": []}'):  # saves parsing nearly every line
            with blaming(path, number):
                yield number, parse_record(line)


def ask_again(
    program: Program,
    question: Question,
    alone: bool,
    echo: Echo,
    announce: Callable[[int], object],
) -> Asked:
    """Ask a built bot, with no clock and with the keyboard.

    Unless `alone`, it first gets all that its seat was sent earlier in the game, so that its state
    is what it was. `announce` is then told how many decisions that was.
    """
    target = question.turn
    if target.forced:
        return Asked(Reply(target.move))

    def questions(player: BotPlayer, connection: Connection) -> Asked:
        earlier, changed = 0, []
        for turn in () if alone else _lead_up(question, player):
            earlier += 1
            if _ask(player, turn).move != turn.move:
                changed.append(turn)
        player.last_output()  # so that what it has printed comes before the announcement
        announce(earlier)
        return Asked(_ask(player, target), earlier, tuple(changed))

    return interview(program, question.record.rules, NO_CLOCK, questions, echo)


def _lead_up(question: Question, player: BotPlayer) -> Iterator[Turn]:
    """The seat's earlier decisions. The ends of hands go to the player on the way."""
    seat = question.turn.seat
    for hand in question.hands:
        for turn in hand.turns:
            if turn is question.turn:
                return
            # An earlier fault may be a crash or a hang, which would lose all that went before.
            if turn.seat == seat and not turn.forced and not question.faulted_at(turn):
                yield turn
        if player.wants_ended_hands:
            player.hands_ended(hand.endings[seat : seat + 1])


def _ask(player: BotPlayer, turn: Turn) -> Reply:
    answers = player.decide(turn.row)
    note = one_line(answers.notes.get(0, ""), MOST_NOTE_CHARACTERS)
    if answers.failures:
        return Reply((), note, answers.failures[0])
    move = cards_in(int(read_moves(answers.moves)[0]))
    if not turn.allows(move):
        return Reply((), note, Failure(Cause.ILLEGAL, why_not_legal(turn.view, answers.moves[0])))
    return Reply(move, note)
