"""`hearts ask`."""

from __future__ import annotations

from typing import Annotated

import typer

from hearts_cli import options, record_options


def ask(
    bot: Annotated[str, typer.Argument(metavar="BOT", help=options.BOT_HELP)],
    file: record_options.File,
    game: record_options.Game = None,
    hand: record_options.Hand = None,
    trick: record_options.Trick = None,
    seat: Annotated[
        int | None,
        typer.Option(min=0, max=3, metavar="S", help="[default: where BOT sat, or who faulted]"),
    ] = None,
    alone: Annotated[
        bool, typer.Option("--alone", help="Skip the game's earlier decisions.")
    ] = False,
    sandbox: options.Sandbox = False,
    trust: options.Trust = False,
    as_json: options.AsJson = False,
) -> None:
    """Ask a bot a recorded decision again.

    It first gets its earlier decisions in that game, so that its state is what it was. There is no
    clock, its output is shown, and it has the keyboard, so breakpoint() works. Without --hand and
    --trick, the decision is the one at which the bot first faulted.
    """
    from hearts_cli import ask_report, output
    from hearts_referee.ask import ask_again, find_question
    from hearts_referee.build import built
    from hearts_referee.program import find_bot

    program = find_bot(bot, sandbox=sandbox, trust=trust)
    question = find_question(file, program.name, game, hand, trick, seat)
    if not as_json:
        print(ask_report.describe_question(question), flush=True)

    def announce(earlier: int) -> None:
        if earlier:
            output.tell(f"Earlier decisions asked: {earlier}. Now this one.")

    echo = output.LiveOutput([program.name])
    asked = ask_again(built(program, output.tell), question, alone, echo, announce)
    if as_json:
        output.print_json(ask_report.as_json(question, asked))
    else:
        print(ask_report.describe_answer(program.name, question, asked))
