"""What `hearts match` prints when it is over."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from hearts_cli.fault_report import Offender, tell_if_slow, tell_of_logs, with_fillers
from hearts_cli.output import count, format_seconds, format_table, print_json, tell
from hearts_referee.clock import NO_CLOCK
from hearts_referee.local import LocalMatch
from hearts_referee.rules_file import describe_rules
from hearts_referee.spec import MatchSpec
from hearts_referee.tally import BotTally
from hearts_referee.text import printable

BOT_HEADERS = ("bot", "win rate", "mean place", "points/hand", "moons", "time/decision", "faults")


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
        arguments = with_fillers(self.named)
        for label, argument, bot in zip(self.labels, arguments, tally.bots, strict=False):
            Offender(label, argument, self.flags).tell_faults(bot, self.played.record)
            if self.spec.time_control != NO_CLOCK:
                tell_if_slow(label, bot)
        tell_of_logs(self.played.logs)

    def _as_text(self) -> str:
        tally = self.played.tally
        heading = (
            f"{count(tally.games, 'game')}, {count(tally.hands, 'hand')}. "
            f"Rules: {describe_rules(self.spec.rules)}. Seed: {shlex.quote(self.seed)}"
        )
        if not tally.games:
            return heading
        ranked = sorted(zip(self.labels, tally.bots, strict=True), key=lambda b: b[1].place.value)
        table = format_table(BOT_HEADERS, [_row(label, bot) for label, bot in ranked])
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
