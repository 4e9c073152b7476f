"""Standings as CSV, in which a name is never taken for a formula."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

_COLUMNS = (
    *("name", "version", "rating", "low", "high", "games", "provisional"),
    *("win_rate", "points_per_hand", "moons", "faults", "hash"),
)
_HOSTED_COLUMNS = "owner", "paused"


def standings_csv(
    bots: Sequence[Mapping[str, Any]], refused: Sequence[Mapping[str, Any]] = ()
) -> str:
    """From the `bots` and `refused` of `standings --json`."""
    columns = [*_COLUMNS, *(key for key in _HOSTED_COLUMNS if bots and key in bots[0])]
    columns = ["rank", *columns, *["reason"] * bool(refused)]
    late = {
        each["playing"]: f"This is an earlier submission; the latest cannot play. {each['reason']}"
        for each in refused
    }
    rows = [{**bot, "rank": n, "reason": late.get(bot["name"])} for n, bot in enumerate(bots, 1)]
    rows += [dict(each) for each in refused if not each["playing"]]
    return as_csv([columns, *([row.get(key) for key in columns] for row in rows)])


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def for_excel(text: str) -> bytes:
    """With a byte-order mark, without which Excel takes UTF-8 for the local code page."""
    return text.encode("utf-8-sig")


def _inert(cell: object) -> object:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first.

    Where lists are separated by semicolons, it also starts a new cell after each of those.
    """
    return re.sub(r"(^|;)(?=[\s\"]*[=+@-])", r"\1'", cell) if isinstance(cell, str) else cell
