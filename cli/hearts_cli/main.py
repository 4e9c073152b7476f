"""The entry point: gathers the commands, and turns errors into messages and exit codes."""

from __future__ import annotations

import io
import os
import signal
import sys
from importlib import import_module
from importlib.util import find_spec
from types import FrameType
from typing import Annotated

import typer

from hearts_referee.errors import HostError, InputError
from hearts_referee.text import printable

app = typer.Typer(
    help="Write bots that play Hearts, run matches between them, and host a ranked ladder.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # plain help appears several times sooner
    context_settings={"help_option_names": ["-h", "--help"]},
)
# Each is a module with a function of the same name, or with an `app` of subcommands.
_COMMANDS = "new match check compare replay ask verify play submit ladder doctor runtime cluster"
for _name in filter(lambda name: find_spec(f"hearts_cli.{name}"), _COMMANDS.split()):
    _module = import_module(f"hearts_cli.{_name}")
    if hasattr(_module, "app"):
        app.add_typer(_module.app, name=_name)
    else:
        app.command(_name)(getattr(_module, _name))


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("hearts-arena"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def _interrupt(number: int, frame: FrameType | None) -> None:
    """Treat a request to end as Ctrl-C, which trio may be handling at the moment."""
    handler = signal.getsignal(signal.SIGINT)
    (handler if callable(handler) else signal.default_int_handler)(number, frame)


def main() -> None:
    # NumPy would start a thread for each core, which takes longer than the rest of its import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    signal.signal(signal.SIGTERM, _interrupt)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="hearts")
    except (InputError, HostError) as error:
        print(printable(str(error)), file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
