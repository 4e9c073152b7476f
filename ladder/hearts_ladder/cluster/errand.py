"""A task on its way to a worker that shares no disk with the coordinator.

Wherever a bot appears in the task, its folder is replaced by the hash of its files. The worker
asks for those that it lacks, and keeps them.
"""

from __future__ import annotations

import hashlib
import io
import os
import pickle
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from hearts_ladder.cluster.link import certificate_path
from hearts_referee.cache import cache_folder, cached, mark_used
from hearts_referee.errors import HostError
from hearts_referee.limits import Limits
from hearts_referee.program import Program
from hearts_referee.sandbox import require_sandbox
from hearts_referee.snapshot import bot_files, content_hash, is_version
from hearts_referee.workers import WorkerPool

Parcel = list[tuple[str, int, bytes]]  # each file's name, mode and contents

_SHELF = "bots"


@dataclass(frozen=True)
class Lacking:
    """A worker's answer when it needs these bots' files first."""

    hashes: frozenset[str]


def pack(task: Callable[..., Any]) -> tuple[bytes, dict[str, Path]]:
    """The task as bytes, and by hash the folders of the bots in it."""
    folders: dict[str, Path] = {}

    class Packer(pickle.Pickler):
        def persistent_id(self, value: object) -> object:
            if not (isinstance(value, Program) and value.folder):
                return None
            name = value.folder.name
            version = name if is_version(name) else content_hash(value.folder)
            folders[version] = value.folder
            return version, replace(value, folder=None)

    Packer(packed := io.BytesIO()).dump(task)
    return packed.getvalue(), folders


def parcel(folder: Path) -> Parcel:
    return [
        (str(path.relative_to(folder)), path.stat().st_mode & 0o755, path.read_bytes())
        for path in bot_files(folder)
    ]


@cache
def code_version() -> str:
    """A hash of the code that decides results, since checkouts share one version number."""
    whole = hashlib.sha256()
    for package in "hearts_sdk", "hearts_referee", "hearts_ladder":
        spec = find_spec(package)
        assert spec
        assert spec.origin
        root = Path(spec.origin).parent
        for path in sorted(root.rglob("*.py")):
            if path.relative_to(root).parts[0] != "_shipped":
                whole.update(path.read_bytes())
    return whole.hexdigest()[:12]


# The rest runs in a worker.


def objection(coordinator_version: str) -> str | None:
    """Why this worker should get no work, if there is a reason."""
    if code_version() != coordinator_version:
        return f"it runs version {code_version()}, and the coordinator {coordinator_version}"
    try:
        require_sandbox()
    except HostError as error:
        return str(error)
    return None


@cache
def _referees() -> WorkerPool:
    """Matches run in processes of their own, so that one that dies or hangs spares the worker."""
    return WorkerPool(4 * (os.cpu_count() or 1))  # Dask's threads set the real limit


def run_errand(
    packed: bytes,
    hashes: list[str],
    parcels: dict[str, Parcel],
    reports: bool,
    deadline: float | None,
) -> Any:
    for version, files in parcels.items():
        cached(_SHELF, version, partial(_unpack, version, files))
    if lacking := frozenset(h for h in hashes if not mark_used(cache_folder() / _SHELF / h)):
        return Lacking(lacking)
    task = _Unpacker(io.BytesIO(packed)).load()
    if reports:
        return _referees().stream(task, lambda _: None, deadline).result()
    return _referees().submit(task).result()


class _Unpacker(pickle.Unpickler):
    def persistent_load(self, stub: tuple[str, Program]) -> Program:
        version, program = stub
        limits = program.sandbox or Limits()
        limits = replace(limits, hidden=(certificate_path(),))
        return replace(program, folder=cache_folder() / _SHELF / version / "bot", sandbox=limits)


def _unpack(version: str, files: Parcel, entry: Path) -> None:
    for name, mode, contents in files:
        path = entry / "bot" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents)
        path.chmod(mode)
    if content_hash(entry / "bot") != version:
        raise HostError(f"The files of the bot {version[:12]} no longer match their hash.")
