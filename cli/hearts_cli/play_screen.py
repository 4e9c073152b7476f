"""The terminal, as `hearts play` uses it."""

from __future__ import annotations

import io
import os
import shlex
from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from hearts_cli.output import format_table
from hearts_referee.outcome import Outcome
from hearts_referee.person import PLACES
from hearts_referee.rules_file import describe_rules
from hearts_referee.text import printable
from hearts_sdk import Rules

_INKS = {"C": "bold green", "D": "bold bright_blue", "H": "bold red", "S": "bold"}
_LONGEST_LINE = 4096


class Screen:
    def __init__(self, bots: Sequence[str]) -> None:
        self._console = Console(soft_wrap=True)
        self.names = ["you", *(f"{b} ({p})" for b, p in zip(bots, PLACES[1:], strict=True))]

    def say(self, words: str, end: str = "\n") -> None:
        text = Text(printable(words))
        for suit, ink in _INKS.items():
            text.highlight_regex(rf"\b[2-9TJQKA]{suit}\b", ink)
        self._console.print(text, end=end)

    def prompt(self, words: str) -> str | None:
        self.say(words, end="")
        # Unbuffered: after Ctrl-C, Python cannot exit while a thread holds the lock of sys.stdin.
        with io.FileIO(0, closefd=False) as keyboard:
            line = keyboard.readline(_LONGEST_LINE).decode(errors="replace")
        if not os.isatty(0):
            self.say(line.rstrip())
        return line or None

    def welcome(self, rules: Rules) -> None:
        self.say(f"You play {', '.join(self.names[1:])}. Rules: {describe_rules(rules)}.")
        self.say("The lowest score wins. Type cards as QS or 10h. You can also type help or quit.")

    def farewell(self, outcome: Outcome | None, seed: str) -> None:
        """The seed comes last, since it gives away the deals."""
        if outcome is None:
            self.say("\nYou left before the end of the game.")
        else:
            winners = " and ".join(self.names[seat] for seat in outcome.winners)
            result = "You win!" if outcome.winners == (0,) else f"The winner is {winners}."
            self.say(f"\n{f'A draw between {winners}.' if outcome.winners[1:] else result}\n")
            rows = sorted(zip(outcome.places, self.names, outcome.scores, strict=True))
            self.say(format_table(("place", "player", "score"), rows, left=2) + "\n")
        self.say(f"For the same deals again: --seed {shlex.quote(seed)}")
