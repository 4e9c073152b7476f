"""Plays one seating between real bot processes: a quarter of the cost of a match."""

import json
from dataclasses import dataclass

from hearts_referee.clock import LOCAL_CLOCK
from hearts_referee.program import find_bot
from hearts_referee.spec import MatchSpec, Stint
from hearts_referee.stint import play_stint
from hearts_sdk import STANDARD
from support import write_bot

ONE_HAND = STANDARD._replace(max_hands=1)


@dataclass
class Played:
    outcomes: list
    output: list
    """By bot."""

    @property
    def records(self):
        return [json.loads(outcome.record) for outcome in self.outcomes]

    def faults(self, bot=0):
        """By board, a bot's failure."""
        return {
            outcome.board: fault.failure
            for outcome in self.outcomes
            for fault in outcome.faults
            if outcome.order[fault.seat] == bot
        }

    def causes(self, bot=0):
        return {board: failure.cause for board, failure in self.faults(bot).items()}


def play_stint_of(folder, *sources, boards=1, rules=ONE_HAND, clock=LOCAL_CLOCK):
    """Each source defines `Mine`, and `Lowest` fills the table. A game's key is its board."""
    paths = [write_bot(folder, f"bot{n}", source) for n, source in enumerate(sources)]
    paths += [write_bot(folder, "lowest")] * (4 - len(paths))
    programs = tuple(find_bot(str(path)) for path in paths)
    reports = []
    spec = MatchSpec(programs, b"s" * 32, boards * 4, rules, clock, record=True)
    play_stint(spec, Stint(0, range(boards)), reports.append)
    outcomes = sorted((o for report in reports for o in report.outcomes), key=lambda o: o.board)
    assert len(outcomes) == boards
    return Played(outcomes, [b"".join(report.output[n] for report in reports) for n in range(4)])
