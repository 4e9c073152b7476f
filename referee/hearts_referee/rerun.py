"""Referees recorded games afresh, on the same tables that played them.

A record says what the scores were before each hand, so every hand of every game gets a slot of its
own and all are played at once.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, cycle

import numpy as np

from hearts_referee import wire
from hearts_referee.deal import CARDS, Array, Dealer
from hearts_referee.explain import why_not_legal
from hearts_referee.outcome import rank
from hearts_referee.record import Record, RecordError, name_moment
from hearts_referee.recorded_cards import read_cards
from hearts_referee.seating import substitute_moves
from hearts_referee.tables import Tables
from hearts_sdk import Card, View
from hearts_sdk.cards import cards_in
from hearts_sdk.rules import HAND_SIZE, PASS_SIZE, SEATS

_SCORING = HAND_SIZE + 1  # as a trick's number, for putting problems in order
_NEVER = _SCORING + 1


@dataclass(frozen=True)
class Turn:
    """A seat's turn to pass or play. Hands and tricks count from 1, and trick 0 is the pass."""

    hand: int
    trick: int
    seat: int
    view: View
    row: Array
    """The view as it is sent."""
    move: tuple[Card, ...]

    @property
    def forced(self) -> bool:
        """A bot is not asked if there is only one legal answer."""
        return len(self.view.legal) == len(self.move)

    def allows(self, move: tuple[Card, ...]) -> bool:
        return len(move) == (1 if self.trick else PASS_SIZE) and {*move} <= {*self.view.legal}


@dataclass(frozen=True)
class PlayedHand:
    turns: tuple[Turn, ...]
    endings: Array
    """By seat, the row that tells it how the hand ended."""
    shooter: int | None

    def ending(self, seat: int) -> View:
        return View(wire.decode(self.endings[seat : seat + 1])[0], self.turns[0].view.rules)


def find_problems(records: Sequence[Record]) -> dict[int, str]:
    """By index, the first thing wrong with each record that is not true. All have one `rules`."""
    return _Rerun(records, keep_turns=False).problems


def play_again(records: Sequence[Record]) -> list[list[PlayedHand] | RecordError]:
    """Every turn of each game, or what is wrong with it. All have one `rules`."""
    rerun = _Rerun(records, keep_turns=True)
    problems = rerun.problems
    return [
        RecordError(problems[game]) if game in problems else rerun.hands_of(game)
        for game in range(len(records))
    ]


def hands_of(record: Record) -> list[PlayedHand]:
    (hands,) = play_again([record])
    if isinstance(hands, RecordError):
        raise hands
    return hands


@dataclass(frozen=True)
class _RecordedDealer(Dealer):
    """Its "boards" are slots."""

    dealt: Array
    given_seeds: Array

    def deal(self, boards: Array, hand_numbers: Array) -> Array:
        return self.dealt.take(boards, axis=0)

    def seeds(self, boards: Array, hand_numbers: Array, seating: int) -> Array:
        return self.given_seeds.take(boards, axis=0)


