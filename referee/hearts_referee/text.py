"""Reading text that people typed, and showing text that bots wrote."""

from __future__ import annotations

import re
import tomllib
from pathlib import Path
from typing import Any

from hearts_referee.errors import InputError

_MOST_TOML_BYTES = 64 << 10
# Controls could drive a terminal; direction marks could make text read as something else.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Text that a terminal can only display. Newlines and tabs stay."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str, most: int = 200) -> str:
    """Printable text, on one line of at most `most` characters."""
    line = " ".join(printable(text[: most * 2]).split())
    return line if len(line) <= most else line[: most - 3] + "..."


def read_toml(path: Path, shown_as: str | None = None) -> dict[str, Any]:
    """A small TOML file. `shown_as` names it in errors, if its path would mean nothing."""
    name = shown_as or path
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_TOML_BYTES + 1)
        if len(data) > _MOST_TOML_BYTES:
            raise InputError(f"{name} is over the limit of {_MOST_TOML_BYTES >> 10} KiB.")
        return tomllib.loads(data.decode("utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{name} is not UTF-8 text. Save it again as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(
            f'{name} is not valid TOML: {error}. Each line should read like key = "text" '
            "(straight quotes), key = 5 or key = true (lower case)."
        ) from None
