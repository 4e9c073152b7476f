"""The entry point: gathers the commands, and turns errors into messages and exit codes."""

from __future__ import annotations

import gc
import io
import os
import signal
import sys
from types import FrameType
from typing import Annotated

import typer

from hearts_cli import cluster, ladder, runtime
from hearts_cli.ask import ask
from hearts_cli.check import check
from hearts_cli.compare import compare
from hearts_cli.doctor import doctor
from hearts_cli.match import match
from hearts_cli.new import new
from hearts_cli.play import play
from hearts_cli.replay import replay
from hearts_cli.submit import submit
from hearts_cli.verify import verify
from hearts_referee.errors import HostError, InputError
from hearts_referee.text import printable

app = typer.Typer(
    help="Write bots that play Hearts, run matches between them, and host a ranked ladder.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # plain help appears several times sooner
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for _command in new, match, check, compare, replay, ask, verify, play, submit, doctor:
    app.command()(_command)
app.add_typer(ladder.app, name="ladder")
app.add_typer(runtime.app, name="runtime")
app.add_typer(cluster.app, name="cluster")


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
    (handler if callable(handler) else signal.default_int_handler)(signal.SIGINT, frame)


def main() -> None:
    # NumPy would start a thread for each core, which takes longer than the rest of its import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(20_000)  # or a tenth of start-up goes on looking for garbage among imports
    signal.signal(signal.SIGTERM, _interrupt)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="hearts")
    except (InputError, HostError) as error:
        print(printable(str(error)), file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    finally:
        gc.freeze()  # spares a last search on the way out
