"""What a sandboxed bot can use, as seen from inside."""

from __future__ import annotations

import re
from dataclasses import dataclass

from hearts_referee.limits import Limits
from hearts_referee.log import Log
from hearts_referee.sandbox.cell import confine
from hearts_referee.sandbox.runtime import open_to_all, runtime_folder, runtime_packages
from hearts_referee.shell import run_plainly, scratch_folder

_LANGUAGES = {
    "Python": "python --version",
    "Node.js": "node --version",
    "Go": "go version",
    "C++ (GCC)": "g++ -dumpfullversion",
    "C++ (Clang)": "clang++ -dumpversion",
    "Java": "javac --version",
    "Rust": "rustc --version",
    "Ruby": "ruby --version",
    "Perl": "perl --version",
    "Haskell": "ghc --numeric-version",
    "OCaml": "ocaml -version",
}


@dataclass(frozen=True)
class Inventory:
    """Each is from names to versions."""

    languages: dict[str, str]
    python_packages: dict[str, str]
    node_packages: dict[str, str]


def take_inventory() -> Inventory:
    """This starts each language's tool, which takes a second or two in all."""
    log = Log()
    script = "\n".join(f'echo "{name}:" $({ask} 2>/dev/null)' for name, ask in _LANGUAGES.items())

    async def ask() -> None:
        with scratch_folder() as folder:
            (folder / "start").mkdir()
            open_to_all(folder)
            async with confine(script, folder, Limits(), log.write) as cell:
                await cell.run_to_end(60)

    run_plainly(ask)
    found = re.findall(r"^(.+?):.*?(\d+(?:\.\d+)+)", log.contents().decode(errors="replace"), re.M)
    packages = runtime_packages(runtime_folder())
    return Inventory(dict(found), packages["python"], packages["node"])
