"""Templates, static files, and how figures are written in pages."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Callable
from datetime import UTC, datetime
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from hearts_referee.limits import describe_bytes
from hearts_referee.text import printable

_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_SUITS = {"S": "♠", "H": "♥", "C": "♣", "D": "♦"}
_NOTHING = "\N{EN DASH}"

# By name: the content and its type.
STATIC = {
    file.name: (file.read_bytes(), _TYPES[ending])
    for file in (files(__package__) / "static").iterdir()
    if (ending := file.name.rpartition(".")[2]) in _TYPES
}
# An address changes with the content, so browsers may keep a file for good.
_ADDRESSES = {
    name: f"/static/{name}?v={hashlib.sha256(content).hexdigest()[:10]}"
    for name, (content, _) in STATIC.items()
}


def render(template: str, **values: Any) -> Markup:
    return Markup(_templates.get_template(template).render(values))


def count(number: int, noun: str, plural: str = "s") -> str:
    return f"{number:,} {noun}{plural * (number != 1)}"


def duration(seconds: float) -> str:
    for unit, size in ("day", 86400), ("hour", 3600), ("minute", 60):
        if seconds >= 2 * size:
            return count(round(seconds / size), unit)
    return f"{seconds * 1e3:g} ms" if 0 < seconds < 1 else f"{seconds:g} s"


def size(count: int) -> str:
    if count < 10**6:
        return f"{count} bytes" if count < 1000 else f"{count / 1000:.0f} kB"
    return describe_bytes(count if count % (1 << 20) == 0 else round(count, -5))


def _when(moment: float) -> str:
    day = datetime.fromtimestamp(moment, UTC)
    year = "" if day.year == time.gmtime().tm_year else f" {day.year}"
    return f"{day.day} {day:%b}{year}, {day:%H:%M}"


def _by_suit(cards: str) -> list[tuple[str, str, str]]:
    """Each suit's letter, sign and ranks, highest first."""
    held = cards.split()[::-1]
    return [
        (suit, sign, " ".join(c[0] for c in held if c[1] == suit).replace("T", "10") or _NOTHING)
        for suit, sign in _SUITS.items()
    ]


def _with_code(text: str) -> Markup:
    """Words between backticks become code."""
    parts = enumerate(text.split("`"))
    return Markup().join(Markup("<code>%s</code>") % part if n % 2 else part for n, part in parts)


def _figure(style: str) -> Callable[[float | None], str]:
    return lambda value: _NOTHING if value is None else format(value, style)


_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("hearts_ladder.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals["static"] = _ADDRESSES.__getitem__
_templates.filters.update(
    whole=_figure(".0f"),
    grouped=_figure(",d"),
    tenths=_figure(".1f"),
    hundredths=_figure(".2f"),
    percent=_figure(".0%"),
    fine_percent=_figure(".1%"),
    counted=count,
    duration=duration,
    size=size,
    when=_when,
    by_suit=_by_suit,
    printable=printable,
    with_code=_with_code,
)


def compile_templates() -> None:
    """Ahead of the first reader, who would wait for it."""
    for name in _templates.list_templates():
        _templates.get_template(name)
