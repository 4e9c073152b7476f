"""Small misbehaving builds, and what they leave behind."""

import os
import pickle
import stat
from dataclasses import replace
from pathlib import Path

import pytest

from hearts_referee.build import BuildError, build_log, built
from hearts_referee.errors import HostError, UnusableBotError
from hearts_referee.limits import Limits
from hearts_referee.program import Program
from hearts_referee.sandbox import harvest, mounts
from sandboxed import SMALL, bot_that_builds, play_confined, table_of
from support import write_bot


def failure_of(program):
    with pytest.raises(BuildError) as caught:
        built(program)
    return caught.value


def test_a_build_is_confined_as_a_run_is(tmp_path, targets):
    connect = f"import socket; socket.create_connection(('127.0.0.1', {targets.port}), 5)"
    tries = {
        "cat " + str(targets.canary): "No such file",
        f"echo planted > {targets.canary}": "Directory nonexistent",
        f'python -S -c "{connect}"': "ConnectionRefusedError",
        f"kill -9 {targets.process.pid}": "No such process",
        "printenv A_SECRET || grep -l A_SECRE[T]= /proc/*/environ": "exited with code",
        "touch /runtime/planted": "Read-only file system",
        "touch /source/planted": "Read-only file system",
        "unshare --user true": "Function not implemented",
        "head -c 4M /dev/zero > /tmp/big": "after filling its 2 MiB of space in /tmp",
        "head -c 4M /dev/zero > big": "after filling its 2 MiB of space in /bot",
        "head -c 4M /dev/zero > /dev/shm/big": "No space left",
        "for n in $(seq 96); do sleep 60 & done": "limit of 48 processes",
        "python -S -c 'b\"x\" * (128 << 20)'": "used more than its 64 MiB of memory",
    }
    for command, reason in tries.items():
        error = failure_of(bot_that_builds(tmp_path / "bot", command))
        assert reason in str(error)
        assert targets.mark not in error.log


@pytest.mark.parametrize("command", ["sleep 60", "timeout 60 sh -c 'while :; do :; done'"])
def test_a_build_is_stopped_in_time(tmp_path, sandbox, command):
    program = bot_that_builds(tmp_path, command, replace(SMALL, build_seconds=0.2))
    assert "took over 0.2 s" in str(failure_of(program))


def test_a_build_keeps_only_its_folder_and_its_children_end_with_it(tmp_path, sandbox):
    command = "ls -A /tmp; touch /tmp/kept made; setsid sh -c 'sleep 9; touch late' & echo done"
    for version in "1", "2":
        ready = built(bot_that_builds(tmp_path, command, version=version))
        assert build_log(ready) == "done\n"
        assert sorted(os.listdir(ready.folder)) == ["command", "made", "version"]
    assert not (tmp_path / "made").exists()


def test_a_failed_build_hands_back_all_its_log(tmp_path, sandbox):
    error = failure_of(bot_that_builds(tmp_path, r"seq 100; printf '\033[2J'; nosuchtool"))
    error = pickle.loads(pickle.dumps(error))
    assert error.log.startswith("1\n2\n")
    assert "\033" not in error.log + str(error)
    assert "It needs `nosuchtool`" in str(error)


def test_a_build_that_would_download_is_told_why_it_cannot(tmp_path, sandbox):
    error = failure_of(bot_that_builds(tmp_path, "false && pip install pandas"))
    assert "no network" in str(error).partition("\n")[0]


def test_what_a_build_leaves_is_made_harmless(tmp_path, sandbox):
    command = """
    touch tool && chmod 6777 tool && mkfifo pipe
    mkdir -p shut/in && echo text > shut/in/file && chmod 0 shut/in/file shut
    ln -s /bot/tool absolute && ln -s . here && ln -s here/../bot/tool sly
    touch -d @1000000000.123456789 old
    """
    folder = built(bot_that_builds(tmp_path, command)).folder
    assert stat.S_IMODE((folder / "tool").stat().st_mode) == 0o755
    assert not (folder / "pipe").exists()
    assert (folder / "shut/in/file").read_text() == "text\n"
    assert (folder / "absolute").readlink() == Path("tool")
    assert (folder / "sly").resolve().is_relative_to(folder)
    assert (folder / "old").stat().st_mtime_ns == 1000000000_123456789


