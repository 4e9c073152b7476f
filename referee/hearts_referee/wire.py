"""Views as rows of an array, and a batch of them as part of a request.

A row is a packed view, so a bot that asks for those is sent the array as it is. For other bots,
building a message for each view would cost more than all the rest of a move. So each is laid out as
an encoded `View` with room for its longest values, and the unused room is squeezed out at the end.
Field numbers and types come from the generated descriptor.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from hearts_referee.deal import CARDS, Array
from hearts_referee.spelling import FIRST, spell, spell_plays
from hearts_sdk import Rules, View, packed
from hearts_sdk.protocol import messages
from hearts_sdk.rules import HAND_SIZE, PASS_SIZE, SEATS

ROW = np.dtype(list(packed.FIELDS.items())).newbyteorder("<")

_TEXTS = {"hand": HAND_SIZE, "legal": HAND_SIZE, "passed": PASS_SIZE, "received": PASS_SIZE}
_TEXTS |= {"plays": CARDS}
_COPIED = "game", "seed", "phase", "seat", "hand_number", "direction", "points", "scores"
_VARINT, _SIZED, _FIXED32 = 0, 2, 5  # protobuf's wire types
# Every size is written as a two-byte varint, which the encoding allows, to keep messages alike.
_SIZE = np.array([size & 0x7F | 0x80 | size >> 7 << 8 for size in range(1024)], "<u2")
_LETTERS = np.maximum(3 * np.arange(CARDS + 1) - 1, 0)  # by the number of cards
_REQUEST = messages.DecideRequest.DESCRIPTOR.fields_by_name


def _form(field: Any) -> tuple[int, np.dtype[Any]]:
    if field.name in _TEXTS:
        return _SIZED, np.dtype(f"S{_LETTERS[_TEXTS[field.name]]}")
    forms: dict[int, tuple[int, np.dtype[Any]]] = {
        field.TYPE_FIXED32: (_FIXED32, np.dtype("<u4")),
        field.TYPE_ENUM: (_VARINT, np.dtype("u1")),
        field.TYPE_UINT32: (_SIZED, np.dtype(("u1", CARDS))),
        field.TYPE_SFIXED32: (_SIZED, np.dtype(("<i4", SEATS))),
    }
    return forms[field.type]


def _lay_out() -> tuple[Array, Array]:
    """An empty message and, by the number of plays, the least that each byte must be to be sent."""
    columns: list[tuple[str, Any, int]] = [("tag", "u1", 0), ("size", "<u2", 0)]
    for field in messages.View.DESCRIPTOR.fields:
        wire_type, kind = _form(field)
        columns.append((f"{field.name}_tag", "u1", field.number << 3 | wire_type))
        if wire_type == _SIZED:
            columns.append((f"{field.name}_size", "<u2", _SIZE[kind.itemsize]))
        columns.append((field.name, kind, 0))
    message, floors = np.zeros(1, [(name, kind) for name, kind, _ in columns]), []
    for name, kind, value in columns:
        if value:
            message[name] = value
        floor = np.full((CARDS + 1, np.dtype(kind).itemsize), name in _TEXTS, np.uint8)
        if name == "plays":
            floor[np.arange(floor.shape[1]) >= _LETTERS[:, np.newaxis]] = 255
        elif name == "played_by":
            floor[~FIRST] = 255
        floors.append(floor)
    return message, np.hstack(floors)


_EMPTY, _FLOORS = _lay_out()
_FIXED_SIZE = int((_FLOORS[0] == 0).sum()) - 3  # without the message's own tag and size


def encode(rows: Array, into: str, as_packed: bool) -> bytes:
    """A `DecideRequest` with these rows as its "views" or "ended_hands", to join to others."""
    if as_packed:
        fields: dict[str, Any] = {f"packed_{into}": rows.tobytes()}
        return messages.DecideRequest(**fields).SerializeToString()
    data = _EMPTY.view(np.uint8).reshape(1, -1).repeat(len(rows), axis=0)
    out, count = data.view(_EMPTY.dtype)[:, 0], rows["count"]
    out["tag"] = _REQUEST[into].number << 3 | _SIZED
    for name in _COPIED:
        out[name] = rows[name]
    out["plays"], out["played_by"] = spell_plays(rows["plays"]), rows["plays"] // packed.SEAT_STEP
    sizes = {"plays": _LETTERS.take(count), "played_by": count}
    for one, other in ("hand", "legal"), ("passed", "received"):
        sets = np.array((rows[one], rows[other]))
        out[one], out[other] = spell(sets, _TEXTS[one])
        sizes[one], sizes[other] = _LETTERS.take(np.bitwise_count(sets))
    for name, size in sizes.items():
        out[f"{name}_size"] = _SIZE.take(size)
    out["size"] = _SIZE.take(sum(sizes.values(), _FIXED_SIZE))
    sent = data >= _FLOORS.take(count, axis=0)
    return bytes(data.ravel()[sent.ravel()].tobytes())


def read(rows: Array, rules: Rules) -> list[View]:
    """The same rows, for whoever reads them in this process."""
    return [View(data, rules) for (data,) in packed.split(rows.tobytes())]
