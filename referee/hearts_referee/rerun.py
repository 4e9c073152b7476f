"""Referees recorded games afresh, on the same tables that played them.

A record says what the scores were before each hand, so every hand of every game gets a slot of its
own and all are played at once.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from hearts_referee.deal import CARDS, Array, Dealer
from hearts_referee.explain import why_not_legal
from hearts_referee.outcome import name_moment, rank
from hearts_referee.record import Record, RecordError
from hearts_referee.recorded_cards import read_cards
from hearts_referee.seating import substitute_moves
from hearts_referee.tables import Tables
from hearts_referee.turn import Step, Turn
from hearts_sdk.cards import cards_in
from hearts_sdk.rules import HAND_SIZE, PASS_SIZE, SEATS

_SCORING = HAND_SIZE + 1  # as a trick's number, for putting problems in order
_NEVER = _SCORING + 1


@dataclass(frozen=True)
class PlayedHand:
    turns: list[Turn]
    endings: Array
    """By seat, the row that tells it how the hand ended."""


def hands_of(record: Record) -> list[PlayedHand]:
    """Every turn of a game, with the very views that were sent. Raises `RecordError`."""
    steps: list[dict[int, Turn]] = []
    rerun = Rerun([record], lambda step: steps.append(step.turns()), with_seeds=True)
    if rerun.problems:
        raise RecordError(rerun.problems[0])
    return [
        PlayedHand(
            [turns[slot] for turns in steps if slot in turns],
            rerun.tables.last_views(np.full(SEATS, slot), np.arange(SEATS)),
        )
        for slot in rerun.slots_of(0)
    ]


@dataclass(frozen=True)
class _RecordedDealer(Dealer):
    """Its "boards" are slots."""

    dealt: Array
    given_seeds: Array

    def deal(self, boards: Array, hand_numbers: Array) -> Array:
        return self.dealt.take(boards, axis=0)

    def seeds(self, boards: Array, hand_numbers: Array, seating: int) -> Array:
        return self.given_seeds.take(boards, axis=0)


class Rerun:
    """Plays records that share their rules, showing each step to `watch`."""

    def __init__(
        self,
        records: Sequence[Record],
        watch: Callable[[Step], object] = lambda _: None,
        with_seeds: bool = False,
    ) -> None:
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

        self._cards = read_cards(self._hands)
        for slot, cause in self._cards.problems.items():
            self._blame(slot, -1, f"hand {self._number[slot]}: {cause}")
        self._points = np.array([hand.points for hand in self._hands])
        self.tables = self._lay_tables(self._check_deals(with_seeds))
        self._substituted_from = self._read_faults()
        self._play(watch)
        self._score()

    @property
    def problems(self) -> dict[int, str]:
        """By index, the first thing wrong with each record that is not true."""
        return {game: found[-1] for game, found in sorted(self._found.items())}

    def slots_of(self, game: int) -> range:
        return range(self._first[game], self._first[game + 1])

    def _blame(self, slot: int, trick: int, cause: str) -> None:
        """Only a game's earliest problem is kept, as later ones may follow from it."""
        game, found = int(self._game[slot]), (int(slot), trick, cause)
        if game not in self._found or found[:2] < self._found[game][:2]:
            self._found[game] = found
        self._sound[slot] = False

    def _check_deals(self, with_seeds: bool) -> Array:
        """Returns the bots' seeds, or zeros if they are not wanted."""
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
                if with_seeds and record.seating is not None:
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
                    self._blame(end - 1, _NEVER, f"{who} has two faults in one game")
                elif fault.hand and fault.hand > int(end - first):
                    self._blame(end - 1, _NEVER, f"{who} faults in a hand that was never played")
                elif fault.hand:
                    since[fault.seat, first + fault.hand - 1] = fault.trick
                    since[fault.seat, first + fault.hand : end] = 0
        return since

    def _play(self, watch: Callable[[Step], object]) -> None:
        tables, cards = self.tables, self._cards
        faulted = self._substituted_from.min() < _NEVER
        while len(slots := np.flatnonzero(tables.waiting.any(axis=0))):
            seats = tables.waiting.argmax(axis=0)[slots]
            passing, count = tables.passing[slots], tables.count[slots]
            legal = tables.legal(slots, seats)
            moves = np.where(passing, cards.passed[slots, seats], cards.plays[slots, count])
            needed = np.where(passing, PASS_SIZE, 1)
            wrong = (moves & legal != moves) | (np.bitwise_count(moves) != needed)
            if faulted:
                trick = np.where(passing, 0, count // SEATS + 1)
                absent = trick >= self._substituted_from[seats, slots]
                wrong |= absent & (moves != substitute_moves(legal, needed))
            step = Step(tables, slots, seats, legal, moves)
            watch(step)
            if wrong.any():
                self._refuse(step.only(wrong))
                step = step.only(~wrong)
            tables.move(step.seats, step.slots, step.seats, step.moves)

    def _refuse(self, step: Step) -> None:
        self.tables.waiting[:, step.slots] = False
        for slot, turn in step.turns().items():
            move = " ".join(turn.move)
            if turn.allows(turn.move):
                cause = f"has faulted, and its substitute would not have chosen {move}"
            else:
                cause = why_not_legal(turn.view, move)
            who = self._records[self._game[slot]].who(turn.seat)
            self._blame(slot, turn.trick, f"{name_moment(turn.hand, turn.trick)}: {who} {cause}")

    def _score(self) -> None:
        tables, slots = self.tables, self._slots[self._sound]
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
