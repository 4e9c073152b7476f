"""The Python and packages that bots see at /runtime.

It is put together file by file from the host's own Python, by hard links where they are possible.
So it works wherever that Python is installed, and whatever else lies there stays out of sight.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import hearts_sdk
from hearts_referee.cache import cached, digest
from hearts_referee.sandbox import packages

INSIDE = "/runtime"
BOT_ID = 1000
_PYTHON = f"python{sys.version_info.major}.{sys.version_info.minor}"
_SDK = Path(hearts_sdk.__file__).parent
_LIBRARY = sys.stdlib_module_names - {"ensurepip", "idlelib", "lib2to3", "tkinter", "turtledemo"}
_BESIDE_LIBRARY = ("lib-dynload", "__pycache__", "_sysconfig", "_distutils_system_mod")
_ETC = {
    "passwd": f"bot:x:{BOT_ID}:{BOT_ID}::/tmp:/bin/sh\n",
    "group": f"bot:x:{BOT_ID}:\n",
    "hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
}


def runtime_folder(tell: Callable[[str], object] = lambda _: None) -> Path:
    """The current runtime, made now if need be. It is cheap enough to ask at every launch."""
    watched = [Path(__file__), Path(sys.executable), *sorted(_SDK.rglob("*.py"))]
    watched += sorted({Path(sysconfig.get_path(name)) for name in ("purelib", "platlib")})
    watched.append(packages.list_file())
    stamps = [(str(path), path.stat().st_mtime_ns) for path in watched if path.exists()]

    def make(folder: Path) -> None:
        tell("Preparing the sandbox's runtime. This is done once.")
        _assemble(folder)

    return cached("runtimes", digest(sys.version, stamps), make)


def runtime_version(folder: Path) -> str:
    """Changes when something that a build may have depended on does."""
    return (folder / "version").read_text()


def runtime_packages(folder: Path) -> dict[str, dict[str, str]]:
    """Names and versions, under "python" and "node"."""
    listed: dict[str, dict[str, str]] = json.loads((folder / "packages.json").read_text())
    return listed


def _assemble(root: Path) -> None:
    site = root / "lib" / _PYTHON / "site-packages"
    _add_python(root)
    # Copied, since in a checkout an editor may rewrite these files in place.
    shutil.copytree(_SDK, site / _SDK.name, ignore=shutil.ignore_patterns("__pycache__"))
    for distribution in packages.base_distributions():
        for name in {file.parts[0] for file in distribution.files or ()} - {"..", "__pycache__"}:
            _mirror(Path(str(distribution.locate_file(name))), site / name, {"tests"})
    _mirror(packages.folder_for("python"), site)
    site.with_name("dist-packages").symlink_to(site.name)  # where Debian's Python looks
    _mirror(packages.folder_for("node") / "node_modules", root / "node_modules")
    (root / "etc").mkdir()
    for name, text in _ETC.items():
        (root / "etc" / name).write_text(text)
    # The runtime is read-only, so what is not compiled now would be compiled at every start.
    # A file that does not compile is a package's own affair, as it is for pip.
    subprocess.run(
        [sys.executable, "-I", "-m", "compileall", "-qq", *map(str, root.glob("lib*/python*"))],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    listed = {"python": packages.python_versions(site), "node": packages.node_versions(root)}
    (root / "packages.json").write_text(json.dumps(listed))
    sources = [path.read_bytes() for path in sorted(_SDK.rglob("*.py"))]
    (root / "version").write_text(digest(sys.version, listed, sources, packages.added()))
    open_to_all(root)


def _add_python(root: Path) -> None:
    prefix = Path(sys.base_prefix)
    _mirror(Path(sys.executable), root / "bin" / _PYTHON)
    for name in "python", "python3":
        (root / "bin" / name).symlink_to(_PYTHON)
    library = Path(sysconfig.get_path("stdlib"))
    for path in library.iterdir():
        if path.name.removesuffix(".py") in _LIBRARY or path.name.startswith(_BESIDE_LIBRARY):
            _mirror(path, root / sys.platlibdir / library.name / path.name)
    _mirror(Path(sysconfig.get_path("include")), root / "include" / _PYTHON)
    if prefix != Path("/usr"):
        # conda's and uv's Pythons find their libraries beside them; pyenv's must be told where.
        for shared in (prefix / sys.platlibdir).glob("*.so*"):
            _mirror(shared, root / sys.platlibdir / shared.name)
            if shared.name.startswith("libpython"):
                _mirror(shared, root / "libpython" / shared.name)


def _mirror(source: Path, target: Path, left_out: set[str] | None = None) -> None:
    """Give `target` the files of `source`, except those that it has already."""
    pending = [(str(source), str(target))]
    target.parent.mkdir(parents=True, exist_ok=True)
    while pending:
        old, new = pending.pop()
        if os.path.isdir(old):
            os.makedirs(new, exist_ok=True)
            names = set(os.listdir(old)) - (left_out or set())
            pending += [(f"{old}/{n}", f"{new}/{n}") for n in names if ".opt-" not in n]
        elif os.path.isfile(old) and not os.path.lexists(new):
            _link_or_copy(os.path.realpath(old) if os.path.islink(old) else old, new)


def _link_or_copy(old: str, new: str) -> None:
    mode = os.stat(old).st_mode
    # A link shares its permissions, and those of the host's files must not be changed.
    if mode & _readable(mode) == _readable(mode):
        with suppress(OSError):
            return os.link(old, new)
    shutil.copy2(old, new)


def _readable(mode: int) -> int:
    return 0o555 if mode & 0o100 else 0o444


def open_to_all(folder: Path) -> None:
    """Let a bot's user read everything in a folder, whatever the host's umask."""
    for at, _, files in os.walk(folder):
        for path in at, *(f"{at}/{name}" for name in files):
            mode = os.lstat(path).st_mode  # a link has every permission already
            if mode & _readable(mode) != _readable(mode):
                os.chmod(path, mode | _readable(mode))
