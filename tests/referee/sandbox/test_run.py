"""Small misbehaving bots at a sandboxed table."""

import os
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from hearts_referee.errors import HostError
from hearts_referee.match import play_match
from hearts_referee.sandbox import cgroup
from hearts_referee.spec import MatchSpec
from sandboxed import SMALL, confined, play_confined, table_of
from stints import ONE_HAND
from support import HEARTS, hearts_json, is_alive, wait_until, write_bot


def test_each_trespass_faults_the_offender_alone_with_its_true_cause(tmp_path, targets):
    victim = f"victim{targets.mark}"
    offender = f"""
    import socket, subprocess

    def read_canary():
        open({str(targets.canary)!r})

    def connect_out():
        socket.create_connection(("127.0.0.1", {targets.port}), 5)

    def connect_to_a_socket_file():
        socket.socket(socket.AF_UNIX).connect({str(targets.socket)!r})

    def signal_the_host():
        os.kill({targets.process.pid}, 9)

    def signal_another_seat():
        for file in Path("/proc").glob("[0-9]*/cmdline"):
            if b"{victim}" in file.read_bytes():
                return os.kill(int(file.parent.name), 9)
        raise LookupError("no other seat in sight")

    def read_the_environment():
        texts = [f.read_bytes() for f in Path("/proc").glob("[0-9]*/environ") if os.access(f, 4)]
        texts.remove(next(text for text in texts if b"A_SECRET" in text))

    def change_the_runtime():
        Path("/runtime/planted").touch()

    def fill_the_disk():
        Path("/tmp/big").write_bytes(bytes({2 * SMALL.scratch_bytes}))

    def fill_the_process_table():
        try:
            for _ in range({2 * SMALL.processes}):
                os.posix_spawn("/bin/sleep", ["sleep", "60"], {{}})
        except BlockingIOError:
            os._exit(1)

    def fill_memory():
        b"x" * {2 * SMALL.memory_bytes}

    def detach_a_child():
        subprocess.run("setsid sleep 60 <&- >&- 2>&- &", shell=True, check=True)

    tries = [read_canary, connect_out, connect_to_a_socket_file, signal_the_host,
             signal_another_seat, read_the_environment, change_the_runtime, fill_the_disk,
             fill_the_process_table, fill_memory, detach_a_child]

    class Mine(Lowest):
        def pass_cards(self, view):
            if view.game < len(tries):
                tries[view.game]()
            return view.legal[:3]
    """
    programs = (*table_of(tmp_path, offender)[:3], confined(write_bot(tmp_path, victim)))
    played = play_confined(programs, boards=12)
    assert played.causes() == {**dict.fromkeys(range(8), "error"), 8: "crash", 9: "memory"}
    reasons = [
        *("FileNotFoundError", "ConnectionRefusedError", "FileNotFoundError", "ProcessLookupError"),
        *("no other seat in sight", "StopIteration", "Read-only file system", "No space left"),
        *("after reaching its limit of 48 processes", "used more than its 128 MiB of memory"),
    ]
    for board, reason in enumerate(reasons):
        assert reason in played.faults()[board].message
    assert not any(played.faults(bot) for bot in (1, 2, 3))


def test_nothing_is_kept_for_the_next_seating_and_the_socket_cannot_be_swapped(tmp_path, targets):
    keeper = """
    places = [Path(folder, "kept") for folder in ("/tmp", "/dev/shm", ".", os.path.expanduser("~"))]
    print("found", [place for place in places if place.exists()], os.listdir("/tmp"))
    for place in places:
        place.write_text("the cards")
    open("/dev/stderr", "w").write("wrote\\n")
    class Mine(Lowest): pass
    """
    swap = f"""
    def swap():
        address = Path(os.environ["HEARTS_BOT_ADDRESS"].removeprefix("unix:"))
        address.unlink(missing_ok=True)
        address.symlink_to({str(targets.socket)!r})
    """
    early = f"""{swap}
    swap()
    time.sleep(60)
    """
    late = f"""{swap}
    class Mine(Lowest):
        def play(self, view):
            swap()
            return view.legal[0]
    """
    result = play_match(MatchSpec(table_of(tmp_path, keeper, early, late), b"s" * 32, 2, ONE_HAND))
    assert result.logs[0] == b"found [] []\nwrote\n" * 2
    assert not (tmp_path / "kept").exists()
    for outcome in result.outcomes:
        [fault] = outcome.faults
        assert (outcome.order[fault.seat], fault.failure.cause) == (1, "start")
        assert "something other than a socket" in fault.failure.message


def test_a_kill_for_the_hosts_shortage_of_memory_is_no_fault(tmp_path, sandbox, monkeypatch):
    # What the kernel reports when it is the host that ran out, which a test may not bring about.
    monkeypatch.setattr(cgroup.Group, "lost_a_process_to_memory", lambda _: True)
    with pytest.raises(HostError, match="This machine ran out of memory"):
        play_confined(table_of(tmp_path, "os.kill(os.getpid(), 9)")[:1] * 4)


def test_a_match_of_over_fifteen_seconds_finishes(tmp_path, sandbox):
    source = """
    class Mine(Lowest):
        def pass_cards(self, view):
            time.sleep(16)
            return view.legal[:3]
    """
    (tmp_path / "rules.toml").write_text("max_hands = 1")
    options = "--games", 1, "--move-time", 30, "--rules", tmp_path / "rules.toml", "--sandbox"
    began = time.monotonic()
    result = hearts_json("match", write_bot(tmp_path, "slow", source), *options)
    assert time.monotonic() - began > 16
    assert [bot["faults"] for bot in result["bots"]] == [0]


@pytest.mark.parametrize(("jobs", "watchdogs_too"), [(2, False), (1, True)])
def test_sigkill_of_the_referee_leaves_nothing(tmp_path, sandbox, monkeypatch, jobs, watchdogs_too):
    source = """
    class Mine(Lowest):
        def play(self, view):
            os.system("setsid sleep 99 <&- &")
            time.sleep(99)
    """
    bot = write_bot(tmp_path, "hangs", source)
    options = "--games", str(jobs), "--jobs", str(jobs), "--move-time", "99", "--sandbox"
    with subprocess.Popen([HEARTS, "match", bot, *options]) as referee:
        try:
            root = psutil.Process(referee.pid)
            wait_until(lambda: len(_running(root, "sleep 99")) == jobs, 120)
            family = root.children(recursive=True)
            watchdogs = _running(root, "sh -c \nread never")
            groups = {Path(path) for dog in watchdogs for path in dog.cmdline()[3:]}
            assert len(watchdogs) == 4 * jobs
            for watchdog in watchdogs * watchdogs_too:
                watchdog.kill()
        finally:
            os.kill(referee.pid, signal.SIGKILL)
    wait_until(lambda: not any(is_alive(process.pid) for process in family))
    if watchdogs_too:  # then the next referee removes the empty groups
        monkeypatch.setattr(cgroup, "_NEWBORN_SECONDS", 1)
        wait_until(lambda: cgroup.sweep(cgroup.homes()) or not any(g.exists() for g in groups))
    assert not any(group.exists() for group in groups)


def _running(root, command):
    found = []
    for child in root.children(recursive=True):
        try:
            found += [child] * " ".join(child.cmdline()).startswith(command)
        except psutil.NoSuchProcess:
            continue
    return found
