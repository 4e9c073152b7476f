"""One recorded game, read from its line. Its shape is checked here, and its play in `rerun`."""

from __future__ import annotations

import codecs
from typing import Annotated, Any, TypeAlias

import msgspec
from msgspec import Meta, Struct

from hearts_referee.boards import SEATINGS
from hearts_referee.errors import InputError
from hearts_referee.outcome import Cause
from hearts_referee.records import FORMAT_VERSION
from hearts_referee.text import one_line
from hearts_sdk.rules import HAND_SIZE, SEATS
from hearts_sdk.settings import STANDARD, Rules, RulesError

_Seat: TypeAlias = Annotated[int, Meta(ge=0, lt=SEATS)]
_Trick: TypeAlias = Annotated[int, Meta(ge=0, le=HAND_SIZE)]
_Number: TypeAlias = Annotated[int, Meta(ge=-(10**6), le=10**6)]
_Numbers: TypeAlias = tuple[_Number, _Number, _Number, _Number]
_Texts: TypeAlias = tuple[str, str, str, str]


class RecordError(InputError):
    """A line is not a true record of a game. The message gives the cause, but not the line."""


class Note(Struct, frozen=True, gc=False):
    seat: _Seat
    trick: _Trick
    text: str


class RecordedFault(Struct, frozen=True):
    seat: _Seat
    cause: Cause
    hand: Annotated[int, Meta(ge=1)] | None = None
    trick: _Trick = 0
    message: str = ""

    @property
    def what(self) -> str:
        """Completes a sentence that starts with the bot's name."""
        return self.message or f"faulted ({self.cause})"


class Hand(Struct, frozen=True, gc=False):
    dealt: _Texts
    passed: _Texts
    plays: str
    points: _Numbers
    notes: tuple[Note, ...] = ()


class Record(Struct, frozen=True):
    """docs/records.md explains the keys. Keys that are not known here are passed over."""

    version: Annotated[int, Meta(ge=1)]
    board: Annotated[int, Meta(ge=0, lt=1 << 62)]
    seats: _Texts
    settings: dict[str, Any] = msgspec.field(name="rules")
    hands: Annotated[tuple[Hand, ...], Meta(min_length=1)]
    scores: _Numbers
    places: _Numbers
    winners: tuple[_Seat, ...]
    faults: tuple[RecordedFault, ...]
    seating: Annotated[int, Meta(ge=0, lt=SEATINGS)] | None = None
    secret: Annotated[str, Meta(pattern=r"^([0-9a-fA-F]{2})+\Z", max_length=256)] | None = None

    @property
    def rules(self) -> Rules:
        return Rules.from_settings(self.settings) if self.settings else STANDARD

    def who(self, seat: int) -> str:
        return f"{one_line(self.seats[seat], 60)} (seat {seat})"

    def fault_of(self, seat: int) -> RecordedFault | None:
        return next((fault for fault in self.faults if fault.seat == seat), None)

    def shares_board_with(self, other: Record) -> bool:
        """Board numbers repeat from match to match, and a record need not hold its secret."""
        mine, theirs = (
            (each.secret, each.board, each.rules, each.hands[0].dealt) for each in (self, other)
        )
        return mine == theirs


class _Versioned(Struct):
    version: int


# Not strict, since tools that rewrite JSON turn 1 into 1.0.
_DECODER = msgspec.json.Decoder(Record, strict=False)


def parse_record(line: bytes | str) -> Record:
    data = line.encode(errors="surrogatepass") if isinstance(line, str) else line
    data = data.removeprefix(codecs.BOM_UTF8).rstrip()
    try:
        record = _DECODER.decode(data)
        _refuse_newer(record.version)
        Rules.from_settings(record.settings)
    except RulesError as error:
        raise RecordError(f"in its rules, {error}") from None
    except (ValueError, RecursionError) as error:
        raise RecordError(_cause(data, error)) from None
    return record


def _refuse_newer(version: int) -> None:
    if version > FORMAT_VERSION:
        raise RecordError(
            f"it is a record of version {version}, and this Hearts Arena reads up to version "
            f"{FORMAT_VERSION}. Upgrade hearts-arena to open it"
        )


def _cause(data: bytes, error: Exception) -> str:
    try:
        data.decode()
        # A newer record may have any shape, and its version is then the thing to say.
        _refuse_newer(msgspec.json.decode(data, type=_Versioned).version)
    except UnicodeDecodeError:
        return "it is not UTF-8 text. Save the file as UTF-8 or, if it is gzipped, name it .gz"
    except (ValueError, RecursionError):
        pass
    if data == b"{" or data.startswith(b"["):
        return "it is cut short or laid out anew: a line holds one whole game, as `jq -c` writes it"
    if "truncated" in str(error):
        return "it is cut short: the line ends in the middle of a game"
    return f"it is not a game's record: {one_line(str(error))}"
