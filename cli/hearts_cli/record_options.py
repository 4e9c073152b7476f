"""Options of the commands that read record files."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

File = Annotated[
    Path,
    typer.Argument(metavar="FILE", help="A record file: .jsonl, .jsonl.gz, or - for a pipe."),
]
Game = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="The game: its line in the file, from 1.")
]
Hand = Annotated[int | None, typer.Option(min=1, metavar="H", help="The hand, from 1.")]
Trick = Annotated[
    int | None, typer.Option(min=0, max=13, metavar="T", help="The trick, from 1; 0 is the pass.")
]
