"""What happened in a game, with every rule already applied, so that viewers need know none."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
from msgspec import Struct

from hearts_referee import wire
from hearts_referee.deal import CARDS, Array
from hearts_referee.record import Record, RecordedFault, RecordError
from hearts_referee.record_file import LineError, blaming, read_board, read_game, require_hand
from hearts_referee.rerun import Rerun
from hearts_referee.rules_file import describe_rules
from hearts_referee.spelling import spell
from hearts_referee.text import one_line
from hearts_referee.turn import Step
from hearts_sdk import View
from hearts_sdk.cards import cards_in
from hearts_sdk.protocol import MOST_NOTE_CHARACTERS
from hearts_sdk.rules import HAND_SIZE, JACK, PENALTY_CARDS, SEATS, penalty_points


class Move(Struct, frozen=True, gc=False, omit_defaults=True):
    seat: int
    cards: str
    legal: str
    note: str = ""
    fault: str = ""
    """What the bot did, if this is the decision at which it faulted."""
    substitute: bool = False


class TrickStory(Struct, frozen=True, gc=False):
    plays: list[Move]
    taker: int
    points: int


class HandStory(Struct, frozen=True):
    """Sequences of four are by seat."""

    direction: str
    dealt: tuple[str, ...]
    passes: list[Move]
    held: list[str]
    """After the pass."""
    tricks: list[TrickStory]
    shooter: int | None
    points: tuple[int, ...]
    scores: tuple[int, ...]
    """After this hand."""


class Story(Struct, frozen=True):
    game: int
    board: int
    rules: str
    scoring_cards: str
    deals_checked: bool
    seats: list[str]
    hands: list[HandStory]
    places: tuple[int, ...]
    winners: tuple[int, ...]
    faults: list[RecordedFault]


def tell_stories(
    board: Mapping[int, Record],
    game: int,
    left_out: Callable[[int, RecordError], object] = lambda *_: None,
) -> dict[int, Story]:
    """A story for each of one board's games, by number.

    Raises `RecordError` if `game` is not a true record. Others that are not go to `left_out`.
    """
    narrator, stories = _Narrator([*board.values()]), {}
    for index, (number, record) in enumerate(board.items()):
        if index not in narrator.problems:
            stories[number] = _story(number, record, narrator.hands(index, record))
        elif number == game:
            raise RecordError(narrator.problems[index])
        else:
            left_out(number, RecordError(narrator.problems[index]))
    return stories


def read_stories(
    path: Path, game: int | None, hand: int | None, whole_board: bool, warn: Callable[[str], object]
) -> tuple[int, dict[int, Story]]:
    """A game's number and its story, alone or with its board's. It must have this `hand`."""
    if whole_board:
        game, board = read_board(path, game, warn)
    else:
        game, record = read_game(path, game)
        board = {game: record}
    with blaming(path, game):
        stories = tell_stories(board, game, lambda *damage: warn(str(LineError(path, *damage))))
    require_hand(game, board[game], hand)
    return game, stories


def _story(game: int, record: Record, hands: list[HandStory]) -> Story:
    return Story(
        game=game,
        board=record.board,
        rules=describe_rules(record.rules),
        scoring_cards=" ".join(
            cards_in(PENALTY_CARDS | JACK * bool(record.rules.jack_of_diamonds))
        ),
        deals_checked=bool(record.secret),
        seats=[one_line(name, 60) for name in record.seats],
        hands=hands,
        places=record.places,
        winners=record.winners,
        faults=[
            RecordedFault(fault.seat, fault.cause, fault.hand, fault.trick, _what(fault))
            for fault in record.faults
        ],
    )


def _what(fault: RecordedFault) -> str:
    return one_line(fault.what, 400)


class _Narrator:
    """Keeps turns in arrays as they are played: a site tells a story for each page it serves."""

    def __init__(self, records: Sequence[Record]) -> None:
        # By slot, a column for each play and then for each seat's pass.
        shape = sum(min(len(each.hands), each.rules.max_hands) for each in records), CARDS + SEATS
        self._seats, self._legal, self._moves = np.zeros((3, *shape), np.int64)
        self._held = np.zeros((shape[0], SEATS), np.int64)
        self._rerun = Rerun(records, self._watch)
        self.problems = self._rerun.problems
        self._legal_names = spell(self._legal, HAND_SIZE)
        self._held_names = spell(self._held, HAND_SIZE)
        tricks = self._moves[:, :CARDS].reshape(-1, HAND_SIZE, SEATS).sum(axis=2)
        self._points = penalty_points(tricks)
        self._takers = (self._rerun.tables.taken[:, None] & tricks[..., None]).argmax(axis=2)

    def _watch(self, step: Step) -> None:
        tables, slots = step.tables, step.slots
        column = np.where(tables.passing[slots], CARDS + step.seats, tables.count[slots])
        self._seats[slots, column], self._legal[slots, column] = step.seats, step.legal
        self._moves[slots, column] = step.moves
        opening = slots[column == 0]
        self._held[opening] = tables.hands[opening]

    def hands(self, index: int, record: Record) -> list[HandStory]:
        tables, slots = self._rerun.tables, np.array(self._rerun.slots_of(index))
        endings = wire.read(tables.last_views(slots, np.zeros_like(slots)), tables.rules)
        return [self._hand(record, *each) for each in zip(slots, endings, strict=True)]

    def _hand(self, record: Record, slot: int, ending: View) -> HandStory:
        number = ending.hand_number
        hand = record.hands[number - 1]
        notes = {(n.seat, n.trick): one_line(n.text, MOST_NOTE_CHARACTERS) for n in hand.notes}
        faults = {fault.seat: fault for fault in record.faults if fault.hand}
        seats, legal = self._seats[slot].tolist(), _names(self._legal_names[slot])

        def move(column: int, trick: int, cards: str) -> Move:
            seat = seats[column]
            note, fault = notes.get((seat, trick), ""), faults.get(seat)
            if not fault or (since := (fault.hand or 0, fault.trick)) > (number, trick):
                return Move(seat, cards, legal[column], note)
            what = _what(fault) if since == (number, trick) else ""
            return Move(seat, cards, legal[column], note, what, substitute=True)

        plays = [move(at, at // SEATS + 1, card) for at, card in enumerate(hand.plays.split())]
        takers, taken = self._takers[slot].tolist(), self._points[slot].tolist()
        shooters = self._rerun.tables.moons[slot].nonzero()[0].tolist()
        return HandStory(
            direction=ending.direction.name.lower(),
            dealt=hand.dealt,
            passes=[
                move(CARDS + seat, 0, cards) for seat, cards in enumerate(hand.passed) if cards
            ],
            held=_names(self._held_names[slot]),
            tricks=[
                TrickStory(plays[at : at + SEATS], taker, points)
                for at, taker, points in zip(range(0, CARDS, SEATS), takers, taken, strict=True)
            ],
            shooter=shooters[0] if shooters else None,
            points=ending.points,
            scores=ending.scores,
        )


def _names(spelt: Array) -> list[str]:
    return [text.decode() for text in spelt.tolist()]
