"""What a bot's name on the command line means."""

from __future__ import annotations

import json
import os
import re
import shlex
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path

from hearts_referee.errors import InputError, UnusableBotError, require_extra
from hearts_referee.limits import Limits
from hearts_referee.shipped import shipped
from hearts_referee.text import one_line, read_toml

MANIFEST = "bot.toml"
FILLER = "heuristic"
ARCHIVE_ENDINGS = (".zip", ".tar.gz", ".tgz", ".tar")
_KEYS = ("name", "run", "build", "protocol")
_LONGEST_NAME = 60
_ADDRESS = re.compile(r"([\w.-]+|\[[0-9a-fA-F:]+\]):\d{1,5}")


@dataclass(frozen=True)
class Program:
    """A bot that can be run: a `folder`, a lone Python `file`, or the `address` of a live one."""

    name: str
    run: str = ""
    build: str | None = None
    folder: Path | None = None
    file: Path | None = None
    address: str | None = None
    disposable: bool = False
    """Run in a copy of the folder, so that running it never changes it."""
    sandbox: Limits | None = None
    """If set, the bot is built and run in the sandbox, or not at all."""
    archive: Path | None = None
    """What `folder` was unpacked from."""


def sample_names() -> list[str]:
    return sorted(path.parent.name for path in shipped("sample_bots").glob(f"*/{MANIFEST}"))


def sample_bot(name: str) -> Program:
    return read_program(shipped("sample_bots") / name)


def find_bot(text: str, *, sandbox: bool = False, trust: bool = False) -> Program:
    """A sample's name, a `.py` file, a folder with a bot.toml, an archive, or `host:port`.

    `sandbox` and `trust` are the options of those names, without which an archive is refused.
    """
    program = _find(text)
    if program.archive:
        require_consent(f"{text} is an archive", sandbox=sandbox, trust=trust)
    # Only the samples that Numba compiles have a build. The sandbox has packages of its own.
    if program.build and not sandbox and text in sample_names():
        require_extra("bots", "numba", f"The sample {text}")
    return confined(program, sandbox)


def require_consent(what: str, *, sandbox: bool, trust: bool, can_confine: bool = True) -> None:
    """The one gate before someone else's code is run."""
    if not (sandbox or trust):
        confine = "--sandbox to confine it, or " * can_confine
        raise InputError(
            f"{what}, and someone else's code could do anything that you can. "
            f"Add {confine}--trust to run it as it is."
        )


def confined(program: Program, sandbox: bool) -> Program:
    """With `sandbox`, the bot as it is to run there."""
    return replace(program, sandbox=Limits()) if sandbox else program


def _find(text: str) -> Program:
    path = Path(os.path.expanduser(text))
    try:
        if text in sample_names():
            if (path / MANIFEST).exists() and not path.samefile(shipped("sample_bots") / text):
                raise UnusableBotError(
                    f"{text} is both a sample bot and a folder here. Write ./{text} for the "
                    f"folder, or {shipped('sample_bots') / text} for the sample."
                )
            return sample_bot(text)
        if text and path.is_dir():
            return read_program(path)
        if path.is_file():
            return _read_file(path)
    except OSError as error:
        raise UnusableBotError(f"Cannot read {text}: {error.strerror}.") from None
    if _ADDRESS.fullmatch(text):
        return Program(name=text, address=text)
    raise UnusableBotError(
        f"There is no bot {text!r}: no such file or folder, and the samples are "
        f"{', '.join(sample_names())}. A bot is a sample's name, a .py file, a folder with a "
        f"{MANIFEST}, an archive, or host:port."
    )


def _read_file(path: Path) -> Program:
    if path.name == MANIFEST:
        return read_program(path.parent)
    if path.suffix.lower() != ".py":
        from hearts_referee.archive import unpack_for_now

        return unpack_for_now(path)
    return Program(name=plain_name(path.stem), run=run_alone(path.resolve()), file=path.resolve())


def plain_name(text: str) -> str:
    """A name that a bot may have, from that of a file."""
    return one_line(unicodedata.normalize("NFC", text), _LONGEST_NAME) or "bot"


def marked_names(name: str) -> tuple[str, str]:
    """For a new and an old bot of one name, which records could not otherwise tell apart."""
    return f"{name} (new)", f"{name} (old)"


def write_manifest(folder: Path, name: str, run: str) -> None:
    keys = {"name": name, "run": run}
    lines = [f"{key} = {json.dumps(text, ensure_ascii=False)}\n" for key, text in keys.items()]
    (folder / MANIFEST).write_text("".join(lines), encoding="utf-8", errors="replace")


def run_alone(file: Path) -> str:
    """-P keeps the file's neighbours from being imported, as they will not be on a ladder."""
    return f"python -P -- {shlex.quote(str(file))}"


def read_program(folder: Path, shown_as: str | None = None) -> Program:
    """The bot in a folder. `shown_as` names the folder in errors, if its path would not help."""
    manifest = f"{shown_as or folder}/{MANIFEST}"
    if not (folder / MANIFEST).is_file():
        raise UnusableBotError(
            f'{shown_as or folder} has no {MANIFEST}. It needs two lines: name = "mybot" and '
            'run = "python bot.py".'
        )
    try:
        settings = read_toml(folder / MANIFEST, manifest)
    except InputError as error:
        raise UnusableBotError(str(error)) from None
    for key, value in settings.items():
        if key not in _KEYS:
            raise UnusableBotError(
                f"{manifest}: {key!r} is not a key; the keys are {', '.join(_KEYS)}."
            )
        if not isinstance(value, str) or "\0" in value:
            raise UnusableBotError(f'{manifest}: {key} must be text in quotes: {key} = "...".')
    texts = {key: value.strip() for key, value in settings.items()}
    for key in "name", "run":
        if not texts.get(key):
            raise UnusableBotError(f'{manifest} needs a line {key} = "...".')
    name = unicodedata.normalize("NFC", " ".join(texts["name"].split()))
    if name != one_line(name, _LONGEST_NAME):
        raise UnusableBotError(
            f"{manifest}: name must be at most {_LONGEST_NAME} printable characters."
        )
    run, protocol = texts["run"], texts.get("protocol", "grpc").lower()
    if protocol == "stdio":
        run = f"python -P -m hearts_sdk.bridge {shlex.quote(run)}"
    elif protocol != "grpc":
        raise UnusableBotError(f'{manifest}: protocol must be "grpc" or "stdio", not {protocol!r}.')
    return Program(name, run, texts.get("build") or None, folder.resolve())
