"""Writes a batch of views as protobuf bytes.

Building a message for each view costs more than all the rest of a move. So a batch is one NumPy
array of rows, each laid out as an encoded `View` with room for its longest values, and the unused
room is squeezed out at the end. Field numbers and types come from the generated descriptor.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from hearts_referee.deal import CARDS, Array
from hearts_referee.spelling import FIRST
from hearts_sdk.protocol import messages
from hearts_sdk.rules import HAND_SIZE, PASS_SIZE, SEATS

_TEXTS = {"hand": HAND_SIZE, "legal": HAND_SIZE, "plays": CARDS}
_TEXTS |= {"passed": PASS_SIZE, "received": PASS_SIZE}
_VARINT, _SIZED, _FIXED32 = 0, 2, 5  # protobuf's wire types
# Every size is written as a two-byte varint, which the encoding allows, to keep rows alike.
_SIZE = np.array([size & 0x7F | 0x80 | size >> 7 << 8 for size in range(1024)], "<u2")


def _form(field: Any) -> tuple[int, np.dtype[Any]]:
    if field.name in _TEXTS:
        return _SIZED, np.dtype(f"S{_TEXTS[field.name] * 3 - 1}")
    forms: dict[int, tuple[int, np.dtype[Any]]] = {
        field.TYPE_FIXED32: (_FIXED32, np.dtype("<u4")),
        field.TYPE_ENUM: (_VARINT, np.dtype("u1")),
        field.TYPE_UINT32: (_SIZED, np.dtype(("u1", CARDS))),
        field.TYPE_SFIXED32: (_SIZED, np.dtype(("<i4", SEATS))),
    }
    return forms[field.type]


def _lay_out() -> tuple[Array, Array]:
    """An empty row, and which of its bytes are sent even when they are zero."""
    columns: list[tuple[str, Any, int]] = [("tag", "u1", 0), ("size", "<u2", 0)]
    for field in messages.View.DESCRIPTOR.fields:
        wire_type, kind = _form(field)
        columns.append((f"{field.name}_tag", "u1", field.number << 3 | wire_type))
        if wire_type == _SIZED:
            columns.append((f"{field.name}_size", "<u2", _SIZE[kind.itemsize]))
        columns.append((field.name, kind, 0))
    row = np.zeros(1, [(name, kind) for name, kind, _ in columns])
    always: list[bool] = []
    for name, kind, value in columns:
        if value:
            row[name] = value
        always += [name not in (*_TEXTS, "played_by")] * np.dtype(kind).itemsize
    return row, np.array(always)


_EMPTY, _ALWAYS = _lay_out()
_FIXED_SIZE = int(_ALWAYS.sum()) - 3  # without the row's own tag and size
_PLAYED_BY = _EMPTY.dtype.fields["played_by"][1]  # type: ignore[index]
_REQUEST = messages.DecideRequest.DESCRIPTOR.fields_by_name


def view_rows(*, into: str = "views", **fields: Array | int) -> Array:
    """Rows for a field of `DecideRequest`, given each field of `View` as an array."""
    count = len(np.asarray(fields["game"]))
    rows = _EMPTY.view(np.uint8).reshape(1, -1).repeat(count, axis=0).view(_EMPTY.dtype)[:, 0]
    rows["tag"] = _REQUEST[into].number << 3 | _SIZED
    for name, values in fields.items():
        rows[name] = values
    sizes = {name: np.strings.str_len(fields[name]) for name in _TEXTS}  # type: ignore[arg-type]
    sizes["played_by"] = (sizes["plays"] + 1) // 3
    for name, size in sizes.items():
        rows[f"{name}_size"] = _SIZE.take(size)
    rows["size"] = _SIZE.take(sum(sizes.values(), _FIXED_SIZE))
    return rows


def encode(rows: Array) -> bytes:
    """Part of a `DecideRequest`. Encoded parts can simply be joined."""
    data = rows.view(np.uint8).reshape(len(rows), -1)
    sent = data != 0
    sent |= _ALWAYS
    sent[:, _PLAYED_BY : _PLAYED_BY + CARDS] = FIRST.take(rows["played_by_size"] & 0x7F, axis=0)
    return bytes(data.ravel()[sent.ravel()].tobytes())


def decode(rows: Array) -> list[messages.View]:
    """The same rows as messages, for whoever reads them in this process."""
    request = messages.DecideRequest.FromString(encode(rows))
    return [*request.ended_hands, *request.views]
