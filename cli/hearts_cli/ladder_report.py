"""A ladder's standings as a table for the terminal, CSV or Markdown."""

from __future__ import annotations

import gzip
import os
import re
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from hearts_cli import output
from hearts_cli.fault_report import Offender, consent_flags
from hearts_ladder.database import Database
from hearts_ladder.spreadsheet import as_csv, for_excel, standings_csv
from hearts_ladder.standings import PROVISIONAL_UNDER, Standing, Standings, read_standings
from hearts_referee.program import FILLER
from hearts_referee.text import printable

if TYPE_CHECKING:
    from hearts_ladder.match import Result
    from hearts_ladder.round_robin import Plan
    from hearts_referee.outcome import Cause, Fault

_HEAD_TO_HEAD_UP_TO = 10  # bots; a wider table is shown only when asked for
_HEADERS = (
    *("#", "bot", "rating", "95% interval", "games"),
    *("win rate", "points/hand", "moons", "faults"),
)


def show(database: Database, style: str, as_json: bool, head_to_head: bool = False) -> None:
    with database.reading() as connection:
        standings = read_standings(connection)
    if as_json:
        output.print_json(standings.as_json(head_to_head=head_to_head))
    elif style in ("csv", "excel"):
        if head_to_head:
            text = as_csv(_head_to_head_csv(standings))
        else:
            everyone = standings.as_json()
            text = standings_csv(everyone["bots"], everyone.get("refused", ()))
        print_csv(text, style == "excel", "--format excel")
    else:
        parts = [] if head_to_head else [_standings_table(standings, style), _legend(standings)]
        if standings.refused and not head_to_head:
            parts.append(_refusals(standings, style))
        fits = standings.games and len(standings.bots) <= _HEAD_TO_HEAD_UP_TO
        if head_to_head or (fits and style == "table"):
            parts.append(_head_to_head_table(standings, style))
            parts.append("How often the row's bot placed ahead of the column's, a tie as half.")
        print(printable("\n\n".join(parts)))


def print_csv(text: str, excel: bool, option: str) -> None:
    """Excel's mark is only for those who ask: a script would read it as part of the first name."""
    if excel:
        sys.stdout.buffer.write(for_excel(text))
        return
    sys.stdout.write(text)
    if not text.isascii() and sys.stdout.seekable() and not sys.stdout.isatty():  # so, a file
        output.tell(f"Excel would garble some letters in this file. For Excel, use {option}.")


def _label(bot: Standing) -> str:
    return bot.version.name + (f" v{bot.version.number}" if bot.version.number > 1 else "")


def _standings_table(standings: Standings, style: str) -> str:
    rows = []
    for rank, bot in enumerate(standings.bots, 1):
        rating, tally = bot.rating, bot.tally
        rows.append(
            [
                str(rank),
                _label(bot),
                f"{'~' * bot.provisional}{rating.rating:.0f}",
                f"{rating.low:.0f} to {rating.high:.0f}",
                f"{tally.games:,}",
                f"{tally.win_rate:.1%}" if tally.games else "-",
                f"{tally.points_per_hand:.2f}" if tally.games else "-",
                f"{tally.moons:,}",
                f"{tally.faults:,}",
            ]
        )
    return _table(_HEADERS, rows, style)


def _legend(standings: Standings) -> str:
    origin = FILLER if standings.anchored else "the mean"
    legend = f"{output.count(standings.games, 'game')}. Elo scale, with {origin} at 1500."
    if any(bot.provisional for bot in standings.bots):
        legend += f" ~ is provisional: under {PROVISIONAL_UNDER} games."
    return legend


def _refusals(standings: Standings, style: str) -> str:
    plain = _plain_markdown if style == "markdown" else str
    lines = [
        f"- {plain(each.name)}{' (an earlier version plays)' * bool(each.playing)}: "
        f"{plain(each.reason)}"
        for each in standings.refused
    ]
    return "\n".join(["Could not enter:", "", *lines])


def _head_to_head_table(standings: Standings, style: str) -> str:
    ranks = [str(rank) for rank in range(1, len(standings.bots) + 1)]
    rows = [
        [rank, _label(bot), *("-" if share is None else f"{share:.0%}" for share in shares)]
        for rank, bot, shares in zip(ranks, standings.bots, standings.head_to_head(), strict=True)
    ]
    return _table(["#", "bot", *ranks], rows, style)


def _table(headers: Sequence[str], rows: Sequence[Sequence[str]], style: str) -> str:
    """The first two columns are a rank and a name."""
    if style == "table":
        return output.format_table(headers, rows, left=2)
    from tabulate import tabulate

    escaped = [[rank, _plain_markdown(name), *rest] for rank, name, *rest in rows]
    align = ["right", "left", *["right"] * (len(headers) - 2)] if rows else None
    return tabulate(escaped, headers, "pipe", colalign=align, disable_numparse=True)


def _plain_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|~&$:@]", r"\\\g<0>", text)


def _head_to_head_csv(standings: Standings) -> list[list[object]]:
    names = [bot.version.name for bot in standings.bots]
    rows: list[list[object]] = [["name", *names]]
    for name, shares in zip(names, standings.head_to_head(), strict=True):
        rows.append([name, *(share and round(share, 4) for share in shares)])
    return rows


def describe_plan(plan: Plan) -> str:
    if not plan.matches:
        return "Every table has been played. For more games, raise --cycles or --games."
    tables = len({(match.cycle, match.table) for match in plan.matches})
    return f"Playing {output.count(plan.games, 'game')} at {output.count(tables, 'table')}."


class FirstFaults:
    """Explains each bot's first fault of each kind in a run."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._first: dict[tuple[int, Cause], tuple[Fault, str]] = {}

    def add(self, result: Result) -> None:
        for (version, fault), game in zip(result.faults, result.fault_games, strict=True):
            if (kind := (version, fault.failure.cause)) not in self._first:
                self._first[kind] = (
                    fault,
                    gzip.decompress(result.records).splitlines()[game].decode(),
                )

    def tell(self) -> None:
        flags = consent_flags(self._plan.terms.sandboxed, trust=False)
        for (number, _), (fault, record) in sorted(self._first.items()):
            version = self._plan.versions[number]
            # Where a submission came from is not kept, and running its snapshot would change it.
            known = os.path.isabs(version.source) or version.source.startswith("sample:")
            argument = version.source.removeprefix("sample:") if known else "BOT"
            Offender(version.name, argument, flags).tell_fault(fault, record)
