"""What the sandbox's tests share. Misbehaving bots aim only at what a `Targets` has made."""

import secrets
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from hearts_referee.clock import LOCAL_CLOCK
from hearts_referee.limits import Limits
from hearts_referee.program import Program, find_bot
from hearts_referee.sandbox import cgroup
from hearts_referee.spec import MatchSpec, Stint
from hearts_referee.stint import play_stint
from stints import ONE_HAND, Played
from support import is_alive, needs_sandbox, write_bot

SMALL = Limits(
    memory_bytes=128 << 20,
    processes=48,
    scratch_bytes=2 << 20,
    build_memory_bytes=64 << 20,
    build_bytes=2 << 20,
    build_files=200,
)


@pytest.fixture
def sandbox(monkeypatch):
    """Afterwards, no cgroup, process or open file of any sandbox that the test made may be left."""
    needs_sandbox()
    groups, pids = [], []
    create, kill = cgroup.Group.create, cgroup.Group.kill

    def noting_create(group, limits):
        groups.append(group)
        create(group, limits)

    def noting_kill(group):
        pids.extend(map(int, (group.unified / "cgroup.procs").read_text().split()))
        kill(group)

    monkeypatch.setattr(cgroup.Group, "create", noting_create)
    monkeypatch.setattr(cgroup.Group, "kill", noting_kill)
    children, files = set(psutil.Process().children()), _open_files()
    yield groups
    assert not [folder for group in groups for folder in group.folders if folder.exists()]
    assert not [pid for pid in pids if is_alive(pid)]
    assert set(psutil.Process().children()) <= children
    assert _open_files() <= files


def _open_files():
    """Other than gRPC's own, which it keeps."""
    names = set()
    for link in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            names.add(str(link.readlink()))
    return {
        name for name in names if not name.startswith(("anon_inode:[event", "socket:", "/proc"))
    }


class Targets(ExitStack):
    """A file, two listeners and a process, all open to any user but for the sandbox."""

    def __init__(self, folder):
        super().__init__()
        self.mark = secrets.token_hex(8)
        self.canary, self.socket = Path(folder, "canary"), Path(folder, "s")
        self.canary.write_text(self.mark)
        self._listeners = [
            self.enter_context(socket.create_server(("127.0.0.1", 0))),
            self.enter_context(socket.create_server(str(self.socket), family=socket.AF_UNIX)),
        ]
        self.port = self._listeners[0].getsockname()[1]
        for path in self.canary, self.socket, Path(folder):
            path.chmod(0o777)
        waiting = [sys.executable, "-S", "-c", "import os; os.read(0, 1)"]
        self.process = self.enter_context(subprocess.Popen(waiting, stdin=subprocess.PIPE))

    def assert_untouched(self):
        assert self.process.poll() is None
        assert self.canary.read_text() == self.mark
        for listener in self._listeners:
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                listener.accept()


@pytest.fixture
def targets(sandbox, monkeypatch):

    # Not under pytest's folder, which other users cannot enter anyway.
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder, Targets(folder) as made:
        monkeypatch.setenv("A_SECRET", made.mark)
        yield made
        made.assert_untouched()


def confined(path, limits=SMALL):
    return replace(find_bot(str(path)), sandbox=limits)


def bot_that_builds(folder, command, limits=SMALL, **files):
    folder.mkdir(exist_ok=True)
    for name, text in {"command": command, **files}.items():
        (folder / name).write_text(text)
    return Program("builder", "true", command, folder, sandbox=limits)


def table_of(folder, *sources):
    """Each source defines `Mine`, and `Lowest` fills the table."""
    paths = [write_bot(folder, f"bot{n}", source) for n, source in enumerate(sources)]
    return tuple(map(confined, paths + [write_bot(folder, "lowest")] * (4 - len(paths))))


def play_confined(programs, boards=1, clock=LOCAL_CLOCK):
    """One seating. A game's key is its board."""
    reports = []
    spec = MatchSpec(programs, b"s" * 32, boards * 4, ONE_HAND, clock)
    play_stint(spec, Stint(0, range(boards)), reports.append)
    outcomes = [outcome for report in reports for outcome in report.outcomes]
    assert len(outcomes) == boards
    return Played(outcomes, [b"".join(report.output[n] for report in reports) for n in range(4)])
