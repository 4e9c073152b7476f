"""The lines of the stdio bridge: a view as JSON going in, and cards as text coming out."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from hearts_sdk.protocol import MOST_ERROR_BYTES, MOST_NOTE_CHARACTERS, messages

_PHASES = {number: name for name, number in messages.Phase.items()}
_DIRECTIONS = {number: name for name, number in messages.Direction.items()}
# Loose, so that the referee gets to explain a near miss such as "10H" or four cards.
_CARDS = re.compile(r"(?:(?:10|[2-9TJQKA])[CDHS][ ,]*)+", re.IGNORECASE)


def view_line(view: messages.View, bank: float, ended_games: Sequence[int] = ()) -> str:
    """Protobuf's JSON mapping of a view, with every field present, and two of the call's.

    It is spelled out because `json_format` would take most of a simple bot's time.
    """
    lists = (
        f'"playedBy":{view.played_by[:]},"points":{view.points[:]},"scores":{view.scores[:]},'
        f'"endedGames":{list(ended_games)},"bankSeconds":{bank:.3f}'
    )
    return (
        f'{{"game":{view.game},"seed":{view.seed},"phase":"{_PHASES[view.phase]}",'
        f'"seat":{view.seat},"handNumber":{view.hand_number},'
        f'"direction":"{_DIRECTIONS[view.direction]}","hand":"{view.hand}","legal":"{view.legal}",'
        f'"plays":"{view.plays}","passed":"{view.passed}","received":"{view.received}",'
        f"{lists.replace(' ', '')}}}\n"
    )


class Answer(NamedTuple):
    """A move, perhaps with a note, or else an error."""

    move: str = ""
    note: str = ""
    error: str = ""


def read_answer(line: str) -> Answer | None:
    """`QS`, `QS AH KH # a note` or `! a reason`. Anything else is a stray print."""
    move, _, note = line.partition("#")
    if _CARDS.fullmatch(move := move.strip()):
        return Answer(move[:80], note.strip()[:MOST_NOTE_CHARACTERS])
    if line.startswith("!"):
        reason = line[1:].strip().replace("\\n", "\n").encode()[-MOST_ERROR_BYTES:]
        return Answer(error=reason.decode(errors="ignore") or "no reason")
    return None


def split_lines(output: bytes | bytearray) -> list[str]:
    """Some runtimes start their output with a byte-order mark."""
    return output.decode("utf-8-sig", "replace").removesuffix("\n").split("\n")


def complaint(lines: Sequence[str]) -> str:
    """Why what was printed for one view is not one answer. It follows "failed with"."""
    strays = [line for line in lines if read_answer(line) is None]
    advice = "Standard output is for one line of cards a view; print the rest to standard error"
    if not strays:
        shown = ", ".join(repr(line[:20]) for line in lines[:2])
        return f"{len(lines)} answers to one view: {shown}. {advice}"
    if len(strays) == len(lines):
        return f"a stray print, and no answer such as QS: {strays[0][:50]!r}. {advice}"
    return f"a stray print: {strays[0][:60]!r}. {advice}"