class _Rerun:
    def __init__(self, records: Sequence[Record], keep_turns: bool) -> None:
        self._records, self._rules = records, records[0].rules
        # Hands past the limit are not played, since the last one within it shows the problem.
        kept = [record.hands[: self._rules.max_hands] for record in records]
        self._hands = [hand for hands in kept for hand in hands]
        self._first = np.array([0, *accumulate(map(len, kept))])  # by game: its first slot
        self._game = np.repeat(np.arange(len(records)), np.diff(self._first))
        self._slots = np.arange(len(self._hands))
        self._number = self._slots - self._first[self._game] + 1
        self._found: dict[int, tuple[int, int, str]] = {}
        self._sound = np.ones(len(self._hands), bool)
        self._turns: list[list[Turn]] = [[] for _ in self._hands] if keep_turns else []

        self._cards = read_cards(self._hands)
        for slot, cause in self._cards.problems.items():
            self._blame(slot, -1, f"hand {self._number[slot]}: {cause}")
        self._points = np.array([hand.points for hand in self._hands])
        self._tables = self._lay_tables(self._check_deals())
        self._substituted_from = self._read_faults()
        self._play()
        self._score()

    @property
    def problems(self) -> dict[int, str]:
        return {game: found[-1] for game, found in sorted(self._found.items())}

    def hands_of(self, game: int) -> list[PlayedHand]:
        slots = self._slots[self._first[game] : self._first[game + 1]]
        endings = self._tables.last_views(slots.repeat(SEATS), np.tile(range(SEATS), len(slots)))
        return [
            PlayedHand(tuple(self._turns[slot]), rows, int(moons.argmax()) if moons.any() else None)
            for slot, rows, moons in zip(
                slots, endings.reshape(-1, SEATS), self._tables.moons[slots], strict=True
            )
        ]

    def _blame(self, slot: int, trick: int, cause: str) -> None:
        """Only a game's earliest problem is kept, as later ones may follow from it."""
        game, found = int(self._game[slot]), (int(slot), trick, cause)
        if game not in self._found or found[:2] < self._found[game][:2]:
            self._found[game] = found
        self._sound[slot] = False

    def _check_deals(self) -> Array:
        """Returns the bots' seeds, which are worked out only if the turns are wanted."""
        seeds = np.zeros((len(self._hands), CARDS + SEATS), np.uint32)
        true = self._cards.dealt.copy()
        for game, record in enumerate(self._records):
            if record.secret:
                own = slice(self._first[game], self._first[game + 1])
                dealer, numbers = Dealer(bytes.fromhex(record.secret)), self._number[own]
                boards = np.full(len(numbers), record.board)
                earlier = self._records[game - 1]
                if game and (earlier.secret, earlier.board) == (record.secret, record.board):
                    known = true[self._first[game - 1] : own.start][: len(numbers)]
                else:
                    known = true[:0]
                true[own][: len(known)] = known  # seatings of a board share their deals
                if len(known) < len(numbers):
                    true[own][len(known) :] = dealer.deal(boards, numbers)[len(known) :]
                if self._turns and record.seating is not None:
                    seeds[own] = dealer.seeds(boards, numbers, record.seating)
        for slot, seat in np.argwhere(true != self._cards.dealt):
            self._blame(
                slot,
                -1,
                f"hand {self._number[slot]} is not the deal that the secret gives, in which seat "
                f"{seat} holds {' '.join(cards_in(int(true[slot, seat])))}",
            )
        return seeds

    def _lay_tables(self, seeds: Array) -> Tables:
        tables = Tables(self._rules, _RecordedDealer(b"", self._cards.dealt, seeds), 0, len(seeds))
        tables.board[:], tables.hand_number[:] = self._slots, self._number - 1
        tables.bot_at[:] = range(SEATS)
        for number in range(2, int(self._number.max()) + 1):
            slots = np.flatnonzero(self._number == number)
            tables.scores[slots] = scores = tables.scores[slots - 1] + self._points[slots - 1]
            tables.peak[slots] = np.maximum(tables.peak[slots - 1], scores.max(axis=1))
        tables.start_hands(self._slots[self._sound])
        for slot in self._slots[self._sound & (tables.passing != self._cards.passed.any(axis=1))]:
            wrong = "has a pass, but none is" if tables.passing[slot] else "has no pass, but one is"
            self._blame(slot, 0, f"hand {self._number[slot]} {wrong} recorded")
        tables.waiting &= self._sound
        return tables

    def _read_faults(self) -> Array:
        """By seat and slot, the trick from which the substitute plays."""
        since = np.full((SEATS, len(self._hands)), _NEVER)
        for game, record in enumerate(self._records):
            first, end = self._first[game : game + 2]
            for fault in record.faults:
                who = record.who(fault.seat)
                if fault is not record.fault_of(fault.seat):
                    self._blame(
                        end - 1, _NEVER, f"{who} has two faults, and the first ends its game"
                    )
                elif fault.hand and fault.hand > int(end - first):
                    self._blame(end - 1, _NEVER, f"{who} faults in a hand that was never played")
                elif fault.hand:
                    since[fault.seat, first + fault.hand - 1] = fault.trick
                    since[fault.seat, first + fault.hand : end] = 0
        return since

    def _play(self) -> None:
        tables, cards = self._tables, self._cards
        faulted = self._substituted_from.min(axis=1) < _NEVER
        for seat in cycle(range(SEATS)):
            if not tables.waiting.any():
                return
            if not len(slots := tables.waiting[seat].nonzero()[0]):
                continue
            seats = np.full_like(slots, seat)
            passing, count = tables.passing[slots], tables.count[slots]
            legal = tables.legal(slots, seats)
            moves = np.where(passing, cards.passed[slots, seat], cards.plays[slots, count])
            needed = np.where(passing, PASS_SIZE, 1)
            wrong = (moves & legal != moves) | (np.bitwise_count(moves) != needed)
            if faulted[seat]:
                absent = (
                    np.where(passing, 0, count // SEATS + 1) >= self._substituted_from[seat, slots]
                )
                wrong |= absent & (moves != substitute_moves(legal, needed))
            if self._turns:
                for slot, turn in zip(slots, self._look(slots, seats, legal, moves), strict=True):
                    self._turns[slot].append(turn)
            if wrong.any():
                self._refuse(slots[wrong], seats[wrong], legal[wrong], moves[wrong])
                slots, seats, moves = slots[~wrong], seats[~wrong], moves[~wrong]
            tables.move(seat, slots, seats, moves)

    def _look(self, slots: Array, seats: Array, legal: Array, moves: Array) -> list[Turn]:
        rows = self._tables.views(slots, seats, legal)
        views = [View(message, self._rules) for message in wire.decode(rows)]
        return [
            Turn(
                hand=view.hand_number,
                trick=0 if view.is_passing else view.trick_number,
                seat=view.seat,
                view=view,
                row=rows[index : index + 1],
                move=cards_in(move),
            )
            for index, (view, move) in enumerate(zip(views, moves.tolist(), strict=True))
        ]

    def _refuse(self, slots: Array, seats: Array, legal: Array, moves: Array) -> None:
        self._tables.waiting[:, slots] = False
        for slot, turn in zip(slots, self._look(slots, seats, legal, moves), strict=True):
            move = " ".join(turn.move)
            if turn.allows(turn.move):
                cause = f"has faulted, and its substitute would not have chosen {move}"
            else:
                cause = why_not_legal(turn.view, move)
            who = self._records[self._game[slot]].who(turn.seat)
            self._blame(slot, turn.trick, f"{name_moment(turn.hand, turn.trick)}: {who} {cause}")

    def _score(self) -> None:
        tables, slots = self._tables, self._slots[self._sound]
        over = tables.score_hands(slots)
        for slot in slots[(tables.points[slots] != self._points[slots]).any(axis=1)]:
            cause = _differs("points", self._hands[slot].points, tables.points[slot].tolist())
            self._blame(slot, _SCORING, f"hand {self._number[slot]}: {cause}")
        lengths = np.array([len(record.hands) for record in self._records])
        last = self._number[slots] == lengths[self._game[slots]]
        for slot, ended in zip(slots[over != last], over[over != last], strict=True):
            how = "the game is over after hand {}, but the record goes on"
            how = how if ended else "the record stops after hand {}, but the game is not over"
            self._blame(slot, _SCORING, how.format(self._number[slot]))
        ends = slots[last]
        for slot, scores in zip(ends.tolist(), tables.scores[ends].tolist(), strict=True):
            record = self._records[self._game[slot]]
            places, winners = rank(scores, [fault.seat for fault in record.faults])
            for key, given, true in (
                ("scores", record.scores, tuple(scores)),
                ("places", record.places, places),
                ("winners", record.winners, winners),
            ):
                if given != true:
                    self._blame(slot, _NEVER, _differs(key, given, true))


def _differs(key: str, given: Sequence[int], true: Sequence[int]) -> str:
    return f"the {key} are given as {list(given[: SEATS + 1])}, but play gives {list(true)}"
