"""What happened in a game, with every rule already applied, so that viewers need know none."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from hearts_referee.record import Hand, Record, RecordedFault, RecordError
from hearts_referee.record_file import LineError, blaming, read_board, read_game, require_hand
from hearts_referee.rerun import PlayedHand, Turn, play_again
from hearts_referee.rules_file import describe_rules
from hearts_referee.text import one_line
from hearts_sdk.cards import cards_in
from hearts_sdk.protocol import MOST_NOTE_CHARACTERS
from hearts_sdk.rules import JACK, PENALTY_CARDS, SEATS


@dataclass(frozen=True)
class Move:
    seat: int
    cards: str
    legal: str
    note: str = ""
    fault: str = ""
    """What the bot did, if this is the decision at which it faulted."""
    substitute: bool = False


@dataclass(frozen=True)
class TrickStory:
    plays: list[Move]
    taker: int
    points: int


@dataclass(frozen=True)
class HandStory:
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


@dataclass(frozen=True)
class Story:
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
    stories = {}
    for (number, record), hands in zip(board.items(), play_again([*board.values()]), strict=True):
        if not isinstance(hands, RecordError):
            stories[number] = _story(number, record, hands)
        elif number == game:
            raise hands
        else:
            left_out(number, hands)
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


def _story(game: int, record: Record, hands: list[PlayedHand]) -> Story:
    return Story(
        game=game,
        board=record.board,
        rules=describe_rules(record.rules),
        scoring_cards=" ".join(
            cards_in(PENALTY_CARDS | JACK * bool(record.rules.jack_of_diamonds))
        ),
        deals_checked=bool(record.secret),
        seats=[one_line(name, 60) for name in record.seats],
        hands=[_hand(record, *pair) for pair in zip(record.hands, hands, strict=True)],
        places=record.places,
        winners=record.winners,
        faults=[
            RecordedFault(fault.seat, fault.cause, fault.hand, fault.trick, _what(fault))
            for fault in record.faults
        ],
    )


def _what(fault: RecordedFault) -> str:
    return one_line(fault.what, 400)


def _hand(record: Record, hand: Hand, played: PlayedHand) -> HandStory:
    notes = {(note.seat, note.trick): note.text for note in hand.notes}

    def move(turn: Turn) -> Move:
        fault, now = record.fault_of(turn.seat), (turn.hand, turn.trick)
        since = (fault.hand, fault.trick) if fault and fault.hand else None
        return Move(
            seat=turn.seat,
            cards=" ".join(turn.move),
            legal=" ".join(turn.view.legal),
            note=one_line(notes.get((turn.seat, turn.trick), ""), MOST_NOTE_CHARACTERS),
            fault=_what(fault) if fault and since == now else "",
            substitute=since is not None and since <= now,
        )

    turns = [turn for turn in played.turns if turn.trick]
    plays, ending = [move(turn) for turn in turns], played.ending(0)
    return HandStory(
        direction=ending.direction.name.lower(),
        dealt=hand.dealt,
        passes=sorted((move(t) for t in played.turns if not t.trick), key=lambda m: m.seat),
        held=[" ".join(t.view.hand) for t in sorted(turns[:SEATS], key=lambda turn: turn.seat)],
        tricks=[
            TrickStory(plays[index * SEATS :][:SEATS], trick.taker, trick.points)
            for index, trick in enumerate(ending.tricks)
        ],
        shooter=played.shooter,
        points=ending.points,
        scores=ending.scores,
    )
