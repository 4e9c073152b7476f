"""What the host adds to the runtime: Python packages, npm packages and toolchains."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias

from platformdirs import user_data_path

from hearts_referee.cache import cache_folder, locked
from hearts_referee.errors import HostError, InputError
from hearts_referee.shipped import shipped

if TYPE_CHECKING:
    from importlib.metadata import Distribution

Kind: TypeAlias = Literal["python", "node", "tools"]

# Taken from the host's own environment, so that bots get the versions that the SDK runs with.
_BASE = ("grpcio", "typing-extensions", "protobuf", "numpy", "numba", "llvmlite")
_NAME = re.compile(r"(@[\w.-]+/)?\w[\w.-]*")
_tried: set[Path] = set()


def list_file() -> Path:
    """Not in the cache, since the host's choices cannot be made again."""
    home = os.environ.get("HEARTS_RUNTIME") or user_data_path("hearts-arena") / "runtime"
    return Path(home).resolve() / "added.json"


def folder_for(kind: Kind) -> Path:
    return list_file().with_name(kind)


def added() -> dict[Kind, dict[str, str]]:
    """By kind and name, what the host asked for: a requirement, or a toolchain's folder."""
    wanted: dict[Kind, dict[str, str]] = {"python": {}, "node": {}, "tools": {}}
    with suppress(FileNotFoundError):
        wanted |= json.loads(list_file().read_text())
    return wanted


def add(kind: Kind, requests: Sequence[str]) -> None:
    """Install packages from the host's usual registry, or note toolchains' folders."""
    new = dict(_named(kind, request) for request in requests)
    with _changing(kind) as wanted:
        wanted |= new


def add_for_node_starter(tell: Callable[[str], object]) -> None:
    """Fetch the starter's gRPC packages when first needed. No bot has a say in which they are."""
    manifest = shipped("starters") / "node" / "package.json"
    needed = json.loads(manifest.read_bytes())["dependencies"]
    missing = [f"{name}@{pin}" for name, pin in needed.items() if name not in added()["node"]]
    if missing and list_file() not in _tried and shutil.which("npm"):
        _tried.add(list_file())  # or a host with no network would wait for npm at every match
        tell(f"Adding {' and '.join(missing)} to the sandbox's runtime.")
        try:
            add("node", missing)
        except (InputError, HostError) as error:  # the bot may have brought its own
            tell(str(error))


def remove(kind: Kind, names: Sequence[str]) -> None:
    with _changing(kind) as wanted:
        for name in names:
            if wanted.pop(Path(name).name if kind == "tools" else _named(kind, name)[0], "") == "":
                have = ", ".join(wanted) or "nothing"
                raise InputError(f"{name} was never added. Of its kind, the host added: {have}.")


def _named(kind: Kind, request: str) -> tuple[str, str]:
    if kind == "tools":
        folder = Path(request).expanduser().resolve()
        if not (folder / "bin").is_dir():
            raise InputError(f"{request} is not a toolchain: it has no bin folder.")
        if any(own.is_relative_to(folder) for own in (Path.home(), cache_folder())):
            raise InputError(f"Bots would see all of {folder}. Name the toolchain's own folder.")
        return folder.name, str(folder)
    if kind == "python" and request.endswith(".whl"):
        return _plain(Path(request).name.partition("-")[0]), str(Path(request).resolve())
    if not (name := _NAME.match(request)):
        raise InputError(f"{request!r} is not a package's name, such as scipy or scipy==1.14.1.")
    return _plain(name[0]) if kind == "python" else name[0], request


def _plain(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


@contextmanager
def _changing(kind: Kind) -> Iterator[dict[str, str]]:
    """Install a changed list afresh. If that fails, the runtime stays as it was."""
    home = list_file().parent
    try:
        home.mkdir(parents=True, exist_ok=True)
        with locked(home / "lock"), tempfile.TemporaryDirectory(dir=home, prefix=".new-") as work:
            wanted, new = added(), Path(work, "new")
            yield wanted[kind]
            new.mkdir()
            if kind != "tools" and wanted[kind]:
                _install(kind, list(wanted[kind].values()), new)
            with suppress(FileNotFoundError):
                folder_for(kind).rename(Path(work, "old"))
            new.rename(folder_for(kind))
            Path(work, "list").write_text(json.dumps(wanted, indent=2))
            Path(work, "list").rename(list_file())
    except OSError as error:
        raise HostError(f"Cannot change the runtime in {home}: {error}") from None


def _install(kind: Kind, requests: list[str], target: Path) -> None:
    if kind == "node":
        command = ["npm", "install", "--prefix", str(target), "--ignore-scripts", "--no-audit"]
    else:
        pins = target.with_name("pins.txt")
        pins.write_text("".join(f"{d.name}=={d.version}\n" for d in base_distributions()))
        command = [*_pip(), "--target", str(target), "--constraint", pins.name]
    if not shutil.which(command[0]):
        raise HostError(f"This needs `{command[0]}`, which is not installed or not on the PATH.")
    done = subprocess.run(
        [*command, "--", *requests],
        cwd=target.parent,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        check=False,
    )
    if done.returncode:
        output = "\n".join(done.stdout.splitlines()[-15:])
        raise InputError(f"Cannot install {' '.join(requests)}. Nothing was changed.\n{output}")


def _pip() -> list[str]:
    from importlib.util import find_spec

    if find_spec("pip"):
        return [sys.executable, "-m", "pip", "install", "--disable-pip-version-check"]
    return ["uv", "pip", "install", "--python", sys.executable]  # its environments have no pip


def base_distributions() -> list[Distribution]:
    from importlib.metadata import distributions

    return [found for name in _BASE for found in list(distributions(name=name))[:1]]


def python_versions(site: Path) -> dict[str, str]:
    from importlib.metadata import distributions

    return dict(sorted((_plain(d.name), d.version) for d in distributions(path=[str(site)])))


def node_versions(root: Path) -> dict[str, str]:
    """Those that the host asked for, without all that they depend on."""
    files = {name: root / "node_modules" / name / "package.json" for name in added()["node"]}
    return {
        name: json.loads(file.read_bytes())["version"]
        for name, file in sorted(files.items())
        if file.exists()
    }
