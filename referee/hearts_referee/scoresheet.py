"""Notes down games as they are played, and writes each one's outcome and record."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from hearts_referee.boards import order_at
from hearts_referee.deal import Array
from hearts_referee.outcome import Failure, Fault, Outcome, rank
from hearts_referee.records import FORMAT_VERSION
from hearts_referee.spelling import spell, spell_plays
from hearts_referee.tables import Tables
from hearts_referee.wire import ROW
from hearts_sdk.protocol import MOST_NOTE_CHARACTERS
from hearts_sdk.rules import HAND_SIZE, PASS_SIZE, SEATS

_Note = dict[str, Any]


class Scoresheet:
    """Writes records if given the `names` and `secret` that they hold: of every game, or else only
    of those with a fault, so that it can be asked again."""

    def __init__(
        self,
        tables: Tables,
        names: Sequence[str] = (),
        secret: bytes = b"",
        every_game: bool = True,
    ) -> None:
        self._every_game = every_game
        self._tables, self._names, self._secret = tables, names, secret.hex()
        self._rules = tables.rules.changed_settings()
        # All by slot. Hands are kept as raw bytes, since most are never written out.
        self._hands: dict[int, list[bytes]] = defaultdict(list)
        self._notes: dict[int, dict[int, list[_Note]]] = defaultdict(dict)  # by hand
        self._faults: dict[int, list[Fault]] = defaultdict(list)

    def note(self, slot: int, seat: int, text: str) -> None:
        if self._names:
            note = {"seat": seat, "trick": self._trick(slot), "text": text[:MOST_NOTE_CHARACTERS]}
            self._notes[slot].setdefault(len(self._hands[slot]), []).append(note)

    def fault(self, slot: int, seat: int, position: str, failure: Failure) -> None:
        hand = int(self._tables.hand_number[slot])
        self._faults[slot].append(Fault(seat, hand, self._trick(slot), position, failure))

    def _trick(self, slot: int) -> int:
        return 0 if self._tables.passing[slot] else int(self._tables.count[slot]) // SEATS + 1

    def hands_scored(self, slots: Array) -> None:
        if not self._names:
            return
        tables, hands = self._tables, np.empty(len(slots), _KEPT)
        hands["dealt"], hands["passed"] = tables.dealt[slots], tables.passed[slots]
        hands["plays"], hands["points"] = tables.plays[slots], tables.points[slots]
        for slot, hand in zip(
            slots.tolist(), hands.view(f"V{_KEPT.itemsize}").tolist(), strict=True
        ):
            self._hands[slot].append(hand)

    def games_over(self, slots: Array) -> Iterator[Outcome]:
        tables = self._tables
        columns = slots, *(c[slots] for c in (tables.board, tables.hand_number, tables.scores))
        for slot, board, hands, scores, moons in zip(
            *(column.tolist() for column in columns), tables.moons[slots].tolist(), strict=True
        ):
            faults = tuple(self._faults.pop(slot, ()))
            places, winners = rank(scores, [fault.seat for fault in faults])
            record = None
            if self._names and (faults or self._every_game):
                result = {"scores": scores, "places": places, "winners": winners}
                record = self._record(slot, board, result | {"faults": list(map(_entry, faults))})
            self._hands.pop(slot, None)
            self._notes.pop(slot, None)
            yield Outcome(
                board=board,
                seating=tables.seating,
                hands=hands,
                scores=tuple(scores),
                moons=tuple(moons),
                places=places,
                winners=winners,
                faults=faults,
                record=record,
            )

    def _record(self, slot: int, board: int, result: dict[str, Any]) -> str:
        order = order_at(board, self._tables.seating)
        heading = {
            "version": FORMAT_VERSION,
            "board": board,
            "seating": self._tables.seating,
            "secret": self._secret,
            "seats": [self._names[bot] for bot in order],
            "rules": self._rules,
        }
        hands = ", ".join(self._written_hands(slot))
        return f'{json.dumps(heading)[:-1]}, "hands": [{hands}], {json.dumps(result)[1:]}'

    def _written_hands(self, slot: int) -> Iterator[str]:
        hands, notes = np.frombuffer(b"".join(self._hands[slot]), _KEPT), self._notes[slot]
        sets = spell(hands["dealt"], HAND_SIZE), spell(hands["passed"], PASS_SIZE)
        columns = *sets, spell_plays(hands["plays"]), hands["points"]
        rows = zip(*(column.tolist() for column in columns), strict=True)
        for index, (dealt, passed, plays, points) in enumerate(rows):
            noted = f', "notes": {json.dumps(_in_order(notes[index]))}' if index in notes else ""
            yield (_HAND % (*dealt, *passed, plays, *points)).decode() + noted + "}"


_KEPT = np.dtype(
    [("dealt", "4q"), ("passed", "4q"), ("plays", ROW["plays"]), ("points", ROW["points"])]
)
# Only the referee's own card names and numbers go in, so nothing needs escaping.
_HAND = (
    b'{"dealt": ["%b", "%b", "%b", "%b"], "passed": ["%b", "%b", "%b", "%b"], '
    b'"plays": "%b", "points": [%d, %d, %d, %d]'
)


def _in_order(notes: list[_Note]) -> list[_Note]:
    """Seats pass in whatever order they are called, which must not show in a record."""
    return sorted(notes, key=lambda note: SEATS if note["trick"] else note["seat"])


def _entry(fault: Fault) -> dict[str, object]:
    return {
        "seat": fault.seat,
        "cause": fault.failure.cause,
        "hand": fault.hand,
        "trick": fault.trick,
        "message": fault.failure.message,
    }
