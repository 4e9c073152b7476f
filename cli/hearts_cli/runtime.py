"""`hearts runtime`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from hearts_cli import options

if TYPE_CHECKING:
    from hearts_referee.sandbox.packages import Kind

app = typer.Typer(
    help="See and change the packages that sandboxed bots can use.", no_args_is_help=True
)

_Names = Annotated[list[str], typer.Argument(metavar="NAME", show_default=False)]
_Npm = Annotated[bool, typer.Option("--npm", help="The names are npm packages, not Python ones.")]
_Toolchain = Annotated[
    bool, typer.Option("--toolchain", help="The names are folders with a bin folder in them.")
]


@app.command("list")
def list_(as_json: options.AsJson = False) -> None:
    """List the languages and packages that are inside the sandbox."""
    from dataclasses import asdict

    from hearts_cli import output
    from hearts_referee.sandbox import installed, require_sandbox

    require_sandbox(output.tell)
    found = asdict(installed())
    if as_json:
        return output.print_json(found)
    titles = "Language", "Python package", "npm package"
    tables = [
        output.format_table([title, "Version"], list(versions.items()), left=2)
        for title, versions in zip(titles, found.values(), strict=True)
        if versions
    ]
    print("\n\n".join(tables))


@app.command()
def add(names: _Names, npm: _Npm = False, toolchain: _Toolchain = False) -> None:
    """Add packages, such as scipy or torch==2.4.1, for every bot to use.

    Builds have no network, so a bot has only these and what it brings. Adding a package again
    changes its version. A toolchain, such as a folder of nvm or rustup, is shown to bots whole.
    """
    from hearts_cli import output
    from hearts_referee.sandbox import packages

    kind = _kind(npm, toolchain)
    output.tell(f"Adding {', '.join(names)}.")
    packages.add(kind, names)
    output.tell("Done. Bots are built again when they next play.")


@app.command()
def remove(names: _Names, npm: _Npm = False, toolchain: _Toolchain = False) -> None:
    """Remove what was added."""
    from hearts_referee.sandbox import packages

    packages.remove(_kind(npm, toolchain), names)


def _kind(npm: bool, toolchain: bool) -> Kind:
    if npm and toolchain:
        raise typer.BadParameter("give --npm or --toolchain, not both.")
    return "node" if npm else "tools" if toolchain else "python"
