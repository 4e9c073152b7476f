"""What `hearts match` prints when it is over."""

from __future__ import annotations

import shlex
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from hearts_cli.output import count, format_seconds, format_table, print_json, tell
from hearts_referee.clock import LADDER_CLOCK, NO_CLOCK
from hearts_referee.local import LocalMatch
from hearts_referee.outcome import Cause, Fault, Outcome
from hearts_referee.program import FILLER
from hearts_referee.rules_file import describe_rules
from hearts_referee.spec import MatchSpec
from hearts_referee.tally import BotTally
from hearts_referee.text import printable

_HEADERS = ("bot", "win rate", "mean place", "points/hand", "moons", "time/decision", "faults")


@dataclass(frozen=True)
class Summary:
    spec: MatchSpec
    seed: str
    named: Sequence[str]
    """The bots as the user named them; there may be fewer than four."""
    labels: Sequence[str]
    played: LocalMatch
    flags: Sequence[str]
    """What any command needs to run these bots."""

    def show(self, as_json: bool) -> None:
        tally = self.played.tally
        if self.played.interrupted:
            tell(f"Interrupted after {tally.games:,} of {self.spec.games:,} games.")
        if as_json:
            print_json(self._as_json())
        else:
            print(printable(self._as_text()))
        for label, bot in zip(self.labels, tally.bots, strict=True):
            for outcome, fault in bot.first_faults.values():
                tell("\n" + explain_fault(label, outcome, fault, bot.faults[fault.failure.cause]))
                if fault.failure.cause != Cause.START:
                    tell(f"  Ask it again with: {self._asking_again(outcome, fault)}")
            slow = bot.seconds_per_decision > LADDER_CLOCK.allowance
            if slow and self.spec.time_control != NO_CLOCK:
                tell(
                    f"\n{label} takes {format_seconds(bot.seconds_per_decision)} a decision: too "
                    f"slow for a ladder, which allows {format_seconds(LADDER_CLOCK.allowance)}."
                )
        if self.played.logs:
            tell(f"\nThe bots' output is in {self.played.logs}")

    def _asking_again(self, outcome: Outcome, fault: Fault) -> str:
        bot = [*self.named, *[FILLER] * 3][outcome.order[fault.seat]]
        file, game = self.played.faulty_games[outcome.index]
        position = f"--game {game} --hand {fault.hand} --trick {fault.trick} --seat {fault.seat}"
        return shlex.join(["hearts", "ask", bot, str(file), *position.split(), *self.flags])

    def _as_text(self) -> str:
        tally = self.played.tally
        heading = (
            f"{count(tally.games, 'game')}, {count(tally.hands, 'hand')}. "
            f"Rules: {describe_rules(self.spec.rules)}. Seed: {shlex.quote(self.seed)}"
        )
        if not tally.games:
            return heading
        ranked = sorted(zip(self.labels, tally.bots, strict=True), key=lambda b: b[1].place.value)
        table = format_table(_HEADERS, [_row(label, bot) for label, bot in ranked])
        several = tally.bots[0].place.boards > 1
        key = "± gives the 95% interval." if several else "One board is too few for intervals."
        return f"{heading}\n\n{table}\n\n{key} Fewer points are better."

    def _as_json(self) -> dict[str, object]:
        tally = self.played.tally
        bots = [_entry(p.name, bot) for p, bot in zip(self.spec.programs, tally.bots, strict=True)]
        return {
            "games": tally.games,
            "hands": tally.hands,
            "seed": self.seed,
            "rules": self.spec.rules.changed_settings(),
            "interrupted": self.played.interrupted,
            "logs": self.played.logs and str(self.played.logs),
            "bots": bots[: len(self.named)],
            "fillers": bots[len(self.named) :],
        }


def explain_fault(label: str, outcome: Outcome, fault: Fault, times: int) -> str:
    failure = fault.failure
    moment = f"trick {fault.trick}" if fault.trick else "the pass"
    lines = [
        f"{label} {failure.message}.",
        f"  board {outcome.board}, seating {outcome.seating}, hand {fault.hand}, {moment}: "
        f"{fault.position}",
        f"  This is the first of {count(times, f'{failure.cause} fault')}." * (times > 1),
    ]
    if failure.output:
        lines += ["  Its last output:", textwrap.indent(failure.output, "    ")]
    return "\n".join(filter(None, lines))


def _row(label: str, bot: BotTally) -> list[str]:
    def figure(value: float, margin: float | None, form: str) -> str:
        return format(value, form) + ("" if margin is None else f" ± {margin:{form}}")

    return [
        label,
        figure(bot.wins.value, bot.win_margin, "5.1%"),
        figure(bot.place.value, bot.place.margin, ".2f"),
        figure(bot.points.value, bot.points.margin, ".2f"),
        f"{bot.moons:,}",
        format_seconds(bot.seconds_per_decision) if bot.decisions else "-",
        ", ".join(f"{times:,} {cause}" for cause, times in bot.faults.most_common()) or "0",
    ]


def _entry(name: str, bot: BotTally) -> dict[str, object]:
    return {
        "name": name,
        "win_rate": bot.wins.value,
        "win_rate_margin": bot.win_margin,
        "mean_place": bot.place.value,
        "mean_place_margin": bot.place.margin,
        "points_per_hand": bot.points.value,
        "points_per_hand_margin": bot.points.margin,
        "moons": bot.moons,
        "decisions": bot.decisions,
        "seconds_per_decision": bot.seconds_per_decision,
        "faults": bot.faults.total(),
        "faults_by_cause": dict(bot.faults),
    }
