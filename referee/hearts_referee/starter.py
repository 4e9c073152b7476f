"""Writes the folder of a new bot: a starter, its language's layer, and the protocol."""

from __future__ import annotations

import json
import os
import shlex
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hearts_referee.errors import InputError
from hearts_referee.program import MANIFEST, plain_name, sample_names
from hearts_referee.shipped import shipped

# Each language, and the file that its author edits.
LANGUAGES = {
    "python": "bot.py",
    "node": "bot.js",
    "go": "bot.go",
    "cpp": "bot.cpp",
    "java": "MyBot.java",
}
_OTHER_NAMES = {"py": "python", "js": "node", "javascript": "node", "golang": "go", "c++": "cpp"}
_LAYERS = ("node", "go", "cpp")
# A new repository often has these already, and a bot runs without ours.
_DISPENSABLE = (Path("README.md"), Path(".gitignore"))


@dataclass(frozen=True)
class Starter:
    """A bot that has just been written."""

    name: str
    folder: Path
    source: Path
    """The file to edit."""
    kept: tuple[Path, ...]
    """Files that were there already, and stand in place of the starter's."""

    @property
    def argument(self) -> str:
        """The folder as it must be typed, so as not to pass for a sample, an option or home."""
        text = str(self.folder)
        if text.startswith("~"):
            text = os.path.abspath(text)
        return shlex.quote(f"./{text}" if text in sample_names() or text[0] == "-" else text)


def create_starter(folder: Path, language: str = "python") -> Starter:
    """Write a bot into a folder, which may exist. Nothing in it is ever overwritten."""
    language = _OTHER_NAMES.get(language.lower(), language.lower())
    if language not in LANGUAGES:
        raise InputError(
            f"There is no starter for {language!r}; there are {', '.join(LANGUAGES)}. Any other "
            'language can play with protocol = "stdio": docs/languages.md shows how.'
        )
    name = plain_name(Path(os.path.abspath(folder)).name)
    files = _files(language, name)
    present = [path for path in files if os.path.lexists(folder / path)]
    if clashes := [str(path) for path in present if path not in _DISPENSABLE]:
        raise InputError(
            f"{folder} already has {', '.join(clashes[:3])}, so nothing was written. "
            "Name a new folder."
        )
    _write({folder / path: data for path, data in files.items() if path not in present})
    kept = tuple(folder / path for path in present)
    return Starter(name, folder, folder / LANGUAGES[language], kept)


def _files(language: str, name: str) -> dict[Path, bytes]:
    files = _read(shipped("starters") / language)
    if language in _LAYERS:
        files |= _read(shipped(f"sdk/{language}"))
    protocol = Path("bot.proto" if language == "python" else "hearts/bot.proto")
    files[protocol] = (shipped("proto") / "hearts/v1/bot.proto").read_bytes()
    # Stored without its dot, or it would act on this project's own repository and wheel.
    files[Path(".gitignore")] = files.pop(Path("gitignore"))
    naming = f"name = {json.dumps(name, ensure_ascii=False)}\n"
    files[Path(MANIFEST)] = naming.encode() + files[Path(MANIFEST)]
    return files


def _read(folder: Path) -> dict[Path, bytes]:
    # pip compiles every Python file that it installs, the starter's too.
    paths = [path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file()]
    return {path: (folder / path).read_bytes() for path in paths if path.suffix != ".pyc"}


def _write(files: dict[Path, bytes]) -> None:
    """All of the files or none, so that a second try does not clash with the first."""
    made: list[Path] = []
    try:
        for path, data in files.items():
            for parent in reversed(path.parents):
                if not parent.is_dir():
                    parent.mkdir()
                    made.append(parent)
            with path.open("xb") as file:
                made.append(path)
                file.write(data)
    except OSError as error:
        for ours in reversed(made):
            with suppress(OSError):
                ours.rmdir() if ours.is_dir() else ours.unlink()
        why = "a file of that name is in the way" if type(error) is FileExistsError else None
        raise InputError(
            f"Cannot create {error.filename or path}: {why or error.strerror}."
        ) from None
