"""A board's games as one HTML file that needs no network."""

from __future__ import annotations

import base64
import hashlib
import html
import tempfile
import webbrowser
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from string import Template

import msgspec

from hearts_referee.errors import InputError
from hearts_referee.record import Record
from hearts_referee.replay.story import Story, tell_stories


def _read(*names: str) -> str:
    viewer = files(__package__) / "viewer"
    return "\n".join((viewer / name).read_text(encoding="utf-8") for name in names)


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


_MARKUP = Template(_read("page.html"))
_STYLE = _read("page.css", "table.css")
_SCRIPT = _read("cards.js", "position.js", "table.js", "panels.js", "viewer.js")
_OPENING = _MARKUP.template.partition("$")[0].encode()

# Every page has the same script and style, so a site can name them in a fixed header.
SCRIPT_HASH, STYLE_HASH = _hash(_SCRIPT), _hash(_STYLE)
CONTENT_SECURITY_POLICY = (
    f"default-src 'none'; script-src {SCRIPT_HASH}; style-src {STYLE_HASH}; img-src data:; "
    "base-uri 'none'; form-action 'none'"
)


def render_page(
    board: Mapping[int, Record], game: int | None = None, back: tuple[str, str] | None = None
) -> str:
    """The page for one board's records, given by game number, open at `game` or the first.

    `back` is the address and text of a link out of the page. Raises `RecordError`.
    """
    game = next(iter(board)) if game is None else game
    return render_stories(tell_stories(board, game), game, back=back)


def render_stories(
    stories: Mapping[int, Story],
    game: int,
    hand: int | None = None,
    trick: int | None = None,
    seat: int | None = None,
    back: tuple[str, str] | None = None,
) -> str:
    at = None if trick is None else f"{trick}.4" if trick else "pass"
    start = {"game": game, "hand": hand, "at": at, "seat": seat}
    data = msgspec.json.encode({"games": [*stories.values()], "start": start}).decode()
    address, text = map(html.escape, back or ("", ""))
    return _MARKUP.substitute(
        policy=CONTENT_SECURITY_POLICY,
        title=html.escape(", ".join(stories[game].seats)),
        back=f'<a class="back" href="{address}">{text}</a>' if back else "",
        style=_STYLE,
        script=_SCRIPT,
        # Without a "<", nothing in the data can end its element.
        data=data.replace("<", "\\u003c"),
    )


def save_page(path: Path | None, page: str) -> Path:
    """Write a page, by default to a temporary folder. It may replace a replay, but nothing else."""
    path = path or Path(tempfile.mkdtemp(prefix="hearts-replay-"), "replay.html")
    try:
        if path.is_file():
            with path.open("rb") as file:
                if file.read(len(_OPENING)) not in (_OPENING, b""):
                    raise InputError(f"{path} exists and is not a replay. Choose another name.")
        path.write_bytes(page.encode())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    return path


def open_page(path: Path) -> bool:
    return webbrowser.open(path.resolve().as_uri())
