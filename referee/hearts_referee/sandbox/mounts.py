"""The files and environment that a bot sees, as arguments for bubblewrap."""

from __future__ import annotations

import os
import shlex
import shutil
from collections.abc import Iterator
from contextlib import suppress
from glob import glob
from pathlib import Path

from hearts_referee.cache import cache_folder
from hearts_referee.errors import HostError
from hearts_referee.limits import Limits
from hearts_referee.sandbox import packages
from hearts_referee.sandbox.runtime import BOT_ID, INSIDE
from hearts_referee.shell import DEFAULT_VARIABLES, PYTHON_VARIABLES
from hearts_sdk import protocol

BOT = "/bot"
SOURCE = "/source"
# No host has this folder, so a link that a bot plants here could never name a real socket there.
SOCKET_FOLDER, SOCKET_NAME = "/hearts-socket", "bot.sock"
_SYSTEM = (
    *("/bin", "/sbin", "/lib", "/lib32", "/lib64"),
    *(f"/usr/{name}" for name in ("bin", "sbin", "lib", "lib32", "lib64", "libexec")),
    *("/usr/include", "/usr/share"),
    *(f"/usr/local/{name}" for name in ("bin", "lib", "lib64", "include", "go")),
    # What toolchains keep in /etc.
    *("/etc/alternatives", "/etc/ld.so.cache", "/etc/java*", "/etc/mono", "/etc/R"),
)
# Far above any real account, and in a range that systemd leaves unused.
_FIRST_HOST_ID = 0x7000_0000


def tool(name: str, package: str) -> str:
    if found := shutil.which(name) or shutil.which(name, path=os.defpath):
        return found
    raise HostError(f"`{name}` is missing. Install it: `apt install {package}`.")


def plan(
    runtime: Path, source: Path, limits: Limits, serial: int, building: bool
) -> tuple[list[str], list[str]]:
    """The command that starts bubblewrap, and its options. `serial` is unique to this sandbox."""
    tools = {f"/opt/{name}": Path(folder) for name, folder in packages.added()["tools"].items()}
    system = {path: Path(path) for pattern in _SYSTEM for path in glob(pattern)}
    links = {inside: os.readlink(path) for inside, path in system.items() if path.is_symlink()}
    system = {inside: path for inside, path in system.items() if inside not in links}
    covers = list(_covers(system | tools, limits))
    own = {INSIDE: runtime, SOURCE: source, **tools}
    command: list[str] = []
    if os.geteuid() == 0:
        command, own = _without_root(own, _FIRST_HOST_ID + serial)

    options = ["--unshare-user", "--unshare-pid", "--unshare-net", "--unshare-ipc"]
    options += ["--unshare-uts", "--unshare-cgroup", "--hostname", "sandbox", "--cap-drop", "ALL"]
    options += ["--uid", str(BOT_ID), "--gid", str(BOT_ID), "--die-with-parent", "--new-session"]
    for inside, path in (system | own).items():
        options += ["--ro-bind", str(path), inside]
    links |= {f"/etc/{name}": f"{INSIDE}/etc/{name}" for name in os.listdir(runtime / "etc")}
    links["/node_modules"] = f"{INSIDE}/node_modules"  # `import` does not look in NODE_PATH
    for inside, target in links.items():
        options += ["--symlink", target, inside]
    for inside in covers:
        options += ["--tmpfs", inside, "--remount-ro", inside]
    options += ["--proc", "/proc", "--ro-bind", os.devnull, "/proc/cmdline", "--dev", "/dev"]
    sizes = dict.fromkeys(("/tmp", "/dev/shm"), limits.scratch_bytes)
    sizes |= {BOT: limits.scratch_bytes + _room_for_copy(source), SOCKET_FOLDER: 4096}
    for inside, size in sizes.items():
        options += ["--size", str(size), "--tmpfs", inside]
    options += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", BOT, "--clearenv"]
    for name, value in _environment(limits, [f"{inside}/bin" for inside in tools]).items():
        options += ["--setenv", name, value]
    if not building:
        options += ["--setenv", protocol.ADDRESS_VARIABLE, f"unix:{SOCKET_FOLDER}/{SOCKET_NAME}"]
    return [*command, tool("bwrap", "bubblewrap")], options