def test_a_build_that_leaves_too_much_or_a_way_out_is_refused(tmp_path, targets):
    for command, reason in {
        f"ln -s {targets.canary} link": "leads outside",
        "ln -s ../source/start link": "leads outside",
        "truncate -s 8M sparse": "more than a bot may hold: 200 files or 2 MiB",
        "touch $(seq 300)": "more than a bot may hold",
        "mkdir -p $(seq -s/ 80)": "too long a path",
    }.items():
        assert reason in str(failure_of(bot_that_builds(tmp_path / "bot", command)))


def test_sandboxed_and_trusted_builds_never_share_an_entry(tmp_path, sandbox):
    program = bot_that_builds(tmp_path, "pwd")
    assert build_log(built(replace(program, sandbox=None))) != "/bot\n"
    assert build_log(built(program)) == "/bot\n"
    assert build_log(built(replace(program, sandbox=None))) != "/bot\n"
    assert len(sandbox) == 1
    assert built(built(program)) == built(program)
    assert len(sandbox) == 1, "it was built again"


def test_a_run_gets_the_builds_files_with_their_ages_whatever_the_umask(
    tmp_path, sandbox, monkeypatch
):
    monkeypatch.setattr(harvest, "COPIED_BYTES", 64 << 10)
    source = """
    import hearts_sdk.bot, json
    print(len(Path("weights").read_bytes()), os.access("weights", os.W_OK), os.access(".", os.W_OK))
    print(os.stat("mine.py").st_mtime_ns == int(Path("age").read_text()), os.path.exists(".env"))
    print(all(os.path.exists(module.__cached__) for module in (hearts_sdk.bot, json)))
    class Mine(Lowest): pass
    """
    folder = tmp_path / "bot"
    build = "head -c 1M /dev/zero > weights; date -r mine.py +%s%N > age"
    program = bot_that_builds(folder, build, **{".env": "KEY=1"})
    write_bot(folder, "mine", source).chmod(0o600)
    umask = os.umask(0o077)
    try:
        ready = built(replace(program, run="python mine.py"))
    finally:
        os.umask(umask)
    played = play_confined((ready, *table_of(tmp_path)[:3]))
    assert played.output[0] == b"1048576 False True\nTrue False\nTrue\n"


def test_private_folders_are_covered_even_inside_a_system_folder(tmp_path, targets, monkeypatch):
    system = targets.canary.parent
    monkeypatch.setattr(mounts, "_SYSTEM", (*mounts._SYSTEM, str(system)))
    for name in "ladder", "working", "library":
        (system / name).mkdir()
        (system / name / "file").write_text(f"{name}\n")
    monkeypatch.chdir(system / "working")
    limits = replace(SMALL, hidden=(system / "ladder" / "file",))
    ready = built(bot_that_builds(tmp_path, f"cat {system}/*/file", limits))
    assert build_log(ready) == "library\n"
    with pytest.raises(HostError, match="a folder of their own"):
        built(bot_that_builds(tmp_path, "true", replace(SMALL, hidden=(system,))))


def test_without_a_sandbox_nothing_runs(tmp_path, sandbox, monkeypatch):
    def refuse():
        raise HostError("Cannot make cgroups here.")

    monkeypatch.setenv("HEARTS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("hearts_referee.sandbox.cgroup.homes", refuse)
    command = f"touch {tmp_path}/ran"
    program = replace(bot_that_builds(tmp_path / "bot", command), run=command)
    with pytest.raises(HostError, match="Cannot make cgroups here"):
        built(program)
    with pytest.raises(HostError, match="Cannot make cgroups here"):
        play_confined((replace(program, build=None),) * 4)
    assert not (tmp_path / "ran").exists()
    with pytest.raises(UnusableBotError, match="cannot be sandboxed"):
        built(Program("live", address="127.0.0.1:1", sandbox=Limits()))


def test_a_bot_cannot_pass_off_its_own_failure_to_start_as_the_hosts(tmp_path, sandbox):
    links = "import os; [os.symlink('x' * 200, str(n)) for n in range(5000)]"
    limits = replace(SMALL, build_bytes=32 << 20, build_files=6000)
    ready = built(bot_that_builds(tmp_path / "bot", f'python -S -c "{links}"', limits))
    assert play_confined((ready, *table_of(tmp_path)[:3])).causes() == {0: "start"}
    with pytest.raises(UnusableBotError, match="too long"):
        built(replace(ready, run="#" * 200_000))
