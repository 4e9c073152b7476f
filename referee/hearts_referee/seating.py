"""Plays the games of one seating side by side, asking one bot at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import log2
from typing import Protocol

import numpy as np

from hearts_referee import wire
from hearts_referee.deal import Array
from hearts_referee.explain import describe_position, why_not_legal
from hearts_referee.outcome import Cause, Failure, Outcome
from hearts_referee.scoresheet import Scoresheet
from hearts_referee.spelling import read_moves
from hearts_referee.tables import Tables
from hearts_sdk.rules import PASS_SIZE, SEATS

# Games in flight are sized so that one decision in each, from each bot, takes this long. A game
# then lasts about two minutes at most, and a thinking bot's calls dwarf what they cost to make.
_ROUND_SECONDS = 1.0
# Scoring and dealing cost much the same for one hand as for a hundred, so hands that are played out
# wait until they are one in this many of the games in flight.
_SCORED_TOGETHER = 16


@dataclass
class Answers:
    """One move for each view asked; failures and notes are by the view's index."""

    moves: list[str] = field(default_factory=list)
    failures: dict[int, Failure] = field(default_factory=dict)
    notes: dict[int, str] = field(default_factory=dict)


class Player(Protocol):
    """Whoever decides for one of the four bots. Views are `wire` rows."""

    @property
    def wants_ended_hands(self) -> bool: ...

    @property
    def seconds_per_decision(self) -> float: ...

    def decide(self, views: Array) -> Answers: ...

    def hands_ended(self, views: Array) -> None: ...

    def games_ended(self, keys: list[int]) -> None: ...

    def last_output(self) -> str: ...


class Seating:
    """Who is asked next, and about which games, depends only on public play.

    In particular a forced move waits for its bot's turn like any other. If it were made at once,
    its game would come back to the next bot a call early, and so tell it that the move was forced.
    """

    def __init__(
        self,
        tables: Tables,
        sheet: Scoresheet,
        players: Sequence[Player],
        boards: Sequence[int],
        paced: bool = True,
    ) -> None:
        """Unless `paced`, every slot is in play from the start, however slow the players."""
        self._tables, self._sheet, self._players, self._boards = tables, sheet, players, boards
        self._started = 0
        self._in_play = np.zeros(len(tables.key), bool)
        self._played_out: list[int] = []
        self._substituted = np.zeros_like(tables.waiting)
        self._paced, self._most_in_play = paced, 1 if paced else len(tables.key)
        self.progress = 0.0
        """Games finished, plus the played share of those in flight. Any thread may read it."""

    def play(self) -> Iterator[list[Outcome]]:
        """Play every board, yielding after each turn the games that it ended."""
        turns = 0
        self._start_games()
        while any(waiting := list(map(np.count_nonzero, self._tables.waiting))):
            outcomes = self._take_turn(waiting.index(max(waiting)))
            turns += 1
            if turns % SEATS == 0 and self._paced:
                self._resize()
            self._start_games()
            if outcomes or turns % 16 == 0:
                slots = np.flatnonzero(self._in_play)
                self.progress = self._started - len(slots) + self._tables.progress(slots)
            yield outcomes

    def _resize(self) -> None:
        pace = sum(player.seconds_per_decision for player in self._players)
        # A power of two, so that it says next to nothing about how long the others think.
        fits = 1 << max(0, round(log2(_ROUND_SECONDS / max(pace, 1e-6))))
        self._most_in_play = min(fits, self._most_in_play * 2, len(self._in_play))

    def _start_games(self) -> None:
        left = len(self._boards) - self._started
        count = left and min(left, self._most_in_play - int(np.count_nonzero(self._in_play)))
        if count > 0:
            slots = np.flatnonzero(~self._in_play)[:count]
            keys = np.arange(self._started, self._started + count)
            boards = np.array(self._boards[self._started : self._started + count])
            self._started += count
            self._in_play[slots], self._substituted[:, slots] = True, False
            self._tables.start_games(slots, keys, boards)

    def _take_turn(self, bot: int) -> list[Outcome]:
        tables = self._tables
        slots = tables.waiting[bot].nonzero()[0]
        seats = tables.seat_of[bot][slots]
        legal = tables.legal(slots, seats)
        needed = np.where(tables.passing[slots], PASS_SIZE, 1)
        moves = legal.copy()
        choosing = np.bitwise_count(legal) > needed
        substituted = self._substituted[bot][slots]
        asked = (choosing > substituted).nonzero()[0]
        if len(asked):
            moves[asked] = self._ask(bot, slots[asked], seats[asked], legal[asked], needed[asked])
            substituted = self._substituted[bot][slots]
        if np.count_nonzero(substituted):
            moves = np.where(substituted, substitute_moves(legal, needed), moves)
        self._played_out += tables.move(bot, slots, seats, moves).tolist()
        due = len(self._played_out) * _SCORED_TOGETHER >= np.count_nonzero(self._in_play)
        return self._end_hands() if due else []

    def _ask(self, bot: int, slots: Array, seats: Array, legal: Array, needed: Array) -> Array:
        player = self._players[bot]
        views = self._tables.views(slots, seats, legal)
        answers = player.decide(views)
        for index, text in answers.notes.items():
            self._sheet.note(int(slots[index]), int(seats[index]), text)
        moves = read_moves(answers.moves)
        wrong = (moves & legal != moves) | (np.bitwise_count(moves) != needed)
        for index in sorted({*wrong.nonzero()[0].tolist(), *answers.failures}):
            view = wire.read(views[index : index + 1], self._tables.rules)[0]
            failure = answers.failures.get(index) or Failure(
                Cause.ILLEGAL, why_not_legal(view, answers.moves[index]), player.last_output()
            )
            self._sheet.fault(int(slots[index]), view.seat, describe_position(view), failure)
            self._substituted[bot, slots[index]] = True
        return moves

    def _end_hands(self) -> list[Outcome]:
        tables, slots = self._tables, np.array(self._played_out)
        self._played_out.clear()
        over = tables.score_hands(slots)
        self._sheet.hands_scored(slots)
        for bot, player in enumerate(self._players):
            if player.wants_ended_hands and len(own := slots[~self._substituted[bot][slots]]):
                player.hands_ended(tables.last_views(own, tables.seat_of[bot][own]))
        ended, going_on = slots[over], slots[~over]
        if len(going_on):
            tables.start_hands(going_on)
        if not len(ended):
            return []
        self._in_play[ended] = False
        for player in self._players:
            player.games_ended(tables.key[ended].tolist())
        return list(self._sheet.games_over(ended))


def substitute_moves(legal: Array, needed: Array) -> Array:
    """What is played for a bot that has faulted: the lowest legal card, or the lowest three."""
    left = legal
    for taken in range(PASS_SIZE):
        left = np.where(needed > taken, left & (left - 1), left)
    moves: Array = legal ^ left
    return moves
