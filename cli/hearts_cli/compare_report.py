"""What `hearts compare` prints."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from hearts_cli.fault_report import Offender, tell_if_slow, tell_of_logs, with_fillers
from hearts_cli.match_report import BOT_HEADERS
from hearts_cli.output import count, format_seconds, format_table, print_json
from hearts_referee.compare import EQUAL_WITHIN, Comparison, Verdict
from hearts_referee.confidence import Estimate
from hearts_referee.margins import Difference
from hearts_referee.rules_file import describe_rules
from hearts_referee.spec import MatchSpec
from hearts_referee.tally import BotTally
from hearts_referee.text import printable

_DEAL_HEADERS = ("games", "hand", "first difference", "new's points", "old's points")


def progress_line(comparison: Comparison) -> str:
    return f"After {comparison.games:,} games: {_figure(comparison.points_saved)} points a hand"


@dataclass(frozen=True)
class Summary:
    spec: MatchSpec
    seed: str
    comparison: Comparison
    record: Path | None
    interrupted: bool
    named: Sequence[str]
    """NEW, OLD and any opponents, as the user named them."""
    flags: Sequence[str]

    def show(self, as_json: bool) -> None:
        if as_json:
            print_json(self._as_json())
        else:
            print(printable("\n\n".join(self._paragraphs())))
        names = [program.name for program in self.comparison.programs]
        for side, tally in enumerate(self.comparison.tallies):
            labels = [names[side], *(f"{name}, against {names[side]}," for name in names[2:])]
            arguments = with_fillers([self.named[side], *self.named[2:]])
            for label, argument, bot in zip(labels, arguments, tally.bots, strict=False):
                Offender(label, argument, self.flags).tell_faults(bot)
            tell_if_slow(names[side], tally.bots[0])
        tell_of_logs(self.comparison.logs)

    def _sides(self) -> list[tuple[str, BotTally]]:
        pairs = zip(self.comparison.programs, self.comparison.tallies, strict=False)
        return [(program.name, tally.bots[0]) for program, tally in pairs]

    def _paragraphs(self) -> Iterator[str]:
        result = self.comparison
        yield self._verdict()
        yield (
            f"points saved a hand    {_figure(result.points_saved)}\n"
            f"places gained a game   {_figure(result.places_gained)}\n"
            f"hands played otherwise {result.differing_hands:,} of {result.hands:,}"
        )
        yield format_table(BOT_HEADERS, [_bot_row(name, bot) for name, bot in self._sides()])
        if self.record:
            rows = [_deal_row(*each) for each in enumerate(result.differences)]
            yield f"The deals that differ most:\n\n{format_table(_DEAL_HEADERS, rows, left=3)}"
            yield (
                "The first game of each pair is the new bot's. See one with:\n"
                f"  hearts replay {shlex.quote(str(self.record))} --game 1 "
                f"--hand {result.differences[0].hand}"
            )
        yield (
            f"{count(result.games, 'game')} against "
            f"{', '.join(program.name for program in result.programs[2:])}. Brackets give the 95% "
            f"interval.\nRules: {describe_rules(self.spec.rules)}. Seed: {shlex.quote(self.seed)}"
        )

    def _verdict(self) -> str:
        (new, _), (old, _) = self._sides()
        verdict, faulted = self.comparison.verdict, self.comparison.new_faulted
        if verdict == Verdict.EQUAL:
            return f"{new} and {old} are equal, to within {EQUAL_WITHIN} points a hand."
        if verdict != Verdict.UNDECIDED:
            return f"{new} is {verdict} than {old}." + " It faulted: mend that first." * faulted
        if faulted:
            return f"Undecided: {new} faulted, and a bot that faults is never better."
        if self.interrupted:
            return "Undecided: interrupted. These figures are from the finished rounds."
        return "Undecided at the limit of games. A higher --games would narrow the intervals."

    def _as_json(self) -> dict[str, object]:
        result = self.comparison
        new, old = (_bot_entry(name, bot) for name, bot in self._sides())
        return {
            "verdict": result.verdict,
            "games": result.games,
            "hands": result.hands,
            "differing_hands": result.differing_hands,
            "points_saved": asdict(result.points_saved),
            "places_gained": asdict(result.places_gained),
            "new": new,
            "old": old,
            "against": [program.name for program in result.programs[2:]],
            "differences": [_deal_entry(*each) for each in enumerate(result.differences)],
            "record": self.record and str(self.record),
            "seed": self.seed,
            "rules": self.spec.rules.changed_settings(),
            "interrupted": self.interrupted,
            "logs": result.logs and str(result.logs),
        }


def _figure(estimate: Estimate) -> str:
    if estimate.low is None or estimate.high is None:
        return f"{estimate.value:+z.2f} (too few boards for an interval)"
    return f"{estimate.value:+z.2f} ({estimate.low:+.2f} to {estimate.high:+.2f})"


def _bot_row(name: str, bot: BotTally) -> list[str]:
    return [
        name,
        f"{bot.wins.value:.1%}",
        f"{bot.place.value:.2f}",
        f"{bot.points.value:.2f}",
        f"{bot.moons:,}",
        format_seconds(bot.seconds_per_decision) if bot.decisions else "-",
        f"{bot.faults.total():,}",
    ]


def _bot_entry(name: str, bot: BotTally) -> dict[str, object]:
    return {
        "name": name,
        "win_rate": bot.wins.value,
        "mean_place": bot.place.value,
        "points_per_hand": bot.points.value,
        "moons": bot.moons,
        "seconds_per_decision": bot.seconds_per_decision,
        "faults": bot.faults.total(),
    }


def _games(index: int) -> tuple[int, int]:
    """The lines of the record file that hold a difference."""
    return 2 * index + 1, 2 * index + 2


def _deal_row(index: int, deal: Difference) -> list[object]:
    parting = "not its own choice"
    if deal.moves:
        moment = f"trick {deal.trick}" if deal.trick else "pass"
        parting = f"{moment}: {deal.moves[0]}, not {deal.moves[1]}"
    points = ("fault" if each is None else each for each in deal.points)
    return ["{}, {}".format(*_games(index)), deal.hand, parting, *points]


def _deal_entry(index: int, deal: Difference) -> dict[str, object]:
    return {
        "games": _games(index),
        "board": deal.games[0].board,
        "seating": deal.games[0].seating,
        "hand": deal.hand,
        "trick": deal.trick,
        "moves": deal.moves,
        "points": deal.points,
        "points_saved": deal.margin,
    }
