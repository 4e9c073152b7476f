"""What most pages need, read once after each write to the ladder and not once for each reader."""

from __future__ import annotations

import threading
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec
import sqlalchemy as sa
from markupsafe import Markup

from hearts_ladder.entries import HOUSE_SOURCE, Version, read_versions
from hearts_ladder.hosting.notices import (
    Activity,
    Final,
    Status,
    published_standings,
    read_final,
    read_status,
)
from hearts_ladder.hosting.settings import Settings, read_settings
from hearts_ladder.schema import ladder
from hearts_ladder.spreadsheet import for_excel, standings_csv
from hearts_ladder.web.chart import Scale
from hearts_ladder.web.rendering import render

_COUNTERS = sa.select(ladder.c.revision, ladder.c.changes)


@dataclass(frozen=True)
class Ranking:
    """One stage's standings, in each form that the site sends."""

    standings: dict[str, Any]
    """As `standings --json` prints them."""
    rows: list[dict[str, Any]]
    """Its bots, each with `rank`, `bot_id`, `version_id`, `owner` and `paused`."""

    @classmethod
    def of(cls, standings: dict[str, Any], versions: dict[int, Version]) -> Ranking:
        # A ladder that was never hosted gives names alone.
        ids = {(version.name, version.number): version for version in versions.values()}
        rows = []
        for rank, bot in enumerate(standings["bots"], 1):
            if "bot_id" not in bot:
                version = ids[bot["name"], bot["version"]]
                bot = bot | {"bot_id": version.bot_id, "version_id": version.id}
            rows.append({"rank": rank, "owner": None, "paused": False} | bot)
        return cls(standings, rows)

    @cached_property
    def by_version(self) -> dict[int, dict[str, Any]]:
        return {row["version_id"]: row for row in self.rows}

    @cached_property
    def json(self) -> bytes:
        return msgspec.json.encode(self.standings)

    @cached_property
    def csv(self) -> bytes:
        return for_excel(standings_csv(self.standings["bots"]))

    @cached_property
    def _table(self) -> str:
        played = [row for row in self.rows if row["games"]]
        # One newcomer's wide interval must not squeeze everyone else's.
        settled = [row for row in played if not row["provisional"]] or played
        ends = [row[end] for row in settled for end in ("low", "high")]
        scale = Scale.covering([*ends, *(row["rating"] for row in played)])
        return str(render("standings_table.html", rows=self.rows, scale=scale))

    def table(self, own_bot: int | None) -> Markup:
        """With the reader's own row marked. No escaped text can hold the quotes looked for."""
        row = f'id="bot-{own_bot}" class="'
        return Markup(self._table.replace(row, f"{row}mine ", 1))


@dataclass(frozen=True)
class Overview:
    revision: int
    changes: int
    settings: Settings
    status: Status
    alive: bool
    versions: dict[int, Version]
    """All that there have been, oldest first."""
    ranking: Ranking
    final: Final | None
    final_ranking: Ranking | None

    @cached_property
    def bots(self) -> dict[int, list[Version]]:
        bots: dict[int, list[Version]] = {}
        for version in self.versions.values():
            bots.setdefault(version.bot_id, []).append(version)
        return bots

    @cached_property
    def bot_of_account(self) -> dict[int | None, int]:
        return {v.account_id: v.bot_id for v in self.versions.values() if v.account_id}

    @cached_property
    def anchor(self) -> str | None:
        """The name of the bot that is held at 1500."""
        playing = (version for version in self.versions.values() if version.active)
        return next((version.name for version in playing if version.source == HOUSE_SOURCE), None)

    @property
    def activity(self) -> Activity:
        return self.status.activity if self.alive else Activity.STOPPED

    @property
    def holdup(self) -> str | None:
        """Why nobody should wait for a build or a match, if that is so."""
        if not self.alive:
            return (
                "The match runner is not running, so nothing is built or played until the host "
                "starts it."
            )
        return f"Matches are paused. {self.status.problem}" if self.status.problem else None


class LatestOverview:
    def __init__(self) -> None:
        self._last: Overview | None = None
        self._lock = threading.Lock()

    def read(self, connection: sa.Connection, now: float) -> Overview:
        """At least as new as what `connection` sees."""
        revision, changes = connection.execute(_COUNTERS).one()
        with self._lock:
            last = self._last
            if not last or last.revision < revision or last.alive != last.status.is_alive(now):
                last = self._last = _read(connection, revision, changes, now, last)
            return last


def _read(
    connection: sa.Connection, revision: int, changes: int, now: float, last: Overview | None
) -> Overview:
    if last and last.changes == changes:
        versions = last.versions
    else:
        versions = {version.id: version for version in read_versions(connection)}

    def ranking(standings: dict[str, Any], before: Ranking | None) -> Ranking:
        unchanged = before and before.standings == standings
        return before if before and unchanged else Ranking.of(standings, versions)

    status, final = read_status(connection), read_final(connection)
    return Overview(
        revision,
        changes,
        read_settings(connection),
        status,
        status.is_alive(now),
        versions,
        ranking(published_standings(connection, now), last.ranking if last else None),
        final,
        ranking(final.standings, last.final_ranking if last else None) if final else None,
    )