def _room_for_copy(source: Path) -> int:
    """The space that a built bot's files take. A build has one cap for its files old and new."""
    return int((source / "room").read_text()) if (source / "room").exists() else 0


def _without_root(folders: dict[str, Path], user: int) -> tuple[list[str], dict[str, Path]]:
    """Started by root, a bot would be root to the host's files, so it gets a user of its own.

    That user cannot reach the host's private folders. So the few that the sandbox needs are first
    put where it can: over /sys, where none of them lies, in a mount namespace of their own. Each
    step replaces the last, so that bubblewrap is the referee's own child, and dies with it.
    """
    moved = {inside: Path("/sys", str(number)) for number, inside in enumerate(folders)}
    script = ["mount -n -t tmpfs none /sys"]
    script += [
        shlex.join(["mount", "-n", "-o", "bind,X-mount.mkdir", str(path), str(moved[inside])])
        for inside, path in folders.items()
    ]
    command = [tool("unshare", "util-linux"), "--mount", "--propagation", "private"]
    command += ["sh", "-c", " && ".join([*script, 'exec "$@"']), "sh"]
    command += [tool("setpriv", "util-linux"), f"--reuid={user}", f"--regid={user}"]
    return [*command, "--clear-groups", "--inh-caps=-all"], moved


def _covers(visible: dict[str, Path], limits: Limits) -> Iterator[str]:
    """Where, inside the sandbox, the host's private folders would show."""
    private = {path.resolve() for path in (*limits.hidden, cache_folder())}
    folders = {path.parent if path.is_file() else path for path in private if path.exists()}
    # By default a ladder is kept in the working folder. But that, or a home, may be /usr/bin.
    for likely in Path.cwd, Path.home:
        with suppress(OSError, RuntimeError):
            if (folder := likely().resolve(strict=True)) not in visible.values():
                folders.add(folder)
    for inside, path in visible.items():
        within = {folder for folder in folders if folder.is_relative_to(path)}
        if path in within:
            raise HostError(
                f"Bots can read {path}, so keep private files in a folder of their own."
            )
        for folder in within:
            # A bot with a user of its own is kept out of a closed folder already.
            closed = os.geteuid() == 0 and any(
                above.is_relative_to(path) and not above.stat().st_mode & 0o001
                for above in folder.parents
            )
            if not closed and not within.intersection(folder.parents):
                yield str(inside / folder.relative_to(path))


def _environment(limits: Limits, tools: list[str]) -> dict[str, str]:
    path = [f"{INSIDE}/bin", *tools, "/usr/local/bin", "/usr/local/go/bin", "/usr/bin", "/bin"]
    heap = limits.memory_bytes * 3 // 4 >> 20
    return {
        **DEFAULT_VARIABLES,
        **PYTHON_VARIABLES,
        "PATH": ":".join(path),
        "HOME": "/tmp",
        "TMPDIR": "/tmp",
        "USER": "bot",
        "LANG": "C.UTF-8",
        "LD_LIBRARY_PATH": f"{INSIDE}/libpython",
        "NODE_PATH": f"{INSIDE}/node_modules",
        # These runtimes would size their heaps and thread pools by the whole machine.
        "GOMAXPROCS": "1",
        "GOMEMLIMIT": f"{heap}MiB",
        "NODE_OPTIONS": f"--max-old-space-size={heap}",
        "JAVA_TOOL_OPTIONS": f"-XX:ActiveProcessorCount=1 -Xms16m -Xmx{heap}m",
        # Package managers fail at once, and do not wait for a network that is not there.
        "GOPROXY": "off",
        "PIP_NO_INDEX": "1",
        "npm_config_offline": "true",
        "CARGO_NET_OFFLINE": "true",
    }
